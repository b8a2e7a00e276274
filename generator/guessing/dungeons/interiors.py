"""Makes themes of a kit's furniture: a plain room, and the rooms with a purpose that it has pieces for."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...common.matrices import turn_about_z
from ..guess import Data, lean
from ..pieces import Piece
from .furniture import Furniture
from .shapes import seat_turn

# In meters, between a table and its seats.
_ELBOW_ROOM = 0.1


class Interiors(NamedTuple):
    """The keys of the main theme, the other themes by their role, and the groups that they use."""

    main: Data
    by_role: dict[str, Data]
    groups: dict[str, list[Data]]


def interiors_of(kit: Furniture) -> Interiors:
    """The furniture, lights and keys of a kit's themes."""
    groups, tables = {}, kit.entries("table", 1)
    for table, seat in zip(kit.some("table", 1), kit.some("seat", 1), strict=False):
        groups[name := f"{table.name} with seats"] = list(_laid_table(table, seat, kit.scale))
        tables = [{"piece": name, "place": "open"}]
    hangings, small, litter = (
        kit.entries("hanging", 4),
        kit.entries("small thing", 4),
        kit.entries("litter", 2),
    )
    stores, shelves = [*kit.entries("bulk", 3), *kit.entries("prop", 3)], kit.entries("shelf", 1)
    lights = [*kit.entries("sconce", 1), *kit.entries("pendant", 1)] or kit.entries("lamp", 1)
    plain = [*({**it, "max_count": 1} for it in tables), *stores, *shelves, *hangings, *litter, *small]
    main = lean({"light": lights, "key": [it.name for it in kit.some("key", 1)], "interior": plain})

    def room(role: str, required: list[Data], *others: Data, **keys: object) -> dict[str, Data]:
        return {role: {"roles": [role], **keys, "interior": [*required, *others]}} if required else {}

    run = {"place": "wall", "pattern": "run", "max_count": 6}
    focus = kit.entries("focus", 1, place="focus") or kit.entries("chest", 1, place="focus")
    lamps = kit.entries("lamp", 1, max_count=2)
    by_role = {
        **room(
            "mess",
            [it | {"pattern": "rows", "gap": 0.6, "min_count": 1, "max_count": 12} for it in tables],
            *stores[:2],
            *hangings,
            *small,
        ),
        **room(
            "barracks",
            kit.entries("bed", 1, pattern="rows", gap=0.8, min_count=1),
            *stores[-2:],
            *hangings[-2:],
            *small[:2],
        ),
        **room("store", [it | run for it in [*shelves, *stores][:1]], *stores[1:], *small, clutter=0.8),
        **room(
            "treasure",
            kit.entries("chest", 1, place="focus"),
            *kit.entries("hoard", 2),
            *stores[::2],
            *hangings[-2:],
        ),
        **room(
            "goal",
            focus,
            *kit.entries("pew", 1, place="open", pattern="rows", max_count=12),
            *kit.entries("column", 1),
            *hangings[:2],
            *lamps,
            symmetric=True,
            clutter=0.6,
        ),
        **room("corridor", [*stores[:1], *hangings[:1]], clutter=0.2),
    }
    return Interiors(main, by_role, groups)


def _laid_table(table: Piece, seat: Piece, scale: float) -> Iterator[Data]:
    """A table along x, and seats that face it from both of its long sides."""
    length, width = sorted(table.size[:2] * scale, reverse=True)
    across, deep = np.roll(seat.size[:2] * scale, turn := seat_turn(seat))
    count = max(math.floor(length / (1.5 * across)), 1)
    yield _member(table, scale, (0, 0), 90 * bool(table.size[1] > 1.05 * table.size[0]))
    for number, side in np.ndindex(count, 2):
        at = ((number + 0.5) / count - 0.5) * length, (1 - 2 * side) * ((width + deep) / 2 + _ELBOW_ROOM)
        # No two stand quite alike.
        angle = 90 * turn + 180 * side + (8, -5, -9)[(2 * number + side) % 3]
        yield _member(seat, scale, at, angle % 360) | {"chance": 0.85}


def _member(piece: Piece, scale: float, at: tuple[float, float], angle: float) -> Data:
    """The keys that stand a piece with its middle at a spot."""
    foot = np.append((piece.low + piece.high)[:2] / 2, piece.low[2]) * scale
    origin = np.append(at, 0) - turn_about_z(math.radians(angle))[:3, :3] @ foot
    return lean(
        {"piece": piece.name, "at": (origin.round(2) + 0).tolist(), "angle": angle}, at=[0, 0, 0], angle=0
    )
