"""A dungeon's themes: which theme a room gets, and whether its pieces suit."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...common.diagnostics import Diagnostic, KeyPath, bad, listed, quote
from ...common.lattice import SQUARE
from ...common.messages import KeyName, Message
from ...kits.shape import Kit, unknown_pieces
from ...schema.grid_values import WALLS
from ...schema.player import too_tight
from ..level import Door, PlacedRoom
from ..spec import Spec
from ..theme_spec import DOOR_SLOTS, FURNITURE, STRUCTURE, InteriorPiece, Theme, ThemePiece
from .fitting import fitted

# As a share of a cell.
_MOST_MISFIT = 0.15
_USUAL = Theme()


def main_theme(spec: Spec) -> Theme:
    """The first theme that names no roles and is not only asked for by name, or else an empty one."""
    return spec.themes.get(_main_name(spec), Theme())


def _main_name(spec: Spec) -> str:
    names = [name for name, it in spec.themes.items() if not it.roles]
    return next((it for it in names if it not in spec.named_themes), names[0] if names else "")


def has_structure(spec: Spec) -> bool:
    """Whether pieces take the place of the blockout."""
    return bool(main_theme(spec).floor)


def has_steps(spec: Spec) -> bool:
    """Whether pieces take the place of the blockout's steps too."""
    return has_structure(spec) and bool(main_theme(spec).stairs)


def has_pillars(spec: Spec) -> bool:
    """Whether pieces take the place of the blockout's supports too."""
    return has_structure(spec) and bool(main_theme(spec).corner)


def theme_of(spec: Spec, room: PlacedRoom) -> Theme:
    """The theme that dresses a room: the one that it names, or else its role's.

    It has the main one's structure, lights and keys where it names none. Corridors get no furniture
    from the main one.
    """
    role, main = room.shown_role.casefold(), main_theme(spec)
    themes = [it for it in spec.themes.values() if role in map(str.casefold, it.roles)]
    if spec.named_themes:
        stated = spec.ways.get(frozenset(room.connects)) if room.connects else spec.rooms.get(room.id)
        themes = [spec.themes[stated.theme]] if stated and stated.theme in spec.themes else themes
    for theme in themes[:1]:
        lent = (*STRUCTURE, "light", "key_piece", "align", "open_doors")
        own = {key: getattr(theme, key) or getattr(main, key) for key in lent}
        for key in (
            it for it in ("light_spacing", "light_color") if getattr(theme, it) == getattr(_USUAL, it)
        ):
            own[key] = getattr(main, key)
        return replace(theme, **own)
    return replace(main, interior=()) if room.connects else main


def slot_for(theme: Theme, door: Door) -> str:
    """The slot that has a theme's pieces for a door's kind, if it has any."""
    slots = ["locked"] * bool(door.lock) + [door.kind] * (door.kind in DOOR_SLOTS)
    return next((it for it in slots if getattr(theme, it)), "")


def has_own_leaf(spec: Spec, door: Door, rooms: Sequence[PlacedRoom]) -> bool:
    """Whether the themes of these rooms close a door with a piece of their own."""
    return door.kind != "open" and all(slot_for(theme_of(spec, it), door) not in ("", "arch") for it in rooms)


def theme_problems(spec: Spec, kit: Kit) -> Iterator[Diagnostic]:
    """Find what is wrong with a spec's themes, given the kit."""
    main, owners = main_theme(spec), dict[str, str]()
    if spec.build.ceilings and main.floor and not main.ceiling:
        message, fix = (
            "The level is to have ceilings, but its theme has no piece for them.",
            "Add one; a floor will do.",
        )
        yield Diagnostic("no-ceiling", ("themes",), message, fix, severity="warning")
    for name, rule in spec.spawns.items():
        yield from unknown_pieces(rule.pieces, kit, ("spawns", name))
    for name, theme in spec.themes.items():
        subject = ("themes", name)
        is_main = name == _main_name(spec) or name not in spec.named_themes
        for role in {it.casefold() for it in theme.roles} or {""} if theme.roles or is_main else ():
            if owners.setdefault(role, name) != name:
                message = f"{listed([owners[role], name])} both dress {quote(role) if role else 'the level'}."
                yield bad(
                    (*subject, "roles"), message, "Give each theme roles of its own, or name it in a room."
                )
        if any(getattr(theme, slot) for slot in STRUCTURE) and not (main.floor and main.wall):
            message = f"{quote(name)} has structure pieces, which take the place of the whole blockout."
            yield bad(subject, message, "Give the theme that has no roles a floor and a wall.")
        for slot, entry in theme.entries():
            where = (*subject, slot)
            if slot in FURNITURE:
                yield from (bad(where, *it) for it in _contradictions(spec, theme, slot, entry))
            if slot not in FURNITURE or entry.piece not in spec.groups:
                known = [*kit, *spec.groups] if slot in FURNITURE and entry.piece not in kit else kit
                yield from list(unknown_pieces([entry.piece], known, where)) or (
                    bad(where, *it) for it in misfits(spec.build.cell_size, entry, slot, kit)
                )
            else:
                yield from unknown_pieces(spec.pieces_behind(slot, entry.piece), kit, ("groups", entry.piece))
        for entry in (it for it in theme.doorway if it.piece in kit):
            yield from _tight_doorway(spec, entry, theme.align or main.align, kit, (*subject, "doorway"))
        for item in theme.interior:
            if any(
                it.turn is not None or side not in (*SQUARE.sides, WALLS)
                for side, own in item.sockets.items()
                for it in own.each
            ):
                message = f"{quote(item.piece)} has a socket that is not one for a square cell's wall."
                yield bad((*subject, "interior"), message, "Use +x, -x, +y, -y or sides, and no @.")


