@tool
extends EditorScenePostImport
## Turns the markers and triggers of an Undercroft level into nodes and groups.
##
## Choose this file as the level's Import Script in the Import dock. Each node joins the group
## "uc_" plus its kind, such as "uc_spawn", and has its extras as metadata.

const MARKERS: Array[String] = ["spawn", "goal", "key", "door", "anchor", "marker", "spawner"]
const GLB_LENGTH_OFFSET := 12


func _post_import(scene: Node) -> Object:
	var extras_by_name := _extras_by_name(get_source_file())
	for node: Node in [scene] + scene.find_children("*", "Node3D", true, false):
		var extras: Dictionary = extras_by_name.get(String(node.name), {})
		var kind := str(extras.get("uc_kind", ""))
		if kind == "trigger" and node is MeshInstance3D:
			node = _as_area(node, scene)
		elif kind in MARKERS and node.get_class() == "Node3D":
			node = _replaced(node, Marker3D.new())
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


func _replaced(old: Node3D, new: Node3D) -> Node3D:
	new.name = old.name
	new.transform = old.transform
	old.replace_by(new)
	old.free()
	return new
