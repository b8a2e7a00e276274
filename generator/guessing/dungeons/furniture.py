"""Sorts a kit's loose pieces into lights, hangings, furniture and small things, and gives each its place."""

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import zip_longest

from ...kits.hints import LIGHT_WORDS, MOUNTED_WORDS, PENDANT_WORDS
from ...schema.player import Player
from ..guess import Data, lean
from ..pieces import Piece, in_families, is_near
from .shapes import front_turn, length_of, seat_turn

_HUNG_WORDS = f"{MOUNTED_WORDS} hanging painting"
_BUILDING_WORDS = (
    "wall floor stair staircase step ramp arch door doorway gate window fence barrier railing border roof "
    "ceiling trap trapdoor spike cover block foundation corner entrance bars modular corridor hallway tunnel"
)
# By what it is: the words that say so. The first that fits counts.
_NAMED = {
    "seat": "chair stool",
    "bed": "bed bunk",
    "pew": "pew bench",
    "focus": "throne altar shrine statue",
    "chest": "chest",
    "shelf": "shelf shelve bookcase bookshelf cupboard",
    "table": "table desk",
    "column": "pillar column",
    "hoard": "coin gold gem",
    "litter": "skull bone rock rubble carpet rug",
}
_TABLEWARE_WORDS = "plate food bottle cup mug goblet bowl candle book potion scroll"
# In the player's heights: the smallest and the thinnest furniture, the least of a small thing, and eye level.
_SMALLEST, _THINNEST, _TINY, _EYE_LEVEL = 0.29, 0.2, 0.05, 1.0


class Furniture:
    """A kit's loose pieces by their sort, with a verdict on each. `cell` and `story` are in meters."""

    def __init__(
        self, pieces: Sequence[Piece], scale: float, cell: float, story: float, player: Player
    ) -> None:
        self.scale, self.story, self.player = scale, story, player
        self.verdicts: dict[str, str] = {}
        self._sorts = defaultdict[str, list[Piece]](list)
        for piece in pieces:
            if reason := self._why_unused(piece, cell):
                self.verdicts[piece.name] = f"unused: {reason}"
            else:
                self._sorts[sort := self.sort_of(piece)].append(piece)
                self.verdicts[piece.name] = f"spare {_use_of(sort)}"

    def some(self, sort: str, count: int) -> list[Piece]:
        """Pieces of one sort, which count as used: one of each family before a second of any."""
        # What was modeled for a wall is better there than a torch to carry.
        families = in_families(sorted(self._sorts[sort], key=lambda it: not _is_hung(it)))
        if sort in ("prop", "bulk"):
            # What reaches a player's chest fills a room and does not crowd it.
            families.sort(
                key=lambda it: abs(math.log(it[0].size.max() * self.scale / (0.8 * self.player.height)))
            )
        elif sort in ("hanging", "bed"):
            families.sort(key=lambda it: -it[0].size.prod())
            families = (
                [sorted(it, key=lambda it: -it.size[2]) for it in families] if sort == "bed" else families
            )
        rounds = zip_longest(*(it[:: max(len(it) - 1, 1)][:2] for it in families))
        chosen = [it for row in rounds for it in row if it][:count]
        self.verdicts |= {it.name: _use_of(sort) for it in chosen}
        return chosen

    def entries(self, sort: str, count: int, **keys: object) -> list[Data]:
        """The entries of some pieces of one sort, with further keys."""
        return [self.entry_of(it) | keys for it in self.some(sort, count)]

    def sort_of(self, piece: Piece) -> str:
        """What a piece is for."""
        width, depth, height = (piece.size * self.scale / self.player.height).tolist()
        if piece.hints("key keyring") and not piece.hints(_HUNG_WORDS):
            return "key"
        if piece.hints(LIGHT_WORDS):
            is_torch = piece.hints("torch") and height < 0.7
            return (
                "pendant"
                if piece.hints(PENDANT_WORDS)
                else "sconce"
                if _is_hung(piece) or is_torch
                else "lamp"
            )
        if _is_hung(piece):
            return "hanging"
        is_small = height < _SMALLEST or max(width, depth) < _THINNEST
        if piece.hints(_TABLEWARE_WORDS) and max(width, depth, height) < 0.6:
            return "small thing"
        named = next((sort for sort, words in _NAMED.items() if piece.hints(words)), "")
        if named:
            return "debris" if named == "litter" and height > 0.5 else named
        if is_small and max(width, depth) < _SMALLEST:
            return "small thing"
        if height < 0.65 and min(width, depth) > 0.6 and not piece.hints("box crate barrel trunk"):
            return "table"
        return "bulk" if min(width, depth) > 0.85 * max(width, depth) else "prop"

    def entry_of(self, piece: Piece) -> Data:
        """The keys of a piece among a theme's interior pieces or lights."""
        sort, entry = self.sort_of(piece), dict[str, object](piece=piece.name)
        turn = seat_turn(piece) if sort in ("seat", "pew", "focus") else front_turn(piece)
        at_a_wall = entry | lean({"place": "wall", "turn": turn}, turn=0)
        if sort == "hanging":
            return at_a_wall | {"offset": [0, 0, self._hanging_height(piece)]}
        if sort == "bed":
            return lean(at_a_wall | {"turn": _bed_turn(piece)}, turn=0) | {"holds": False}
        own: dict[str, Data] = {
            "sconce": at_a_wall,
            "pendant": entry | {"place": "ceiling"},
            "lamp": entry | {"place": "open"},
            "small thing": entry | {"place": "top"},
            "litter": entry | {"max_count": 3},
            "column": entry | {"place": "open", "pattern": "rows", "gap": 4},
            "hoard": entry,
            "key": entry,
            "table": entry | {"place": "open", "max_count": 1},
            "bulk": entry | {"place": "corner"},
        }
        return own.get(sort, at_a_wall | {"max_count": 2})

    def _hanging_height(self, piece: Piece) -> float:
        height = piece.size[2] * self.scale
        bottom = (
            piece.low[2] * self.scale if piece.low[2] > 0 else _EYE_LEVEL * self.player.height - height / 3
        )
        return round(max(min(float(bottom), float(0.93 * self.story - height)), 0), 2)

    def _why_unused(self, piece: Piece, cell: float) -> str:
        sort, size = self.sort_of(piece), piece.size * self.scale
        is_off_the_floor = sort in ("hanging", "sconce", "pendant", "key")
        is_a_wall = piece.hints("wall") and size[:2].max() > 0.9 * cell
        if piece.hints(_BUILDING_WORDS) and (is_a_wall or not is_off_the_floor) and sort != "bed":
            return "part of a building"
        if is_near(size[:2].min(), cell) and size[2] > 0.8 * self.story:
            return "fills a cell"
        if size[:2].max() > (cell if sort == "hanging" else max(1.1 * cell, 4)) or size[2] > 1.1 * self.story:
            return "too large"
        if size.max() < (_SMALLEST if sort == "hanging" else _TINY) * self.player.height:
            return "too small"
        return "does not stand" if not is_off_the_floor and piece.low[2] < -0.2 * piece.size[2] else ""


