"""The lines, dots and labels that the overlay draws, and their colors."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from mathutils import Vector

from ...generator.common.palette import Color

TEXT: Color = (0.95, 0.95, 0.95)
DARK: Color = (0.08, 0.08, 0.09)
NEUTRAL: Color = (0.66, 0.68, 0.72)
MAIN_PATH: Color = (1.0, 0.82, 0.25)
SELECTED: Color = (1.0, 1.0, 1.0)
ERROR: Color = (1.0, 0.36, 0.32)
WARNING: Color = (1.0, 0.6, 0.1)
WALKABLE: Color = (0.1, 0.75, 1.0)
DOOR: Color = (0.15, 0.85, 0.95)


class Line(NamedTuple):
    """A line between two points of the world, with its width in pixels."""

    start: Vector
    end: Vector
    color: Color
    width: float


class Dot(NamedTuple):
    """A dot at a point of the world, with its radius in pixels."""

    at: Vector
    color: Color
    radius: float


class Label(NamedTuple):
    """A text, `drop` pixels below a point of the world. Of two that overlap, the first is shown.

    One that `gives_way` goes above its point or beside it, if there is space there.
    """

    at: Vector
    text: str
    color: Color
    drop: float = 0
    gives_way: bool = False
    has_backing: bool = False


@dataclass
class Marks:
    """All that is drawn for one dungeon or fill: the widest lines first, and then the dots in order."""

    lines: list[Line] = field(default_factory=list)
    dots: list[Dot] = field(default_factory=list)
    labels: list[Label] = field(default_factory=list)

    def add(self, other: "Marks") -> None:
        """Adds all of other marks."""
        self.lines += other.lines
        self.dots += other.dots
        self.labels += other.labels

    def outline(self, corners: Sequence[Vector], color: Color, width: float) -> None:
        """Adds a closed line through these corners."""
        self.lines += [Line(corners[index - 1], corner, color, width) for index, corner in enumerate(corners)]
