"""Who must be able to walk a level, and how much room that takes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from ..common.diagnostics import Diagnostic, KeyPath
from .values import Number, key

# Engines find paths on voxels, which lose a little at every wall, floor and ceiling. A way needs this much
# more than the player's body for Recast to keep it, at voxels of a quarter of the radius, wherever they fall.
_SPARE_WIDTH, _SPARE_HEIGHT, _SPARE_DEGREES = 0.25, 0.05, 1
# Such a way may be left one voxel wide, which Recast can still lose. These multiples of it leave two.
_AMPLE, _AMPLE_ON_A_SLANT = 1.1, 1.2
# Recast makes one region of a narrower way that winds over itself, and then cannot triangulate it.
_AMPLE_IN_A_SPIRAL = 1.28


@dataclass(frozen=True, kw_only=True)
class Player:
    """The size of the player, and what the player can climb."""

    height: float = key(Number(0.1, 50), "Height of the player, in meters", 2.0)
    radius: float = key(Number(0.05, 20), "Half of the player's width, in meters", 0.5)
    step: float = key(
        Number(0, 20), "The highest step that the player takes without jumping, in meters", 0.25
    )
    slope: float = key(Number(5, 80), "The steepest slope that the player walks up, in degrees", 45.0)

    @cached_property
    def clear_width(self) -> float:
        """How wide a way must be, in meters."""
        return round(2 * self.radius * (1 + _SPARE_WIDTH), 6)

    @cached_property
    def ample_width(self) -> float:
        """How wide Undercroft makes a way along x or y, where it has the choice, in meters."""
        return round(self.clear_width * _AMPLE, 6)

    @cached_property
    def ample_slanted_width(self) -> float:
        """The same for a way in any direction."""
        return round(self.clear_width * _AMPLE_ON_A_SLANT, 6)

    @cached_property
    def ample_winding_width(self) -> float:
        """The same for stairs that wind over themselves."""
        return round(self.clear_width * _AMPLE_IN_A_SPIRAL, 6)

    @cached_property
    def clear_height(self) -> float:
        """How high a way must be, in meters."""
        return round(self.height * (1 + _SPARE_HEIGHT), 6)

    @cached_property
    def steepest(self) -> float:
        """How steep a way may be, in degrees."""
        return self.slope - _SPARE_DEGREES

    def too_narrow(self, width: float) -> str:
        """The end of a sentence that says that a way is too narrow, such as "0.8 m wide; the player..."."""
        return f"{meters(width)} wide; " + _needs(width, 2 * self.radius)

    def too_low(self, height: float) -> str:
        """The same for a way that is too low."""
        return f"{meters(height)} high; " + _needs(height, self.height)


def meters(length: float) -> str:
    """A length as text, to the centimeter."""
    return f"{round(length, 2):g} m"


def too_tight(subject: KeyPath, message: str, fix: str, templates: Sequence[str] = ()) -> Diagnostic:
    """A warning, before any search, that the player does not fit."""
    return Diagnostic("too-tight", subject, message, fix, (), tuple(templates), "warning")


def _needs(measure: float, body: float) -> str:
    return f"the player needs {meters(body)}" + ", and room to spare" * (round(measure, 2) >= body)
