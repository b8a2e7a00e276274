"""A first theme for a kit, from the names and sizes of its pieces."""

import re
import statistics

from ...kits.shape import Kit
from ..theme_spec import MAX_THEME_PIECES, InteriorPiece, Theme, ThemePiece
from .themes import misfits

_ON_WALLS = "torch|sconce|banner|mounted|lantern|painting"
# The first that matches decides.
_SLOTS = {
    "interior": f"{_ON_WALLS}|stair",
    "doorway": "doorway|arch|gate|wall.*door",
    "corner": "corner|pillar|split|cross|junction|endcap",
    "ceiling": "ceiling|roof",
    "floor": "floor|tile|ground",
    "wall": "wall",
}
_EYE_LEVEL = 2.0
_RARE = 0.25


def guessed_cell_size(kit: Kit, is_hex: bool = False) -> float | None:
    """The most common width of its floors, or of all its pieces, and of two as common the larger."""
    floors = [it for name, it in kit.items() if slot_of(name) == "floor"] or kit.values()
    sizes = [it.bounds[1, :2] - it.bounds[0, :2] for it in floors]
    sides = [round(float(it.min() if is_hex else it.max()), 3) for it in sizes]
    return max(statistics.multimode(sides), default=0) or None


def guessed_theme(kit: Kit, cell: float) -> Theme:
    """Make a theme from the names and sizes of a kit's pieces.

    Of several pieces for one use, the one with the shortest name is taken to be the plain one.
    """
    slots: dict[str, list[ThemePiece]] = {slot: [] for slot in _SLOTS}
    for name in sorted(kit, key=len):
        slot, variant = slot_of(name), ThemePiece(piece=name)
        if any(misfits(cell, variant, slot, kit)) or "stair" in name.casefold():
            continue
        if slot != "interior":
            variant = ThemePiece(piece=name, weight=_RARE if slots[slot] else 1)
        elif re.search(_ON_WALLS, name, re.IGNORECASE):
            hangs = kit[name].bounds[0, 2] < -0.05
            variant = InteriorPiece(piece=name, place="wall", spacing=2, offset=(0, 0, _EYE_LEVEL * hangs))
        else:
            variant = InteriorPiece(piece=name)
        slots[slot] += [variant][: MAX_THEME_PIECES - len(slots[slot])]
    kept = slots if slots["floor"] and slots["wall"] else {"interior": slots["interior"]}
    return Theme(**{slot: tuple(variants) for slot, variants in kept.items()})  # type: ignore[arg-type]


def slot_of(name: str) -> str:
    """The slot of a theme that a piece's name suggests."""
    return next((slot for slot, words in _SLOTS.items() if re.search(words, name, re.IGNORECASE)), "interior")
