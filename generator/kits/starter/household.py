"""What the people of a dungeon sit on, sleep in and leave about. Fronts face -y."""

from collections.abc import Iterator
from itertools import product

import shapely

from .furniture import flame
from .modeler import UPRIGHT, StarterPiece, arch, turned


def pieces() -> Iterator[StarterPiece]:
    """Build the furniture and the small things of the Dungeon set."""
    large = _dining_table, _chair, _stool, _pew, _bed, _throne, _altar, _firepit, _cage, _weapon_rack, _rug
    loose = _barrel, _crate, _sacks, _boulders, _mushrooms, _bones, _chandelier, _shield, _shackles, _ledge
    small = _candles, _mug, _plate, _bottle, _books, _coins, _key
    for build in (*large, *loose, *small):
        build(piece := StarterPiece(build.__name__[1:]))
        yield piece


def _legs(piece: StarterPiece, x: float, y: float, half: float, height: float) -> None:
    for a, b in product((-x, x), (-y, y)):
        piece.box((a - half, a + half), (b - half, b + half), (0, height), "Wood Dark")


def _dining_table(piece: StarterPiece) -> None:
    for y in (-0.5, -0.25, 0, 0.25):
        piece.box((-1.1, 1.1), (y + 0.004, y + 0.246), (0.72, 0.8), "Wood")
    piece.box((-0.98, 0.98), (-0.4, 0.4), (0.62, 0.72), "Wood Dark")
    _legs(piece, 0.94, 0.36, 0.06, 0.62)


def _chair(piece: StarterPiece) -> None:
    _legs(piece, 0.19, 0.19, 0.03, 0.42)
    piece.block(0.24, (0.42, 0.47), "Wood")
    for x in (-0.22, 0.16):
        piece.box((x, x + 0.06), (0.17, 0.23), (0.47, 1.05), "Wood Dark")
    for z in (0.66, 0.88):
        piece.box((-0.16, 0.16), (0.185, 0.215), (z, z + 0.13), "Wood")


def _stool(piece: StarterPiece) -> None:
    _legs(piece, 0.12, 0.12, 0.025, 0.42)
    piece.lathe([(0.23, 0.42), (0.23, 0.48)], "Wood")


def _pew(piece: StarterPiece) -> None:
    piece.box((-1.1, 1.1), (-0.25, 0.2), (0.42, 0.48), "Wood")
    piece.box((-1.1, 1.1), (0.2, 0.25), (0.42, 0.98), "Wood")
    side = shapely.Polygon([(-0.28, 0), (0.28, 0), (0.28, 1.05), (0.12, 1.05), (0, 0.68), (-0.28, 0.62)])
    with piece.within(turned(90) @ UPRIGHT):
        for x in (-1.17, 1.1):
            piece.prism(side, (x, x + 0.07), "Wood Dark")


def _bed(piece: StarterPiece) -> None:
    piece.box((-0.5, 0.5), (-1, 1), (0.2, 0.34), "Wood")
    for y, height in ((-1.06, 0.62), (1, 0.95)):
        piece.box((-0.54, 0.54), (y, y + 0.06), (0, height), "Wood Dark")
    piece.box((-0.46, 0.46), (0.4, 0.98), (0.34, 0.48), "Trim")
    piece.box((-0.49, 0.49), (-0.98, 0.4), (0.34, 0.52), "Slate", taper=0.94)
    piece.box((-0.32, 0.32), (0.56, 0.94), (0.48, 0.6), "Trim", taper=0.8)


def _throne(piece: StarterPiece) -> None:
    piece.box((-0.9, 0.9), (-0.8, 0.6), (0, 0.2), "Stone Dark")
    piece.box((-0.45, 0.45), (-0.4, 0.35), (0.2, 0.72), "Gold", "Cloth")
    for x in (-0.65, 0.45):
        piece.box((x, x + 0.2), (-0.45, 0.35), (0.2, 1.05), "Gold")
    with piece.within(UPRIGHT):
        piece.prism(arch(0.65, 0.2, 2, 0.8), (-0.55, -0.35), "Gold")
        piece.prism(arch(0.45, 0.72, 1.95, 0.55), (-0.35, -0.3), "Cloth")


def _altar(piece: StarterPiece) -> None:
    piece.box((-1.1, 1.1), (-0.55, 0.55), (0, 0.15), "Stone Dark")
    piece.box((-0.9, 0.9), (-0.4, 0.4), (0.15, 0.9), "Stone Light")
    piece.box((-1.05, 1.05), (-0.5, 0.5), (0.9, 1.02), "Trim")
    piece.box((-0.3, 0.3), (-0.52, 0.52), (0.4, 1.03), "Cloth")
    piece.box((-0.04, 0.04), (0.26, 0.34), (1.03, 1.6), "Gold")
    with piece.within(UPRIGHT):
        piece.prism(shapely.Point(0, 1.8).buffer(0.26, quad_segs=2), (-0.33, -0.27), "Gold")


