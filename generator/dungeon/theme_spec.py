"""The keys that name a kit, and those of the themes that dress a dungeon with it. Lengths are meters."""

from collections.abc import Mapping
from dataclasses import dataclass

from ..schema.grid_values import BySide, Socket, SocketKind, Triple
from ..schema.shared_keys import Vector
from ..schema.values import Choice, Flag, ListOf, Name, Number, TableOrValue, Whole, key

MAX_THEME_PIECES = 100
# Each takes the place of a doorway for one kind of door, or is a leaf that hangs in one.
DOOR_SLOTS = ("arch", "door", "gate", "locked")
STRUCTURE = ("floor", "wall", "doorway", "corner", "ceiling", "stairs", "upper_wall", "railing", *DOOR_SLOTS)
ALONG_EDGES = ("wall", "upper_wall", "doorway", "railing", *DOOR_SLOTS)
PLACES = ("anywhere", "open", "wall", "corner", "pit")


@dataclass(frozen=True, kw_only=True)
class ThemePiece:
    """A piece of the kit as a theme uses it."""

    piece: str = key(Name(), "The name of the piece in the kit")
    weight: float = key(Number(0.001, 1000), "How often the piece is chosen, relative to the others", 1.0)
    offset: Vector = key(Triple(Number(-100, 100), 0), "Moves the piece from its place", (0.0, 0.0, 0.0))
    turn: int = key(Whole(0, 3), "Quarter turns that make the piece's front face -Y", 0)


@dataclass(frozen=True, kw_only=True)
class InteriorPiece(ThemePiece):
    """A piece that stands inside rooms, with the rules for placing it."""

    place: str = key(Choice(PLACES), "Where in a room the piece may stand", "anywhere")
    spacing: int = key(Whole(1, 16), "Fewest steps from cell to cell between two of them", 1)
    max_count: int | None = key(Whole(1, 10_000), "Most times that one room may hold it", None)
    sockets: Mapping[str, Socket] = key(BySide(SocketKind()), "Sides that must meet another piece's", {})


_VARIANTS = ListOf(TableOrValue(ThemePiece, "piece"), MAX_THEME_PIECES)


@dataclass(frozen=True, kw_only=True)
class Theme:
    """The pieces that dress the rooms of some roles."""

    roles: tuple[str, ...] = key(ListOf(Name(), 64), "Roles of the rooms that it dresses; else the rest", ())
    floor: tuple[ThemePiece, ...] = key(_VARIANTS, "Pieces for each cell", ())
    wall: tuple[ThemePiece, ...] = key(_VARIANTS, "Pieces for each edge of a cell that has a wall", ())
    upper_wall: tuple[ThemePiece, ...] = key(_VARIANTS, "Pieces for the courses above a wall's first", ())
    doorway: tuple[ThemePiece, ...] = key(_VARIANTS, "Pieces for each door", ())
    arch: tuple[ThemePiece, ...] = key(_VARIANTS, "Doorways for the connections that are arches", ())
    door: tuple[ThemePiece, ...] = key(_VARIANTS, "Doorways or leaves for those that are doors", ())
    gate: tuple[ThemePiece, ...] = key(_VARIANTS, "Doorways or leaves for those that are gates", ())
    locked: tuple[ThemePiece, ...] = key(_VARIANTS, "Doorways or leaves for locked doors of any kind", ())
    corner: tuple[ThemePiece, ...] = key(_VARIANTS, "Pillars or corner pieces for where walls meet", ())
    ceiling: tuple[ThemePiece, ...] = key(_VARIANTS, "Pieces over each cell, if the level has ceilings", ())
    stairs: tuple[ThemePiece, ...] = key(_VARIANTS, "Pieces for each flight, stretched to fit it", ())
    railing: tuple[ThemePiece, ...] = key(_VARIANTS, "Pieces for the open edges of upper floors", ())
    interior: tuple[InteriorPiece, ...] = key(
        ListOf(TableOrValue(InteriorPiece, "piece"), MAX_THEME_PIECES), "Pieces inside the rooms", ()
    )
    clutter: float = key(Number(0, 0.95), "How much of a room the interior pieces try to fill", 0.3)
    symmetric: bool = key(Flag(), "Make one half of an interior mirror the other", False)
    align: bool = key(Flag(), "Set pieces by their shapes and not their origins, and stack walls", False)
    open_doors: bool = key(Flag(), "Leave a doorway's own leaf out, unless the door is locked", False)
