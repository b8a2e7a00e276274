"""Hands modules of a level to the artist, which pins them, and takes them back."""

from collections.abc import Sequence

import bpy
from bpy.types import Object
from mathutils import Vector

from ....generator.common.matrices import translation
from ....generator.scene.nodes import KIND, MODULE, Asset, Instance, Key, Node
from ...common.hierarchy import children_by_parent, lineage, local_matrix, rehang, world_matrix
from ...common.names import NAME, SHOWN_NAME
from ...kits.pieces import read_pieces
from ...levels.properties import unit_of
from ...sync.edits.fingerprints import note_pointers
from ...sync.edits.survey import Inspector
from ...sync.objects import add_untracked
from ...sync.records import UNPINNED, Record, RecordKey, store_records
from ...sync.wanted import wanted_objects
from ..properties import fill_of
from ..snapshot import strays_of, survey_fill, take_fill_snapshot


def place_copy(fill: Object, module: str, piece: Object, at: Vector) -> Object:
    """Adds a linked copy of a module, which is the artist's from the start."""
    library, place = (
        read_pieces({module: piece}, unit_of(fill)).library,
        translation(*(fill.matrix_world.inverted_safe() @ at)[:]),
    )
    node = Node(
        Key("piece"), module, place, Instance(Asset("piece", module)), {KIND: "piece", MODULE: module}
    )
    return add_untracked(wanted_objects([node], library), library, fill)[0]


def pin(fill: Object, selected: Sequence[Object]) -> int:
    """Pins the generated modules among these objects, and returns how many."""
    found, _ = survey_fill(fill)
    found.take_out_root_pivot(fill)
    records, chosen = found.records.values(), set(selected)
    cells = {it.key.at for it in records if it.key.kind == "piece" and it.obj in chosen}
    store_records(fill_of(fill), [it for it in records if it.key.kind != "piece" or it.key.at not in cells])
    return len(cells)


def unpin(fill: Object, selected: Sequence[Object]) -> int:
    """Lets the next level replace the pins among these objects, and returns how many.

    What the artist has hung on one is not the fill's.
    """
    snapshot, children, inspector = take_fill_snapshot(fill), children_by_parent(), Inspector()
    chosen = {ancestor for obj in selected for ancestor in lineage(obj)}
    held = (*(it.obj for it in snapshot.pins), *strays_of(fill, snapshot))
    freed, records = [it for it in held if it in chosen], list(snapshot.survey.records.values())
    snapshot.survey.take_out_root_pivot(fill)
    for top in freed:
        if fill not in lineage(top):
            rehang(top, None)
            top.parent, top.matrix_parent_inverse = fill, world_matrix(fill).inverted_safe()
        family = [top]
        for obj in family:
            family += (it for it in children.get(obj, ()) if it.get(KIND))
            records.append(_as_it_is(obj, inspector))
    store_records(fill_of(fill), records)
    return len(freed)


def _as_it_is(obj: Object, inspector: Inspector) -> Record:
    """A record by which the object, with all that the artist has done to it so far, counts as generated."""
    obj[NAME] = obj.name
    obj.pop(SHOWN_NAME, None)
    record = Record(RecordKey(UNPINNED, label=obj.name), obj, obj.parent, local_matrix(obj), {NAME: obj.name})
    record.recipe, record.settings = UNPINNED, inspector.settings_of(obj, record.extras)
    if isinstance(obj.data, bpy.types.Mesh) and obj.data.users == 1:
        obj.data[NAME], record.mesh = obj.data.name, inspector.mesh_of(obj)
        note_pointers(obj.data)
    else:
        record.shared_data = obj.data
    note_pointers(obj)
    return record