def _firepit(piece: StarterPiece) -> None:
    for degrees in range(0, 360, 40):
        with piece.within(turned(degrees)):
            piece.box((0.4, 0.64), (-0.14, 0.14), (0, piece.between(0.16, 0.24)), "Stone Dark", taper=0.7)
    for degrees in (10, 70, 130):
        with piece.within(turned(degrees)):
            piece.box((-0.38, 0.38), (-0.05, 0.05), (0, 0.1 + degrees / 2000), "Wood Dark")
    flame(piece, 0.2, 0.1)


def _cage(piece: StarterPiece) -> None:
    for z in (0, 1.9):
        piece.block(0.7, (z, z + 0.08), "Iron")
    for degrees, step in product((0, 90, 180, 270), range(6)):
        with piece.within(turned(degrees)):
            piece.lathe([(0.022, 0.08), (0.022, 1.9)], "Iron", (-0.66 + 0.22 * step, 0.66), 4)


def _weapon_rack(piece: StarterPiece) -> None:
    for x in (-0.75, 0.67):
        piece.box((x, x + 0.08), (-0.2, 0.2), (0, 0.08), "Wood Dark")
        piece.box((x, x + 0.08), (0.04, 0.12), (0.08, 1.4), "Wood Dark")
    for z in (0.25, 1.2):
        piece.box((-0.67, 0.67), (0.05, 0.11), (z, z + 0.08), "Wood")
    for x in (-0.5, -0.25, 0, 0.25, 0.5):
        tip = piece.between(1.6, 1.95)
        piece.lathe([(0.022, 0), (0.022, tip)], "Wood", (x, 0.02), 4)
        piece.lathe([(0.02, tip), (0.065, tip + 0.08), (0.004, tip + 0.32)], "Trim", (x, 0.02), 4)


def _rug(piece: StarterPiece) -> None:
    rug = shapely.box(-1.3, -0.85, 1.3, 0.85)
    for outer, inner, paint in (
        (0, 0.1, "Cloth"),
        (0.1, 0.18, "Gold"),
        (0.18, 0.6, "Cloth"),
        (0.6, 1, "Slate"),
    ):
        piece.prism(rug.buffer(-outer).difference(rug.buffer(-inner)), (0, 0.025), paint)


def _barrel(piece: StarterPiece) -> None:
    piece.lathe([(0.3, 0), (0.37, 0.3), (0.37, 0.65), (0.3, 0.95)], "Wood", sides=10, top="Wood Dark")
    for z in (0.25, 0.64):
        piece.lathe([(0.38, z), (0.38, z + 0.06)], "Iron", sides=10)


def _crate(piece: StarterPiece) -> None:
    piece.block(0.34, (0, 0.72), "Wood")
    _legs(piece, 0.32, 0.32, 0.04, 0.73)
    for z in (0, 0.62):
        piece.block(0.355, (z, z + 0.09), "Wood Dark")


def _sacks(piece: StarterPiece) -> None:
    for at, tall in (((-0.26, 0.1), 0.75), ((0.27, 0.12), 0.62), ((0.02, -0.3), 0.5)):
        profile = (0.2, 0), (0.28, 0.25), (0.24, 0.65), (0.07, 0.86), (0.12, 1)
        piece.lathe([(radius, z * tall) for radius, z in profile], "Sand", at, 7)


def _boulders(piece: StarterPiece) -> None:
    for at, radius, tall in (((0, 0.1), 0.42, 1.9), ((0.55, -0.1), 0.3, 1.1), ((-0.45, -0.25), 0.26, 0.7)):
        profile = (1, 0), (0.7, 0.3), (0.42, 0.65), (0.1, 1)
        piece.lathe([(radius * share, z * tall) for share, z in profile], "Mortar", at, 5)


def _mushrooms(piece: StarterPiece) -> None:
    for at, size in (((0, 0.1), 0.28), ((0.24, -0.1), 0.2), ((-0.2, -0.12), 0.15)):
        piece.lathe([(size * 0.2, 0), (size * 0.14, size * 0.7)], "Trim", at, 5)
        piece.lathe([(size * 0.65, size * 0.65), (size * 0.45, size * 0.9), (0.01, size)], "Water", at, 7)


