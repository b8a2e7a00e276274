# Godot 3.6: holds down the playtest's forward key, steers along the navigation mesh through the nodes
# that route.json names, and prints what it saw at each as JSON. It moves on from one that it cannot reach.
extends SceneTree

const FRAMES_OF_PATIENCE := 90

var game: Node
var navigation := Navigation.new()
var route := []
var path := []
var seen := []
var stuck := 0
var frames := 0


func _initialize() -> void:
	var file := File.new()
	file.open("res://route.json", File.READ)
	route = parse_json(file.get_as_text())
	game = load("res://main.tscn").instance()
	root.add_child(game)
	root.add_child(navigation)


func _iteration(_delta: float) -> bool:
	frames += 1
	if frames == 1:
		_use_the_polygons()
	if frames < 5:
		return false
	var here: Vector3 = game.spot_of(game.player)
	var goal: Vector3 = game.spot_of(game.find_node(route[seen.size()], true, false))
	if not path:
		path = Array(navigation.get_simple_path(here, goal)) + [goal]
	var ahead: Vector3 = (path[0] - here) * Vector3(1, 0, 1)
	game.player.rotation.y = atan2(-ahead.x, -ahead.z)
	Input.action_press("forward")
	stuck += 1
	if ahead.length() < 0.1:
		path.pop_front()
		stuck = 0
	if not path or stuck > FRAMES_OF_PATIENCE + 30 * ahead.length() + 600:
		var left := ((goal - here) * Vector3(1, 0.3, 1)).length()
		seen.append({"left": left, "keys": game.held_keys.duplicate(), "has_won": game.has_won})
		path = []
		stuck = 0
	if seen.size() == route.size():
		print("REPORT ", to_json(seen))
	return seen.size() == route.size()


# As the import script for Godot 4 does.
func _use_the_polygons() -> void:
	var file := File.new()
	file.open("res://polygons.json", File.READ)
	var data: Dictionary = parse_json(file.get_as_text())
	var vertices := PoolVector3Array()
	for first in range(0, data.vertices.size(), 3):
		vertices.append(Vector3(data.vertices[first], data.vertices[first + 1], data.vertices[first + 2]))
	var region := NavigationMeshInstance.new()
	var mesh := NavigationMesh.new()
	mesh.set_vertices(vertices)
	for polygon in data.polygons:
		mesh.add_polygon(PoolIntArray(polygon))
	region.navmesh = mesh
	navigation.add_child(region)
