"""Draws a dungeon's rooms, stairs, doors, keys and names."""

import math
import textwrap
from collections import Counter
from collections.abc import Mapping, Sequence
from xml.etree.ElementTree import Element, SubElement

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ..common.palette import hex_code, key_color, mixed, role_color, socket_colors
from ..common.plan_page import (
    HEADER,
    INK,
    LEAST_WIDTH,
    LETTER,
    MARGIN,
    PAPER,
    add,
    finished,
    letters,
    new_page,
)
from ..common.plane import Box, Point, bounds, box_ring, side_of
from .anchor import open_spot
from .blockout.floor_plan import is_pillar
from .heights.relief import Relief, front_in
from .level import Door, Flight, Level, PlacedRoom, Slope

_DOOR, _GHOST, _ROCK = "#c8641e", "#e9e7e1", "#5b5148"
_LARGEST_FONT, _SMALLEST_FONT = 15.0, 7.0
_KEY = "M-2 0a3 3 0 1 0 -6 0a3 3 0 1 0 6 0H8v4M4 0v3"
_KINDS = {
    "open": {"stroke": "none"},
    "arch": {"rx": "3"},
    "door": {"fill": _DOOR},
    "gate": {"fill": "#888", "stroke": INK},
}
_CAPTION = 26
_DISC = 6
_PAGE = 1100


