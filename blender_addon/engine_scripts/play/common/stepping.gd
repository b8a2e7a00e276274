# SPDX-License-Identifier: 0BSD
# Copyright 2026 The Undercroft project. Unlike the add-on, this file is under the Zero-Clause BSD
# license: use it, change it and ship it in any game, with or without this notice.
extends Node
## Lets a body step onto what is low enough, which Godot's own bodies do not do.

## In meters: far enough for a round foot to come down on top of an edge.
const STRIDE = 0.25
const CLEARANCE = 0.05


## Lifts the body a stride along its way, if it finds a floor there that is at most a step higher.
static func step_up(body, way, size):
	var start = body.global_transform
	body.move_and_collide(Vector3.UP * (size["step"] + CLEARANCE))
	var is_free = not body.move_and_collide(way.normalized() * STRIDE)
	var ground = body.move_and_collide(Vector3.DOWN * (size["step"] + CLEARANCE)) if is_free else null
	var least_upward = cos(size["slope"] * PI / 180)
	if not ground or ground.get_normal().y < least_upward:
		body.global_transform = start
