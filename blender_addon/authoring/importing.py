"""Turns a spec into a dungeon in the scene, which gives the same level for every seed."""

import math
import statistics
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields

import bpy
from bpy.types import Collection, Object
from mathutils import Vector

from ...generator import Diagnostic, GenerationError, Level, Spec, check
from ...generator.plane import bounds
from ...generator.spec.model import Build, Pin
from .graph import Graph, Link, Placement, Room
from .graph_mesh import MOST_BYTES, draw_graph
from .level_properties import VERSION
from .names import joined_tags
from .properties import settings_of
from .shelf import shelf_of
from .templates import add_spec_template
from .themes import add_themes

Spots = dict[str, tuple[float, float]]

# A dungeon can hold these problems, and they are easiest to mend where they can be seen.
_MENDABLE = (
    "unreachable",
    "not-planar",
    "too-few-doors",
    "cannot-connect",
    "too-few-uses",
    "bad-pin",
    "bad-size",
)
# In cells.
_CONNECTION_LENGTH = 9
_MARGIN = 5


def refuse_unstorable(spec: Spec) -> None:
    """Raises `GenerationError`."""
    if problems := [*(it for it in check(spec) if it.code not in _MENDABLE), *_unstorable(spec)]:
        raise GenerationError(problems)


def add_dungeon(
    spec: Spec, level: Level | None, kit: Collection | None, title: str, parent: Collection, center: Vector
) -> Object:
    """The graph goes west and the floors south of `center`, leaving room for a level such as this one."""
    collection = bpy.data.collections.new(title)
    parent.children.link(collection)
    name = f"{collection.name} Graph"
    obj = bpy.data.objects.new(name, bpy.data.meshes.new(name))
    obj.hide_render, obj.display_type = True, "WIRE"
    collection.objects.link(obj)
    _copy_settings(spec, obj)
    add_themes(settings_of(obj), kit, spec.themes)
    settings_of(obj).dressing_seed = spec.dressing_seed
    spots, cell = _spots(spec, level), spec.build.cell_size
    draw_graph(obj, _graph(spec, spots, {it.name: it.number for it in settings_of(obj).templates}))

    xs, ys = zip(*spots.values(), strict=True)
    corners = [corner for room in level.rooms for corner in room.outline] if level else []
    reach = 1.2 * max(map(abs, bounds(corners))) if corners else 10 * math.sqrt(len(spots))
    edge = round(reach + _MARGIN) * cell
    obj.location = center + Vector((round(-edge - max(xs)), -round((min(ys) + max(ys)) / 2), 0))
    shelf_of(obj).location = center + Vector((-edge - round((max(xs) - min(xs)) / cell) * cell, -edge, 0))
    return obj


def _unstorable(spec: Spec) -> Iterator[Diagnostic]:
    for name, room in spec.rooms.items():
        if len(joined_tags(room.tags).encode()) > MOST_BYTES:
            message = f"In Blender a room's tags may take up at most {MOST_BYTES} bytes."
            yield Diagnostic(
                "over-limit", ("rooms", name, "tags"), message, "Use fewer tags.", file=spec.file
            )


def _copy_settings(spec: Spec, obj: Object) -> None:
    dungeon, layout = settings_of(obj), spec.layout
    dungeon.version, dungeon.seed, dungeon.use_corridors = VERSION, spec.seed, bool(layout.corridors)
    dungeon.min_room_distance, dungeon.follow_sketch = layout.min_room_distance, layout.follow_sketch
    dungeon.solver, dungeon.budget = layout.solver, layout.budget or 0
    for key in fields(Build):
        setattr(dungeon, key.name, getattr(spec.build, key.name))
    corridors = set(layout.corridors).union(*(it.corridors or () for it in spec.connections))
    for name, source in spec.templates.items():
        template = add_spec_template(obj, name, source)
        template.is_corridor = name in corridors
        template.by_default = name in layout.corridors or name not in corridors or not layout.corridors
    dungeon.active_template = 0


def _graph(spec: Spec, spots: Spots, numbers: Mapping[str, int]) -> Graph:
    def listed(names: Iterable[str] | None) -> frozenset[int] | None:
        return None if names is None else frozenset(numbers[name] for name in names)

    def placement(pin: Pin | None) -> Placement | None:
        return Placement(numbers[pin.template], pin.transform, pin.offset, pin.dressing_seed) if pin else None

    rooms = {
        name: Room((*spots[name], 0), number, name, it.role, listed(it.templates), it.tags, placement(it.pin))
        for number, (name, it) in enumerate(spec.rooms.items(), 1)
    }
    links = []
    for connection in spec.connections:
        a, b = connection.between
        link = Link(rooms[a], rooms[b], listed(connection.corridors), placement(connection.pin))
        for end, other in ((a, b), (b, a)):
            if (pin := spec.rooms[end].pin) and other in pin.doors:
                link.doors[rooms[end].number] = pin.doors[other]
        links.append(link)
    return Graph(list(rooms.values()), links)


def _spots(spec: Spec, level: Level | None) -> Spots:
    """Where to draw each room, in meters: as sketched, or as in the level, or else on a circle."""
    spots: Spots = {name: room.sketch for name, room in spec.rooms.items() if room.sketch}
    if len(spots) < len(spec.rooms) and level:
        boxes = {room.id: bounds(room.outline) for room in level.rooms if not room.connects}
        spots = {name: (box[0] + box[2], box[1] + box[3]) for name, box in boxes.items()}
    elif len(spots) < len(spec.rooms):
        step = math.tau / len(spec.rooms)
        spots = {
            name: (math.cos(index * step), math.sin(index * step)) for index, name in enumerate(spec.rooms)
        }
    lengths = [math.dist(*(spots[end] for end in it.between)) for it in spec.connections]
    typical = statistics.median([it for it in lengths if it > 1e-30] or [1])
    # A power of two loses no digit, so the sketch guides the layout exactly as it did.
    scale = 2.0 ** round(math.log2(_CONNECTION_LENGTH * spec.build.cell_size / typical))
    return {name: (x * scale, y * scale) for name, (x, y) in spots.items()}
