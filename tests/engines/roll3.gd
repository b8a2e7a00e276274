# Godot 3.6: rolls a ball down the middle of the hall in level.glb, and prints its highest hop as JSON.
extends SceneTree

const RADIUS := 0.5
const END := 26.0
const SPEED := 8.0
const SETTLING_FRAMES := 60

var level: Node
var ball := RigidBody.new()
var frames := 0
var rest := 0.0
var hop := 0.0


func _initialize() -> void:
	level = load("res://level.glb").instance()
	root.add_child(level)
	var shape := CollisionShape.new()
	shape.shape = SphereShape.new()
	shape.shape.radius = RADIUS
	ball.add_child(shape)
	ball.can_sleep = false
	root.add_child(ball)


func _iteration(_delta: float) -> bool:
	frames += 1
	if frames == 1:
		ball.translation = Vector3(1.5, RADIUS, -3)
	if frames <= SETTLING_FRAMES:
		rest = ball.translation.y
		return false
	ball.linear_velocity.x = SPEED
	hop = max(hop, ball.translation.y - rest)
	if ball.translation.x > END or frames > 1000:
		print("REPORT ", to_json({"hop": hop, "left": END - ball.translation.x}))
		return true
	return false
