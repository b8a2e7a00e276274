"""Figures by which to compare levels."""

from .dungeon.level import Level
from .dungeon.measures import dungeon_measures
from .dungeon.spec import Spec
from .grid.level import GridLevel
from .grid.measures import grid_measures
from .grid.spec import GridSpec


def measures_of(spec: Spec | GridSpec, level: Level | GridLevel) -> dict[str, float]:
    """In meters and square meters."""
    if isinstance(spec, Spec) and isinstance(level, Level):
        area, length, dead_ends = dungeon_measures(spec, level)
    else:
        assert isinstance(spec, GridSpec) and isinstance(level, GridLevel)
        area, length, dead_ends = grid_measures(spec, level)
    return {"area": round(area, 1), "main_path_length": round(length, 1), "dead_ends": dead_ends}
