"""Plans as SVG, north up."""

from ..grid_level import GridLevel
from ..level import Level
from ..spec.grid_model import GridSpec
from ..spec.model import Spec
from .dungeon import dungeon_svg
from .grid import grid_svg


def plan_svg(spec: Spec | GridSpec, level: Level | GridLevel, title: str) -> str:
    if isinstance(level, Level):
        return dungeon_svg(level, title, spec.build.cell_size)
    assert isinstance(spec, GridSpec)
    return grid_svg(spec, level, title)
