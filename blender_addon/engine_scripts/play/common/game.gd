# SPDX-License-Identifier: 0BSD
# Copyright 2026 The Undercroft project. Unlike the add-on, this file is under the Zero-Clause BSD
# license: use it, change it and ship it in any game, with or without this notice.
extends Node
## The rules of the game: doors, keys, locks, ladders and the goal. It runs in Godot 3 and 4 alike.

const Data = preload("res://level_data.gd")
const Version = preload("res://version.gd")
const Player = preload("res://player.gd")

## In meters beyond the player's radius.
const REACH = 1.2
const SECONDS_TO_OPEN = 0.4
const HELP = "WASD: walk    Shift: run    Space: jump    Mouse: look    Esc: free the mouse"

var player
var held_keys = []
var has_won = false

var _nodes = {}
var _doors = []
var _keys = []
var _start = Vector3()
var _lowest = 0.0
var _seconds = 0.0
var _hint = ""
var _label = Label.new()


func _ready():
	var level = Version.instance_of("res://level.glb")
	add_child(level)
	_collect(level)
	Version.light_up(self, of_kind("light"))
	for door in of_kind("door"):
		_add_door(door)
	_keys = of_kind("key")
	for anchor in of_kind("anchor"):
		_lowest = min(_lowest, spot_of(anchor).y)
	player = Player.new(Data.PLAYER)
	add_child(player)
	_start = Vector3.UP * Data.TOP
	for spawn in of_kind("spawn"):
		_start = spot_of(spawn) + Vector3.UP * 0.1
		player.rotation.y = spawn.global_transform.basis.get_euler().y
	_put_player(_start)
	_label.set_position(Vector2(16, 16))
	add_child(_label)


func _physics_process(delta):
	_hint = ""
	for door in _doors:
		_tend(door, delta)
	for key in _keys.duplicate():
		if _is_near(spot_of(key)):
			held_keys.append(extras_of(key)["uc_key"])
			_keys.erase(key)
			key.hide()
	_offer_ladders()
	for goal in of_kind("goal"):
		has_won = has_won or _is_near(spot_of(goal))
	if spot_of(player).y < _lowest - 30:
		_put_player(_start)
	if has_won:
		_hint = "You reached the goal in %d seconds." % _seconds
	else:
		_seconds += delta
	_label.text = "%s\nKeys: %s\n%s" % [HELP, str(held_keys), _hint]


func of_kind(kind):
	return _nodes.get(kind, []).duplicate()


func extras_of(node):
	return Data.NODES.get(str(node.name), {})


func spot_of(node):
	return node.global_transform.origin


## The scene's own root is left out, since it is named after the file.
func _collect(parent):
	for node in parent.get_children():
		var kind = extras_of(node).get("uc_kind", "")
		if not _nodes.has(kind):
			_nodes[kind] = []
		_nodes[kind].append(node)
		if kind == "key":
			Version.add_ball(node)
		_collect(node)


## A door that has nothing to close it is left alone.
func _add_door(node):
	var extras = extras_of(node)
	var leaves = []
	for child in node.get_children():
		if extras_of(child).get("uc_kind") == "door_leaf":
			leaves.append(child)
	var is_one_way = extras.get("uc_one_way", false) and not extras.has("uc_drop")
	if leaves or extras.has("uc_lock") or is_one_way:
		var width = extras["uc_width"]
		var size = Vector3(width, extras["uc_height"], 0.2)
		if extras.has("uc_trapdoor"):
			size = Vector3(width, 0.02, width)
		var barrier = Version.add_barrier(node, size, not leaves)
		_doors.append({"node": node, "leaves": leaves, "barrier": barrier, "open": 0.0})


## Opens a door that the player may pass. It then sinks into the floor, and stays open.
func _tend(door, delta):
	var extras = extras_of(door["node"])
	if door["open"] == 0.0:
		if not (_is_near(spot_of(door["node"]), extras["uc_width"] / 2) and _unlocks(door["node"])):
			return
		door["barrier"].queue_free()
	if door["open"] < 1.0:
		var step = delta / SECONDS_TO_OPEN
		door["open"] += step
		for leaf in door["leaves"]:
			leaf.global_translate(Vector3.DOWN * step * extras["uc_height"])
			leaf.visible = door["open"] < 1.0


func _unlocks(door):
	var extras = extras_of(door)
	var is_behind = door.to_local(spot_of(player)).z < 0 and not extras.has("uc_trapdoor")
	if extras.get("uc_one_way", false) and is_behind:
		_hint = "This door opens from the other side."
		return false
	if extras.has("uc_lock") and not held_keys.has(extras["uc_lock"]):
		_hint = "This door needs the key: %s" % extras["uc_lock"]
		return false
	if extras.get("uc_used_up", false):
		held_keys.erase(extras["uc_lock"])
	return true


func _offer_ladders():
	for link in of_kind("link"):
		var extras = extras_of(link)
		var way = Vector3(extras["uc_end"][0], extras["uc_end"][1], extras["uc_end"][2])
		var ends = [spot_of(link), spot_of(link) + way]
		for end in [] if extras["uc_one_way"] else [0, 1]:
			if _is_near(ends[end]) and not _is_barred(ends[0], ends[1]):
				_hint += "E: climb up    " if end == 0 else "Q: climb down    "
				if Input.is_action_just_pressed("climb_up" if end == 0 else "climb_down"):
					_put_player(ends[1 - end] + Vector3.UP * 0.1)
					return


## Whether a trapdoor that is still shut lies over a ladder.
func _is_barred(bottom, top):
	for door in _doors:
		var is_shut = door["open"] == 0.0 and extras_of(door["node"]).has("uc_trapdoor")
		if is_shut and spot_of(door["node"]).distance_to(top) < top.y - bottom.y:
			if not _unlocks(door["node"]):
				return true
			door["barrier"].queue_free()
			door["open"] = 0.001
	return false


func _is_near(spot, more = 0.0):
	var way = spot - spot_of(player)
	var is_level = way.y > -1.0 and way.y < Data.PLAYER["height"]
	return is_level and Vector2(way.x, way.z).length() < Data.PLAYER["radius"] + REACH + more


func _put_player(spot):
	player.global_transform.origin = spot
	player.velocity = Vector3()