def _contradictions(spec: Spec, theme: Theme, slot: str, entry: ThemePiece) -> Iterator[tuple[str, str]]:
    """A message and a fix for each key of an interior piece or a light that cannot be met."""
    assert isinstance(entry, InteriorPiece)
    name = quote(entry.piece)
    if entry.min_count > (entry.max_count or entry.min_count):
        yield (
            f"{name} must be there {entry.min_count} times, and may be {entry.max_count}.",
            Message("Lower ", KeyName("min_count"), " or raise ", KeyName("max_count"), "."),
        )
    if spec.groups.get(entry.piece) == ():
        yield f"The group {name} has no members.", "Give it some, or take it out of the theme."
    if entry.pattern != "single" and entry.place not in ("anywhere", "open", "wall", "corner"):
        yield f"{name} is to form a pattern, which it can only at a wall or in the open.", "Change its place."
    if slot == "light" and (entry.place in ("pit", "top", "focus") or entry.sockets):
        yield (
            f"{name} cannot light a room from there.",
            "Hang it on a wall or a ceiling, or stand it on the floor.",
        )
    needs_footprints = entry.pattern != "single" or entry.place in ("focus", "top", "ceiling")
    if slot == "interior" and entry in theme.on_cells and (needs_footprints or entry.piece in spec.groups):
        message = f"{name} goes on whole cells, so it cannot be a group, a pattern, a focus, on top or hung."
        yield message, Message("Turn off ", KeyName("by_cells"), ", and give it no sockets.")


def _tight_doorway(
    spec: Spec, entry: ThemePiece, aligns: bool, kit: Kit, subject: KeyPath
) -> Iterator[Diagnostic]:
    """Warns of an opening that is too small for the player as it is modeled."""
    player, piece = spec.player, fitted(entry, "doorway", kit, aligns)
    opening = piece.opening(kit, player)
    # One with no opening at all may have a collider of its own, which only the walk sees.
    if width := opening.width_at(player.height / 2):
        height = opening.height_at(min(player.clear_width, width))
        if width < player.clear_width or height < player.clear_height:
            measure = player.too_narrow(width) if width < player.clear_width else player.too_low(height)
            fix = Message("Pick another piece, scale the kit, or change ", KeyName("[player]"), ".")
            yield too_tight(subject, f"The opening of {quote(entry.piece)} is {measure}.", fix)


def misfits(cell: float, entry: ThemePiece, slot: str, kit: Kit) -> Iterator[tuple[str, str]]:
    """Yield a message and a fix if a piece does not suit its slot in cells of this size."""
    name = quote(entry.piece)
    piece = fitted(entry, slot, kit, aligns=False)
    (width, depth, _), (across, along) = piece.size / cell, piece.repeats(cell)
    spans = {
        **dict.fromkeys(("floor", "ceiling"), (width * across, depth * along)),
        **dict.fromkeys(("wall", "upper_wall", "railing"), (width * across,)),
        "doorway": (width / max(round(width), 1),),
    }
    if slot in STRUCTURE and not len(kit[entry.piece].triangles):
        yield f"{name} has no mesh, so it cannot be a {slot}.", "Pick another piece."
    elif any(abs(it - 1) > _MOST_MISFIT for it in spans.get(slot, ())):
        message = f"{name} is {width * cell:.3g} by {depth * cell:.3g} m, "
        message += (
            f"and a {slot.removeprefix('upper_')} must span a cell of {cell:g} m, alone or side by side."
        )
        yield message, Message("Set ", KeyName("cell_size"), " to the kit's, or scale the kit.")
    elif max(width, depth) > (1 + _MOST_MISFIT if slot in STRUCTURE else 8) and slot not in (
        "doorway",
        "stairs",
        *DOOR_SLOTS,
    ):
        message = f"{name} is {width * cell:.3g} by {depth * cell:.3g} m, too large for cells of {cell:g} m."
        yield message, Message("Set ", KeyName("cell_size"), " to the kit's, or scale the kit.")
