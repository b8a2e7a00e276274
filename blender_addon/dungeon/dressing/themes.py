"""A dungeon's themes, from and to spec data."""

from collections.abc import Iterator, Mapping
from typing import Any

from bpy.types import Collection, Object

from ....generator import Diagnostic
from ....generator.common.diagnostics import quote
from ....generator.dungeon import theme_spec
from ....generator.schema.grid_values import BETWEEN_SOCKETS
from ...common.names import joined_tags, split_tags
from ...kits.pieces import STAND_IN, Pieces, pieces_in
from ..properties import Dungeon
from .properties import SLOTS, Theme, ThemeEntry

SETTINGS = ("clutter", "symmetric", "align", "open_doors")


def used_pieces(dungeon: Dungeon) -> dict[str, Object]:
    """The pieces of the kit that any theme uses, by name."""
    used = {entry.piece for theme in dungeon.themes for entry in theme.pieces}
    return {name: obj for name, obj in pieces_in(dungeon.kit).items() if obj in used} if used else {}


def stray_pieces(dungeon: Dungeon, pieces: Pieces) -> Iterator[Diagnostic]:
    """Warn of objects that a theme uses and that are no pieces of the kit."""
    known = {family[0].obj for family in pieces.families.values()}
    for theme in dungeon.themes:
        for obj in (it.piece for it in theme.pieces if it.piece and it.piece not in known):
            message = f"{quote(obj.name)} is not a piece of the kit, so {quote(theme.name)} does without it."
            fix = "Move it into the kit's collection and show it in renders, or take it out of the theme."
            yield Diagnostic("unknown-piece", ("themes", theme.name), message, fix, severity="warning")


def themes_data(dungeon: Dungeon, pieces: Pieces) -> dict[str, Any]:
    """A dungeon's kit and themes as spec data."""
    names = {family[0].obj: name for name, family in pieces.families.items()}
    themes: dict[str, Any] = {}
    for theme in dungeon.themes:
        data: dict[str, Any] = {"roles": split_tags(theme.roles)} | {
            key: getattr(theme, key) for key in SETTINGS
        }
        for entry in theme.pieces:
            if entry.piece and entry.piece in names:
                data.setdefault(entry.slot, []).append({"piece": names[entry.piece], **_entry_data(entry)})
        themes[theme.name] = data
    return {"kit": {"path": STAND_IN}, "themes": themes}


def _entry_data(entry: ThemeEntry) -> dict[str, Any]:
    data: dict[str, Any] = {"weight": entry.weight, "offset": entry.offset[:], "turn": entry.turn}
    if entry.slot == "interior":
        sockets = {
            side: socket.split(BETWEEN_SOCKETS)
            for side, _, socket in (it.partition(" ") for it in split_tags(entry.sockets))
        }
        data |= {
            "place": entry.place,
            "spacing": entry.spacing,
            "max_count": entry.max_count or None,
            "sockets": sockets,
        }
    return data


def add_themes(dungeon: Dungeon, kit: Collection | None, themes: Mapping[str, theme_spec.Theme]) -> None:
    """Give a dungeon this kit, and add a spec's themes to it."""
    dungeon.kit, pieces = kit, pieces_in(kit)
    for name, source in themes.items():
        theme = dungeon.themes.add()
        theme.name, theme.roles = name, joined_tags(source.roles)
        for key in SETTINGS:
            setattr(theme, key, getattr(source, key))
        for slot, *_ in SLOTS:
            for variant in getattr(source, slot):
                _add_piece(theme, slot, pieces.get(variant.piece), variant)


def _add_piece(theme: Theme, slot: str, obj: Object | None, variant: theme_spec.ThemePiece) -> None:
    entry = theme.pieces.add()
    entry.piece, entry.slot = obj, slot
    entry.weight, entry.offset, entry.turn = variant.weight, variant.offset, variant.turn
    if isinstance(variant, theme_spec.InteriorPiece):
        entry.place, entry.spacing, entry.max_count = variant.place, variant.spacing, variant.max_count or 0
        entry.sockets = joined_tags(f"{side} {socket}" for side, socket in variant.sockets.items())
