# SPDX-License-Identifier: 0BSD
# Copyright 2026 The Undercroft project. Unlike the add-on, this file is under the Zero-Clause BSD
# license: use it, change it and ship it in any game, with or without this notice.
extends RefCounted
## What the game needs of Godot 4 that has other names in Godot 3.


static func instance_of(path):
	return load(path).instantiate()


## A level with no lamps is lit evenly.
static func light_up(game, lamps):
	var world = WorldEnvironment.new()
	world.environment = Environment.new()
	world.environment.background_mode = Environment.BG_COLOR
	world.environment.background_color = Color(0.25, 0.3, 0.38)
	world.environment.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
	world.environment.ambient_light_color = Color(0.8, 0.85, 1.0)
	world.environment.ambient_light_energy = 0.25 if lamps else 0.5
	game.add_child(world)
	if not lamps:
		var sun = DirectionalLight3D.new()
		sun.rotation = Vector3(-1.0, 0.5, 0)
		sun.light_energy = 0.6
		game.add_child(sun)
	for lamp in lamps:
		if lamp is OmniLight3D:
			lamp.omni_attenuation = 2
			lamp.distance_fade_enabled = true


static func add_ball(key):
	if key.get_child_count() == 0:
		var ball = MeshInstance3D.new()
		ball.mesh = SphereMesh.new()
		ball.scale = Vector3.ONE * 0.4
		ball.material_override = StandardMaterial3D.new()
		ball.material_override.albedo_color = Color(1.0, 0.75, 0.1)
		key.add_child(ball)


## A box that stands on a door's threshold, and stops the player.
static func add_barrier(door, size, is_seen):
	var body = StaticBody3D.new()
	var shape = CollisionShape3D.new()
	shape.shape = BoxShape3D.new()
	shape.shape.size = size
	body.add_child(shape)
	if is_seen:
		var slab = MeshInstance3D.new()
		slab.mesh = BoxMesh.new()
		slab.mesh.size = size
		body.add_child(slab)
	body.transform.origin.y = size.y / 2
	door.add_child(body)
	return body