def dungeon_svg(level: Level, title: str, cell_size: float, spawners: Mapping[str, Counter[str]] = {}) -> str:
    """Draw a dungeon as SVG text, with a panel for each floor, all at one scale and with one origin.

    `spawners` counts those of each room by their rule.
    """
    west, south, east, north = bounds([corner for room in level.rooms for corner in room.outline])
    floors, across, up = level.floors, east - west, north - south
    columns = min(math.ceil(math.sqrt(2 * len(floors) * up / across)), len(floors))
    # Pixels per cell: a page-sized drawing, unless that would make doors too small to see.
    scale = min(max(int(_PAGE / math.sqrt(columns)) // max(across, up), 8), 40)
    caption, gap = (_CAPTION, MARGIN) if len(floors) > 1 else (0, 0)
    pitch, rise = across * scale + gap, up * scale + caption + gap
    width = max(columns * pitch - gap + 2 * MARGIN, LEAST_WIDTH)
    svg, totals = new_page(title, level.seed), sum(spawners.values(), Counter[str]())
    colors = {rule: hex_code(color) for rule, color in socket_colors(totals).items()}
    pattern = add(SubElement(svg, "defs"), "pattern", id="cells", width=scale, height=scale)
    pattern.set("patternUnits", "userSpaceOnUse")
    add(pattern, "path", d=f"M0 {scale}V0H{scale}", fill="none", stroke=INK, stroke_opacity=0.14)

    for index, floor in enumerate(floors):
        left = (width - columns * pitch + gap) // 2 + index % columns * pitch
        top = HEADER + MARGIN // 2 + caption + index // columns * rise
        if caption:
            add(
                svg, "text", class_="floor", x=left, y=top - 10, font_size=15, fill=INK
            ).text = f"Floor {floor}"
        sheet = add(svg, "g", transform=f"translate({left - west * scale} {top + north * scale})")
        _draw_floor(sheet, level, floor, scale)
        for room in (it for it in level.rooms if it.floor == floor and spawners.get(it.id)):
            _draw_spawners(sheet, room, scale, spawners[room.id], colors)

    roles = dict.fromkeys(room.shown_role for room in level.rooms)
    swatches = {role: _fill(role) for role in roles if role}
    swatches |= {f"lock: {it.lock}": hex_code(key_color(it.lock)) for it in level.doors if it.lock}
    swatches |= {f"{count} {rule}": colors[rule] for rule, count in totals.items()}
    return finished(svg, width, top + up * scale, scale, cell_size, swatches)


def _draw_floor(sheet: Element, level: Level, floor: int, scale: int) -> None:
    rooms, wall = {room.id: room for room in level.rooms if floor in room.floors}, max(2.0, scale / 6)
    for below in (it for it in level.rooms if it.floors[-1] == floor - 1):
        add(sheet, "polygon", class_="below", points=_points(below.outline, scale), fill=_GHOST)
    for room in rooms.values():
        _draw_floor_area(sheet, room, floor, scale, wall)
    if any(it.climbs for it in rooms.values()):
        _draw_crossings(sheet, [it for it in rooms.values() if it.path], scale, wall)
    for door in level.doors:
        if door.is_trapdoor:
            for room in (rooms[it] for it in door.between if it in rooms):
                _draw_trapdoor(sheet, door, room, scale)
        elif door.floor == floor:
            _draw_door(sheet, door, rooms[door.between[0]], scale, wall)
    for room in (it for it in rooms.values() if not it.connects):
        _draw_name(sheet, room, scale, room.keys if floor == room.floor else ())


def _points(ring: Sequence[Point], scale: int) -> str:
    return " ".join(f"{x * scale},{-y * scale}" for x, y in ring)


def _fill(role: str) -> str:
    return hex_code(mixed(role_color(role), (1, 1, 1), 0.35))


def _draw_floor_area(sheet: Element, room: PlacedRoom, floor: int, scale: int, wall: float) -> None:
    points, group = _points(room.outline, scale), add(sheet, "g", class_=room.kind)
    depth = "" if room.depth is None else f", depth {room.depth}{', main path' * room.main_path}"
    SubElement(group, "title").text = f"{room.id} ({room.template}, {room.transform}{depth})"
    add(group, "polygon", points=points, fill=_fill(room.shown_role))
    if openings := room.openings_on(floor):
        area = shapely.union_all([shapely.box(*it) for it in openings]).intersection(
            shapely.Polygon(room.outline)
        )
        rings = (it.coords for it in shapely.get_rings(shapely.get_parts(area)))
        outline = "".join(f"M{_points([(round(x), round(y)) for x, y in ring], scale)}Z" for ring in rings)
        add(
            group,
            "path",
            class_="opening",
            d=outline,
            fill=PAPER,
            fill_opacity=0.8,
            fill_rule="evenodd",
            stroke=INK,
            stroke_dasharray="3 2",
        )
    # On each floor the stairs that leave it, and on the last those that arrive.
    for flight in [it for it in room.flights if it.bottom < floor + 1 and floor < it.top] or [
        it for it in room.flights if floor - 1 < it.top <= floor
    ]:
        _draw_flight(group, flight, room.form == "shaft", scale)
    if floor == room.floor and (room.terraces or room.slopes):
        _draw_relief(group, room, scale)
    walls = add(
        group,
        "polygon",
        points=points,
        fill="none" if room.style else "url(#cells)",
        stroke=INK,
        stroke_width=wall,
    )
    if room.style:
        # A row of beads reads as rock.
        beads = {
            "stroke-dasharray": f"0.1 {1.5 * wall:g}",
            "stroke-linecap": "round",
            "stroke-width": f"{2.3 * wall:g}",
        }
        walls.attrib |= beads | {"class": "cave", "stroke": _ROCK}
    for hole in room.holes:
        add(
            group,
            "polygon",
            class_="hole",
            points=_points(hole, scale),
            fill=INK if is_pillar(hole) else PAPER,
            stroke=INK,
            stroke_width=wall,
        )


def _path(area: BaseGeometry, scale: int) -> str:
    """The rings of an area, or its lines."""
    parts = shapely.get_parts(area)
    lines = shapely.get_rings(parts) if area.area else [it for it in parts if it.length]
    return "".join("M" + " ".join(f"{x * scale:g},{-y * scale:g}" for x, y in it.coords) for it in lines)


def _draw_relief(group: Element, room: PlacedRoom, scale: int) -> None:
    """A room's platforms are lighter and its pits darker, each with its height."""
    for area, height, _, slope in Relief(room).sections:
        if slope:
            _draw_flight(group, slope, False, scale)
        elif height and not room.connects:
            area = area.intersection(shapely.Polygon(room.outline))
            shade: dict[str, str | float] = (
                {"fill": PAPER, "fill_opacity": 0.6} if height > 0 else {"fill": INK, "fill_opacity": 0.2}
            )
            add(
                group,
                "path",
                class_="platform",
                d=_path(area, scale),
                fill_rule="evenodd",
                stroke=INK,
                **shade,
            )
            x, y = max(shapely.get_parts(area), key=lambda it: it.area).point_on_surface().coords[0]
            place = {"x": round(x * scale, 1), "y": round(3 - y * scale, 1), "font_size": _SMALLEST_FONT + 1}
            add(group, "text", text_anchor="middle", fill=INK, **place).text = f"{height:+g}"


def _draw_crossings(sheet: Element, corridors: Sequence[PlacedRoom], scale: int, wall: float) -> None:
    """Draws the upper corridor again at each crossing."""
    areas = np.array([shapely.Polygon(it.outline) for it in corridors])
    reliefs, crossings = list(map(Relief, corridors)), []
    for upper, lower in shapely.STRtree(areas).query(areas, "overlaps").T.tolist():
        for shared in (it for it in shapely.get_parts(areas[upper].intersection(areas[lower])) if it.area):
            x, y = shared.point_on_surface().coords[0]
            high, low = (corridors[it].elevation + reliefs[it].height_at(x, y) for it in (upper, lower))
            crossings += [(high, upper, shared.buffer(wall / scale, join_style="mitre"))] * (high > low)
    for _, upper, around in sorted(crossings, key=lambda it: it[:2]):
        group = add(sheet, "g", class_="bridge")
        add(
            group,
            "path",
            d=_path(areas[upper].intersection(around), scale),
            fill=_fill(corridors[upper].shown_role),
        )
        add(
            group,
            "path",
            d=_path(areas[upper].boundary.intersection(around), scale),
            stroke=INK,
            stroke_width=wall,
            fill="none",
        )


def _draw_trapdoor(sheet: Element, door: Door, room: PlacedRoom, scale: int) -> None:
    front = front_in(room, door)
    group = add(sheet, "g", class_="trapdoor")
    SubElement(group, "title").text = ", ".join((" to ".join(door.between), "trapdoor"))
    add(
        group,
        "polygon",
        points=_points(box_ring(front), scale),
        fill=hex_code(key_color(door.lock)) if door.lock else "#fff",
    )
    _draw_flight(group, Flight(front, 0, 0, 1), True, scale)


def _draw_flight(group: Element, flight: Flight | Slope, is_ladder: bool, scale: int) -> None:
    """Steps with an arrow that points up them, the arrow alone for a ramp, or a cross for a shaft."""
    (x0, y0, x1, y1), runs_east = (it * scale for it in flight.box), flight.side % 2 == 0
    lines = f"M{_points(box_ring(flight.box), scale)}Z"
    if is_ladder:
        lines += f"M{x0} {-y0}L{x1} {-y1}M{x0} {-y1}L{x1} {-y0}"
    elif flight.top > flight.bottom and not (isinstance(flight, Slope) and flight.is_ramp):
        treads = range(*((x0, x1) if runs_east else (y0, y1)), max(scale // 3, 3))
        lines += "".join(f"M{it} {-y0}V{-y1}" if runs_east else f"M{x0} {-it}H{x1}" for it in treads)
    add(group, "path", class_="flight", d=lines, fill="none", stroke=INK, stroke_width=0.7)
    if flight.top > flight.bottom and not is_ladder:
        _draw_arrow(group, flight.box, flight.side, scale, INK).set("class", "up")


def _draw_arrow(parent: Element, box: Box, side: int, scale: int, color: str) -> Element:
    x, y = (box[0] + box[2]) * scale / 2, (box[1] + box[3]) * scale / 2
    place = f"translate({x:g} {-y:g}) rotate({-90 * side})"
    half = max(scale * 0.4, 4)
    points = f"{half * 1.3:g},0 {-half:g},{half:g} {-half:g},{-half:g}"
    return add(parent, "polygon", transform=place, points=points, fill=color, stroke=PAPER)


def _draw_door(sheet: Element, door: Door, first: PlacedRoom, scale: int, wall: float) -> None:
    """Draw a door. A lock has its key's color, a secret is dashed, and one way only is an arrow."""
    x0, y0, x1, y1 = box = bounds(span := (door.start, door.end))
    reach = wall * (1.5 if door.lock else 0.8)
    dx, dy = (-reach, wall / 2) if x0 == x1 else (wall / 2, -reach)
    size = {"width": (x1 - x0) * scale - 2 * dx, "height": (y1 - y0) * scale - 2 * dy}
    mark = add(sheet, "rect", class_="door", x=x0 * scale + dx, y=-y1 * scale + dy, **size)
    mark.attrib |= {"fill": "#fff", "stroke": _DOOR, "stroke-width": "1.2"}
    if door.lock:
        mark.attrib |= {"fill": hex_code(key_color(door.lock)), "stroke": INK}
    if door.secret:
        mark.attrib |= {
            "stroke": hex_code(role_color("secret")),
            "stroke-width": "2.5",
            "stroke-dasharray": "2 2",
        }
    notes = (
        [f"locked by {door.lock}"] * bool(door.lock) + ["one-way"] * door.one_way + ["secret"] * door.secret
    )
    notes += [door.kind] * bool(door.kind) + [f"a drop of {door.drop:g} m"] * bool(door.drop)
    if door.kind and not door.lock and not door.secret:
        mark.attrib |= _KINDS[door.kind]
    SubElement(mark, "title").text = ", ".join((" to ".join(door.between), *notes))
    if door.one_way or door.drop:
        side = side_of(first.outline, span)
        _draw_arrow(sheet, box, side, scale, _DOOR).set("class", "one-way")


def _draw_spawners(
    sheet: Element, room: PlacedRoom, scale: int, counts: Counter[str], colors: Mapping[str, str]
) -> None:
    """A disc with a count for each rule, in a row from the room's northwest corner."""
    floor = shapely.Polygon(room.outline, room.holes)
    inner = floor.buffer(-(_DISC + 4) / scale, join_style="mitre")
    west, _, _, north = floor.bounds
    corner = shapely.shortest_line(floor if inner.is_empty else inner, shapely.Point(west, north))
    x, y = corner.coords[0]
    for index, (rule, count) in enumerate(counts.items()):
        place = f"translate({x * scale + index * (2 * _DISC + 1):.1f} {-y * scale:.1f})"
        mark = add(sheet, "g", class_="spawners", transform=place)
        SubElement(mark, "title").text = f"{count} {rule} in {room.id}"
        add(mark, "circle", r=_DISC, fill=colors[rule], stroke=INK)
        add(mark, "text", y=3, font_size=_SMALLEST_FONT + 2, text_anchor="middle", fill=INK).text = str(count)


def _draw_name(sheet: Element, room: PlacedRoom, scale: int, keys: Sequence[str]) -> None:
    """Write a room's name and keys at its most open spot, as large as fits.

    The name is wrapped if that helps, and set upright if that helps much.
    """
    taken = (
        [it.box for it in room.flights[:1]]
        + [it.box for it in room.terraces]
        + [it.box for it in room.slopes]
    )
    x, y = open_spot(room.outline, (*room.holes, *map(box_ring, taken)))
    floor, best = shapely.Polygon(room.outline, room.holes), (0.0, 0.0, [room.id], 0)
    for angle, cut in ((0, [(x - 999, y), (x + 999, y)]), (-90, [(x, y - 999), (x, y + 999)])):
        parts = shapely.get_parts(floor.intersection(shapely.LineString(cut)))
        run = min(parts, key=shapely.Point(x, y).distance)
        reach = min(shapely.Point(x, y).distance(run.boundary) * 2 * scale - 6, 400)
        depth = floor.boundary.distance(shapely.Point(x, y)) * 2 * scale
        for count in (1, 2, 3):
            lines = textwrap.wrap(room.id, -(-len(room.id) // count) + 1, break_long_words=False) or [room.id]
            size = min(_LARGEST_FONT, reach / (LETTER * max(map(letters, lines))), depth / (1.2 * len(lines)))
            if (merit := size / (1.4 if angle else 1) - 0.5 * len(lines) + 10) > best[0]:
                best = (merit, size, lines, angle)
    _, size, lines, angle = best
    size = round(max(size, _SMALLEST_FONT), 1)
    place = f"translate({x * scale:g} {-y * scale:g}) rotate({angle})"
    label = add(sheet, "g", class_="name", transform=place, font_size=size, text_anchor="middle", fill=INK)
    for index, line in enumerate(lines):
        add(label, "text", y=round((index - (len(lines) - 1) / 2) * size * 1.15 + size * 0.35, 1)).text = line
    if room.elevation:
        above = round(-len(lines) * size * 0.6 - 2, 1)
        add(
            label, "text", class_="elevation", y=above, font_size=_SMALLEST_FONT + 1
        ).text = f"{room.elevation:+g} m"
    for index, key in enumerate(keys):
        place = f"translate({(index - (len(keys) - 1) / 2) * 20:g} {len(lines) * size * 0.6 + 6:.1f})"
        mark = add(
            label,
            "path",
            class_="key",
            transform=place,
            d=_KEY,
            fill="none",
            stroke=hex_code(key_color(key)),
            stroke_width=2.2,
        )
        SubElement(mark, "title").text = key
