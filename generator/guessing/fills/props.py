"""Sorts a fill's props into buildings, nature, vehicles and small things, with a rule for each sort."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..guess import Data, lean
from ..pieces import Piece, hue_of, in_families
from .cells import Cell

_VEHICLE_WORDS = "car truck van bus taxi vehicle motorcycle kart"
_NATURE_WORDS = "tree bush rock stone hill mountain mushroom flower grass plant forest stump pine"
_BUILDING_WORDS = "building house home"
_ROADSIDE_WORDS = "light streetlight lamp lantern sign signpost bench hydrant firehydrant trafficlight"
# These belong in a row, on water or in a game's logic, and look lost alone.
_LOST_WORDS = (
    "wall fence hedge bridge gate door ladder cloud projectile ramp stair spike saw lever button key arrow "
    "block"
)
_NATURE = ("hills", "woods", "plants")
_MOST_OF_A_FAMILY = 24


class Ground(NamedTuple):
    """The tags of the tiles that props may stand on or beside. One that the fill lacks is empty."""

    plain: str
    road: str = ""
    water: str = ""
    peak: str = ""


def sort_of(piece: Piece, cell: Cell) -> str:
    """What kind of prop a piece is, or why it is unused."""
    size = piece.size / cell.width
    length, width, height = float(size[:2].max()), float(size[:2].min()), float(size[2])
    if (piece.size[:2] > 1.2 * cell.box.max()).any() or (
        length > 0.9 and width < 0.5 * length and height < length
    ):
        return "unused: too large" if width > 0.9 else "unused: part of a row"
    if piece.low[2] < -0.25 * piece.size[2] or piece.hints(_LOST_WORDS):
        return "unused: does not stand alone"
    if length < 0.03 or (height < 0.015 and length > 0.15):
        return "unused: too small" if length < 0.03 else "unused: too flat"
    if piece.hints("waterplant waterlily lily reed cattail"):
        return "water plants"
    has_wheels = len(piece.shape.objects) > 4 and length > 1.5 * max(width, height)
    if piece.hints(_VEHICLE_WORDS) or (has_wheels and not piece.hints(_BUILDING_WORDS)):
        return "vehicles"
    is_natural = piece.hints(_NATURE_WORDS) or (hue_of(piece.color) == "green" and not piece.is_boxy)
    if is_natural and not piece.hints(_BUILDING_WORDS):
        is_crag = not piece.hints("tree forest") or piece.hints("hill mountain")
        return "plants" if length < 0.6 else "hills" if is_crag else "woods"
    if piece.hints(_BUILDING_WORDS) or (width > 0.3 and height > 0.4 and piece.is_boxy and length > 0.55):
        return "buildings"
    is_post = height > 3 * length and height > 0.3
    return "roadside" if is_post or piece.hints(_ROADSIDE_WORDS) else "things" if length < 0.6 else "hills"


def scatter_of(pieces: Sequence[Piece], cell: Cell, ground: Ground) -> tuple[dict[str, Data], dict[str, str]]:
    """The rules for some props, the largest first, and a verdict on each."""
    plain, road, water, peak = ground
    sorts = {it: sort_of(it, cell) for it in pieces}
    if peak:
        sorts |= {it: "snowy" for it in pieces if sorts[it] in _NATURE and hue_of(it.top_color) == "white"}
    is_wild = any(it in ("woods", "hills") for it in sorts.values())
    rules: dict[str, Data] = {
        "buildings": {"on": plain, "beside": road or None, "place": "middle", "chance": 0.1},
        "hills": {"on": plain, "place": "middle", "chance": 0.13, "clump": 4},
        "woods": {"on": plain, "place": "middle", "chance": 0.35, "clump": 3},
        "snowy": {"on": peak, "place": "middle", "chance": 0.15},
        "plants": {"on": plain, "chance": 0.4, "count": 3},
        "vehicles": {"on": road, "place": "path", "chance": 0.3},
        "roadside": {"on": road, "place": "rim", "chance": 0.5},
        "things": {"on": plain, "beside": road or None, "chance": 0.15, "count": 2},
        "water plants": {"on": water, "chance": 0.3, "count": 3},
    }
    # Villages in the country, and else streets that are built up.
    rules["buildings"] |= (
        {"chance": 0.55, "clump": 5} if is_wild and road else {"chance": 0.8} if road else {}
    )
    # A tree that fills its tile is a wood by itself.
    if all(it.size[2] > cell.width for it in pieces if sorts[it] == "woods"):
        rules["woods"] |= {"chance": 0.12, "clump": None}
        rules["hills"] |= {"chance": 0.06, "clump": None}
    scatter, verdicts = {}, {it.name: sort for it, sort in sorts.items()}
    for name, rule in rules.items():
        own = [it for it in pieces if sorts[it] == name]
        chosen = _one_of_each(own) if rule["on"] else []
        verdicts |= {it.name: f"prop: {name}" if it in chosen else "spare prop" for it in own}
        if chosen:
            scatter[name.replace(" ", "_")] = lean({"pieces": sorted(it.name for it in chosen), **rule})
    return scatter, verdicts


def _one_of_each(pieces: Sequence[Piece]) -> list[Piece]:
    """Of copies in several colors, as a kit has for each player of a game, only those of one color."""
    distinct: dict[tuple[int, ...], Piece] = {}
    for piece in sorted(pieces, key=lambda it: (it.folder, it.name)):
        form = (len(piece.triangles), *np.rint(piece.size / piece.size.max() * 200).astype(int).tolist())
        distinct.setdefault(
            (*form, round(float(np.log(piece.size.max())) * 50), piece.hints(_VEHICLE_WORDS) and id(piece)),
            piece,
        )
    return [it for family in in_families(distinct.values()) for it in family[:_MOST_OF_A_FAMILY]]
