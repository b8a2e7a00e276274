"""A dungeon's themes, from and to spec data."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from bpy.types import Object

from ....generator import Diagnostic, GenerationError, Spec
from ....generator.common.diagnostics import quote
from ....generator.dungeon import theme_spec
from ....generator.schema.grid_values import BETWEEN_SOCKETS
from ....generator.schema.values import Place, keys_of
from ...common.names import joined_tags, split_tags, unused
from ...kits.pieces import STAND_IN, Pieces, families, pieces_in
from ..graph.mesh import read_graph
from ..properties import Dungeon, dungeon_of
from ..spawns.data import spawn_entries
from .groups import add_group, group_warnings, groups_data, members_of, used_groups
from .properties import SLOTS, ThemeEntry

SETTINGS = ("clutter", "symmetric", "align", "open_doors", "by_cells", "light_spacing", "light_color")
_FURNITURE_SETTINGS = ("place", "spacing", "min_count", "pattern", "gap", "play", "holds")


def used_pieces(dungeon: Dungeon) -> dict[str, Object]:
    """The pieces of the kit that any theme, group or spawn rule uses, by name."""
    used = {entry.piece for theme in dungeon.themes for entry in theme.pieces if not entry.used_group()}
    used |= {it.piece for it in spawn_entries(dungeon)}
    groups = used_groups(dungeon).values()
    pieces = pieces_in(dungeon.kit) if groups or used - {None} else {}
    members = {name for group in groups for _, name in members_of(group, pieces)}
    return {name: obj for name, obj in pieces.items() if obj in used or name in members}


def stray_pieces(dungeon: Dungeon, pieces: Pieces) -> Iterator[Diagnostic]:
    """Warn of objects that a theme uses and that are no pieces of the kit."""
    known = {family[0].obj for family in pieces.families.values()}
    users: list[tuple[tuple[str, str], Sequence[Any]]] = [
        (("themes", it.name), [own for own in it.pieces if not own.used_group()]) for it in dungeon.themes
    ]
    for subject, entries in [*users, *((("spawns", it.name), [it, *it.variants]) for it in dungeon.spawns)]:
        for obj in (it.piece for it in entries if it.piece and it.piece not in known):
            message = f"{quote(obj.name)} is not a piece of the kit, so {quote(subject[1])} does without it."
            fix = "Move it into the kit's collection and show it in renders, or pick another."
            yield Diagnostic("unknown-piece", subject, message, fix, severity="warning")
    yield from group_warnings(dungeon)


def themes_data(dungeon: Dungeon, pieces: Pieces) -> dict[str, Any]:
    """A dungeon's kit and themes as spec data."""
    names: dict[object, str] = {family[0].obj: name for name, family in pieces.families.items()}
    names |= {group: name for name, group in used_groups(dungeon).items()}
    themes: dict[str, Any] = {}
    for theme in dungeon.themes:
        data: dict[str, Any] = {key: getattr(theme, key) for key in SETTINGS}
        data |= {"roles": split_tags(theme.roles), "light_color": theme.light_color[:]}
        for entry in theme.pieces:
            if name := names.get(entry.used_group() or entry.piece):
                data.setdefault(entry.slot, []).append({"piece": name, **_entry_data(entry)})
        themes[theme.name] = data
    return {"kit": {"path": STAND_IN}, "themes": themes, "groups": groups_data(dungeon)}


def _entry_data(entry: ThemeEntry) -> dict[str, Any]:
    data: dict[str, Any] = {"weight": entry.weight, "offset": entry.offset[:], "turn": entry.turn}
    if entry.slot in theme_spec.FURNITURE:
        sockets = {
            side: socket.split(BETWEEN_SOCKETS)
            for side, _, socket in (it.partition(" ") for it in split_tags(entry.sockets))
        }
        data |= {
            **{key: getattr(entry, key) for key in _FURNITURE_SETTINGS},
            "watts": entry.watts if entry.use_watts else None,
            "max_count": entry.max_count or None,
            "sockets": sockets,
        }
    return data


def add_themes(
    dungeon: Dungeon,
    themes: Mapping[str, theme_spec.Theme],
    groups: Mapping[str, Sequence[theme_spec.Member]],
) -> None:
    """Add a spec's themes to a dungeon that has its kit, with a collection for each group that it lacks."""
    pieces, collections = pieces_in(dungeon.kit), used_groups(dungeon)
    for name, source in themes.items():
        theme = dungeon.themes.add()
        theme.name, theme.roles = name, joined_tags(source.roles)
        for key in SETTINGS:
            setattr(theme, key, getattr(source, key))
        for slot, *_ in SLOTS:
            for variant in source.pieces_for(slot):
                group = variant.piece if slot in theme_spec.FURNITURE and variant.piece in groups else ""
                if group and group not in collections:
                    collections[group] = add_group(dungeon, group, groups[group])
                set_entry(
                    entry := theme.pieces.add(), slot, None if group else pieces.get(variant.piece), variant
                )
                entry.group = collections.get(group)


def stated_themes(dungeon: Dungeon) -> Spec:
    """A spec with just a dungeon's themes and groups. Raises `GenerationError`."""
    data = themes_data(dungeon, Pieces(families(used_pieces(dungeon))))
    return themes_in(data)


def themes_in(data: Mapping[str, Any]) -> Spec:
    """A spec with just the themes and groups of some spec data. Raises `GenerationError`."""
    place, keys = Place((), []), (it for it in ("format", "themes", "groups") if it in data)
    found: dict[str, Any] = {key: (place / key).read(keys_of(Spec)[key].kind, data[key]) for key in keys}
    if place.problems:
        raise GenerationError(place.problems)
    return Spec(**found)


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
        for key in _FURNITURE_SETTINGS:
            setattr(entry, key, getattr(variant, key))
        entry.max_count, entry.use_watts = variant.max_count or 0, variant.watts is not None
        entry.watts = entry.watts if variant.watts is None else variant.watts
        entry.sockets = joined_tags(f"{side} {socket}" for side, socket in variant.sockets.items())
