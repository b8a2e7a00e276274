# Godot 4: prints what the import has made of level.glb as JSON, with the way from its spawn to its goal.
extends SceneTree

const PROPERTIES := [
	"light_energy",
	"omni_attenuation",
	"shadow_enabled",
	"visibility_range_begin",
	"visibility_range_end",
	"bidirectional",
]

var level: Node


func _initialize() -> void:
	level = load("res://level.glb").instantiate()
	root.add_child(level)


## The navigation map is built on another thread, and is empty until then.
func _physics_process(_delta: float) -> bool:
	OS.delay_msec(50)
	var map := root.world_3d.navigation_map
	if not NavigationServer3D.map_get_iteration_id(map):
		return false
	var spawn: Node3D = get_first_node_in_group("uc_spawn")
	var goal: Node3D = get_first_node_in_group("uc_goal")
	var path := NavigationServer3D.map_get_path(map, spawn.global_position, goal.global_position, true)
	if path.is_empty():
		return false
	var nodes := {}
	for node in level.find_children("*", "", true, false):
		nodes[node.name] = _described(node)
	var report := {
		"nodes": nodes,
		"left": path[-1].distance_to(goal.global_position),
		"looks_along_the_way": -spawn.global_basis.z.dot((path[1] - path[0]).normalized()),
	}
	print("REPORT ", JSON.stringify(report))
	return true


func _described(node: Node) -> Dictionary:
	var found := {"class": node.get_class()}
	for key: String in PROPERTIES.filter(func(it): return it in node):
		found[key] = node.get(key)
	if node is MeshInstance3D:
		found["size"] = (node.global_transform * node.get_aabb()).size.y
		found["has_uv2"] = node.mesh.surface_get_format(0) & Mesh.ARRAY_FORMAT_TEX_UV2 != 0
		found["lightmap_size"] = node.mesh.lightmap_size_hint.x
		var material: Material = node.mesh.surface_get_material(0)
		if material is BaseMaterial3D and material.albedo_texture:
			found["texture"] = material.albedo_texture.resource_path
	if node is OccluderInstance3D:
		var box := AABB()
		for corner in node.global_transform * node.occluder.vertices:
			box = box.expand(corner)
		found["east"] = box.end.x
	if node is AnimationPlayer:
		found["turns"] = {}
		for clip in node.get_animation_list():
			found["turns"][clip] = _turn_in(node, clip)
	return found


## In degrees: how far a clip turns the node of its first track.
func _turn_in(player: AnimationPlayer, clip: String) -> float:
	var animation := player.get_animation(clip)
	var moved: Node3D = player.get_node(player.root_node).get_node(animation.track_get_path(0))
	var before := moved.quaternion
	player.play(clip)
	player.seek(animation.length, true)
	return rad_to_deg(before.angle_to(moved.quaternion))
