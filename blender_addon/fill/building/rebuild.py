"""Gives a fill its new level: settles the pins in their cells, describes the rest, and reconciles."""

from dataclasses import replace

import numpy as np
from bpy.types import Object

from ....generator import Diagnostic
from ....generator.grid.cells import kit_frame
from ....generator.grid.description import cell_suffix, describe_grid
from ....generator.grid.measures import missed_shares
from ....generator.grid.scattering import scatter_nodes
from ...common.names import SHOWN_NAME
from ...sync.clearing import set_aside_warning
from ...sync.matching import Policy
from ...sync.reconcile import Reconciler
from ...sync.records import Record
from ...sync.wanted import Wanted, wanted_objects
from ...work.errands import Signal, Work, errand
from ..pins.settling import markers_among_pins, settle_pins
from ..properties import fill_of
from ..snapshot import FillSnapshot
from .stored_level import StoredFill, load_fill, store_fill

# Blender goes through all its objects to rename one, so beyond this a reroll would spend most time on names.
_MOST_NAMED_BY_MODULE = 1000


def rebuild(obj: Object, snapshot: FillSnapshot, filled: StoredFill) -> Work[list[Diagnostic]]:
    """Builds the level in the scene and stores it. Returns warnings."""
    assert snapshot.stated
    fill, level, pieces = fill_of(obj), filled.level, snapshot.pieces
    markers = markers_among_pins(obj, snapshot, before := load_fill(obj), filled)
    pinned = {pin.cell for pin in snapshot.pins if pin.obj not in markers}
    spec, frame = snapshot.valid_spec(), kit_frame(snapshot.stated)
    about, library = "Placing the modules", pieces.library
    nodes = yield from errand(
        about, describe_grid, spec, level, list(pieces.families), frame, fill.chunk, pinned
    )
    if spec.scatter:
        nodes += yield from errand(about, scatter_nodes, spec, level, pieces.shapes, frame)
    wanted = yield from wanted_objects.steps(nodes, library, frame=snapshot.corner)
    _name_by_cell(wanted)
    reconciler = Reconciler(fill, wanted, library, snapshot.survey, _policy_of)
    yield from reconciler.prepare()
    yield Signal.COMMIT
    misfits = settle_pins(obj, snapshot, before, filled)
    _, set_aside = yield from reconciler.apply(obj)
    stances = {name: np.round(np.array(it, float), 5).tolist() for name, it in pieces.stances.items()}
    store_fill(obj, replace(filled, stances=stances, corner=snapshot.corner.translation[:]))
    about_pins = [it for it in snapshot.problems if it.code in ("stray", "all-pinned")]
    return (
        about_pins
        + missed_shares(spec, level)
        + set_aside_warning(misfits + set_aside, "Parent to the fill what you still need.")
    )


def _policy_of(record: Record) -> Policy:
    """What becomes of a hand edit that has made no pin. A light that is deleted from a chunk stays so."""
    is_taken_from_chunk = (
        record.is_deleted and record.key.kind == "marker" and record.holder and record.holder.users_collection
    )
    return Policy.KEEP if is_taken_from_chunk else Policy.SET_ASIDE


def _name_by_cell(wanted: list[Wanted]) -> None:
    """Names the modules of a large fill by their cells alone. The glTF has their full names all the same."""
    modules = [it for it in wanted if it.key.kind == "piece" and not it.key.member]
    if len(modules) > _MOST_NAMED_BY_MODULE:
        for module in modules:
            module.extras[SHOWN_NAME] = f"cell{cell_suffix(module.key.at)}"
