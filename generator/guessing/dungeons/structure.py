"""Picks the pieces that rooms are built of, and the cell that they fit."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np

from ...kits.measures import block_to_slab, closed_height, is_block, shows_side
from ...kits.views import FROM_ABOVE
from ..guess import Data, lean
from ..pieces import SAME_COLOR, Piece, color_gap, is_near, tidy
from . import shapes
from .shapes import Passage, length_of

_FLOOR_WORDS, _WALL_WORDS = "floor ground tile pavement", "wall"
_DOOR_WORDS = "door doorway doorframe arch archway gate entrance"
_NO_FLOOR_WORDS = "trap trapdoor hatch spike grate hole pit water lava roof ceiling corner edge"
_MOST_IN_A_CELL, _MOST_VARIANTS = 4, 5
# The weights of a variant, and of a half-size piece, which is there for what corners leave of a wall.
_RARE, _HALF = 0.15, 0.001


@dataclass
class Structure:
    """What rooms are built of, in the kit's own units. `slots` has the entries of a theme."""

    cell: float
    height: float
    thickness: float
    floor_depth: float
    slots: dict[str, list[Data]] = field(default_factory=dict)
    # Further sets of floors, each of one material.
    other_floors: list[list[Data]] = field(default_factory=list)
    doorway: Piece | None = None
    passage: Passage | None = None
    pillars: list[Piece] = field(default_factory=list)
    verdicts: dict[str, str] = field(default_factory=dict)


def structure_of(pieces: Sequence[Piece], cell: float | None = None) -> Structure | None:
    """The kit's structure, for a cell of this size or else of its own. None if it lacks a floor or a wall."""
    pieces = [it.without_footing() for it in pieces]
    return _structure_of_slabs(pieces, cell) or _structure_of_blocks(pieces, cell)


def _structure_of_blocks(pieces: Sequence[Piece], cell: float | None) -> Structure | None:
    """For a kit whose walls fill whole cells, and will be pressed thin. Only names tell them from crates."""
    blocks = [it for it in pieces if it.hints(f"{_WALL_WORDS} {_DOOR_WORDS}") and is_block(it.shape.bounds)]
    turns = {it.name: turn for it in blocks for turn in (1, 0) if shapes.passage_of(_slab_of(it, turn))}
    slabs = {it.name: _slab_of(it, turns[it.name]) for it in blocks if it.name in turns}
    walls = (_without_battlements(_slab_of(it, 0)) for it in blocks if it.name not in turns)
    # Only the plainest wall, since the others are for the edges of a map and have blank sides.
    slabs |= {it.name: it for it in islice(filter(shapes.is_wall, walls), 1)}
    found = _structure_of_slabs([slabs.get(it.name, it) for it in pieces], cell) if slabs else None
    for entry in found.slots.get("doorway", ()) if found else ():
        entry |= lean({"turn": turns.get(entry["piece"], 0)}, turn=0)
    return found


def _slab_of(block: Piece, turns: int) -> Piece:
    return Piece(block.name, block.shape.moved(block_to_slab(turns)), block.folder)


def _without_battlements(wall: Piece) -> Piece:
    triangles = np.minimum(wall.triangles, (np.inf, np.inf, closed_height(wall.triangles)))
    return Piece(wall.name, replace(wall.shape, triangles=triangles), wall.folder)