def _use_of(sort: str) -> str:
    uses = {
        "sconce": "light: on a wall",
        "pendant": "light: overhead",
        "lamp": "light",
        "hanging": "prop: on a wall",
        "small thing": "prop: on tables",
        "key": "key",
    }
    return uses.get(sort, "prop")


def _bed_turn(piece: Piece) -> int:
    """The quarter turns that bring a bed's higher end, which is its head, to +y."""
    axis = int(piece.size[1] >= piece.size[0])
    points = piece.triangles.reshape(-1, 3)
    is_beyond = points[:, axis] > (piece.low[axis] + piece.high[axis]) / 2
    is_head_first = points[~is_beyond, 2].max() > points[is_beyond, 2].max()
    return 1 - axis + 2 * bool(is_head_first)


def _is_hung(piece: Piece) -> bool:
    """Whether it was modeled off the ground, or around a point on its back."""
    depth, height = float(piece.size[:2].min()), float(piece.size[2])
    is_flat = depth < 0.6 * max(length_of(piece), height) and height > 0.4 * depth
    floats, hangs = piece.low[2] > 0.12 * height, piece.low[2] < -0.2 * height
    # What is modeled around its middle on every axis is as a rule carried.
    is_lopsided = (abs(piece.low + piece.high) > 0.2 * piece.size)[:2].any()
    is_for_a_wall = (
        piece.hints("wall") and piece.words[0] != "wall" and not piece.hints("corner stair half top")
    )
    is_hinted = piece.hints(_HUNG_WORDS) or (is_for_a_wall and is_lopsided)
    return bool(
        is_hinted or (is_flat and (floats or (hangs and is_lopsided)) and not piece.hints(_BUILDING_WORDS))
    )
