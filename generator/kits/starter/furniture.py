"""Interior pieces for cells of 2 m. Their fronts face -y."""

from collections.abc import Iterator

import shapely

from .modeler import UPRIGHT, Pair, StarterPiece, turned
from .structure import HEIGHT


def pieces() -> Iterator[StarterPiece]:
    """Build the interior pieces of the Dungeon set."""
    for build in (
        _column,
        _brazier,
        _statue,
        _tomb,
        _table,
        _rubble,
        _torch,
        _banner,
        _shelf,
        _chest,
        _barrels,
        _crates,
        _pit,
    ):
        piece = StarterPiece(build.__name__[1:])
        build(piece)
        yield piece
    for name, water in (("corner", (0.55, 0.55)), ("edge", (1, 0.55)), ("middle", (1, 1))):
        pool, basin = StarterPiece(f"pool_{name}"), shapely.box(-1, -1, *water)
        pool.prism(basin, (-0.3, -0.08), "Water")
        pool.prism(shapely.box(-1, -1, 1, 1).difference(basin), (-0.3, 0.22), "Stone Light", "Trim")
        yield pool


def flame(piece: StarterPiece, size: float, z: float, at: Pair = (0, 0)) -> None:
    """Add a flame that stands at this height."""
    piece.lathe([(size * 0.6, z), (size, z + size * 0.8), (0.01, z + size * 3)], "Flame", at, 5)


def _column(piece: StarterPiece) -> None:
    piece.block(0.48, (0, 0.25), "Stone Light")
    piece.lathe([(0.44, 0.25), (0.34, 0.45), (0.3, HEIGHT - 0.45), (0.44, HEIGHT - 0.2)], "Trim")
    piece.block(0.46, (HEIGHT - 0.2, HEIGHT), "Stone Light")


def _brazier(piece: StarterPiece) -> None:
    piece.lathe([(0.4, 0), (0.14, 0.25), (0.12, 0.65), (0.55, 1.0)], "Iron", top="Cloth")
    flame(piece, 0.3, 0.98)


def _statue(piece: StarterPiece) -> None:
    piece.block(0.55, (0, 0.6), "Stone Dark", "Stone", taper=0.9)
    piece.lathe(
        [(0.4, 0.6), (0.24, 1.5), (0.38, 1.95), (0.1, 2.1), (0.2, 2.25), (0.17, 2.45), (0.02, 2.6)], "Trim"
    )
    piece.box((-0.05, 0.05), (-0.46, -0.42), (0.6, 1.8), "Gold")
    piece.box((-0.2, 0.2), (-0.47, -0.3), (1.5, 1.58), "Gold")


def _tomb(piece: StarterPiece) -> None:
    piece.box((-1.4, 1.4), (-0.75, 0.75), (0, 0.2), "Stone Dark")
    piece.box((-1.15, 1.15), (-0.5, 0.5), (0.2, 0.85), "Stone Light")
    piece.box((-1.25, 1.25), (-0.6, 0.6), (0.85, 1.1), "Trim", taper=0.85)
    piece.box((-0.75, 0.75), (-0.06, 0.06), (1.1, 1.15), "Gold")
    piece.box((0.3, 0.42), (-0.28, 0.28), (1.1, 1.16), "Gold")


def _table(piece: StarterPiece) -> None:
    for y, half, z in ((0, 0.42, 0.85), (-0.7, 0.15, 0.48), (0.7, 0.15, 0.48)):
        piece.box((-1.4, 1.4), (y - half, y + half), (z - 0.08, z), "Wood")
        for x in (-1.1, 1.1):
            piece.box((x - 0.06, x + 0.06), (y - half * 0.8, y + half * 0.8), (0, z - 0.08), "Wood Dark")
    for x in (-0.8, 0.8):
        piece.lathe([(0.1, 0.85), (0.2, 0.92)], "Trim", (x, 0))
    piece.lathe([(0.05, 0.85), (0.05, 1.1)], "Trim")
    flame(piece, 0.05, 1.1)


def _rubble(piece: StarterPiece) -> None:
    piece.rocks(9, 0.65, 0, 0.14)