def _structure_of_slabs(pieces: Sequence[Piece], cell: float | None) -> Structure | None:
    tiles = [it for it in pieces if shapes.is_floor(it)]
    floors = [it for it in tiles if not it.hints(_NO_FLOOR_WORDS) and shows_side(it.triangles, FROM_ABOVE)]
    floors, walls = (
        _hinted(floors, _FLOOR_WORDS),
        _hinted([it for it in pieces if shapes.is_wall(it) and not shapes.passage_of(it)], _WALL_WORDS),
    )
    if not (cell := cell or _cell_of(floors, walls)):
        return None
    floors, walls = (
        [it for it in floors if _tiles(it, cell)],
        [it for it in walls if _repeats(length_of(it), cell)],
    )
    if not (floors and walls):
        return None
    lower = [it for it in walls if not it.hints("upper top")] or walls
    wall = min(lower, key=lambda it: (_repeats(length_of(it), cell), _odd_height(it, lower), len(it.words)))
    first, *others = _floor_sets(floors, cell)
    depth = max(it.top - float(it.low[2]) for it in first)
    found = Structure(cell, float(wall.size[2]), float(wall.size[:2].min()), depth)
    found.slots["floor"], found.other_floors = _entries(first), list(map(_entries, others))
    _add_walls(found, wall, walls)
    left = [it for it in pieces if it not in floors]
    _add_doorway(found, wall, left)
    _add_corners(found, wall, left)
    ceilings = [it for it in tiles if not shows_side(it.triangles, FROM_ABOVE)]
    ceilings += [it for it in left if it.hints("ceiling") and it.above.is_seen.all() and it not in ceilings]
    ceilings = [it for it in ceilings if _tiles(it, cell)]
    found.slots["ceiling"] = _entries(ceilings or first[:1])
    _add_stairs(found, left)
    railings = [it for it in left if _repeats(length_of(it), cell) and shapes.is_railing(it)]
    railings = [it for it in railings if it.size[2] < 0.7 * found.height and it.name not in found.verdicts]
    railings = _hinted(railings, "rail railing fence barrier balustrade banister")
    found.slots["railing"] = _entries(sorted(railings, key=lambda it: _repeats(length_of(it), cell))[:1])
    found.verdicts |= {it.name: "spare floor" for it in floors} | {
        it.name: "spare railing" for it in railings
    }
    for slot, entries in reversed([*found.slots.items(), *(("floor", it) for it in found.other_floors)]):
        found.verdicts |= {it["piece"]: slot.replace("_", " ") for it in entries}
    return found


def _hinted(pieces: list[Piece], words: str) -> list[Piece]:
    """Those whose names say so, if any do."""
    return [it for it in pieces if it.hints(words)] or pieces


def _repeats(length: float, cell: float) -> int:
    """How many of this length fill a cell, or 0 if no few do."""
    count = round(cell / length)
    return count if count <= _MOST_IN_A_CELL and is_near(count * length, cell) else 0


def _tiles(floor: Piece, cell: float) -> bool:
    return all(_repeats(it, cell) for it in floor.size[:2].tolist())


def _cell_of(floors: Sequence[Piece], walls: Sequence[Piece]) -> float | None:
    """The length that the most walls have, of those that floors fill. Halves count for little."""

    def votes(cell: float) -> float:
        fitting = [count for it in walls if (count := _repeats(length_of(it), cell))]
        whole_floors = sum(is_near(it.size[:2].min(), cell) for it in floors)
        has_floor = any(_tiles(it, cell) for it in floors)
        return has_floor * sum(it**-2 for it in fitting) * (1 + 0.1 * bool(whole_floors))

    cells = sorted({tidy(length_of(it)) for it in (*walls, *floors)}, key=lambda it: (len(str(it)), -it))
    best = max(cells, key=votes, default=None)
    return best if best and votes(best) else None


def _odd_height(wall: Piece, walls: Sequence[Piece]) -> int:
    return sum(not is_near(it.size[2], wall.size[2]) for it in walls)


def _entries(pieces: Sequence[Piece]) -> list[Data]:
    """The first piece is the plain one."""
    return [
        lean({"piece": it.name, "weight": _RARE if number else 1}, weight=1)
        for number, it in enumerate(pieces[:_MOST_VARIANTS])
    ]


def _floor_sets(floors: Sequence[Piece], cell: float) -> list[list[Piece]]:
    """The floors by their colors. Those of stone come first, and in each set the plain one."""

    def rank(floor: Piece) -> tuple[int, float]:
        repeats = _repeats(floor.size[0], cell) * _repeats(floor.size[1], cell)
        return repeats, round(float(floor.high[2] - floor.top) / cell, 2)

    sets: list[list[Piece]] = []
    for floor in sorted(floors, key=rank):
        alike = (it for it in sets if color_gap(it[0].top_color, floor.top_color) < SAME_COLOR / 2)
        if own := next(alike, None):
            own.append(floor)
        else:
            sets.append([floor])
    return sorted(sets, key=lambda it: round(float(np.ptp(it[0].top_color)), 1))


