"""Picks the lights, hangings and furniture of rooms, and says where each belongs."""

from collections.abc import Sequence
from itertools import zip_longest

from ...common.arrays import Floats
from ...schema.player import Player
from ..guess import Data, lean
from ..pieces import Piece, in_families
from .shapes import front_turn, length_of

_LIGHT_WORDS = "torch lamp lantern sconce brazier candelabra chandelier fire campfire woodfire light"
_HUNG_WORDS = "mounted mount wallmount hanging painting sconce"
_BUILDING_WORDS = (
    "wall floor stair staircase step ramp arch door doorway gate window fence barrier railing border roof "
    "ceiling trap trapdoor spike cover block foundation corner entrance bars modular"
)
_TABLEWARE_WORDS = "plate food bottle cup mug key keyring"
_MOST_PIECES, _MOST_OF_A_FAMILY = 16, 2
# In the player's heights: the smallest and the thinnest thing that is used, and where a hanging is.
_SMALLEST, _THINNEST, _EYE_LEVEL = 0.29, 0.2, 1.0


def furniture_of(
    pieces: Sequence[Piece], scale: float, cell: float, story: float, player: Player
) -> tuple[list[Data], dict[str, str]]:
    """The entries of an interior, and a verdict on each piece. `cell` and `story` are in meters."""
    verdicts, entries = {}, dict[Piece, Data]()
    for piece in pieces:
        is_hung, size = _is_hung(piece), piece.size * scale
        if piece.hints(_BUILDING_WORDS) and not is_hung:
            verdicts[piece.name] = "unused: part of a building"
        elif size[:2].max() > (cell if is_hung else max(1.1 * cell, 4)) or size[2] > 1.1 * story:
            verdicts[piece.name] = "unused: too large"
        elif piece.hints(_TABLEWARE_WORDS) or _is_too_small(size / player.height, is_hung):
            verdicts[piece.name] = "unused: too small"
        elif not is_hung and piece.low[2] < -0.2 * piece.size[2]:
            verdicts[piece.name] = "unused: does not stand"
        else:
            entries[piece] = entry_of(piece, scale, story, player)
            verdicts[piece.name] = f"spare {_use_of(piece)}"
    # One for the walls, and one for the floor.
    lights = {_is_hung(it): it for it in reversed(entries) if is_light(it)}
    # The largest first, and one of each kind before a second of any.
    families = sorted(
        in_families(it for it in entries if not is_light(it)), key=lambda it: -it[0].size.prod()
    )
    rounds = zip_longest(*(it[:: max(len(it) - 1, 1)][:_MOST_OF_A_FAMILY] for it in families))
    chosen = [
        *(lights[it] for it in (True, False) if it in lights),
        *(it for row in rounds for it in row if it),
    ][:_MOST_PIECES]
    return [entries[it] for it in chosen], verdicts | {it.name: _use_of(it) for it in chosen}


def entry_of(piece: Piece, scale: float, story: float, player: Player) -> Data:
    """The keys of a piece in an interior."""
    return _hung(piece, scale, story, player) if _is_hung(piece) else _standing(piece, scale, player)


def is_light(piece: Piece) -> bool:
    """Whether its name says that it gives light."""
    return piece.hints(_LIGHT_WORDS)


def _is_too_small(size: Floats, is_hung: bool) -> bool:
    """`size` is in the player's heights."""
    if is_hung:
        return bool(size.max() < _SMALLEST)
    return bool(size[2] < _SMALLEST or size[:2].max() < _THINNEST)


def _use_of(piece: Piece) -> str:
    return ("light" if is_light(piece) else "prop") + ": on a wall" * _is_hung(piece)


def _is_hung(piece: Piece) -> bool:
    """Whether it was modeled off the ground, or around a point on its back."""
    depth, height = float(piece.size[:2].min()), float(piece.size[2])
    is_flat = depth < 0.6 * max(length_of(piece), height) and height > 0.4 * depth
    floats, hangs = piece.low[2] > 0.12 * height, piece.low[2] < -0.2 * height
    # What is modeled around its middle on every axis is as a rule carried.
    is_lopsided = (abs(piece.low + piece.high) > 0.2 * piece.size)[:2].any()
    is_hinted = piece.hints(_HUNG_WORDS) or (piece.hints("wall") and piece.words[0] != "wall" and is_lopsided)
    return bool(
        is_hinted or (is_flat and (floats or (hangs and is_lopsided)) and not piece.hints(_BUILDING_WORDS))
    )


def _hung(piece: Piece, scale: float, story: float, player: Player) -> Data:
    height = piece.size[2] * scale
    bottom = piece.low[2] * scale if piece.low[2] > 0 else _EYE_LEVEL * player.height - height / 3
    offset = [0, 0, round(max(min(bottom, 0.93 * story - height), 0), 2)]
    entry = {"piece": piece.name, "place": "wall", "turn": front_turn(piece), "offset": offset, "spacing": 2}
    return lean(entry | {"weight": 6 if is_light(piece) else 1}, turn=0, weight=1)


def _standing(piece: Piece, scale: float, player: Player) -> Data:
    width, depth, height = (piece.size * scale).tolist()
    is_table = height < 0.65 * player.height and min(width, depth) > 0.6 * player.height
    if is_light(piece) or is_table:
        return {"piece": piece.name, "place": "open", "max_count": 1}
    if min(width, depth) > 0.85 * max(width, depth) and not piece.hints("chest chair throne statue"):
        return {"piece": piece.name, "place": "corner"}
    return lean({"piece": piece.name, "place": "wall", "turn": front_turn(piece), "max_count": 2}, turn=0)
