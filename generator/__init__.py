"""Undercroft's level generator. It never imports Blender.

The names in `__all__` are public and stay compatible. Every submodule is private.
"""

from .api import Search, check, export_level, generate, load, parse
from .common.diagnostics import Diagnostic, GenerationError
from .dungeon.level import Level
from .dungeon.spec import Spec
from .grid.level import GridLevel
from .grid.spec import GridSpec
from .grid.wfc.constraint import Cells, Constraint

__all__ = [
    "Cells",
    "Constraint",
    "Diagnostic",
    "GenerationError",
    "GridLevel",
    "GridSpec",
    "Level",
    "Search",
    "Spec",
    "check",
    "export_level",
    "generate",
    "load",
    "parse",
]