def _bones(piece: StarterPiece) -> None:
    piece.lathe([(0.06, 0), (0.1, 0.08), (0.1, 0.15), (0.04, 0.21)], "Trim", (0.2, 0.15), 6)
    for _ in range(5):
        with piece.within(turned(piece.between(0, 180), piece.between(-0.3, 0.1), piece.between(-0.3, 0.1))):
            piece.box((-0.2, 0.2), (-0.02, 0.02), (0, piece.between(0.03, 0.06)), "Trim")


def _chandelier(piece: StarterPiece) -> None:
    piece.lathe([(0.025, -1.3), (0.025, 0)], "Iron", sides=4)
    ring = shapely.Point(0, 0).buffer(0.8, quad_segs=3)
    piece.prism(ring.difference(ring.buffer(-0.08)), (-1.36, -1.28), "Iron")
    for degrees in range(0, 360, 60):
        with piece.within(turned(degrees)):
            piece.box((0, 0.74), (-0.015, 0.015), (-1.34, -1.3), "Iron")
            piece.lathe([(0.035, -1.28), (0.035, -1.08)], "Trim", (0.76, 0), 5)
            flame(piece, 0.05, -1.08, (0.76, 0))


def _shield(piece: StarterPiece) -> None:
    face = shapely.Polygon([(0, 1.45), (0.28, 1.7), (0.33, 2.2), (-0.33, 2.2), (-0.28, 1.7)])
    with piece.within(UPRIGHT):
        piece.prism(face, (0, 0.05), "Iron")
        piece.prism(face.buffer(-0.05), (0.05, 0.07), "Slate")
        piece.prism(shapely.Point(0, 1.88).buffer(0.13, quad_segs=1), (0.07, 0.09), "Gold")


def _shackles(piece: StarterPiece) -> None:
    for x in (-0.35, 0.35):
        piece.box((x - 0.06, x + 0.06), (-0.04, 0), (1.95, 2.07), "Iron")
        piece.box((x - 0.015, x + 0.015), (-0.05, -0.02), (1.42, 2), "Iron")
        cuff = shapely.Point(x, 1.35).buffer(0.085, quad_segs=2)
        with piece.within(UPRIGHT):
            piece.prism(cuff.difference(cuff.buffer(-0.025)), (0.01, 0.06), "Iron")


def _ledge(piece: StarterPiece) -> None:
    piece.box((-0.6, 0.6), (-0.34, 0), (1.4, 1.45), "Wood")
    for x in (-0.48, 0.42):
        piece.box((x, x + 0.06), (-0.22, 0), (1.22, 1.4), "Wood Dark")


def _candles(piece: StarterPiece) -> None:
    for at, tall in (((0, 0.04), 0.24), ((0.06, -0.03), 0.16), ((-0.05, -0.04), 0.11)):
        piece.lathe([(0.028, 0), (0.025, tall)], "Trim", at, 6)
        flame(piece, 0.022, tall, at)


def _mug(piece: StarterPiece) -> None:
    piece.lathe([(0.06, 0), (0.052, 0.15)], "Wood Dark", top="Sand")
    piece.box((0.05, 0.095), (-0.012, 0.012), (0.04, 0.12), "Iron")


def _plate(piece: StarterPiece) -> None:
    piece.lathe([(0.1, 0), (0.17, 0.03)], "Paving", sides=10)
    piece.lathe([(0.09, 0.03), (0.08, 0.08), (0.03, 0.11)], "Roof", sides=6)


def _bottle(piece: StarterPiece) -> None:
    piece.lathe([(0.055, 0), (0.06, 0.17), (0.02, 0.24), (0.02, 0.32)], "Leaves", sides=7)


def _books(piece: StarterPiece) -> None:
    for number, paint in enumerate(("Slate", "Cloth", "Leaves")):
        with piece.within(turned(piece.between(-20, 20))):
            piece.box((-0.13, 0.13), (-0.095, 0.095), (0.05 * number, 0.05 * number + 0.05), paint)


def _coins(piece: StarterPiece) -> None:
    piece.lathe([(0.5, 0), (0.28, 0.13), (0.04, 0.28)], "Gold", sides=7)
    piece.rocks(7, 0.5, 0, 0.05, ["Gold"])


def _key(piece: StarterPiece) -> None:
    bow = shapely.Point(0, 0.5).buffer(0.13, quad_segs=2)
    bits = shapely.box(-0.025, 0, 0.025, 0.39), shapely.box(0, 0, 0.14, 0.05), shapely.box(0, 0.1, 0.11, 0.15)
    with piece.within(UPRIGHT):
        piece.prism(shapely.union_all([bow.difference(bow.buffer(-0.05)), *bits]), (-0.02, 0.02), "Gold")
