"""Writes the spec of a small fill from a kit of tiles."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from ...common.arrays import Floats
from ...common.diagnostics import refusal
from ...common.lattice import HEX
from ...common.matrices import turn_about_z
from ...schema.player import Player, meters
from ..guess import Data, Guess, Section, lean
from ..pieces import Piece, round_scale, scale_for
from .cells import Cell, cell_of, tiles_of, usual_middle
from .flat import flat_tiling
from .proof import proven
from .props import scatter_of, sort_of
from .stacked import layer_of, parts_of, stacked_tiling
from .terrain import is_block, terrain_tiling
from .tiling import Tiling

# In the player's heights: how tall these are at least, and the cell beyond which a kit is in centimeters.
_HEIGHTS, _LARGEST_CELL = {"vehicles": 0.6, "buildings": 2.2}, 25
_NOTES = {
    "constraints": "What must hold in every level. Patches are only wishes, which the other rules overrule.",
    "modules": "Sides with the same socket may meet, and a> meets a<. Tiles are turned as needed.",
    "scatter": "Props stand on the tiles that have these tags. Earlier rules get the first pick.",
}


def guess_fill(pieces: Sequence[Piece], player: Player) -> Guess:
    """A fill for these pieces. Raises `GenerationError` if none is a tile."""
    if not (cell := cell_of(pieces)):
        message = "The kit has no tile: no piece covers a rectangle or a hexagon."
        raise refusal(message, "If it is a kit of walls and furniture, use it for a dungeon.", "bad-kit")
    if cell.turn:
        turn = turn_about_z(math.radians(cell.turn))
        pieces = [Piece(it.name, it.shape.moved(turn), it.folder) for it in pieces]
    middles = tiles_of(pieces, cell)
    usual = usual_middle(list(middles.values()), cell)
    tiling = _tiling(pieces, middles, usual, cell)
    is_hex = cell.lattice is HEX
    grid = lean({"size": list(tiling.size[: 2 + (tiling.size[2] > 1)]), "shape": "hex" if is_hex else None})
    if not tiling.matching:
        tiling = proven(tiling, grid, cell)
    loose = [it for it in pieces if it.name not in tiling.verdicts]
    scatter, verdicts = scatter_of(loose, cell, tiling.tags)
    scale = _scale(loose, tiling, cell, player)
    modules = {name: dict(it) for name, it in tiling.modules.items()}
    for piece in (it for it in pieces if it.name in modules):
        offset = np.append(usual - middles.get(piece, usual), tiling.lifts.get(piece.name, 0))
        modules[piece.name] |= lean({"offset": (offset * scale).round(4).tolist()}, offset=[0, 0, 0])
    used = [it for it in pieces if tiling.verdicts.get(it.name, "").startswith("tile")]
    kit = {"scale": scale, "turn": cell.turn, **_origin(modules, usual, tiling, cell, scale)}
    kit["overhang"] = _overhang(used, middles, usual, tiling, cell) * scale
    if keys := tiling.matching:
        kit |= lean(keys | {"tolerance": keys["tolerance"] * scale}, hollow=False)
    box = [round(it * scale, 4) for it in (cell.width, cell.depth, tiling.layer or cell.width)]
    build = lean(
        dict(zip(("cell_size", "cell_depth", "cell_height"), box, strict=True)),
        cell_depth=box[0],
        cell_height=box[0],
    )
    sections = [
        Section((), lean({"constraints": list(tiling.constraints)}), {"constraints": _NOTES["constraints"]}),
        Section(("build",), build),
        Section(("grid",), grid),
        Section(("modules",), modules, {"": _NOTES["modules"]}),
        Section(("sockets",), dict(tiling.sockets)),
        *(
            Section(("scatter", name), it, {} if n else {"": _NOTES["scatter"]})
            for n, (name, it) in enumerate(scatter.items())
        ),
    ]
    shape = "hexagons" if is_hex else "oblongs" if "cell_depth" in build else "squares"
    summary = f"A fill of {len(used)} tiles on {shape} of {meters(box[0])}."
    kit = lean(kit, scale=1, turn=0, origin=[0.5, 0.5, 0], overhang=0)
    kit |= (
        {"skip": sorted(it.name for it in pieces if it not in used)} if tiling.matching else {"listed": True}
    )
    return Guess(summary, kit, sections, verdicts | dict(tiling.verdicts))


def _tiling(pieces: Sequence[Piece], middles: dict[Piece, Floats], usual: Floats, cell: Cell) -> Tiling:
    """A kit is flat if it has paths. Else it is one of blocks, or of parts that fill a layer, or flat."""
    flat, blocks = flat_tiling(middles, cell), [it for it in middles if is_block(it, cell)]
    paths = sum("exits" in it for it in flat.modules.values())
    if len(blocks) > 0.6 * len(middles) and paths < 0.15 * len(middles):
        return terrain_tiling(pieces, middles, usual, cell)
    parts = parts_of(pieces, usual, cell)
    bottom, layer = layer_of(parts, cell) or (0, 0)
    top, slack = bottom + layer, 0.02 * layer
    # Houses on a flat map end at all heights. Parts that go on in the cell above end at one.
    going_on = [it for it in parts if it not in middles and it.high[2] > top - slack]
    if layer and top > flat.bottom + 0.3 * cell.width and len(going_on) > 0.1 * len(parts):
        # What has a ceiling in the cell above would leave that hanging in the air.
        parts = [it for it in parts if it.top < top + slack and it.low[2] > bottom - layer / 2]
        return stacked_tiling(parts, usual, bottom, layer, cell)
    if not flat.modules:
        raise refusal("No tile of the kit meets another.", "Check that its tiles have one size.", "bad-kit")
    return flat


def _scale(props: Sequence[Piece], tiling: Tiling, cell: Cell, player: Player) -> float:
    """The kit's own scale if the player fits its ways, houses and cars, and else the least round one."""
    least = max(player.ample_slanted_width / (tiling.narrowest or cell.width), player.height / cell.width)
    for sort, height in _HEIGHTS.items():
        if own := [float(it.size[2]) for it in props if sort_of(it, cell) == sort]:
            least = max(least, height * player.height / float(np.median(own)))
    longest = _LARGEST_CELL * player.height
    return scale_for(min(least, longest / cell.width), cell.width, longest)


