"""The starter kit. Its meshes are made here, and are dedicated to the public domain (CC0)."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache

import numpy as np

from ...common.diagnostics import listed, quote, refusal
from ...common.lattice import HEX, SQUARE
from ...dungeon.spec import Spec
from ...grid.spec import GridSpec
from ...schema.shared_keys import KitSource
from ..shape import Shape
from . import furniture, meadow, ruins, structure
from .modeler import StarterPiece

_SETS: dict[str, Callable[[], Iterator[StarterPiece]]] = {
    "Dungeon": lambda: (it for part in (structure, furniture) for it in part.models()),
    "Ruins": ruins.models,
    "Meadow": lambda: meadow.models(SQUARE),
    "Hex Meadow": lambda: meadow.models(HEX),
}


def starter_set(spec: Spec | GridSpec) -> str:
    """The name of the set that the spec asks for. Raises `GenerationError`."""
    wanted = spec.kit and spec.kit.collection
    if not wanted:
        return "Dungeon" if isinstance(spec, Spec) else "Hex Meadow" if spec.grid.shape == "hex" else "Ruins"
    if found := [name for name in _SETS if name.casefold() == wanted.casefold()]:
        return found[0]
    message, fix = f"The starter kit has no {quote(wanted)}.", f"Give a path, or pick {listed(list(_SETS))}."
    raise refusal(message, fix, "bad-kit", ("kit", "collection"), spec.file)


@cache
def starter_pieces(name: str) -> tuple[StarterPiece, ...]:
    """All at once, since a set may go on shaping a model that it has yielded."""
    return tuple(_SETS[name]())


def starter_shapes(spec: Spec | GridSpec) -> dict[str, Shape]:
    scale = (spec.kit or KitSource()).scale
    shapes = {model.name: model.shape() for model in starter_pieces(starter_set(spec))}
    return {name: replace(it, triangles=np.multiply(it.triangles, scale)) for name, it in shapes.items()}
