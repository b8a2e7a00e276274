"""Draws the marks over the viewport."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import bpy
import blf
import gpu
import numpy as np
from gpu_extras.batch import batch_for_shader
from mathutils import Matrix, Vector
from numpy.typing import NDArray

from ..common.marks import DARK, ERROR, TEXT, Dot, Label, Line, Marks
from ..levels.status import Walked
from ..work import tasks
from . import state, watch

_FONT, _FONT_SIZE = 0, 12
_RIM = np.array([(math.cos(it), math.sin(it)) for it in np.linspace(0, math.tau, 17)])
# Corners of the triangles of a disk of radius 1.
_DISK = np.stack((np.zeros_like(_RIM[1:]), _RIM[:-1], _RIM[1:]), axis=1).reshape(-1, 2)

_handles: list[Any] = []


class _Canvas:
    """Draws marks into one viewport."""

    def __init__(self, context: Any) -> None:
        self._size = np.array((context.region.width, context.region.height))
        self._projection = np.array(context.region_data.perspective_matrix)
        self._scale = context.preferences.system.ui_scale

    def dim(self) -> None:
        """Darkens the whole view."""
        self._fill((0, 0), self._size, 0.72)

    def lines(self, lines: Sequence[Line]) -> None:
        """Draws lines, the widest first."""
        by_width = defaultdict(list)
        for line in lines:
            by_width[line.width].append(line)
        shader = gpu.shader.from_builtin("POLYLINE_FLAT_COLOR")
        for width, group in sorted(by_width.items(), reverse=True):
            pixels, in_front = self._pixels([end for line in group for end in (line.start, line.end)])
            shown = in_front.reshape(-1, 2).all(axis=1).repeat(2)
            shader.bind()
            shader.uniform_float("viewportSize", self._size.tolist())
            shader.uniform_float("lineWidth", width * self._scale)
            colors = np.array([(*line.color, 1) for line in group]).repeat(2, axis=0)
            self._draw(shader, "LINES", pixels[shown], colors[shown])

    def dots(self, dots: Sequence[Dot]) -> None:
        """Draws dots, in order."""
        if dots:
            pixels, shown = self._pixels([dot.at for dot in dots])
            radii = np.array([dot.radius for dot in dots]) * self._scale
            shown &= (np.abs(pixels - self._size / 2) < self._size / 2 + radii[:, None]).all(axis=1)
            corners = (pixels[shown, None] + radii[shown, None, None] * _DISK).reshape(-1, 2)
            colors = np.array([(*it.color, 1) for it in dots], np.float32)[shown].repeat(len(_DISK), axis=0)
            self._draw(gpu.shader.from_builtin("FLAT_COLOR"), "TRIS", corners, colors)

    def labels(self, labels: Sequence[Label]) -> None:
        """Draws each label that no earlier one overlaps."""
        if not labels:
            return
        blf.size(_FONT, size := _FONT_SIZE * self._scale)
        blf.enable(_FONT, blf.SHADOW)
        # Level 6 is an outline.
        blf.shadow(_FONT, 6, *DARK, 1)
        pixels, shown = self._pixels([label.at for label in labels])
        shown &= ((pixels > 0) & (pixels < self._size)).all(axis=1)
        # Each label is listed in its row of text, and in the rows above and below.
        drawn: defaultdict[float, list[tuple[float, float, float]]] = defaultdict(list)
        # Names come before the notes under them.
        for index in sorted(np.flatnonzero(shown), key=lambda it: not labels[it].gives_way):
            label, (x, y) = labels[index], pixels[index].tolist()
            half, drop = blf.dimensions(_FONT, label.text)[0] / 2, label.drop * self._scale
            places = [(x, y - drop)]
            if label.gives_way:
                step = max(drop * 0.7, size)
                places += (x, y + step), (x + half + step, y), (x - half - step, y), (x, y - drop - size)
            for x, y in places:
                near = drawn[row := y // size]
                if any(abs(y - at_y) < size and abs(x - at_x) < half + other for at_x, at_y, other in near):
                    continue
                for listed in (row - 1, row, row + 1):
                    drawn[listed].append((x, y, half))
                if label.has_backing:
                    self._fill(
                        (x - half - size / 2, y - size * 0.65), (x + half + size / 2, y + size * 0.65), 0.95
                    )
                red, green, blue = label.color
                blf.color(_FONT, red, green, blue, 1)
                blf.position(_FONT, round(x - half), round(y - size / 3), 0)
                blf.draw(_FONT, label.text)
                break
        blf.disable(_FONT, blf.SHADOW)

    def _fill(self, low: Any, high: Any, alpha: float) -> None:
        """Darkens a rectangle."""
        (x0, y0), (x1, y1) = low, high
        corners = np.array([(x0, y0), (x1, y0), (x0, y1), (x0, y1), (x1, y0), (x1, y1)])
        self._draw(gpu.shader.from_builtin("FLAT_COLOR"), "TRIS", corners, [(*DARK, alpha)] * 6)

    def _pixels(self, points: Sequence[Vector]) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
        """Where each point is in the region, and whether it is in front of the eye."""
        clip = np.array([point[:] for point in points]) @ self._projection[:, :3].T + self._projection[:, 3]
        return (clip[:, :2] / np.maximum(clip[:, 3:], 1e-6) + 1) / 2 * self._size, clip[:, 3] > 1e-6

    def _draw(self, shader: Any, kind: Any, pixels: Any, colors: Any) -> None:
        if len(pixels):
            corners = np.column_stack((pixels, np.zeros(len(pixels)))).astype(np.float32)
            content: Any = {"pos": corners, "color": np.asarray(colors, np.float32)}
            gpu.state.blend_set("ALPHA")
            batch_for_shader(shader, kind, content).draw(shader)
            gpu.state.blend_set("NONE")


def _draw() -> None:
    # Half of the marks would be those of the old level, and drawing them slows the building.
    if any(it.is_committed for it in tasks.running):
        return
    context: Any = bpy.context
    is_on = context.space_data.overlay.show_overlays and context.window_manager.undercroft.show_overlay
    for source in state.drawn_sources(context.scene):
        status = state.status_of(source.obj)
        if source.why_unusable() or not (is_on or status.searching or status.preview):
            continue
        if status.needs_check:
            watch.ask_for_check()
        canvas, marks = _Canvas(context), source.marks(context, status) or Marks()
        if status.walked and source.root:
            _mark_blocked_spots(marks, status.walked, source.root.matrix_world)
        if status.searching:
            canvas.dim()
        if status.preview:
            marks.lines += status.preview.lines
            marks.labels = [*status.preview.labels, *(it._replace(gives_way=False) for it in marks.labels)]
        canvas.lines(marks.lines)
        canvas.dots(marks.dots)
        canvas.labels(marks.labels)


def _mark_blocked_spots(marks: Marks, walked: Walked, place: Matrix) -> None:
    for spot in (place @ Vector(it.spot.tolist()) for it in walked.blocked if it.spot is not None):
        marks.dots += Dot(spot, TEXT, 10), Dot(spot, ERROR, 8)
        marks.labels.insert(0, Label(spot, "Blocked", ERROR, 22, gives_way=True))


def register() -> None:
    _handles.append(bpy.types.SpaceView3D.draw_handler_add(_draw, (), "WINDOW", "POST_PIXEL"))


def unregister() -> None:
    bpy.types.SpaceView3D.draw_handler_remove(_handles.pop(), "WINDOW")
