"""Undercroft's level generator. It never imports Blender.

The names in `__all__` are public and stay compatible. Every submodule is private.
"""

from .diagnostics import Diagnostic, GenerationError
from .level import Level
from .pipeline import Search, check, generate, load, parse
from .spec.model import Spec

__all__ = ["Diagnostic", "GenerationError", "Level", "Search", "Spec", "check", "generate", "load", "parse"]
