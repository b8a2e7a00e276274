"""Adding and removing a dungeon's templates and their door rules."""

import json
from collections.abc import Callable
from itertools import count
from typing import Any

import bpy
from bpy.types import Collection, Object
from mathutils import Matrix

from ....generator.common.plane import TRANSFORM_SETS, Segment, length, lies_on
from ....generator.dungeon import spec as dungeon_spec
from ....generator.dungeon.heights.platforms import heights_by_cell
from ...common.names import joined_tags
from ...common.source_objects import SourceObject, sources_in
from ..graph.mesh import MOST_TEMPLATE_NUMBERS, opened, read_graph, write_graph
from ..properties import DOORS_KEY, DoorRule, Template, dungeon_of
from .new_floor_meshes import new_floor_mesh

# A width, socket, use and floor, with the stretches of that kind.
_Group = tuple[tuple[int, str, str, int], list[Segment]]


def add_template(graph: Object, name: str, floor: Object, collection: Collection | None = None) -> Template:
    """Add a template with the door rules that its floor remembers, or else with doors on any wall."""
    dungeon = dungeon_of(graph)
    taken = {it.number for it in dungeon.templates}
    numbers = (number % MOST_TEMPLATE_NUMBERS for number in count(dungeon.last_template_number + 1))
    dungeon.last_template_number = next(number for number in numbers if number not in taken)
    template = dungeon.templates.add()
    template.number, template.name, template.collection = dungeon.last_template_number, name, collection
    for remembered in json.loads(floor.get(DOORS_KEY, "[{}]")):
        rule = template.doors.add()
        for key, value in remembered.items():
            setattr(rule, key, value)
    template.floor = floor
    dungeon.active_template = len(dungeon.templates) - 1
    return template


def add_spec_template(graph: Object, name: str, source: dungeon_spec.Template) -> Template:
    """Add a spec's template to a dungeon, with a new floor mesh."""
    spans = [(rule, (rule.start, rule.end)) for rule in source.doors if rule.start and rule.end]
    floor = new_floor_mesh(
        graph,
        name,
        source.ring,
        source.hole_rings,
        [end for _, span in spans for end in span],
        heights_by_cell(source),
    )
    template = add_template(graph, name, floor)
    template.weight, template.max_count = source.weight, source.max_count or 0
    template.beside_itself, template.blockout = source.beside_itself, source.blockout
    template.min_count, template.furnish = source.min_count, source.furnish
    template.max_size = source.max_size or (0, 0)
    template.use_elevation, template.elevation = source.elevation is not None, source.elevation or 0
    template.ceiling_height, template.style = source.ceiling_height or 0, source.style
    template.climb, template.railings = source.climb, source.railings
    template.tags = joined_tags(source.tags)
    template.transforms = next(
        (word for word, it in TRANSFORM_SETS.items() if it == source.transforms), "chosen"
    )
    template.chosen_transforms = set(source.transforms)
    template.doors.clear()
    for anywhere in (rule for rule in source.doors if not rule.start):
        rule = template.doors.add()
        rule.width, rule.socket = anywhere.width or 1, anywhere.socket
        rule.corner_distance, rule.use = anywhere.corner_distance, anywhere.use
        rule.floor = -1 if anywhere.floor is None else anywhere.floor
        rule.platform = source.platforms[anywhere.platform].height if anywhere.platform else 0
    for kind, stretches in _groups(spans):
        rule = add_marked_rule(template, _on_any(stretches))
        rule.width, rule.socket, rule.use, rule.floor = kind
    template.active_door = 0
    template.remember_doors()
    return template


def _groups(spans: list[tuple[dungeon_spec.DoorRule, Segment]]) -> list[_Group]:
    """Stretches of one kind share a rule, unless they touch: marked edges that touch read as one stretch."""
    groups: list[_Group] = []
    for rule, span in spans:
        kind = (rule.width or length(span), rule.socket, rule.use, -1 if rule.floor is None else rule.floor)
        for other_kind, members in groups:
            if other_kind == kind and not any(_touch(span, it) or _touch(it, span) for it in members):
                members.append(span)
                break
        else:
            groups.append((kind, [span]))
    return groups


def _touch(span: Segment, other: Segment) -> bool:
    return any(lies_on((end, end), other) for end in span)


def _on_any(stretches: list[Segment]) -> Callable[[Any], bool]:
    def is_marked(edge: Any) -> bool:
        a, b = (vertex.co[:2] for vertex in edge.verts)
        return any(lies_on((a, b), stretch) for stretch in stretches)

    return is_marked


def add_marked_rule(template: Template, is_marked: Callable[[Any], bool]) -> DoorRule:
    """Add a rule for doors along those edges of the floor's BMesh that pass the test."""
    assert template.floor
    with opened(template.floor, write=True) as mesh:
        taken = set(mesh.edges.layers.int.keys())
        name = next(it for number in count(1) if (it := f"uc_door_{number}") not in taken)
        layer = mesh.edges.layers.int.new(name)
        for edge in mesh.edges:
            edge[layer] = int(is_marked(edge))
    rule = template.doors.add()
    rule.attribute = name
    template.active_door = len(template.doors) - 1
    return rule


def remove_rule(template: Template, index: int) -> None:
    """Remove a door rule. Its marks stay in the mesh, where another dungeon's template may use them."""
    template.doors.remove(index)
    template.active_door = max(min(index, len(template.doors) - 1), 0)
    template.remember_doors()


def remove_template(graph: Object, index: int) -> None:
    """Remove a template, and leave its objects.

    Rooms and connections that had no other template go back to the default.
    """
    dungeon, rooms = dungeon_of(graph), read_graph(graph)
    number = dungeon.templates[index].number
    for room in rooms.rooms:
        if room.templates:
            room.templates = room.templates - {number} or None
        if room.pin and room.pin.template == number:
            room.pin = None
    for connection in rooms.connections:
        if connection.corridors:
            connection.corridors = connection.corridors - {number} or None
        if connection.pin and connection.pin.template == number:
            connection.pin = None
    write_graph(graph, rooms)
    dungeon.templates.remove(index)
    dungeon.active_template = max(min(index, len(dungeon.templates) - 1), 0)


def floor_in(collection: Collection) -> Object | None:
    """The likely floor of a collection.

    That is the mesh that was a floor before, or is called one, or else covers the most ground.
    """

    def merit(obj: Object) -> tuple[bool, bool, float]:
        assert isinstance(obj.data, bpy.types.Mesh)
        matrix = Matrix.Diagonal(obj.scale)
        corners = [matrix @ vertex.co for vertex in obj.data.vertices]
        _, depth, width = sorted(max(axis) - min(axis) for axis in zip(*corners, strict=True))
        return obj.get(DOORS_KEY) is not None, "floor" in obj.name.casefold(), width * depth

    meshes = [it for it in collection.all_objects if isinstance(it.data, bpy.types.Mesh) and it.data.polygons]
    return max(meshes, key=merit, default=None)


def props_of(template: Template) -> list[SourceObject]:
    """The objects that come along to each room of a template.

    What is hidden from renders, such as a Boolean's cutter, does not.
    """
    if not template.floor:
        return []
    objects = [template.floor, *template.floor.children_recursive]
    objects += template.collection.all_objects[:] if template.collection else []
    return sources_in([it for it in dict.fromkeys(objects) if it != template.floor or not template.blockout])
