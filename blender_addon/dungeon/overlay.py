"""What the overlay shows for a dungeon, as lines, dots and labels in the world."""

from collections.abc import Sequence

from bpy.types import Object
from mathutils import Matrix, Vector

from ...generator import Level
from ...generator.common.palette import Color, key_color, mixed, role_color
from ...generator.common.plane import NORMALS, Point, bounds, box_ring, length
from ...generator.dungeon.door_rules import Stretch, level_stretches
from ...generator.dungeon.spec import DoorRule, Layout
from ...generator.dungeon.spec import Template as SpecTemplate
from ..common.marks import (
    DARK,
    DOOR,
    ERROR,
    MAIN_PATH,
    NEUTRAL,
    SELECTED,
    TEXT,
    WARNING,
    Dot,
    Label,
    Line,
    Marks,
)
from ..levels.status import Status
from ..sync.records import rooms_by_object
from ..ui import state
from .active import floors_of
from .graph.model import Connection, Graph, Room
from .graph.selection import Selection
from .properties import Dungeon, Template, dungeon_of
from .root import place_of_level, root_of
from .templates.floor_meshes import FloorMesh, platform_name, platforms_of


def marks_of(obj: Object, selection: Selection, status: Status) -> Marks:
    """The marks for a dungeon's graph, its templates, and its level or the search for one."""
    marks, dungeon = Marks(), dungeon_of(obj)
    rooms: dict[str, Color] = {}
    templates: dict[str, Color] = {}
    for problem in reversed(status.problems):
        color = ERROR if problem.severity == "error" else WARNING
        rooms |= dict.fromkeys(problem.rooms, color)
        templates |= dict.fromkeys(problem.templates, color)
    if obj.visible_get():
        chosen = (*map(id, selection.rooms), *map(id, selection.connections))
        key = _graph_marks, id(selection.graph), chosen, *rooms.items()
        marks.add(state.for_drawing(obj, lambda it: _graph_marks(it, selection, rooms), key))
    for template in dungeon.templates:
        if template.floor and template.floor.visible_get():
            plain = TEXT if template == dungeon.shown_template() else NEUTRAL
            floor = floors_of(status).get(template.name)
            _mark_template(marks, template, floor, dungeon.cell_size, templates.get(template.name, plain))
    if dungeon.use_bounds and (box := Layout(bounds=(dungeon.bounds[0], dungeon.bounds[1])).box):
        place = place_of_level(obj)
        marks.outline(
            [place @ (Vector((x, y, 0)) * dungeon.cell_size) for x, y in box_ring(box)], WARNING, 1.5
        )
    if status.searching:
        _mark_search(marks, status.searching, place_of_level(obj), dungeon)
    elif root_of(obj):
        _mark_level(marks, obj, selection.graph, rooms)
    return marks


