"""What the overlay shows for a dungeon, as lines, dots and labels in the world."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from bpy.types import Object
from mathutils import Matrix, Vector

from ...generator import Level
from ...generator.palette import CORRIDOR, Color, role_color
from ...generator.plane import NORMALS, Point, bounds, length, walls
from ...generator.spec.doors import Stretch, rule_stretches
from ...generator.spec.model import DoorRule
from ..authoring.dungeons import root_of
from ..authoring.floors import Floor
from ..authoring.graph import Graph
from ..authoring.properties import Template, settings_of
from ..building.parts import room_key
from ..building.root import place_of_level
from .selection import Selection
from .state import Status

TEXT: Color = (0.95, 0.95, 0.95)
DARK: Color = (0.08, 0.08, 0.09)
LINK: Color = (0.66, 0.68, 0.72)
MAIN_PATH: Color = (1.0, 0.82, 0.25)
SELECTED: Color = (1.0, 1.0, 1.0)
ERROR: Color = (1.0, 0.36, 0.32)
WARNING: Color = (1.0, 0.6, 0.1)
DOOR: Color = (0.15, 0.85, 0.95)


class Line(NamedTuple):
    start: Vector
    end: Vector
    color: Color
    width: float


class Dot(NamedTuple):
    at: Vector
    color: Color
    radius: float


class Label(NamedTuple):
    """`drop` is how many pixels below `at` it stands. Of two that overlap, the first is shown."""

    at: Vector
    text: str
    color: Color
    drop: float = 0


@dataclass
class Marks:
    """Sizes are in pixels. Lines are drawn from the widest to the narrowest, and then the dots in order."""

    lines: list[Line] = field(default_factory=list)
    dots: list[Dot] = field(default_factory=list)
    labels: list[Label] = field(default_factory=list)

    def outline(self, corners: Sequence[Vector], color: Color, width: float) -> None:
        self.lines += [Line(corners[index - 1], corner, color, width) for index, corner in enumerate(corners)]


def marks_of(obj: Object, selection: Selection, status: Status) -> Marks:
    marks, dungeon = Marks(), settings_of(obj)
    rooms: dict[str, Color] = {}
    templates: dict[str, Color] = {}
    for problem in reversed(status.problems):
        color = ERROR if problem.severity == "error" else WARNING
        rooms |= dict.fromkeys(problem.rooms, color)
        templates |= dict.fromkeys(problem.templates, color)
    if obj.visible_get():
        _mark_graph(marks, obj, selection, rooms)
    for template in dungeon.templates:
        if template.floor and template.floor.visible_get():
            plain = TEXT if template == dungeon.shown_template() else LINK
            floor = status.floors.get(template.name)
            _mark_template(marks, template, floor, dungeon.cell_size, templates.get(template.name, plain))
    if isinstance(status.searching, Level):
        _mark_search(marks, status.searching, place_of_level(obj), dungeon.cell_size)
    elif root_of(obj):
        _mark_level(marks, obj, selection.graph, rooms)
    return marks


def _mark_graph(marks: Marks, obj: Object, selection: Selection, troubled: dict[str, Color]) -> None:
    graph, dungeon = selection.graph, settings_of(obj)
    spots = {room: obj.matrix_world @ Vector(room.position) for room in graph.rooms}
    has_default = dungeon.use_corridors and any(it.is_corridor and it.by_default for it in dungeon.templates)
    main_path, chosen = set(graph.main_path), {*selection.rooms, *selection.links}
    for link in graph.links:
        ends, color = (spots[link.a], spots[link.b]), MAIN_PATH if link in main_path else LINK
        if link in chosen:
            marks.lines.append(Line(*ends, SELECTED, 11))
        # A corridor is drawn as its two walls, and a direct door as one line with the door on it.
        if has_default if link.corridors is None else link.corridors:
            marks.lines += [Line(*ends, color, 7), Line(*ends, DARK, 2.5)]
        else:
            marks.lines += [Line(*ends, DARK, 7)] * (link in chosen) + [Line(*ends, color, 2.5)]
            marks.dots.append(Dot(ends[0].lerp(ends[1], 0.5), DOOR, 3.5))
    for room in sorted(graph.rooms, key=lambda room: (room not in chosen, room.name not in troubled)):
        spot = spots[room]
        if room.name in troubled:
            marks.dots.append(Dot(spot, troubled[room.name], 16))
        if room in chosen:
            marks.dots.append(Dot(spot, SELECTED, 13))
        marks.dots += [Dot(spot, DARK, 10.5), Dot(spot, role_color(room.role), 9)]
        if room.pin:
            marks.dots.append(Dot(spot, DARK, 3.5))
        marks.labels.append(Label(spot, room.name, troubled.get(room.name, TEXT), 23))


def _mark_level(marks: Marks, obj: Object, graph: Graph, troubled: dict[str, Color]) -> None:
    objects = {part.key: part.object for part in settings_of(obj).parts}
    for room in graph.rooms:
        if (built := objects.get(room_key((room.number,)))) and built.visible_get():
            spot, color = built.matrix_world.to_translation(), troubled.get(room.name, TEXT)
            marks.labels.append(Label(spot, room.name, color))
            if room.pin:
                marks.labels.append(Label(spot, "locked", MAIN_PATH, 15))


def _mark_search(marks: Marks, level: Level, place: Matrix, cell: float) -> None:
    for room in level.rooms:
        corners = [place @ Vector((x * cell, y * cell, 0)) for x, y in room.outline]
        marks.outline(corners, DARK, 6)
        marks.outline(corners, role_color(CORRIDOR if room.connects else room.role), 3)
        if not room.connects:
            marks.labels.append(Label(sum(corners, Vector()) / len(corners), room.id, TEXT))


def _mark_template(marks: Marks, template: Template, floor: Floor | None, cell: float, color: Color) -> None:
    assert template.floor
    if not floor or not floor.footprint.ring:
        marks.labels.append(Label(template.floor.matrix_world.to_translation(), template.name, color))
        return
    ring, frame = floor.footprint.ring, floor.frame

    def at(x: float, y: float) -> Vector:
        return frame @ Vector((x * cell, y * cell, 0))

    # In Edit Mode it would cover the selected edges.
    if template.floor.mode != "EDIT":
        marks.outline([at(*corner) for corner in ring], color, 2)
    west, south, east, _ = bounds(ring)
    marks.labels.append(Label(at((west + east) / 2, south - 0.4), template.name, color, 10))
    marks.dots += [dot for stray in floor.strays for dot in (Dot(stray, DARK, 7), Dot(stray, WARNING, 5.5))]
    for row, stretches in enumerate(_possible_doors(template, floor)):
        for side, width, socket, low, high in stretches:
            # A row of bars for each rule: one for each cell of a stretch, or one for an exact door.
            out_x, out_y = (0.22 * (row % 4 + 1) * it for it in NORMALS[side])
            span, (dx, dy) = length((low, high)), (side % 2, 1 - side % 2)
            step = width if span == width else 1
            for start in range(0, span, step):
                ends = (
                    at(low[0] + dx * it + out_x, low[1] + dy * it + out_y)
                    for it in (start + 0.1, start + step - 0.1)
                )
                marks.lines.append(Line(next(ends), next(ends), role_color(socket) if socket else DOOR, 3.5))


def _possible_doors(template: Template, floor: Floor) -> list[list[Stretch]]:
    """For each rule."""
    ring = floor.footprint.ring
    if any(a[0] != b[0] and a[1] != b[1] for a, b in walls(ring)):
        return []
    found = []
    for rule, marked in zip(template.doors, floor.marked, strict=False):
        spans: Sequence[tuple[Point | None, Point | None]] = marked if rule.attribute else [(None, None)]
        keys = {"width": rule.width, "corner_distance": rule.corner_distance, "socket": rule.socket}
        found.append([it for a, b in spans for it in rule_stretches(DoorRule(start=a, end=b, **keys), ring)])  # type: ignore[arg-type]
    return found
