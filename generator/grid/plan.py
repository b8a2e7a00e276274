"""Draws a filled grid from above, with its layers side by side."""

import base64
import math
import statistics
from collections import Counter
from functools import cached_property
from xml.etree.ElementTree import Element, SubElement

import numpy as np

from ..common.arrays import Floats
from ..common.lattice import ring_of
from ..common.palette import hex_code, module_color
from ..common.plan_page import HEADER, INK, LEAST_WIDTH, MARGIN, PAPER, add, finished, letters, new_page
from .cells import corners_of
from .checks.spec import is_usable_image
from .level import NO_TILE, GridLevel, Tile
from .modules.cells import cells_of
from .spec import GridSpec, per_side

_PAGE, _CAPTION = 1100, 28
_MOST_SWATCHES = 40
# Pixels per cell.
_SMALLEST_CELL, _LARGEST_CELL, _LETTERED_CELL = 2, 56, 20


def grid_svg(spec: GridSpec, level: GridLevel, title: str) -> str:
    """Draw a filled grid as SVG text."""
    is_filled = level.cells != NO_TILE
    positions, numbers = np.argwhere(is_filled)[:, ::-1], level.cells[is_filled]
    rings = corners_of(spec, positions * (1, 1, 0))[:, 0, :, :2] * (1, -1) / spec.build.cell_size
    rings -= rings.min(axis=(0, 1))
    (across, down), layers = np.maximum(rings.max(axis=(0, 1)), 1).tolist(), len(level.cells)
    columns = min(layers, math.ceil(math.sqrt(layers * down / across)))
    scale = min(max(int(_PAGE / max(columns * across, down)), _SMALLEST_CELL), _LARGEST_CELL)
    caption = _CAPTION if layers > 1 else 0
    step_x, step_y = math.ceil(across * scale) + MARGIN, math.ceil(down * scale) + caption

    svg = new_page(title, level.seed)
    svg.set("xmlns:xlink", "http://www.w3.org/1999/xlink")
    symbols = _Symbols(spec, SubElement(svg, "defs"), scale)
    shown = {it: symbols.of(level.tiles[it], f"t{it}") for it in np.unique(numbers).tolist()}
    for layer in range(layers):
        left, top = MARGIN + layer % columns * step_x, HEADER + layer // columns * step_y + caption
        if caption:
            add(svg, "text", x=left, y=top - 6, font_size=13, fill=INK).text = f"Layer {layer}"
        sheet = add(svg, "g", transform=f"translate({left} {top}) scale({scale})")
        own = positions[:, 2] == layer
        for ring, number in zip(rings[own], numbers[own].tolist(), strict=True):
            _draw_cell(sheet, spec, ring, level.tiles[number], shown[number])

    counts = Counter(level.tiles[it].module for it in numbers.tolist())
    plain = [name for name, _ in counts.most_common() if not symbols.speaks_for_itself(name)]
    swatches = {name: _fill(spec, name) for name in plain[:_MOST_SWATCHES]}
    width, bottom = max(MARGIN + columns * step_x, LEAST_WIDTH), HEADER + -(-layers // columns) * step_y
    return finished(svg, width, bottom, scale, spec.build.cell_size, swatches)


def _fill(spec: GridSpec, name: str) -> str:
    stated = spec.module(name).color
    return PAPER if spec.is_empty(name) and not stated else hex_code(module_color(name, stated))


def _points(ring: Floats) -> str:
    return " ".join(f"{x:.3f},{y:.3f}" for x, y in ring.tolist())


def _draw_cell(sheet: Element, spec: GridSpec, ring: Floats, tile: Tile, symbol: str) -> None:
    if not spec.grid.mesh:
        x, y = ring.mean(axis=0).round(3).tolist()
        add(sheet, "use", x=x, y=y, **{"xlink:href": f"#{symbol}"})
        return
    (x0, y0), (x1, y1) = ring[2] - ring[0], ring[3] - ring[1]
    # Faces that look down are hidden from above.
    if x0 * y1 < y0 * x1:
        cell = add(sheet, "polygon", points=_points(ring), fill=_fill(spec, tile.module), stroke=INK)
        cell.set("stroke-width", "0.02")
        SubElement(cell, "title").text = f"{tile.module} ({tile.transform})"


class _Symbols:
    """Draws an SVG symbol for each tile, around (0, 0) and one unit across."""

    def __init__(self, spec: GridSpec, defs: Element, scale: int) -> None:
        self._spec, self._defs, self._scale = spec, defs, scale
        self._images: dict[str, str | None] = {}

    def speaks_for_itself(self, name: str) -> bool:
        """Whether a module needs no entry in the legend."""
        return bool(self._image(name)) or self._is_lettered(name) or name.startswith("#")

    def of(self, tile: Tile, symbol: str) -> str:
        """Draw a tile under the id `symbol`, and return that id."""
        spec, lattice, name = self._spec, self._spec.grid.lattice, tile.module
        group = add(self._defs, "g", id=symbol)
        SubElement(group, "title").text = f"{name} ({tile.transform})"
        transform = lattice.transforms.index(tile.transform)
        if image := self._image(name):
            own = lattice.transforms.index(spec.module(name).image_transform)
            mirrored, turns = divmod(lattice.after(transform, own), lattice.walls)
            pose = f"rotate({-turns * 360 // lattice.walls}) scale({1 - 2 * mirrored} 1)"
            add(group, "use", transform=pose, **{"xlink:href": f"#{image}"})
            return symbol
        shape = add(group, "polygon", points=_points(ring_of(lattice.walls, 1)), fill=_fill(spec, name))
        if self._scale >= 8:
            shape.attrib |= {
                "stroke": INK,
                "stroke-opacity": "0.15",
                "stroke-width": f"{1 / self._scale:.3f}",
            }
        if self._is_lettered(name):
            add(group, "text", y=0.2, font_size=0.55, text_anchor="middle", fill=INK).text = name
        elif not spec.module(name).floor:
            cell = next(it for it in cells_of(spec.module(name), lattice) if tile.part in (None, it.at))
            sides = cell.exits or self._odd_sides(name)
            self._draw_exits(group, [lattice.turned_side(side, transform) for side in sides])
        return symbol

    def _odd_sides(self, name: str) -> list[int]:
        """If no module has exits, the walls without the commonest socket show how a module is turned."""
        if not self._commonest or len(self._spec.module(name).parts) > 1:
            return []
        return [side for side, it in enumerate(self._walls(name)) if it not in ("", self._commonest)]

    @cached_property
    def _commonest(self) -> str:
        modules = self._spec.modules
        if any(it.exits or it.floor or it.cells for it in modules.values()):
            return ""
        return statistics.mode([socket for name in modules for socket in self._walls(name) if socket] or [""])

    def _walls(self, name: str) -> list[str]:
        lattice = self._spec.grid.lattice
        return [
            it.name if it else ""
            for it in per_side(self._spec.module(name).sockets, lattice)[: lattice.walls]
        ]

    def _draw_exits(self, group: Element, sides: list[int]) -> None:
        """A line to each wall that a path leaves by, and a dot if it goes up or down."""
        walls = self._spec.grid.lattice.walls
        angles = [side * math.tau / walls for side in sides if side < walls]
        if lines := "".join(f"M0 0L{math.cos(it) / 2:.3f} {-math.sin(it) / 2:.3f}" for it in angles):
            add(group, "path", d=lines, stroke=INK, stroke_width=0.16)
            add(group, "circle", r=0.08, fill=INK)
        if len(angles) < len(sides):
            add(group, "circle", r=0.2, fill=PAPER, stroke=INK, stroke_width=0.08)

    def _is_lettered(self, name: str) -> bool:
        return letters(name) <= 2 and self._scale >= _LETTERED_CELL and not self._spec.grid.mesh

    def _image(self, name: str) -> str | None:
        """The id of a module's image, if it has a usable one. Each file is embedded once."""
        file = self._spec.module(name).image
        if file and file not in self._images:
            path = self._spec.path(file)
            self._images[file] = symbol = f"i{len(self._images)}" if is_usable_image(path) else None
            if symbol:
                data = "data:image/png;base64," + base64.b64encode(path.read_bytes()).decode()
                box = {"x": -0.5, "y": -0.5, "width": 1, "height": 1, "xlink:href": data}
                add(self._defs, "image", id=symbol, style="image-rendering:pixelated", **box)  # type: ignore[arg-type]
        return self._images[file] if file else None
