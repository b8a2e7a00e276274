"""A dungeon's themes with their pieces measured: which theme a room gets, and how each piece is set."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ...common.arrays import Floats, moved
from ...common.diagnostics import Diagnostic, KeyPath, bad, listed, quote
from ...common.lattice import SQUARE
from ...common.matrices import transform_matrix, translation
from ...common.messages import KeyName, Message
from ...common.seeds import Stream
from ...kits.shape import Kit, Shape, unknown_pieces
from ...scene.collision.openings import Opening, opening_in
from ...schema.grid_values import WALLS
from ...schema.player import Player, too_tight
from ..level import PlacedRoom
from ..spec import Spec
from ..theme_spec import STRUCTURE, Theme, ThemePiece

# As a share of a cell.
_MOST_MISFIT = 0.15


class FittedPiece(NamedTuple):
    """A theme's piece, turned and centered for its slot.

    `matrix` turns and centers the piece, and `bounds` are its box after that. The offset is in neither.
    """

    entry: ThemePiece
    matrix: Floats
    bounds: Floats

    @property
    def size(self) -> Floats:
        """The extent of the piece along x, y and z."""
        return np.asarray(self.bounds[1] - self.bounds[0])

    def at(self, place: Floats) -> Floats:
        """The matrix that sets the piece at a place, with its offset."""
        return np.asarray(place @ translation(*self.entry.offset) @ self.matrix)

    def opening(self, kit: Kit, player: Player) -> Opening:
        """Its opening, if it is a doorway. Its leaves and what the player steps over do not count."""
        return _opening(kit[self.entry.piece], self.at(np.eye(4)).tobytes(), player.step)


@lru_cache(64)
def _opening(shape: Shape, matrix: bytes, step: float) -> Opening:
    return opening_in(moved(shape.without_leaves(), np.frombuffer(matrix).reshape(4, 4)), step)


def fitted(entry: ThemePiece, slot: str, kit: Kit) -> FittedPiece:
    """Turn and center a piece for its slot.

    A wall runs along x. Its origin says where its middle plane is, and a corner's where the walls meet.
    """
    bounds = kit[entry.piece].bounds
    width, depth, _ = bounds[1] - bounds[0]
    is_wall = slot in ("wall", "doorway")
    turn = transform_matrix(SQUARE, (entry.turn + (is_wall and depth > width and entry.turn % 2 == 0)) % 4)
    bounds = np.sort(bounds @ turn[:3, :3].T, axis=0)
    shift = -bounds.mean(axis=0) * (slot != "corner", slot != "corner" and not is_wall, 0)
    return FittedPiece(entry, translation(*shift) @ turn, bounds + shift)


def drawn(choices: Sequence[FittedPiece], stream: Stream) -> FittedPiece:
    """Draw one of the pieces by weight."""
    return next(stream.by_weight(choices, [round(it.entry.weight * 1000) for it in choices]))


def main_theme(spec: Spec) -> Theme:
    """The theme that names no roles, or else an empty one."""
    return next((it for it in spec.themes.values() if not it.roles), Theme())


def has_structure(spec: Spec) -> bool:
    """Whether pieces take the place of the blockout."""
    return bool(main_theme(spec).floor)


def has_steps(spec: Spec) -> bool:
    """Whether pieces take the place of the blockout's steps too."""
    return has_structure(spec) and bool(main_theme(spec).stairs)


def theme_of(spec: Spec, room: PlacedRoom) -> Theme:
    """The theme that dresses a room.

    A role's theme has the main one's structure where it names none. Corridors are bare by default.
    """
    role, main = room.shown_role.casefold(), main_theme(spec)
    for theme in spec.themes.values():
        if role in map(str.casefold, theme.roles):
            return replace(theme, **{slot: getattr(theme, slot) or getattr(main, slot) for slot in STRUCTURE})
    return replace(main, interior=()) if room.connects else main


def theme_problems(spec: Spec, kit: Kit) -> Iterator[Diagnostic]:
    """Find what is wrong with a spec's themes, given the kit."""
    main, owners = main_theme(spec), dict[str, str]()
    if spec.build.ceilings and main.floor and not main.ceiling:
        message, fix = (
            "The level is to have ceilings, but its theme has no piece for them.",
            "Add one; a floor will do.",
        )
        yield Diagnostic("no-ceiling", ("themes",), message, fix, severity="warning")
    for name, theme in spec.themes.items():
        subject = ("themes", name)
        for role in {it.casefold() for it in theme.roles} or {""}:
            if owners.setdefault(role, name) != name:
                message = f"{listed([owners[role], name])} both dress {quote(role) if role else 'the level'}."
                yield bad((*subject, "roles"), message, "Give each theme roles of its own.")
        if any(getattr(theme, slot) for slot in STRUCTURE) and not (main.floor and main.wall):
            message = f"{quote(name)} has structure pieces, which take the place of the whole blockout."
            yield bad(subject, message, "Give the theme that has no roles a floor and a wall.")
        for slot in (*STRUCTURE, "interior"):
            for entry in getattr(theme, slot):
                where = (*subject, slot)
                yield from list(unknown_pieces([entry.piece], kit, where)) or (
                    bad(where, *it) for it in misfits(spec.build.cell_size, entry, slot, kit)
                )
        for entry in (it for it in theme.doorway if it.piece in kit):
            yield from _tight_doorway(spec, entry, kit, (*subject, "doorway"))
        for item in theme.interior:
            if any(
                it.turn is not None or side not in (*SQUARE.sides, WALLS) for side, it in item.sockets.items()
            ):
                message = f"{quote(item.piece)} has a socket that is not one for a square cell's wall."
                yield bad((*subject, "interior"), message, "Use +x, -x, +y, -y or sides, and no @.")


def _tight_doorway(spec: Spec, entry: ThemePiece, kit: Kit, subject: KeyPath) -> Iterator[Diagnostic]:
    """Warns of an opening that is too small for the player as it is modeled."""
    player, piece = spec.player, fitted(entry, "doorway", kit)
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
    width, depth, _ = fitted(entry, slot, kit).size / cell
    spans = {
        "floor": (width, depth),
        "ceiling": (width, depth),
        "wall": (width,),
        "doorway": (width / max(round(width), 1),),
    }
    if slot != "interior" and not len(kit[entry.piece].triangles):
        yield f"{name} has no mesh, so it cannot be a {slot}.", "Pick another piece."
    elif any(abs(it - 1) > _MOST_MISFIT for it in spans.get(slot, ())):
        message = f"{name} is {width * cell:.3g} by {depth * cell:.3g} m, "
        message += f"and a {slot} must span a cell of {cell:g} m."
        yield message, Message("Set ", KeyName("cell_size"), " to the kit's, or scale the kit.")
    elif max(width, depth) > (8 if slot == "interior" else 1 + _MOST_MISFIT) and slot not in (
        "doorway",
        "stairs",
    ):
        message = f"{name} is {width * cell:.3g} by {depth * cell:.3g} m, too large for cells of {cell:g} m."
        yield message, Message("Set ", KeyName("cell_size"), " to the kit's, or scale the kit.")
