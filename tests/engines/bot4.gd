# Godot 4: holds down the playtest's forward key, steers along the navigation mesh through the nodes
# that route.json names, and prints what it saw at each as JSON. It moves on from one that it cannot reach.
extends SceneTree

const FRAMES_OF_PATIENCE := 690

var game: Node
var route := []
var path := []
var seen := []
var stuck := 0


func _initialize() -> void:
	route = JSON.parse_string(FileAccess.get_file_as_string("res://route.json"))
	game = load("res://main.tscn").instantiate()
	root.add_child(game)


func _physics_process(_delta: float) -> bool:
	var here: Vector3 = game.spot_of(game.player)
	var goal: Vector3 = game.spot_of(game.find_child(route[seen.size()], true, false))
	if not path and not _find_path(here, goal):
		return false
	var ahead: Vector3 = (path[0] - here) * Vector3(1, 0, 1)
	game.player.rotation.y = atan2(-ahead.x, -ahead.z)
	Input.action_press("forward")
	stuck += 1
	if ahead.length() < 0.1:
		path.pop_front()
		stuck = 0
	if not path or stuck > FRAMES_OF_PATIENCE + 30 * ahead.length():
		var left := ((goal - here) * Vector3(1, 0.3, 1)).length()
		seen.append({"left": left, "keys": game.held_keys.duplicate(), "has_won": game.has_won})
		path = []
		stuck = 0
	if seen.size() == route.size():
		print("REPORT ", JSON.stringify(seen))
	return seen.size() == route.size()


## The navigation map is built on another thread, and is empty until then.
func _find_path(here: Vector3, goal: Vector3) -> bool:
	OS.delay_msec(5)
	var map := root.world_3d.navigation_map
	if NavigationServer3D.map_get_iteration_id(map):
		path = Array(NavigationServer3D.map_get_path(map, here, goal, true))
	if path:
		path.append(goal)
	return not path.is_empty()