def _graph_marks(obj: Object, selection: Selection, troubled: dict[str, Color]) -> Marks:
    marks, graph, dungeon = Marks(), selection.graph, dungeon_of(obj)
    spots = {room: obj.matrix_world @ Vector(room.position) for room in graph.rooms}
    has_default = dungeon.use_corridors and (
        dungeon.route_corridors or any(it.is_corridor and it.by_default for it in dungeon.templates)
    )
    main_path, chosen = set(graph.main_path), {*selection.rooms, *selection.connections}
    has_floors = any(it.has_stairs for it in graph.connections) or any(it.floors > 1 for it in graph.rooms)

    def toned(color: Color, *rooms: Room) -> Color:
        """Dimmed if it is not on the floor that is shown alone."""
        is_shown = not dungeon.isolate_floor or any(
            0 <= dungeon.shown_floor - it.floor < it.floors for it in rooms
        )
        return color if is_shown else mixed(color, DARK, 0.45)

    for connection in graph.connections:
        color = (
            role_color("secret")
            if connection.is_secret
            else MAIN_PATH
            if connection in main_path
            else NEUTRAL
        )
        has_corridor = connection.is_routed or bool(
            has_default if connection.corridors is None else connection.corridors
        )
        start, end = (spots[it] for it in connection.ends)
        _mark_connection(
            marks, connection, start, end, toned(color, *connection.ends), has_corridor, connection in chosen
        )
    for room in sorted(graph.rooms, key=lambda room: (room not in chosen, room.name not in troubled)):
        spot = spots[room]
        if room.name in troubled:
            marks.dots.append(Dot(spot, troubled[room.name], 16))
        if room in chosen:
            marks.dots.append(Dot(spot, SELECTED, 13))
        marks.dots += [Dot(spot, DARK, 10.5), Dot(spot, toned(role_color(room.role), room), 9)]
        if room.pin:
            marks.dots.append(Dot(spot, DARK, 3.5))
        marks.labels.append(
            Label(spot, room.name, troubled.get(room.name, toned(TEXT, room)), 23, gives_way=True)
        )
        floors = (
            f"floor {room.floor}"
            if room.floors == 1
            else f"floors {room.floor}-{room.floor + room.floors - 1}"
        )
        notes = [(floors, toned(NEUTRAL, room))] * has_floors + [*_key_notes(room)]
        marks.labels += [Label(spot, *note, 37 + 14 * row) for row, note in enumerate(notes)]
    return marks


def _key_notes(room: Room) -> list[tuple[str, Color]]:
    return [(f"key: {it}", mixed(key_color(it), TEXT, 0.4)) for it in room.keys]


def _mark_connection(
    marks: Marks,
    connection: Connection,
    start: Vector,
    end: Vector,
    color: Color,
    has_corridor: bool,
    is_chosen: bool,
) -> None:
    """Stairs are rungs, a corridor is its two walls, and a direct door is one line with the door on it."""
    middle, across = start.lerp(end, 0.5), Vector((start.y - end.y, end.x - start.x, 0))
    across = across.normalized() * min(across.length / 10, 1.5)
    if is_chosen:
        marks.lines += [Line(start, end, SELECTED, 11), Line(start, end, DARK, 8)]
    if connection.has_stairs:
        rungs = (middle + (end - start).normalized() * across.length * it for it in (-1.5, -0.5, 0.5, 1.5))
        marks.lines += [
            Line(start, end, color, 2.5),
            *(Line(it - across, it + across, color, 2.5) for it in rungs),
        ]
    elif has_corridor:
        marks.lines += [Line(start, end, color, 7), Line(start, end, DARK, 2.5)]
    else:
        marks.lines.append(Line(start, end, color, 2.5))
        marks.dots.append(Dot(middle, DOOR, 3.5))
    if connection.source:
        tip, back = start.lerp(end, 0.75), (start - end).normalized() * across.length * 1.5
        marks.lines += [Line(tip + back + across * side, tip, color, 3.5) for side in (-1, 1)]
    if connection.lock:
        marks.dots += [
            Dot(middle, DARK, 8),
            Dot(middle, key_color(connection.lock), 6.5),
            Dot(middle, DARK, 2),
        ]
        marks.labels.append(
            Label(middle, f"needs {connection.lock}", mixed(key_color(connection.lock), TEXT, 0.4), -16)
        )


def _anchors(obj: Object) -> dict[tuple[int, ...], Object]:
    return {rooms: it for it, rooms in rooms_by_object(dungeon_of(obj), "anchor").items()}


def _mark_level(marks: Marks, obj: Object, graph: Graph, troubled: dict[str, Color]) -> None:
    objects = state.for_drawing(obj, _anchors)
    for room in graph.rooms:
        if (built := objects.get((room.number,))) and built.visible_get():
            spot, color = built.matrix_world.to_translation(), troubled.get(room.name, TEXT)
            marks.labels.append(Label(spot, room.name, color, gives_way=True))
            notes = [("placed" if room.pin.yields else "locked", MAIN_PATH)] if room.pin else []
            notes += _key_notes(room)
            marks.labels += [Label(spot, *note, 15 * row) for row, note in enumerate(notes, 1)]


