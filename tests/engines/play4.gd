# Godot 4: walks a body from the spawn to the goal of level.glb, and prints what it saw as JSON.
extends SceneTree

const SPEED := 6.0
const MOST_FRAMES := 6000

var level: Node
var body := CharacterBody3D.new()
var path := []
var frames := 0
var entered := []


func _initialize() -> void:
	level = load("res://level.glb").instantiate()
	root.add_child(level)
	var shape := CollisionShape3D.new()
	shape.shape = CapsuleShape3D.new()
	shape.position.y = 1
	body.add_child(shape)
	body.position.y = 1000
	root.add_child(body)


func _physics_process(delta: float) -> bool:
	frames += 1
	if frames > MOST_FRAMES:
		return _report()
	if body.position.y > 500:
		return _start()
	while path and ((path[0] - body.position) * Vector3(1, 0, 1)).length() < SPEED * delta:
		path.pop_front()
	if not path:
		return _report()
	body.velocity = ((path[0] - body.position) * Vector3(1, 0, 1)).normalized() * SPEED
	body.velocity.y = 0.0 if body.is_on_floor() else -SPEED
	body.move_and_slide()
	for area: Area3D in get_nodes_in_group("uc_trigger"):
		if area.overlaps_body(body) and area.get_meta("uc_room") not in entered:
			entered.append(area.get_meta("uc_room"))
	return false


## The navigation map is built on another thread.
func _start() -> bool:
	OS.delay_msec(5)
	var map := root.world_3d.navigation_map
	if NavigationServer3D.map_get_iteration_id(map):
		path = Array(NavigationServer3D.map_get_path(map, _spot("spawn"), _spot("goal"), true))
	if path:
		body.position = _spot("spawn") + Vector3.UP * 0.1
	return false


func _spot(kind: String) -> Vector3:
	return get_first_node_in_group("uc_" + kind).global_position


func _report() -> bool:
	var classes := {}
	var metadata := {}
	for node in level.find_children("*", "", true, false):
		classes[node.name] = node.get_class()
		for key in node.get_meta_list():
			metadata.get_or_add(node.name, {})[key] = node.get_meta(key)
	var report := {
		"left": body.position.distance_to(_spot("goal")),
		"climbed": body.position.y - _spot("spawn").y,
		"entered": entered,
		"classes": classes,
		"metadata": metadata,
	}
	print("REPORT ", JSON.stringify(report))
	return true
