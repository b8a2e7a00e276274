"""How steep steps and ramps are, and how much headroom lies over them. Lengths are meters."""

import math

from ..spec import STEP_DEPTH, STEP_HEIGHT, Spec

_RAMP_DEGREES = 20
_LINTEL = 0.5


def rise_per_cell(spec: Spec, climb: str = "") -> float:
    """The most that steps rise in one cell, or a ramp if that is the `climb`."""
    own = math.tan(math.radians(_RAMP_DEGREES)) if climb == "ramp" else STEP_HEIGHT / STEP_DEPTH
    return min(own, math.tan(math.radians(spec.player.steepest))) * spec.build.cell


def run_for(spec: Spec, rise: float, climb: str = "") -> int:
    """How many cells long a flight must be, to climb or descend so far."""
    return math.ceil(round(abs(rise) / rise_per_cell(spec, climb), 6))


def least_ceiling(spec: Spec) -> float:
    """How low a ceiling may be over a door."""
    return max(spec.build.door_height, spec.player.clear_height)


def usual_headroom(spec: Spec) -> float:
    """What a ceiling that nobody has stated leaves over a room's highest floor or sill."""
    return min(spec.build.wall_height, least_ceiling(spec) + _LINTEL)