def _mark_search(marks: Marks, level: Level, place: Matrix, dungeon: Dungeon) -> None:
    cell, floor_height = dungeon.cell_size, dungeon.wall_height + dungeon.floor_thickness
    for room in level.rooms:
        corners = [place @ Vector((x * cell, y * cell, room.floor * floor_height)) for x, y in room.outline]
        marks.outline(corners, DARK, 6)
        marks.outline(corners, role_color(room.shown_role), 3)
        if not room.connects:
            marks.labels.append(Label(sum(corners, Vector()) / len(corners), room.id, TEXT))


def _mark_template(
    marks: Marks, template: Template, floor: FloorMesh | None, cell: float, color: Color
) -> None:
    assert template.floor
    if not floor or not floor.footprint.ring:
        marks.labels.append(Label(template.floor.matrix_world.to_translation(), template.name, color))
        return
    ring, frame = floor.footprint.ring, floor.frame

    def at(x: float, y: float) -> Vector:
        return frame @ Vector((x * cell, y * cell, 0))

    # In Edit Mode it would cover the selected edges.
    if template.floor.mode != "EDIT":
        for outline in (ring, *floor.footprint.holes):
            marks.outline([at(*corner) for corner in outline], color, 2)
    west, south, east, _ = bounds(ring)
    marks.labels.append(Label(at((west + east) / 2, south - 0.4), template.name, color, 10, gives_way=True))
    marks.dots += [dot for stray in floor.strays for dot in (Dot(stray, DARK, 7), Dot(stray, WARNING, 5.5))]
    for row, stretches in enumerate(_possible_doors(template, floor)):
        for side, width, socket, low, high, use, *_ in stretches:
            # A row of bars for each rule: one for each cell of a stretch, or one for an exact door.
            out_x, out_y = (0.22 * (row % 4 + 1) * it for it in NORMALS[side])
            span, (dx, dy) = length((low, high)), (side % 2, 1 - side % 2)
            color = role_color(socket) if socket else DOOR
            step = width if span == width else 1
            for start in range(0, span, step):
                ends = (
                    at(low[0] + dx * it + out_x, low[1] + dy * it + out_y)
                    for it in (start + 0.1, start + step - 0.1)
                )
                marks.lines.append(Line(next(ends), next(ends), color, 3.5))
            if use != "any":
                # An arrowhead shows which way the door is passed.
                middle, out = (
                    at(*((a + b) / 2 for a, b in zip(low, high, strict=True))),
                    at(out_x, out_y) - at(0, 0),
                )
                ahead, aside = (
                    out.normalized() * cell * (0.3 if use == "exit" else -0.3),
                    (at(dx, dy) - at(0, 0)) * 0.3,
                )
                tip = middle + out + out.normalized() * cell * 0.5 + ahead
                marks.lines += [Line(tip - ahead * 1.5 + aside * it, tip, color, 2.5) for it in (-1, 1)]


def _possible_doors(template: Template, floor: FloorMesh) -> list[list[Stretch]]:
    """For each rule."""
    platforms, found = platforms_of(template, floor), []
    shape = SpecTemplate(outline=floor.footprint.ring, platforms=platforms)
    for rule, marked in zip(template.doors, floor.marked, strict=False):
        spans: Sequence[tuple[Point | None, Point | None]] = marked if rule.attribute else [(None, None)]
        keys = {key: getattr(rule, key) for key in ("width", "corner_distance", "socket", "use")}
        keys["platform"] = platform_name(rule.platform) if rule.platform and not rule.attribute else ""
        found.append(
            [it for a, b in spans for it in level_stretches(DoorRule(start=a, end=b, **keys), shape)]
        )
    return found
