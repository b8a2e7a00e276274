"""Describes a whole filled grid: its pieces, the meshes of its other modules, and its anchors."""

from collections import defaultdict
from collections.abc import Collection, Container, Iterator

import numpy as np

from ..common.arrays import Floats, Indices
from ..common.lattice import Position
from ..common.matrices import transform_matrix, translation
from ..scene.nodes import (
    CELL,
    MODULE,
    TRANSFORM,
    Asset,
    Bend,
    Extras,
    Instance,
    Joined,
    Key,
    Node,
    PlacedPiece,
    make_names_unique,
)
from .cells import centers_of, corners_of, part_centers
from .level import GridLevel
from .meshes.boxes import box_nodes
from .meshes.walled import walled_nodes
from .spec import GridSpec

# In cells. A walled blockout gets an anchor in each square of this side, unless modules ask for their own.
_ANCHOR_SPACING = 16


def describe_grid(
    spec: GridSpec,
    level: GridLevel,
    pieces: Collection[str] = (),
    frame: Floats | None = None,
    chunk: int = 0,
    pinned: Container[tuple[int, ...]] = (),
) -> list[Node]:
    """The level's nodes. The modules named in `pieces` are a kit's, and `frame` is that kit's.

    With a `chunk`, the pieces in each cube of that many cells are joined. A `pinned` cell is left out, since
    the artist's own copy stands there.
    """
    nodes = _blockout_nodes(spec, level, pieces) + list(_anchor_nodes(spec, level))
    make_names_unique(nodes)
    placed = [
        (piece, transform)
        for piece, transform in _placed_pieces(spec, level, pieces, np.eye(4) if frame is None else frame)
        if piece.cell not in pinned
    ]
    if chunk:
        return [*_chunk_nodes(spec, [piece for piece, _ in placed], chunk), *nodes]
    return [*(_piece_node(*it) for it in placed), *nodes]


def pose_of(spec: GridSpec, name: str, transform: str, frame: Floats, part: Position | None = None) -> Floats:
    """The matrix from a piece's origin to the middle of the bottom of a cell of its, by default the first."""
    module, lattice = spec.module(name), spec.grid.lattice
    turn = transform_matrix(lattice, lattice.transforms.index(transform))
    center = part_centers(spec, module)[[it.at for it in module.parts].index(part) if part else 0]
    return np.asarray(turn @ translation(*module.offset - center) @ frame)


def cell_suffix(cell: tuple[int, ...]) -> str:
    """What is appended to the name of a thing in this cell or chunk."""
    x, y, z = cell
    return f"_{x}_{y}_{z}"


def _placed_pieces(
    spec: GridSpec, level: GridLevel, pieces: Collection[str], frame: Floats
) -> Iterator[tuple[PlacedPiece, str]]:
    """Each piece of the level, with the name of its transform."""
    size = spec.build.cell_box
    for number, (name, transform, part) in enumerate(level.tiles):
        if name not in pieces or part not in (None, spec.module(name).parts[0].at) or spec.is_empty(name):
            continue
        pose, positions = pose_of(spec, name, transform, frame), np.argwhere(level.cells == number)[:, ::-1]
        cells = map(tuple, (positions + np.array((*level.origin, 0))).tolist())
        if spec.grid.mesh:
            for cell, corners in zip(cells, corners_of(spec, positions), strict=True):
                yield PlacedPiece(name, cell, pose, Bend(size, corners)), transform
        else:
            matrices = np.tile(pose, (len(positions), 1, 1))
            matrices[:, :3, 3] += centers_of(spec, positions)
            for cell, matrix in zip(cells, matrices, strict=True):
                yield PlacedPiece(name, cell, matrix), transform


def _piece_node(placed: PlacedPiece, transform: str) -> Node:
    key, suffix = Key("piece", at=placed.cell), cell_suffix(placed.cell)
    extras: Extras = {MODULE: placed.piece, CELL: placed.cell, TRANSFORM: transform}
    if placed.bend:
        middle = placed.bend.corners[0].mean(axis=0)
        return Node(key, placed.piece + suffix, translation(*middle), Joined((placed,), middle), extras)
    return Node(
        key, placed.piece + suffix, placed.matrix, Instance(Asset("piece", placed.piece), "", suffix), extras
    )


def _chunk_nodes(spec: GridSpec, pieces: list[PlacedPiece], cells_across: int) -> Iterator[Node]:
    size = np.array(spec.build.cell_box) * cells_across
    chunks = defaultdict[tuple[int, ...], list[PlacedPiece]](list)
    for piece in pieces:
        at = (
            piece.bend.corners.mean(axis=(0, 1)) // size
            if piece.bend
            else np.array(piece.cell) // cells_across
        )
        chunks[tuple(at.astype(int).tolist())].append(piece)
    for chunk, members in sorted(chunks.items()):
        joined = Joined(tuple(members), size * chunk)
        yield Node(Key("chunk", at=chunk), f"chunk{cell_suffix(chunk)}", translation(*joined.origin), joined)


def _module_names(level: GridLevel) -> list[str]:
    return list(dict.fromkeys(tile.module for tile in level.tiles))


def _blockout_nodes(spec: GridSpec, level: GridLevel, pieces: Collection[str]) -> list[Node]:
    names = _module_names(level)
    if any(spec.module(name).floor for name in names):
        return walled_nodes(spec, level)
    return box_nodes(spec, level, [name for name in names if not spec.is_empty(name) and name not in pieces])


def _anchor_nodes(spec: GridSpec, level: GridLevel) -> Iterator[Node]:
    floors = [name for name in _module_names(level) if spec.module(name).floor]
    anchored = [name for name in _module_names(level) if spec.module(name).anchor]
    positions, owners = level.cells_of(anchored or floors)
    if not anchored:
        chosen = _spread_out(positions)
        positions, owners = positions[chosen], owners[chosen]
    tiles = [level.tiles[it] for it in level.cells[tuple(positions.T[::-1])].tolist()]
    is_first = np.array([it.part in (None, spec.module(it.module).parts[0].at) for it in tiles], bool)
    positions, owners = positions[is_first], owners[is_first]
    for at, owner, (bottom, top) in zip(
        map(tuple, (positions + np.array((*level.origin, 0))).tolist()),
        owners.tolist(),
        corners_of(spec, positions).mean(axis=2),
        strict=True,
    ):
        name = (anchored or floors)[owner]
        height = 0 if floors or spec.is_empty(name) else spec.module(name).height
        room, place = name + cell_suffix(at), translation(*bottom + (top - bottom) * height)
        yield Node(Key("anchor", at=at), f"{room}_anchor", place, extras={"uc_room": room})


def _spread_out(positions: Indices) -> Indices:
    """The index of the cell that is nearest to the middle of each square."""
    squares, offsets = np.divmod(positions[:, :2], _ANCHOR_SPACING)
    order = np.argsort(np.abs(offsets - _ANCHOR_SPACING // 2).sum(axis=1), kind="stable")
    return np.asarray(order[np.unique(squares[order], axis=0, return_index=True)[1]])