def _add_walls(found: Structure, plain: Piece, walls: Sequence[Piece]) -> None:
    """Variants have the plain wall's size and color, and stand out of it little."""
    alike = [
        it
        for it in walls
        if it is not plain
        and abs(shapes.thickness_of(it) - shapes.thickness_of(plain)) < 0.06 * found.cell
        and it.size[:2].min() < plain.size[:2].min() + 0.15 * found.cell
        and color_gap(it.color, plain.color) < SAME_COLOR / 2
    ]
    upper = [it for it in walls if it.hints("upper top") and it is not plain]
    same = [it for it in alike if is_near(it.size[2], found.height) and it not in upper]
    whole = [it for it in same if is_near(length_of(it), length_of(plain))]
    halves = [{"piece": it.name, "weight": _HALF} for it in same if it not in whole][:1]
    found.slots |= {"wall": _entries([plain, *whole]) + halves, "upper_wall": _entries(upper)}
    turns = {it.name: shapes.wall_turn(it) for it in (plain, *same, *upper)}
    for entry in (*found.slots["wall"], *found.slots["upper_wall"]):
        entry |= lean({"turn": turns[entry["piece"]]}, turn=0)
    found.verdicts |= {it.name: "spare wall" for it in walls}


def _add_doorway(found: Structure, wall: Piece, pieces: Sequence[Piece]) -> None:
    passages = {
        it: passage
        for it in pieces
        if _spans_cells(it, found.cell)
        and it.size[2] > 0.7 * found.height
        and it.size[:2].min() < found.thickness + 0.4 * found.cell
        and (passage := shapes.passage_of(it))
    }
    found.verdicts |= {it.name: "spare doorway" for it in passages}
    if doorways := _hinted(list(passages), _DOOR_WORDS):
        by_width: dict[int, Piece] = {}
        for piece in sorted(doorways, key=lambda it: color_gap(it.color, wall.color) > SAME_COLOR):
            by_width.setdefault(round(length_of(piece) / found.cell), piece)
        found.doorway = best = next(iter(by_width.values()))
        found.passage, found.slots["doorway"] = (
            passages[best],
            [{"piece": it.name} for it in by_width.values()],
        )


def _spans_cells(piece: Piece, cell: float) -> bool:
    """Whether it is whole cells long. A gate's posts may reach a little into the walls beside it."""
    whole = max(round(length_of(piece) / cell), 1) * cell
    return is_near(length_of(piece), whole) or (
        piece.hints(_DOOR_WORDS) and 1 < length_of(piece) / whole < 1.15
    )


def _add_corners(found: Structure, wall: Piece, pieces: Sequence[Piece]) -> None:
    corners: dict[tuple[int, ...], Data] = {}
    for piece in (it for it in pieces if is_near(it.size[2], found.height)):
        if (junction := shapes.junction_of(piece, found.cell, found.thickness)) is not None:
            found.verdicts[piece.name] = "spare corner"
            offset = [*(-junction * (np.abs(junction) > 0.03 * found.cell)).tolist(), 0]
            if color_gap(piece.color, wall.color) < SAME_COLOR:
                form = tuple(
                    sorted(np.rint(piece.size[:2] / (found.cell + found.thickness) * 8).astype(int).tolist())
                )
                corners.setdefault(form, lean({"piece": piece.name, "offset": offset}, offset=[0, 0, 0]))
    found.slots["corner"] = list(corners.values())
    for piece in (it for it in pieces if it.size[2] > 0.9 * found.height and shapes.is_pillar(it)):
        if length_of(piece) < 0.8 * found.cell:
            found.pillars.append(piece)
    found.pillars = _hinted(found.pillars, "pillar column post")
    found.verdicts |= {it.name: "spare pillar" for it in found.pillars}


def _add_stairs(found: Structure, pieces: Sequence[Piece]) -> None:
    large = [it for it in pieces if it.size[:2].min() > 0.45 * found.cell and it.size[2] > 0.2 * found.height]
    flights = {
        it: flight for it in _hinted(large, "stair staircase step ramp") if (flight := shapes.flight_of(it))
    }
    found.verdicts |= {it.name: "spare stairs" for it in flights}
    if flights:
        best = max(
            flights, key=lambda it: (round(flights[it][1].lane, 1), -round(it.size[2] / found.height, 1))
        )
        found.slots["stairs"] = [lean({"piece": best.name, "turn": flights[best][0]}, turn=0)]
