"""Describes a whole dungeon: its blockout, markers, dressing, props, door objects and blockers."""

from collections.abc import Container, Iterator, Mapping, Sequence

from ..kits.shape import Kit
from ..scene.nodes import SLOT, Asset, Instance, Key, Node
from ..scene.summary import LevelSummary, RoomVolume
from ..schema.player import Player
from .blockout.floor_plan import Outline
from .blockout.nodes import describe_blockout, doors_of
from .caves.meshes import Cave
from .dressing.dress import dress
from .dressing.rooms import Placement, Site, Spot
from .dressing.themes import has_pillars, has_steps, has_structure
from .furnishing.furnish import Furnishing
from .heights.relief import Relief
from .level import Level, PlacedRoom
from .props_and_fixtures import NO_FIXTURES, Fixtures, blockers_in, hang_door, props_in
from .recipes.graphs import with_graph
from .spec import Build, Spec

# By slot, what a piece of dressing is exported as where that is not just a piece.
_WALL_SLOTS = ("wall", "wall band", "corner", "doorway")
_EXPORTED_AS = {
    "floor": "floor",
    "landing": "floor",
    "ceiling": "ceiling",
    "underside": "ceiling",
    "soffit": "ceiling",
    "stairs": "stairs",
    "secret": "door_leaf",
    "leaf": "door_leaf",
    "ramp": "stairs",
}
# What the exported graph holds. It has no coordinates, which an engine would not convert.
_GRAPH_KEYS = {
    "rooms": (
        "id",
        "kind",
        "template",
        "form",
        "role",
        "floor",
        "floors",
        "depth",
        "main_path",
        "keys",
        "connects",
        "elevation",
        "style",
    ),
    "doors": ("between", "floor", "lock", "one_way", "secret", "socket", "kind", "drop", "trapdoor"),
}


def describe_dungeon(
    spec: Spec,
    level: Level,
    kit: Kit,
    fixtures: Fixtures = NO_FIXTURES,
    kept: Mapping[str, Sequence[Outline]] = {},
    edited: Container[tuple[str, Spot]] = (),
    only: Container[str] | None = None,
) -> list[Node]:
    """A node for each room, in the level's order, and then one for each door. Or `only` for some rooms.

    A room in `kept` has a hand-edited mesh, which was built among these outlines. It gets only what that
    mesh lacks. `edited` has the room and the spot of each hand-edited piece of dressing.
    """
    spec, caves = with_graph(spec, level.seed), dict[str, Cave]()
    nodes = describe_blockout(
        spec, level, kept, not has_structure(spec), not has_steps(spec), only, not has_pillars(spec), caves
    )
    dressing, furnishing = dict[str, list[Placement]](), None
    if spec.themes or spec.spawns or spec.build.lights:
        site, with_props = Site(spec, level, level.around(only), kit, edited), fixtures.templates_with_props
        dressing = dress(site, level, with_props, only) if spec.themes else {}
        set_pieces = {name for name, it in spec.templates.items() if name in with_props and not it.furnish}
        furnishing = Furnishing(site, level, dressing, caves, set_pieces)
    rooms, doors = {room.id: room for room in level.rooms}, level.doors_by_room()
    own = {name: room for name, room in rooms.items() if only is None or name in only}
    for room, node in zip(own.values(), nodes, strict=False):
        node.children += props_in(spec, room, doors[room.id], fixtures)
        node.children += blockers_in(spec, room, doors[room.id], fixtures)
        node.children += _dressing_nodes(room, dressing.get(room.id, ()), room.id in kept)
        if furnishing:
            furnishing.add_to(node, room)
    for door, marker in zip(doors_of(level, own), nodes[len(own) :], strict=True):
        hang_door(
            spec, marker, door, [rooms[str(marker.extras[side])] for side in ("uc_from", "uc_to")], fixtures
        )
    return nodes


def summarize_dungeon(level: Level, build: Build, player: Player) -> LevelSummary:
    """The rooms' volumes and the graph of a level that was built at these sizes."""
    volumes = {room.id: _volume_of(room, build) for room in level.rooms}
    data = level.to_dict()
    graph = {
        table: [{key: row[key] for key in keys if key in row} for row in data[table]]
        for table, keys in _GRAPH_KEYS.items()
    }
    return LevelSummary(level.seed, player, volumes, graph)


def _volume_of(room: PlacedRoom, build: Build) -> RoomVolume:
    base, extent = room.base(build.floor_height), room.extent(build.floor_height, build.wall_height)
    # A bridge's volume must not hold the corridor under it.
    sections = Relief(room).sections if room.climbs else ()
    parts = tuple((it.area, base + it.floor, base + it.ceiling) for it in sections)
    return RoomVolume(room.role, room.outline, room.holes, build.cell, *extent, parts)


def _dressing_nodes(room: PlacedRoom, placements: Sequence[Placement], has_own_mesh: bool) -> Iterator[Node]:
    for number, (piece, matrix, (slot, at, above), cuts, is_open, is_leaves) in enumerate(placements, 1):
        if has_own_mesh and slot not in ("interior", "stairs", "support") and not above:
            continue
        prefix = f"{room.id}_{number}_"
        yield Node(
            Key("piece", room.connects or (room.id,), label=slot, at=at, floor=above),
            prefix + piece,
            matrix,
            Instance(
                Asset("piece", piece),
                prefix,
                "",
                _EXPORTED_AS.get(slot, ""),
                cuts,
                slot == "doorway",
                is_open,
                is_leaves,
            ),
            ({SLOT: slot} if slot in _WALL_SLOTS else {})
            | ({"uc_floor": room.floor + above} if above else {}),
        )
