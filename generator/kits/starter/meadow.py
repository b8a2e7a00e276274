"""Flat country with rivers and lanes, for square or hexagonal cells 2 m across."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ...common.lattice import SQUARE, Lattice, ring_of
from .modeler import UPRIGHT, StarterPiece, turned

_GROUND, _BEACH, _BEACH_WIDTH = 0.3, 0.23, 0.45
# Half the width, the height of the surface and its paint.
_BANDS = {"river": (0.34, 0.18, "Water"), "lane": (0.2, 0.27, "Sand")}


def pieces(lattice: Lattice, is_island: bool = False) -> Iterator[StarterPiece]:
    """Build the pieces of the Meadow set, or its hexagonal version. On an island, rivers have exits too."""
    across, bend = lattice.walls // 2, lattice.walls // 2 - 1

    def tile(name: str, weight: float, river: Sequence[int] = (), lane: Sequence[int] = ()) -> StarterPiece:
        exits = tuple(lattice.sides[it] for it in (*lane, *(river if is_island else ())))
        piece = StarterPiece(name, weight=weight, exits=exits)
        left: BaseGeometry = shapely.Polygon(ring_of(lattice.walls, 2))
        for sides, (half, height, paint) in zip((river, lane), _BANDS.values(), strict=True):
            if sides:
                band = _band(sides, lattice.walls, half)
                piece.prism(left.intersection(band), (0, height), "Earth", paint)
                left = left.difference(band)
        piece.prism(left, (0, _GROUND), "Earth", "Grass")
        return piece

    yield tile("meadow", 10)
    yield (wood := tile("wood", 7))
    for x, y, size in ((-0.4, -0.3, 1.3), (0.42, -0.2, 1.0), (0, 0.45, 1.15)):
        tree(wood, x, y, _GROUND, size)
    yield (rocks := tile("rocks", 1.5))
    rocks.rocks(5, 0.45, _GROUND, 0.34)
    yield (field := tile("field", 1.5))
    for y in (-0.45, -0.15, 0.15, 0.45):
        field.box((-0.6, 0.6), (y - 0.11, y + 0.11), (_GROUND, _GROUND + 0.14), "Gold", taper=0.9)
    yield tile("river", 1.5, river=(0, across))
    yield tile("river_bend", 2, river=(0, bend))
    yield tile("pond", 0.1, river=(0,))
    yield tile("lane", 2, lane=(0, across))
    yield tile("lane_bend", 2, lane=(0, bend))
    yield tile("lane_fork", 0.6, lane=(0, bend, 2 * bend))
    yield (cottage := tile("cottage", 0.8, lane=(0,)))
    with cottage.within(turned(90, -0.2, 0, _GROUND - 0.04) @ UPRIGHT):
        cottage.prism(
            shapely.Polygon([(-0.4, 0), (0.4, 0), (0.4, 0.5), (0, 0.85), (-0.4, 0.5)]), (-0.45, 0.45), "Trim"
        )
        roof = shapely.LineString([(-0.5, 0.44), (0, 0.88), (0.5, 0.44)]).buffer(
            0.04, cap_style="flat", join_style="mitre"
        )
        cottage.prism(roof, (-0.52, 0.52), "Roof")
        cottage.box((-0.1, 0.1), (0, 0.36), (0.45, 0.47), "Wood Dark")
    yield (bridge := tile("footbridge", 1, river=(1, 1 + across), lane=(0, across)))
    bridge.box((-0.62, 0.62), (-0.22, 0.22), (_GROUND - 0.02, _GROUND + 0.04), "Wood")
    for y in (-0.26, 0.22):
        bridge.box((-0.62, 0.62), (y, y + 0.04), (_GROUND, _GROUND + 0.18), "Wood Dark")


def island_pieces() -> Iterator[StarterPiece]:
    """Build the pieces of the Island set: the meadow, with a sea, its shores and a river's mouth."""
    yield from pieces(SQUARE, is_island=True)
    square, far = shapely.box(-1, -1, 1, 1), shapely.Point(1, 1)
    half, (river_half, depth, water) = shapely.box(0, -2, 2, 2), _BANDS["river"]
    lands: dict[str, BaseGeometry] = {
        "sea": shapely.Polygon(),
        "shore": half,
        "cape": far.buffer(1, 4),
        "mouth": half,
    }
    lands["bay"] = square.buffer(1).difference(shapely.Point(-1, -1).buffer(1, 4))
    for name, land in lands.items():
        tags = ("coast",) * (name != "sea")
        piece = StarterPiece(name, weight=0.01, tags=tags, exits=("+x",) * (name == "mouth"))
        dry = square.difference(shapely.box(-2, -river_half, 2, river_half)) if name == "mouth" else square
        beach = _widened(name, land)
        piece.prism(square.difference(beach.intersection(dry)), (0, depth), "Earth", water)
        piece.prism(beach.difference(land).intersection(dry), (0, _BEACH), "Earth", "Sand")
        piece.prism(land.intersection(dry), (0, _GROUND), "Earth", "Grass")
        yield piece


def _widened(name: str, land: BaseGeometry) -> BaseGeometry:
    """Land with its beach, which is as wide at every rim."""
    if name == "cape":
        return shapely.Point(1, 1).buffer(1 + _BEACH_WIDTH, 4)
    if name == "bay":
        return land.union(
            shapely.box(-2, -2, 2, 2).difference(shapely.Point(-1, -1).buffer(1 - _BEACH_WIDTH, 4))
        )
    return land.buffer(_BEACH_WIDTH, join_style="mitre")


def tree(piece: StarterPiece, x: float, y: float, z: float, height: float) -> None:
    """Add a tree to a piece, with its foot at this point."""
    with piece.within(turned(piece.between(0, 90), x, y, z) @ np.diag((height, height, height, 1))):
        piece.lathe([(0.06, 0), (0.04, 0.35)], "Wood Dark", sides=5)
        crown = [(0.14, 0.28), (0.33, 0.48), (0.3, 0.75), (0.1, 0.97)]
        piece.lathe(crown, piece.random.pick(("Leaves", "Leaves Light")), sides=6)


def _band(sides: Sequence[int], walls: int, half: float) -> shapely.Geometry:
    """The outline of a river or a lane that leaves square to each of these walls.

    With one wall, it ends in a round.
    """
    first, *others = (
        np.array((math.cos(it * math.tau / walls), math.sin(it * math.tau / walls))) for it in sides
    )
    shares = np.linspace(0, 1, 7)[:, None]
    curves = [
        [1.5 * first, *0.85 * (first * (1 - shares) ** 2 + other * shares**2), 1.5 * other]
        for other in others
    ]
    band = shapely.MultiLineString([np.array(it) for it in curves or [[1.5 * first, (0, 0)]]]).buffer(
        half, quad_segs=2
    )
    return band if others else band.union(shapely.Point(0, 0).buffer(half * 1.9, quad_segs=3))