def _torch(piece: StarterPiece) -> None:
    piece.box((-0.07, 0.07), (0.08, 0.16), (1.9, 2.2), "Iron")
    piece.lathe([(0.03, 1.8), (0.06, 2.2), (0.13, 2.32)], "Wood Dark", sides=6)
    flame(piece, 0.14, 2.3)


def _banner(piece: StarterPiece) -> None:
    with piece.within(UPRIGHT):
        piece.prism(
            shapely.Polygon([(-0.45, 1.1), (0, 0.75), (0.45, 1.1), (0.45, 2.6), (-0.45, 2.6)]),
            (0, 0.04),
            "Cloth",
        )
        piece.prism(shapely.Point(0, 1.8).buffer(0.26, quad_segs=1), (0.04, 0.06), "Gold")
    piece.box((-0.58, 0.58), (-0.07, 0.01), (2.6, 2.68), "Iron")


def _shelf(piece: StarterPiece) -> None:
    piece.box((-0.8, 0.8), (0.22, 0.27), (0, 2.2), "Wood Dark")
    for x in (-0.86, 0.8):
        piece.box((x, x + 0.06), (-0.27, 0.27), (0, 2.2), "Wood")
    for z in (0.1, 0.6, 1.1, 1.6, 2.14):
        piece.box((-0.8, 0.8), (-0.27, 0.22), (z, z + 0.06), "Wood")
        for x in (-0.76 + 0.17 * it for it in range(9) if z < 2 and piece.random.fraction() < 0.8):
            paint = piece.random.pick(("Cloth", "Slate", "Leaves", "Sand"))
            piece.box((x, x + 0.14), (-0.2, 0.15), (z + 0.06, z + piece.between(0.3, 0.44)), paint)


def _chest(piece: StarterPiece) -> None:
    side = shapely.Polygon([(-0.38, 0), (0.38, 0), (0.38, 0.55), (0.22, 0.78), (-0.22, 0.78), (-0.38, 0.55)])
    with piece.within(turned(90) @ UPRIGHT):
        piece.prism(side, (-0.6, 0.6), "Wood")
        for x in (-0.5, 0.38):
            piece.prism(side.buffer(0.02, join_style="mitre"), (x, x + 0.12), "Gold")
    piece.box((-0.08, 0.08), (-0.42, -0.38), (0.38, 0.58), "Gold")


def _barrels(piece: StarterPiece) -> None:
    for at, tall in (((-0.4, 0.2), 1.0), ((0.4, 0.2), 1.0), ((0, -0.42), 0.8)):
        piece.lathe(
            [(0.3, 0), (0.38, 0.3 * tall), (0.38, 0.7 * tall), (0.3, tall)], "Wood", at, 10, "Wood Dark"
        )
        for z in (0.27 * tall, 0.67 * tall):
            piece.lathe([(0.39, z), (0.39, z + 0.06)], "Iron", at, 10)


def _crates(piece: StarterPiece) -> None:
    for degrees, x, y, z, half in (
        (0, 0.3, 0.3, 0, 0.45),
        (20, 0.3, 0.3, 0.9, 0.3),
        (12, -0.52, 0.3, 0, 0.3),
    ):
        with piece.within(turned(degrees, x, y, z)):
            piece.block(half - 0.03, (0, 2 * half - 0.02), "Wood")
            rim = shapely.box(-half, -half, half, half)
            for low in (0, 2 * half - 0.1):
                piece.prism(rim.difference(rim.buffer(-0.1)), (low, low + 0.1), "Wood Dark")


def _pit(piece: StarterPiece) -> None:
    piece.prism(
        shapely.box(-1, -1, 1, 1).difference(shapely.box(-0.82, -0.82, 0.82, 0.82)),
        (-0.9, 0.04),
        "Mortar",
        "Stone",
    )
    piece.block(1, (-1, -0.9), "Depths")
    for at in ((x, y) for x in (-0.5, 0, 0.5) for y in (-0.5, 0, 0.5)):
        piece.lathe([(0.1, -0.9), (0.005, -0.15)], "Stone Light", at, 4)
