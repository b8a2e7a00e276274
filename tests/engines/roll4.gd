# Godot 4: rolls a ball down the middle of the hall in level.glb, and prints its highest hop as JSON.
extends SceneTree

const RADIUS := 0.5
const END := 26.0
const SPEED := 8.0
const SETTLING_FRAMES := 60

var ball := RigidBody3D.new()
var frames := 0
var hop := 0.0


func _initialize() -> void:
	root.add_child(load("res://level.glb").instantiate())
	var shape := CollisionShape3D.new()
	shape.shape = SphereShape3D.new()
	shape.shape.radius = RADIUS
	ball.add_child(shape)
	ball.can_sleep = false
	ball.position = Vector3(1.5, RADIUS, -3)
	root.add_child(ball)


func _physics_process(_delta: float) -> bool:
	frames += 1
	if frames <= SETTLING_FRAMES:
		return false
	ball.linear_velocity.x = SPEED
	# From the floor, since a ball at rest sinks a few millimeters into it.
	hop = max(hop, ball.position.y - RADIUS)
	if ball.position.x > END or frames > 1000:
		print("REPORT ", JSON.stringify({"hop": hop, "left": END - ball.position.x}))
		return true
	return false
