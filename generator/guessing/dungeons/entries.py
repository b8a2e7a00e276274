"""The slot and the settings of one piece that an artist puts into a theme."""

from ...dungeon.theme_spec import FURNITURE
from ...kits.hints import LIGHT_WORDS
from ...schema.player import Player
from ..guess import Data
from ..pieces import Piece
from . import shapes
from .furniture import Furniture


def slot_of(piece: Piece, cell: float) -> str:
    """The slot that a piece's shape suggests, in cells of this size."""
    if piece.hints(LIGHT_WORDS):
        return "light"
    piece = piece.without_footing()
    spans = shapes.length_of(piece) > 0.45 * cell
    if spans and shapes.is_floor(piece):
        return "ceiling" if piece.hints("ceiling") else "floor"
    if spans and shapes.flight_of(piece):
        return "stairs"
    if piece.size[2] > 0.45 * cell and shapes.length_of(piece) > 0.9 * cell and shapes.passage_of(piece):
        return "doorway"
    if piece.hints("corner pillar column"):
        return "corner"
    if spans and shapes.is_wall(piece):
        return "wall"
    return "railing" if spans and shapes.is_railing(piece) else "interior"


def entry_for(piece: Piece, slot: str, story: float, player: Player) -> Data:
    """The keys that make a piece face and stand as its slot needs."""
    if slot in FURNITURE:
        entry = Furniture((), 1, 1, story, player).entry_of(piece)
        return entry | {"place": "open"} if slot == "light" and entry.get("place") == "top" else entry
    if slot in ("wall", "upper_wall"):
        return {"piece": piece.name, "turn": shapes.wall_turn(piece)}
    flight = shapes.flight_of(piece) if slot == "stairs" else None
    return {"piece": piece.name, "turn": flight[0] if flight else 0}
