"""The entry points: a whole spec for a kit, or only its cell."""

from collections.abc import Mapping

from ..common.diagnostics import refusal
from ..kits.shape import Kit
from ..schema.player import Player
from .dungeons.spec import guess_dungeon
from .dungeons.structure import structure_of
from .fills.cells import cell_of
from .fills.spec import guess_fill
from .guess import Guess
from .pieces import pieces_of

USES = ("dungeon", "fill")


def guess_for(use: str, kit: Kit, folders: Mapping[str, str] = {}, player: Player | None = None) -> Guess:
    """A dungeon or a fill for a kit. `folders` are by piece. Raises `GenerationError`."""
    pieces, verdicts = pieces_of(kit, folders)
    if not pieces:
        raise refusal("The kit has no piece with faces.", "Check that its files open in Blender.", "bad-kit")
    guess = (guess_dungeon if use == "dungeon" else guess_fill)(pieces, player or Player())
    if "skip" in guess.kit:
        guess.kit["skip"] = sorted({*guess.kit["skip"], *verdicts})
    guess.verdicts |= verdicts
    return guess


def guessed_cell_size(use: str, kit: Kit) -> float | None:
    """The side of the cell that a kit's walls or tiles fit, and failing that the width of most pieces."""
    pieces = pieces_of(kit)[0]
    if use == "dungeon" and (structure := structure_of(pieces)):
        return structure.cell
    if cell := cell_of(pieces):
        return cell.width
    widths = sorted(round(float(it.size[:2].max()), 3) for it in pieces)
    return max(reversed(widths), key=widths.count, default=None) or None
