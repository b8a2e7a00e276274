"""Looks for the hand edits that version 1 did not notice, by comparing its copies with fresh ones."""

from collections import defaultdict
from collections.abc import Sequence

from ..common.evaluation import remove_blocks
from ..common.hierarchy import differ
from .art.library import Library
from .art.materials import Materials
from .art.meshes import MeshMaker
from .clearing import remove_unused
from .edits.survey import Inspector
from .objects import new_object
from .records import EDITED, Record
from .wanted import Wanted


def settle_doubts(wanted: Sequence[Wanted], library: Library, records: Sequence[Record]) -> None:
    """Marks as edited each of these copies that is unlike the wanted one at its place.

    In doubt, it is kept.
    """
    by_node = defaultdict(list)
    for record in records:
        if record.obj and not record.is_edited:
            by_node[record.key._replace(member=())].append(record)
    if not by_node:
        return
    pairs = [
        (want, record)
        for want in wanted
        for record in by_node.get(want.key._replace(member=()), ())
        if want.source and want.shared_data == record.shared_data and not differ(want.matrix, record.placed)
    ]
    meshes, inspector, fresh = MeshMaker((it for it, _ in pairs), library, Materials()), Inspector(), []
    unlike, alike = set[Record](), set[Record]()
    for want, record in pairs:
        assert record.obj
        fresh.append(twin := new_object(want, meshes.make(want) if want.mesh else want.shared_data))
        looks = [
            (
                inspector.settings_of(obj, {*want.extras, *record.extras}),
                want.mesh and obj.type == "MESH" and inspector.mesh_of(obj),
                [slot.material for slot in obj.material_slots],
            )
            for obj in (twin, record.obj)
        ]
        (alike if looks[0] == looks[1] else unlike).add(record)
    for record in unlike - alike:
        record.settings, record.is_altered, record.is_doubtful = EDITED, True, False
    remove_blocks(fresh)
    remove_unused(meshes.made())
