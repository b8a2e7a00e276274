# Godot 3.6: walks a body from the spawn to the goal of level.glb, and prints what it saw as JSON.
extends SceneTree

const SPEED := 6.0
const MOST_FRAMES := 6000

var level: Node
var body := KinematicBody.new()
var navigation := Navigation.new()
var path := []
var frames := 0
var heights := []


func _initialize() -> void:
	level = load("res://level.glb").instance()
	navigation.add_child(level)
	root.add_child(navigation)
	var shape := CollisionShape.new()
	shape.shape = CapsuleShape.new()
	shape.shape.radius = 0.35
	shape.shape.height = 1.1
	shape.rotation.x = PI / 2
	shape.translation.y = 0.9
	body.add_child(shape)
	root.add_child(body)


func _iteration(delta: float) -> bool:
	frames += 1
	if frames < 5:
		body.translation = _spot("spawn") + Vector3.UP * 0.1
		path = Array(navigation.get_simple_path(_spot("spawn"), _spot("goal")))
		return false
	while path and ((path[0] - body.translation) * Vector3(1, 0, 1)).length() < SPEED * delta:
		path.pop_front()
	if not path or frames > MOST_FRAMES:
		_report()
		return true
	var ahead: Vector3 = ((path[0] - body.translation) * Vector3(1, 0, 1)).normalized()
	var fall := Vector3.DOWN * (0.1 if body.is_on_floor() else SPEED)
	body.move_and_slide_with_snap(ahead * SPEED + fall, Vector3.DOWN * 0.3, Vector3.UP, true)
	heights.append(body.translation.y)
	return false


func _spot(kind: String) -> Vector3:
	return level.find_node(kind).global_transform.origin


func _report() -> void:
	var classes := {}
	var waiting := [level]
	while waiting:
		var node: Node = waiting.pop_back()
		classes[node.name] = node.get_class()
		waiting += node.get_children()
	var report := {
		"left": body.translation.distance_to(_spot("goal")),
		"climbed": body.translation.y - heights[0] if heights else 0,
		"classes": classes,
	}
	print("REPORT ", to_json(report))
