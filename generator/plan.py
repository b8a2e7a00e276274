"""Draws a level's floor plan as SVG, north up."""

import textwrap
import unicodedata
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import shapely

from .geometry.anchor import open_spot
from .level import Door, Level, PlacedRoom
from .palette import CORRIDOR, Color, mixed, role_color
from .plane import bounds

_INK, _PAPER, _DOOR = "#26262b", "#fbfaf7", "#c8641e"
_MARGIN, _HEADER, _LEGEND_ROW = 32, 48, 22
_LEAST_WIDTH = 480
_LARGEST_FONT, _SMALLEST_FONT = 15.0, 7.0
# Width of a typical letter, in font sizes.
_LETTER = 0.6


def plan_svg(level: Level, title: str, cell_size: float) -> str:
    west, south, east, north = bounds([corner for room in level.rooms for corner in room.outline])
    # Pixels per cell: a page-sized drawing, unless that would make doors too small to see.
    scale = min(max(1100 // max(east - west, north - south), 8), 40)
    width = max((east - west) * scale + 2 * _MARGIN, _LEAST_WIDTH)
    svg = Element("svg", {"xmlns": "http://www.w3.org/2000/svg", "font-family": "sans-serif"})
    SubElement(svg, "title").text = heading = f"{_printable(title)}, seed {level.seed}"
    _add(svg, "rect", width="100%", height="100%", fill=_PAPER)
    _add(svg, "text", x=_MARGIN, y=_MARGIN + 4, font_size=18, font_weight="bold", fill=_INK).text = heading
    pattern = _add(SubElement(svg, "defs"), "pattern", id="cells", width=scale, height=scale)
    pattern.set("patternUnits", "userSpaceOnUse")
    _add(pattern, "path", d=f"M0 {scale}V0H{scale}", fill="none", stroke=_INK, stroke_opacity=0.14)

    left, top = (width - (east - west) * scale) // 2, _HEADER + _MARGIN // 2
    sheet = _add(svg, "g", transform=f"translate({left - west * scale} {top + north * scale})")
    wall = max(2.0, scale / 6)
    for room in level.rooms:
        _draw_floor(sheet, room, scale, wall)
    for door in level.doors:
        _draw_door(sheet, door, scale, wall)
    for room in level.rooms:
        if not room.connects:
            _draw_name(sheet, room, scale)

    height = _draw_legend(svg, level, top + (north - south) * scale + _MARGIN, width, scale, cell_size)
    svg.attrib |= {"width": str(width), "height": str(height), "viewBox": f"0 0 {width} {height}"}
    indent(svg)
    return tostring(svg, encoding="unicode") + "\n"


def _add(parent: Element, tag: str, **attributes: str | float) -> Element:
    return SubElement(
        parent,
        tag,
        {
            name.strip("_").replace("_", "-"): it if isinstance(it, str) else f"{it:g}"
            for name, it in attributes.items()
        },
    )


def _printable(text: str) -> str:
    """A file name can hold characters that XML cannot."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


def _fill(role: str) -> str:
    color: Color = mixed(role_color(role), (1, 1, 1), 0.35)
    return "#" + bytes(round(channel * 255) for channel in color).hex()


def _draw_floor(sheet: Element, room: PlacedRoom, scale: int, wall: float) -> None:
    points = " ".join(f"{x * scale},{-y * scale}" for x, y in room.outline)
    group = _add(sheet, "g", class_=room.kind)
    SubElement(group, "title").text = f"{room.id} ({room.template}, {room.transform})"
    _add(group, "polygon", points=points, fill=_fill(CORRIDOR if room.connects else room.role))
    _add(group, "polygon", points=points, fill="url(#cells)", stroke=_INK, stroke_width=wall)


def _draw_door(sheet: Element, door: Door, scale: int, wall: float) -> None:
    x0, y0, x1, y1 = bounds((door.start, door.end))
    dx, dy = (-wall * 0.8, wall / 2) if x0 == x1 else (wall / 2, -wall * 0.8)
    size = {"width": (x1 - x0) * scale - 2 * dx, "height": (y1 - y0) * scale - 2 * dy}
    mark = _add(sheet, "rect", class_="door", x=x0 * scale + dx, y=-y1 * scale + dy, **size)
    mark.attrib |= {"fill": "#fff", "stroke": _DOOR, "stroke-width": "1.2"}
    SubElement(mark, "title").text = " to ".join(door.between)


def _letters(text: str) -> int:
    return sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in text)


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
            size = min(
                _LARGEST_FONT, reach / (_LETTER * max(map(_letters, lines))), depth / (1.2 * len(lines))
            )
            if (merit := size / (1.4 if angle else 1) - 0.5 * len(lines) + 10) > best[0]:
                best = (merit, size, lines, angle, x, y)
    _, size, lines, angle, x, y = best
    size = round(max(size, _SMALLEST_FONT), 1)
    place = f"translate({x * scale:g} {-y * scale:g}) rotate({angle})"
    label = _add(sheet, "g", class_="name", transform=place, font_size=size, text_anchor="middle", fill=_INK)
    for index, line in enumerate(lines):
        _add(
            label, "text", y=round((index - (len(lines) - 1) / 2) * size * 1.15 + size * 0.35, 1)
        ).text = line


def _draw_legend(svg: Element, level: Level, top: int, width: int, scale: int, cell_size: float) -> int:
    """A scale bar and the roles' colors. Returns the height of the page."""
    legend = _add(svg, "g", font_size=13, fill=_INK)
    cells = 5 if scale > 16 else 10
    bar = f"M{_MARGIN} {top - 4}v8m0 -4h{cells * scale}m0 -4v8"
    _add(legend, "path", d=bar, stroke=_INK, stroke_width=1.5, fill="none")
    _add(legend, "text", x=_MARGIN + cells * scale + 8, y=top + 4).text = f"{cells * cell_size:g} m"
    x = _MARGIN + cells * scale + 80.0
    for role in dict.fromkeys(CORRIDOR if room.connects else room.role for room in level.rooms):
        if role:
            span = 36 + 13 * _LETTER * _letters(role)
            if x + span > width:
                x, top = _MARGIN, top + _LEGEND_ROW
            _add(legend, "rect", x=x, y=top - 7, width=14, height=14, fill=_fill(role), stroke=_INK)
            _add(legend, "text", x=x + 20, y=top + 4).text = role
            x += span
    return top + _MARGIN
