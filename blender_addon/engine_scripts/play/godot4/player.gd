# SPDX-License-Identifier: 0BSD
# Copyright 2026 The Undercroft project. Unlike the add-on, this file is under the Zero-Clause BSD
# license: use it, change it and ship it in any game, with or without this notice.
extends CharacterBody3D
## A player who is seen from within, and is as large as the one that the level was made for.

const Stepping = preload("res://stepping.gd")

const SPEED = 4.5
const JUMP = 5.0
const GRAVITY = 15.0
const TURN_PER_PIXEL = 0.003
const KEYS = {
	"forward": KEY_W,
	"back": KEY_S,
	"left": KEY_A,
	"right": KEY_D,
	"run": KEY_SHIFT,
	"jump": KEY_SPACE,
	"climb_up": KEY_E,
	"climb_down": KEY_Q,
}

var _size = {}
var _eye = Camera3D.new()


func _init(size):
	_size = size
	var shape = CollisionShape3D.new()
	shape.shape = CapsuleShape3D.new()
	# The size that the level was made for includes some space to spare.
	shape.shape.radius = size["radius"] * 0.7
	shape.shape.height = size["height"] * 0.9
	shape.transform.origin.y = size["height"] * 0.45
	add_child(shape)
	_eye.transform.origin.y = size["height"] * 0.82
	add_child(_eye)
	var lantern = OmniLight3D.new()
	lantern.light_energy = 0.5
	lantern.omni_range = 12
	_eye.add_child(lantern)
	floor_max_angle = deg_to_rad(size["slope"] + 5)
	floor_snap_length = 0.3
	for action in KEYS:
		var key = InputEventKey.new()
		key.physical_keycode = KEYS[action]
		InputMap.add_action(action)
		InputMap.action_add_event(action, key)
	Input.mouse_mode = Input.MOUSE_MODE_CAPTURED


func _input(event):
	if event is InputEventMouseMotion and Input.mouse_mode == Input.MOUSE_MODE_CAPTURED:
		rotation.y -= event.relative.x * TURN_PER_PIXEL
		_eye.rotation.x = clamp(_eye.rotation.x - event.relative.y * TURN_PER_PIXEL, -1.5, 1.5)
	elif event is InputEventMouseButton:
		Input.mouse_mode = Input.MOUSE_MODE_CAPTURED
	elif event.is_action_pressed("ui_cancel"):
		Input.mouse_mode = Input.MOUSE_MODE_VISIBLE


func _physics_process(delta):
	var wish = Input.get_vector("left", "right", "forward", "back")
	var speed = SPEED * (2 if Input.is_action_pressed("run") else 1)
	var rise = 0.0 if is_on_floor() else velocity.y
	var jumps = is_on_floor() and Input.is_action_just_pressed("jump")
	var way = Vector3(wish.x, 0, wish.y).rotated(Vector3.UP, rotation.y)
	if way and is_on_floor() and is_on_wall():
		Stepping.step_up(self, way, _size)
	velocity = way * speed
	velocity.y = JUMP if jumps else rise - GRAVITY * delta
	move_and_slide()
