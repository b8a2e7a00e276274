"""The keys that name a kit, and those of the themes that dress a dungeon with it. Lengths are meters."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from ..schema.grid_values import BySide, Socket, SocketKind, Triple
from ..schema.shared_keys import Vector
from ..schema.values import Choice, Flag, ListOf, Name, Number, Pair, TableOrValue, Whole, key

MAX_THEME_PIECES = 100
# Each takes the place of a doorway for one kind of door, or is a leaf that hangs in one.
DOOR_SLOTS = ("arch", "door", "gate", "locked")
STRUCTURE = ("floor", "wall", "doorway", "corner", "ceiling", "stairs", "upper_wall", "railing", *DOOR_SLOTS)
ALONG_EDGES = ("wall", "upper_wall", "doorway", "railing", *DOOR_SLOTS)
# Their pieces have the keys of an `InteriorPiece`.
FURNITURE = ("interior", "light")
SLOTS = (*STRUCTURE, *FURNITURE, "key")
PLACES = ("anywhere", "open", "wall", "corner", "pit", "focus", "top", "ceiling")
PATTERNS = ("single", "run", "rows")
MAX_MEMBERS = 64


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
    min_count: int = key(Whole(0, 1000), "Fewest times that one room must hold it", 0)
    max_count: int | None = key(Whole(1, 10_000), "Most times that one room may hold it", None)
    sockets: Mapping[str, Socket] = key(BySide(SocketKind()), "Sides that must meet another piece's", {})
    pattern: str = key(
        Choice(PATTERNS), "Whether it stands alone, in a run along a wall, or in rows", "single"
    )
    gap: float = key(Number(0, 100), "Meters between two of them in a run or in rows", 0.0)
    play: float = key(Number(0, 1), "How far it may stray from a neat place and angle", 0.5)
    holds: bool = key(Flag(), "Small things may stand on its level tops", True)
    watts: float | None = key(
        Number(0, 100_000), "Power of its lamp; else as the room needs, if it is a light", None
    )


@dataclass(frozen=True, kw_only=True)
class Member:
    """A piece of the kit in a group."""

    piece: str = key(Name(), "The name of the piece in the kit")
    at: Vector = key(Triple(Number(-100, 100), 0), "Where its origin lies in the group", (0.0, 0.0, 0.0))
    angle: float = key(Number(-360, 360), "Degrees to turn it by, counterclockwise", 0.0)
    tilt: tuple[float, float] = key(
        Pair(Number(-360, 360), "[90, 0]"),
        "Degrees to turn it by about x and then y, before that",
        (0.0, 0.0),
    )
    scale: Vector = key(Triple(Number(0.001, 1000), 1), "What to multiply its sizes by", (1.0, 1.0, 1.0))
    chance: float = key(Number(0, 1), "How likely it is to be there", 1.0)
    one_of: str = key(Name(may_be_empty=True), "Of the members that have the same word, one is there", "")


GROUP = ListOf(TableOrValue(Member, "piece"), MAX_MEMBERS)
_FURNITURE = ListOf(TableOrValue(InteriorPiece, "piece"), MAX_THEME_PIECES)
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
    interior: tuple[InteriorPiece, ...] = key(_FURNITURE, "Pieces and groups inside the rooms", ())
    light: tuple[InteriorPiece, ...] = key(
        _FURNITURE, "Pieces that light the rooms, corridors and stairs", ()
    )
    key_piece: tuple[ThemePiece, ...] = key(_VARIANTS, "Pieces that stand for keys", (), "key")
    light_spacing: float = key(Number(2, 100), "About how far apart the lights are, in meters", 7.0)
    light_color: Vector = key(
        Triple(Number(0, 1), 0), "Red, green and blue of the lamps, in linear color", (1.0, 0.78, 0.56)
    )
    clutter: float = key(Number(0, 0.95), "How much of a room the interior pieces try to fill", 0.3)
    symmetric: bool = key(Flag(), "Make one half of an interior mirror the other", False)
    align: bool = key(Flag(), "Set pieces by their shapes and not their origins, and stack walls", False)
    open_doors: bool = key(Flag(), "Leave a doorway's own leaf out, unless the door is locked", False)
    by_cells: bool = key(Flag(), "Put the interior's pieces on whole cells, not by their footprints", False)

    @property
    def on_cells(self) -> list[InteriorPiece]:
        """The interior pieces that take whole cells, as a pit does and a part of a pool."""
        return [it for it in self.interior if self.by_cells or it.place == "pit" or it.sockets]

    def pieces_for(self, slot: str) -> tuple[ThemePiece, ...]:
        """The pieces in one of the `SLOTS`."""
        found: tuple[ThemePiece, ...] = getattr(self, "key_piece" if slot == "key" else slot)
        return found

    def entries(self) -> Iterator[tuple[str, ThemePiece]]:
        """Each of its pieces, after its slot."""
        return ((slot, entry) for slot in SLOTS for entry in self.pieces_for(slot))
