# SPDX-License-Identifier: 0BSD
# Copyright 2026 The Undercroft project. Unlike the add-on, this file is under the Zero-Clause BSD
# license: use it, change it and ship it in any game, with or without this notice.
@tool
extends EditorScenePostImport
## Sets up the markers, triggers, lights, navigation and levels of detail of an Undercroft level.
##
## Choose this file as the level's Import Script in the Import dock. Each node joins the group
## "uc_" plus its kind, such as "uc_spawn", and has its extras as metadata.

const MARKERS: Array[String] = ["spawn", "goal", "key", "door", "anchor", "marker", "spawner"]
## In meters from the camera: where a lamp's shadow ends, and where the lamp fades.
const SHADOW_DISTANCE := 25.0
const LIGHT_DISTANCE := 80.0
const GLB_LENGTH_OFFSET := 12


func _post_import(scene: Node) -> Object:
	var extras_by_name := _extras_by_name(get_source_file())
	# The scene's own root is named after the file, which may also be the name of a room.
	for node: Node in scene.find_children("*", "Node3D", true, false):
		var extras: Dictionary = extras_by_name.get(String(node.name), {})
		var kind := str(extras.get("uc_kind", ""))
		if kind == "trigger" and node is MeshInstance3D:
			node = _as_area(node, scene)
		elif kind in MARKERS and node.get_class() == "Node3D":
			node = _replaced(node, Marker3D.new())
		elif kind == "link":
			node = _as_link(node, extras)
		elif node is NavigationRegion3D and extras.has("uc_polygons"):
			_take_polygons(node, JSON.parse_string(extras["uc_polygons"]))
			extras.erase("uc_polygons")
		elif node is Light3D and extras.has("uc_shadows"):
			_set_up_light(node, extras["uc_shadows"])
		elif node is MeshInstance3D:
			_set_up_mesh(node, extras)
		if kind:
			node.add_to_group("uc_" + kind, true)
		_keep(extras, node)
	return scene


## From the file, since Godot drops extras before 4.4, and on the nodes that it replaces.
func _extras_by_name(path: String) -> Dictionary:
	var file := FileAccess.open(path, FileAccess.READ)
	var length := file.get_length()
	if path.get_extension().to_lower() == "glb":
		file.seek(GLB_LENGTH_OFFSET)
		length = file.get_32()
		file.get_32()
	var document: Dictionary = JSON.parse_string(file.get_buffer(length).get_string_from_utf8())
	var found := {}
	for node: Dictionary in document.get("nodes", []):
		var name := str(node.get("name", "")).trim_suffix("-colonly").trim_suffix("-navmesh")
		if node.get("extras") is Dictionary:
			found[name] = node["extras"]
	return found


func _keep(extras: Dictionary, node: Node) -> void:
	if extras:
		node.set_meta("extras", extras)
	for key: String in extras:
		if key == "uc_graph":
			node.set_meta(key, JSON.parse_string(extras[key]))
		elif key.is_valid_identifier() and key != "extras":
			node.set_meta(key, extras[key])


func _as_area(volume: MeshInstance3D, scene: Node) -> Node3D:
	var shape := CollisionShape3D.new()
	shape.name = "Shape"
	shape.shape = volume.mesh.create_convex_shape()
	var area := _replaced(volume, Area3D.new())
	area.add_child(shape)
	shape.owner = scene
	return area


func _as_link(start: Node3D, extras: Dictionary) -> Node3D:
	var link := NavigationLink3D.new()
	var end: Array = extras["uc_end"]
	link.end_position = Vector3(end[0], end[1], end[2])
	link.bidirectional = not extras["uc_one_way"]
	return _replaced(start, link)


## Godot has made a polygon of each triangle, and a path search stops after 4,096 polygons.
func _take_polygons(region: NavigationRegion3D, data: Dictionary) -> void:
	var numbers: Array = data["vertices"]
	var vertices := PackedVector3Array()
	for first in range(0, numbers.size(), 3):
		vertices.append(Vector3(numbers[first], numbers[first + 1], numbers[first + 2]))
	var mesh := NavigationMesh.new()
	mesh.set_vertices(vertices)
	for polygon: Array in data["polygons"]:
		mesh.add_polygon(PackedInt32Array(polygon))
	region.navigation_mesh = mesh


func _set_up_light(light: Light3D, casts_shadows: bool) -> void:
	light.shadow_enabled = casts_shadows
	if not light is DirectionalLight3D:
		# The inverse square, which older versions of Godot do not set on import.
		light.set_param(Light3D.PARAM_ATTENUATION, 2.0)
		light.distance_fade_enabled = true
		light.distance_fade_shadow = SHADOW_DISTANCE
		light.distance_fade_begin = LIGHT_DISTANCE


func _set_up_mesh(shown: MeshInstance3D, extras: Dictionary) -> void:
	if extras.has("uc_lod"):
		shown.scale = Vector3.ONE
		shown.visibility_range_begin = extras["uc_lod_begin"]
		shown.visibility_range_end = extras["uc_lod_end"]
	if extras.has("uc_lightmap_size"):
		shown.mesh.lightmap_size_hint = Vector2i.ONE * int(extras["uc_lightmap_size"])


func _replaced(old: Node3D, new: Node3D) -> Node3D:
	new.name = old.name
	new.transform = old.transform
	old.replace_by(new)
	old.free()
	return new
