"""A dungeon's themes, from and to spec data."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from bpy.types import Collection, Object

from ....generator import Diagnostic, GenerationError
from ....generator.common.diagnostics import quote
from ....generator.dungeon import theme_spec
from ....generator.schema.grid_values import BETWEEN_SOCKETS
from ....generator.schema.values import Place, Table
from ...common.names import joined_tags, split_tags, unused
from ...kits.pieces import STAND_IN, Pieces, families, pieces_in
from ..graph.mesh import read_graph
from ..properties import Dungeon, dungeon_of
from .properties import SLOTS, ThemeEntry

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
                set_entry(theme.pieces.add(), slot, pieces.get(variant.piece), variant)


def stated_themes(dungeon: Dungeon) -> dict[str, theme_spec.Theme]:
    """A dungeon's themes as a spec has them. Raises `GenerationError`."""
    place = Place(("themes",), [])
    data = themes_data(dungeon, Pieces(families(used_pieces(dungeon))))["themes"]
    themes = {name: (place / name).read(Table(theme_spec.Theme), it) for name, it in data.items()}
    if place.problems:
        raise GenerationError(place.problems)
    return themes


def with_free_role(theme: theme_spec.Theme, graph: Object) -> theme_spec.Theme:
    """A theme that is about to be added, with another role if one of its own is taken."""
    taken = {role.casefold() for it in dungeon_of(graph).themes for role in split_tags(it.roles) or ("",)}
    if taken.isdisjoint(map(str.casefold, theme.roles or ("",))):
        return theme
    roles = (it.role for it in read_graph(graph).in_order() if it.role)
    free = next((it for it in (*roles, "corridor") if it.casefold() not in taken), unused("role", taken))
    return replace(theme, roles=(free,))


def set_entry(entry: ThemeEntry, slot: str, obj: Object | None, variant: theme_spec.ThemePiece) -> None:
    """Gives a theme's entry its piece, its slot and the keys of a spec's entry."""
    entry.piece, entry.slot = obj, slot
    entry.weight, entry.offset, entry.turn = variant.weight, variant.offset, variant.turn
    if isinstance(variant, theme_spec.InteriorPiece):
        entry.place, entry.spacing, entry.max_count = variant.place, variant.spacing, variant.max_count or 0
        entry.sockets = joined_tags(f"{side} {socket}" for side, socket in variant.sockets.items())
