"""Plans as SVG, north up."""

from .dungeon.level import Level
from .dungeon.plan import dungeon_svg
from .dungeon.spec import Spec
from .grid.level import GridLevel
from .grid.plan import grid_svg
from .grid.spec import GridSpec


def plan_svg(spec: Spec | GridSpec, level: Level | GridLevel, title: str) -> str:
    if isinstance(level, Level):
        return dungeon_svg(level, title, spec.build.cell_size)
    assert isinstance(spec, GridSpec)
    return grid_svg(spec, level, title)