def _origin(modules: Mapping[str, Data], usual: Floats, tiling: Tiling, cell: Cell, scale: float) -> Data:
    """Where the pieces' origins lie in their cells. What is too far off for that goes into offsets."""
    box = np.array((cell.width, cell.depth, tiling.layer or cell.width))
    origin = (0.5, 0.5, 0) - np.array((*usual, tiling.bottom)) / box
    if (np.abs(origin - 0.5) <= 1.5).all():
        return {"origin": (origin.round(4) + 0).tolist()}
    for module in modules.values():
        module["offset"] = (
            (module.get("offset", 0) - np.array((*usual, tiling.bottom)) * scale).round(4).tolist()
        )
    return {}


def _overhang(
    used: Sequence[Piece], middles: Mapping[Piece, Floats], usual: Floats, tiling: Tiling, cell: Cell
) -> float:
    """How far any tile stands out of its cell, with a little to spare."""
    walls = (cell.ring + np.roll(cell.ring, -1, axis=0)) / 2
    reaches, most = np.linalg.norm(walls, axis=1), 0.0
    for piece in used:
        points = piece.triangles.reshape(-1, 3)[:, :2] - middles.get(piece, usual)
        most = max(most, float(((points @ (walls.T / reaches)).max(axis=0) - reaches).max()))
        if tiling.layer:
            low, high = piece.shape.bounds[:, 2] + tiling.lifts.get(piece.name, 0) - tiling.bottom
            most = max(most, -low, high - tiling.layer)
    return round_scale(most * 1.02) if most > 1e-4 * cell.width else 0
