"""Sums up what a dungeon is made from, to tell when its level is out of date."""

import bpy
import numpy as np
from bpy.types import Object

from ...generator import Spec
from ..common.hierarchy import local_matrix
from ..common.source_objects import SourceObject, sources_in
from ..kits.pieces import families
from ..sync.fingerprints import checksum_of, mesh_fingerprint, settings_fingerprint
from .dressing.themes import used_pieces
from .properties import dungeon_of
from .templates.editing import props_of


def scene_sources(graph: Object) -> list[SourceObject]:
    """The objects that are copied into the level."""
    kit = families(used_pieces(dungeon_of(graph)))
    return fitting_sources(graph) + [source for family in kit.values() for source in family]


def fitting_sources(graph: Object) -> list[SourceObject]:
    """Doors, blockers, and the props and meshes of templates."""
    dungeon = dungeon_of(graph)
    fittings = [obj for obj in dungeon.fittings() if obj]
    sources = sources_in([obj for fitting in fittings for obj in (fitting, *fitting.children_recursive)])
    # Listing an object's children searches the whole file, so bare floors are ruled out first.
    parents = {obj.parent for obj in bpy.data.objects}
    furnished = [it for it in dungeon.templates if it.floor in parents or it.collection or not it.blockout]
    return sources + [source for template in furnished for source in props_of(template)]


def digest_of(graph: Object, spec: Spec) -> str:
    """Changes when the level is out of date, but not with a lock. Its first word is the layout's."""
    data = spec.to_dict()
    dressing = [data.pop(key, None) for key in ("kit", "themes", "dressing_seed")]
    for entry in (*data.get("rooms", {}).values(), *data.get("connections", ())):
        entry.pop("pin", None)
        if not spec.layout.follow_sketch:
            entry.pop("sketch", None)
    for entry in data.get("connections", ()):
        entry["between"] = entry["between"] if entry.get("one_way") else sorted(entry["between"])
    fittings = [obj.name if obj else "" for obj in dungeon_of(graph).fittings()]
    sources = [source_state(source.obj) for source in scene_sources(graph)]
    return f"{checksum_of(data):08x} {checksum_of([dressing, fittings, sources]):08x}"


def source_state(obj: Object) -> list[object]:
    shape = mesh_fingerprint(obj.data) if isinstance(obj.data, bpy.types.Mesh) else 0
    return [obj.name, np.array(local_matrix(obj)).round(4).tolist(), settings_fingerprint(obj), shape]
