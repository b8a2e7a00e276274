"""Gives a fill its new level: settles the pins in their cells, describes the rest, and reconciles."""

from bpy.types import Object

from ...generator import Diagnostic
from ...generator.grid.cells import kit_frame
from ...generator.grid.description import describe_grid
from ..sync.clearing import set_aside_warning
from ..sync.matching import Policy
from ..sync.reconcile import reconcile
from ..sync.wanted import wanted_objects
from .pins.settling import is_marker, settle_pins
from .properties import fill_of
from .snapshot import FillSnapshot
from .stored_level import StoredFill, load_fill, store_fill


def rebuild(obj: Object, snapshot: FillSnapshot, filled: StoredFill) -> list[Diagnostic]:
    """Builds the level in the scene and stores it. Returns warnings."""
    assert snapshot.stated
    fill, level, pieces = fill_of(obj), filled.level, snapshot.pieces
    settle_pins(obj, snapshot, load_fill(obj), filled)
    pinned = {pin.cell for pin in snapshot.pins if not is_marker(pin.obj)}
    nodes = describe_grid(
        snapshot.valid_spec(), level, pieces.families, kit_frame(snapshot.stated), fill.chunk, pinned
    )
    library = pieces.library()
    wanted = wanted_objects(nodes, library, frame=snapshot.corner)
    _, set_aside = reconcile(fill, obj, wanted, library, snapshot.survey, lambda _: Policy.SET_ASIDE)
    store_fill(obj, filled)
    about_pins = [it for it in snapshot.problems if it.code in ("stray", "all-pinned")]
    return about_pins + set_aside_warning(set_aside, "Parent to the fill what you still need.")
