"""Draws a dungeon's rooms, doors and names."""

import textwrap
from xml.etree.ElementTree import Element, SubElement

import shapely

from ..geometry.anchor import open_spot
from ..level import Door, Level, PlacedRoom
from ..palette import CORRIDOR, hex_code, mixed, role_color
from ..plane import bounds
from .page import HEADER, INK, LEAST_WIDTH, LETTER, MARGIN, add, finished, letters, new_page

_DOOR = "#c8641e"
_LARGEST_FONT, _SMALLEST_FONT = 15.0, 7.0


def dungeon_svg(level: Level, title: str, cell_size: float) -> str:
    west, south, east, north = bounds([corner for room in level.rooms for corner in room.outline])
    # Pixels per cell: a page-sized drawing, unless that would make doors too small to see.
    scale = min(max(1100 // max(east - west, north - south), 8), 40)
    width = max((east - west) * scale + 2 * MARGIN, LEAST_WIDTH)
    svg = new_page(title, level.seed)
    pattern = add(SubElement(svg, "defs"), "pattern", id="cells", width=scale, height=scale)
    pattern.set("patternUnits", "userSpaceOnUse")
    add(pattern, "path", d=f"M0 {scale}V0H{scale}", fill="none", stroke=INK, stroke_opacity=0.14)

    left, top = (width - (east - west) * scale) // 2, HEADER + MARGIN // 2
    sheet = add(svg, "g", transform=f"translate({left - west * scale} {top + north * scale})")
    wall = max(2.0, scale / 6)
    for room in level.rooms:
        _draw_floor(sheet, room, scale, wall)
    for door in level.doors:
        _draw_door(sheet, door, scale, wall)
    for room in level.rooms:
        if not room.connects:
            _draw_name(sheet, room, scale)

    roles = dict.fromkeys(CORRIDOR if room.connects else room.role for room in level.rooms)
    swatches = {role: _fill(role) for role in roles if role}
    return finished(svg, width, top + (north - south) * scale, scale, cell_size, swatches)


def _fill(role: str) -> str:
    return hex_code(mixed(role_color(role), (1, 1, 1), 0.35))


def _draw_floor(sheet: Element, room: PlacedRoom, scale: int, wall: float) -> None:
    points = " ".join(f"{x * scale},{-y * scale}" for x, y in room.outline)
    group = add(sheet, "g", class_=room.kind)
    SubElement(group, "title").text = f"{room.id} ({room.template}, {room.transform})"
    add(group, "polygon", points=points, fill=_fill(CORRIDOR if room.connects else room.role))
    add(group, "polygon", points=points, fill="url(#cells)", stroke=INK, stroke_width=wall)


def _draw_door(sheet: Element, door: Door, scale: int, wall: float) -> None:
    x0, y0, x1, y1 = bounds((door.start, door.end))
    dx, dy = (-wall * 0.8, wall / 2) if x0 == x1 else (wall / 2, -wall * 0.8)
    size = {"width": (x1 - x0) * scale - 2 * dx, "height": (y1 - y0) * scale - 2 * dy}
    mark = add(sheet, "rect", class_="door", x=x0 * scale + dx, y=-y1 * scale + dy, **size)
    mark.attrib |= {"fill": "#fff", "stroke": _DOOR, "stroke-width": "1.2"}
    SubElement(mark, "title").text = " to ".join(door.between)


def _draw_name(sheet: Element, room: PlacedRoom, scale: int) -> None:
    """As large as fits at the room's most open spot: wrapped if that helps, upright if that helps much."""
    x, y = open_spot(room.outline)
    floor, best = shapely.Polygon(room.outline), (0.0, 0.0, [room.id], 0, x, y)
    for angle, cut in ((0, [(x - 999, y), (x + 999, y)]), (-90, [(x, y - 999), (x, y + 999)])):
        parts = shapely.get_parts(floor.intersection(shapely.LineString(cut)))
        run = min(parts, key=shapely.Point(x, y).distance)
        reach = min(shapely.Point(x, y).distance(run.boundary) * 2 * scale - 6, 400)
        depth = floor.exterior.distance(shapely.Point(x, y)) * 2 * scale
        for count in (1, 2, 3):
            lines = textwrap.wrap(room.id, -(-len(room.id) // count) + 1, break_long_words=False) or [room.id]
            size = min(_LARGEST_FONT, reach / (LETTER * max(map(letters, lines))), depth / (1.2 * len(lines)))
            if (merit := size / (1.4 if angle else 1) - 0.5 * len(lines) + 10) > best[0]:
                best = (merit, size, lines, angle, x, y)
    _, size, lines, angle, x, y = best
    size = round(max(size, _SMALLEST_FONT), 1)
    place = f"translate({x * scale:g} {-y * scale:g}) rotate({angle})"
    label = add(sheet, "g", class_="name", transform=place, font_size=size, text_anchor="middle", fill=INK)
    for index, line in enumerate(lines):
        add(label, "text", y=round((index - (len(lines) - 1) / 2) * size * 1.15 + size * 0.35, 1)).text = line
