"""Undercroft's level generator. It never imports Blender.

The names in `__all__` are public and stay compatible. Every submodule is private.
"""

from .diagnostics import Diagnostic, GenerationError
from .grid_level import GridLevel
from .level import Level
from .pipeline import Search, check, generate, load, parse
from .spec.grid_model import GridSpec
from .spec.model import Spec
from .wfc.constraint import Cells, Constraint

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
    "generate",
    "load",
    "parse",
]
