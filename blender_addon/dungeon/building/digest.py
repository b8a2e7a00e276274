"""Sums up what a dungeon is made from, to tell when its level is out of date."""

from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ....generator import Spec
from ...common.hierarchy import local_matrix
from ...common.source_objects import sources_in
from ...sync.edits import version_1
from ...sync.edits.fingerprints import checksum_of
from ..assets import props_by_template
from ..properties import dungeon_of
from ..snapshot import DungeonSnapshot
from .stored_level import StoredDungeon


def digest_of(graph: Object, snapshot: DungeonSnapshot) -> str:
    """Words that change with what the level is made from, but not with a lock. The first is the layout's."""
    layout, dressing = _split(snapshot.valid_spec())
    fixtures = [obj.name if obj else "" for obj in dungeon_of(graph).fixtures()]
    return (
        f"{checksum_of(layout):08x} {checksum_of([dressing, fixtures]):08x} {snapshot.library.digest():08x}"
    )


def is_up_to_date(built: StoredDungeon, digest: str, graph: Object, snapshot: DungeonSnapshot) -> bool:
    """Whether the stored level was made from the dungeon as it is now, which has this digest."""
    is_version_1 = len(built.digest.split()) == 2
    return built.digest == (_digest_of_version_1(graph, snapshot) if is_version_1 else digest)


def _split(spec: Spec) -> tuple[dict[str, Any], list[Any]]:
    """What decides the layout, and what decides the dressing."""
    data = spec.to_dict()
    dressing = [data.pop(key, None) for key in ("kit", "themes", "dressing_seed")]
    # What a released version did not have counts only where it is used, so that stored digests hold.
    dressing += [data.pop(key) for key in ("caves", "groups", "spawns") if key in data]
    dressing += [name for name, it in data.get("templates", {}).items() if it.pop("furnish", False)]
    dressing += ["lights"] * data.get("build", {}).pop("lights", False)
    data = {key: it for key, it in data.items() if it or key != "build"}
    for theme in (dressing[1] or {}).values():
        theme |= {} if theme.pop("by_cells", False) else {"by_footprints": True}
    for entry in (*data.get("rooms", {}).values(), *data.get("connections", ())):
        entry.pop("pin", None)
        if not spec.layout.follow_sketch:
            entry.pop("sketch", None)
    for entry in data.get("connections", ()):
        entry["between"] = entry["between"] if entry.get("one_way") else sorted(entry["between"])
    return data, dressing


def _digest_of_version_1(graph: Object, snapshot: DungeonSnapshot) -> str:
    dungeon, (layout, dressing) = dungeon_of(graph), _split(snapshot.valid_spec())
    fixtures = sources_in([it for obj in dungeon.fixtures() if obj for it in (obj, *obj.children_recursive)])
    states = [
        [
            obj.name,
            np.array(local_matrix(obj)).round(4).tolist(),
            version_1.settings_fingerprint(obj),
            version_1.mesh_fingerprint(obj.data) if isinstance(obj.data, bpy.types.Mesh) else 0,
        ]
        for family in (fixtures, *props_by_template(dungeon).values(), *snapshot.pieces.families.values())
        for obj, _ in family
    ]
    names = [obj.name if obj else "" for obj in dungeon.fixtures()]
    return f"{checksum_of(layout):08x} {checksum_of([dressing, names, states]):08x}"
