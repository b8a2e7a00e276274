"""Turns a spec into a dungeon in the scene, which gives the same level for every seed."""

import math
from collections.abc import Iterator
from dataclasses import fields

import bpy
from bpy.types import Collection, Object
from mathutils import Vector

from ...generator import Diagnostic, GenerationError, Level, Spec, check
from ...generator.common.diagnostics import errors_in
from ...generator.common.messages import Message, Phrase
from ...generator.common.plane import bounds
from ...generator.common.steps import Steps
from ...generator.dungeon.recipes.graphs import with_graph
from ...generator.dungeon.spec import ROUTED, Build, Caves
from ..common.names import joined_tags
from ..common.units import scene_unit
from ..levels.properties import VERSION
from ..work.errands import Work, errand
from .dressing.groups import move_groups
from .dressing.themes import add_themes
from .graph.from_spec import draw_recipe_graph, graph_from
from .graph.mesh import MOST_BYTES, draw_graph, is_outline_storable, is_storable
from .graph.model import Pin
from .properties import dungeon_of
from .spawns.data import take_spawns
from .templates.editing import add_spec_template
from .templates.new_floor_meshes import templates_parent

# A dungeon can hold these problems, and they are easiest to mend where they can be seen.
_MENDABLE = (
    "unreachable",
    "not-planar",
    "too-few-doors",
    "cannot-connect",
    "too-few-uses",
    "bad-pin",
    "bad-size",
    "no-space",
    "no-start",
    "no-goal",
    "no-key",
    "no-way",
    "key-behind-lock",
    "stranded",
    "too-steep",
    "low-ceiling",
    "bad-ledge",
    "no-cave",
)
# In cells.
_MARGIN = 5
_SHARE_FOR_NAMES = 0.1


def refuse_unstorable(spec: Spec) -> Work[None]:
    """Refuses, with `GenerationError`, a spec that a dungeon in the scene could not hold."""
    found = yield from errand("Checking the spec", check, spec)
    if problems := [*(it for it in errors_in(found) if it.code not in _MENDABLE), *_unstorable(spec)]:
        raise GenerationError(problems)


def add_dungeon(
    spec: Spec, level: Level | None, kit: Collection | None, title: str, parent: Collection, center: Vector
) -> Steps[Object]:
    """Adds a dungeon. Its graph goes west and its floors south of `center`, to leave room for the level."""
    collection = bpy.data.collections.new(title)
    parent.children.link(collection)
    name = f"{collection.name} Graph"
    obj = bpy.data.objects.new(name, bpy.data.meshes.new(name))
    obj.hide_render, obj.display_type = True, "WIRE"
    collection.objects.link(obj)
    dungeon_of(obj).unit = unit = scene_unit()
    obj.scale = (1 / unit,) * 3
    dungeon_of(obj).kit = kit
    copy_settings(spec, obj)
    _add_templates(spec, obj)
    add_themes(dungeon_of(obj), spec.themes, spec.groups)
    yield
    graph = graph_from(with_graph(spec, level.seed if level else spec.seed), level, dungeon_of(obj))
    yield
    (draw_recipe_graph if spec.recipe else draw_graph)(obj, graph)
    yield

    (xs, ys, _), cell = zip(*(room.position for room in graph.rooms), strict=True), spec.build.cell_size
    corners = [corner for room in level.rooms for corner in room.outline] if level else []
    reach = 1.2 * max(map(abs, bounds(corners))) if corners else 10 * math.sqrt(len(xs))
    edge = round(reach + _MARGIN) * cell
    obj.location = center + Vector((round(-edge - max(xs)), -round((min(ys) + max(ys)) / 2), 0)) / unit
    # Names hang below their rooms by so many pixels, which is more cells the more there is to see.
    for_names = _SHARE_FOR_NAMES * max(max(ys) - min(ys), max(xs) - min(xs) + 2 * edge)
    south = max(edge, round(((max(ys) - min(ys)) / 2 + for_names) / cell + _MARGIN) * cell)
    shelf = center + Vector((-edge - round((max(xs) - min(xs)) / cell) * cell, -south, 0)) / unit
    move_groups(dungeon_of(obj), shelf - templates_parent(obj).location)
    templates_parent(obj).location = shelf
    return obj


def _unstorable(spec: Spec) -> Iterator[Diagnostic]:
    for name, room in spec.rooms.items():
        for key in (
            it for it in ("tags", "keys") if len(joined_tags(getattr(room, it)).encode()) > MOST_BYTES
        ):
            message = f"In Blender a room's {key} may take up at most {MOST_BYTES} bytes."
            yield Diagnostic("over-limit", ("rooms", name, key), message, f"Use fewer {key}.", file=spec.file)
        if not is_outline_storable(room.outline):
            message = "In Blender a room's own outline cannot have so many corners."
            fix = "Give the room a template of that shape."
            yield Diagnostic("over-limit", ("rooms", name, "outline"), message, fix, file=spec.file)
    for index, pin in enumerate(it.pin for it in spec.connections):
        if pin and not is_storable(
            Pin(-1, pin.transform, pin.offset, pin.dressing_seed, pin.path, climbs=pin.climbs)
        ):
            message = Message("In Blender a ", Phrase.PINNED, " corridor cannot have so many bends.")
            fix = Message(Phrase.UNPIN_IT, ".")
            yield Diagnostic("over-limit", ("connections", index, "pin"), message, fix, file=spec.file)


def copy_settings(spec: Spec, obj: Object) -> None:
    """Gives a dungeon those keys of a spec that it holds as plain settings."""
    dungeon, layout = dungeon_of(obj), spec.layout
    dungeon.version, dungeon.seed, dungeon.use_corridors = VERSION, spec.seed, bool(layout.corridors)
    dungeon.route_corridors, dungeon.stairs = ROUTED in layout.corridors, set(layout.stairs)
    dungeon.shortest_route, dungeon.longest_route = layout.route_length
    dungeon.use_bounds, dungeon.compactness = bool(layout.bounds), layout.compactness
    dungeon.bounds = layout.bounds or dungeon.bounds
    if spec.recipe:
        dungeon.recipe.take(spec.recipe)
    dungeon.used_up = joined_tags(spec.used_up)
    take_spawns(dungeon, spec.spawns)
    dungeon.min_room_distance, dungeon.follow_sketch = layout.min_room_distance, layout.follow_sketch
    dungeon.solver, dungeon.budget = layout.solver, layout.budget or 0
    for key in fields(Build):
        setattr(dungeon, key.name, getattr(spec.build, key.name))
    dungeon.bridges, dungeon.height_variation = layout.bridges, layout.height_variation
    for key in fields(Caves):
        setattr(dungeon.caves, key.name, getattr(spec.caves, key.name))
    dungeon.dressing_seed = spec.dressing_seed
    dungeon.player.take(spec.player)


def _add_templates(spec: Spec, obj: Object) -> None:
    dungeon, layout = dungeon_of(obj), spec.layout
    corridors = set(layout.corridors).union(*(it.corridors or () for it in spec.connections))
    for name, source in spec.templates.items():
        template = add_spec_template(obj, name, source)
        template.is_corridor = name in corridors
        template.by_default = (
            name in layout.corridors or name not in corridors or not set(layout.corridors) - {ROUTED}
        )
    dungeon.active_template = 0
