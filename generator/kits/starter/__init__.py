"""The starter kit. Its meshes are made here, and are dedicated to the public domain (CC0)."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, lru_cache

import numpy as np

from ...common.diagnostics import listed, quote, refusal
from ...common.lattice import HEX, SQUARE
from ...scene.mesh import Mesh
from ...schema.shared_keys import KitSource, SpecFile
from ..module_spec import Module
from ..shape import Shape
from . import furniture, household, meadow, ruins, structure
from .modeler import StarterPiece

_SETS: dict[str, Callable[[], Iterator[StarterPiece]]] = {
    "Dungeon": lambda: (it for part in (structure, furniture, household) for it in part.pieces()),
    "Ruins": ruins.pieces,
    "Meadow": lambda: meadow.pieces(SQUARE),
    "Island": meadow.island_pieces,
    "Hex Meadow": lambda: meadow.pieces(HEX),
}


def starter_set(spec: SpecFile, usual: str) -> str:
    """The name of the set that the spec asks for, or else the usual one. Raises `GenerationError`."""
    wanted = spec.kit and spec.kit.collection
    if not wanted:
        return usual
    if found := [name for name in _SETS if name.casefold() == wanted.casefold()]:
        return found[0]
    message, fix = f"The starter kit has no {quote(wanted)}.", f"Give a path, or pick {listed(list(_SETS))}."
    raise refusal(message, fix, "bad-kit", ("kit", "collection"), spec.file)


@cache
def starter_pieces(name: str) -> tuple[StarterPiece, ...]:
    """The pieces of a set.

    They are made all at once, since a set may go on shaping one that it has yielded.
    """
    return tuple(_SETS[name]())


def starter_models(name: str) -> dict[str, tuple[Mesh, Module]]:
    """The mesh and the settings of each piece of a set."""
    return {it.name: (_meshes(name)[it.name], it.settings) for it in starter_pieces(name)}


def starter_shapes(spec: SpecFile, usual: str = "Dungeon") -> dict[str, Shape]:
    """The shapes of the spec's set, by name and at the kit's scale."""
    return dict(_shapes(starter_set(spec, usual), (spec.kit or KitSource()).scale))


def starter_meshes(spec: SpecFile, usual: str) -> dict[str, Mesh]:
    """The meshes of the spec's set, by name and at the kit's scale."""
    scale = np.float32((spec.kit or KitSource()).scale)
    meshes = _meshes(starter_set(spec, usual))
    return {name: replace(it, vertices=it.vertices * scale) for name, it in meshes.items()}


# A shape is measured once, by its identity, so every level of a batch must get the same ones.
@lru_cache(len(_SETS))
def _shapes(name: str, scale: float) -> dict[str, Shape]:
    shapes = ((piece.name, piece.shape()) for piece in starter_pieces(name))
    return {piece: replace(it, triangles=np.multiply(it.triangles, scale)) for piece, it in shapes}


@cache
def _meshes(name: str) -> dict[str, Mesh]:
    return {piece.name: piece.mesh() for piece in starter_pieces(name)}
