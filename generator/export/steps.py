"""The steps from a level's glTF nodes to its files."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path

from ..common.arrays import Floats
from ..common.diagnostics import Diagnostic
from ..common.garbage import without_garbage_collection
from ..common.steps import Delegate, Steps, finished
from ..scene.nodes import ROOM_KINDS
from ..scene.summary import LevelSummary
from .baking import bake_scales
from .colliders import add_collider_nodes, drop_repeated_hulls
from .files import split_off, write_files
from .gltf.tree import GltfNode
from .markers import add_markers, copy_extras_as_text, hang_leaves, name_clips, turn_markers
from .merging import group_by_chunk, merge_meshes
from .navmesh import add_navigation
from .options import ExportOptions
from .profiles import PROFILES, Profile
from .rendering.lightmaps import add_lightmap_uvs
from .rendering.lights import convert_lights
from .rendering.lods import arrange_lods
from .rendering.occluders import add_occluders, drop_occluders, join_occluders
from .safe_names import rename
from .solids import give_solids
from .triggers import add_triggers
from .walking import WalkReport, begin_walk, walk_level
from .welding import weld_rooms

# The version of the extras. A key that is added does not change it.
_FORMAT = 1


@without_garbage_collection()
def write_gltf(
    root: GltfNode,
    summary: LevelSummary,
    options: ExportOptions,
    path: Path,
    built_at: Mapping[str, Floats] = {},
    delegate: Delegate | None = None,
) -> list[Diagnostic]:
    """Adds to a level's nodes what its engine needs, and writes them. Returns warnings. Raises `OSError`.

    `built_at` says where each room was put, for rooms that may have been moved since. A `delegate` has
    the level walked meanwhile.
    """
    profile = PROFILES[options.engine]
    root.extras |= {"uc_format": _FORMAT, "uc_engine": options.engine, "uc_seed": summary.seed}
    root.extras["uc_player"] = asdict(summary.player)
    if summary.graph:
        root.extras["uc_graph"] = json.dumps(summary.graph, ensure_ascii=False, separators=(",", ":"))
    finished(_equip(root, summary, profile, built_at))
    walked = delegate and begin_walk(root, summary.player, delegate)
    warnings = [] if walked else finished(walk_level(root, summary.player)).warnings
    warnings += add_navigation(root, summary.player) if profile.reads_navigation else []
    weld_rooms(root, is_convex=profile.uses_hulls)
    (add_occluders if "occluder" in profile.suffixes else drop_occluders)(root)
    warnings += arrange_lods(root, are_kept=profile.switches_lods and options.merge == "none")
    turn_markers(root, profile.marker_turns)
    by_room = bool(summary.rooms) and options.merge != "chunk"
    if not by_room and (options.split or options.merge != "none"):
        group_by_chunk(root, options.chunk_size)
    merge_meshes(root, everywhere=options.merge != "none", keeps_pieces=profile.uses_hulls)
    warnings += add_lightmap_uvs(root) if options.lightmap else []
    rename(root, profile)
    name_clips(root)
    add_collider_nodes(root, profile)
    parts = split_off(root, path, ROOM_KINDS if by_room else ("chunk",)) if options.split else {}
    files = {path: root, **parts}
    for top in files.values():
        if suffix := profile.suffixes.get("occluder"):
            join_occluders(top, suffix)
        if profile.uses_hulls:
            drop_repeated_hulls(top)
        if profile.reads_extras_as_text:
            copy_extras_as_text(top)
    write_files(files, path, options.textures)
    return walked() + warnings if walked else warnings


def equip_and_walk(
    root: GltfNode, summary: LevelSummary, profile: Profile, built_at: Mapping[str, Floats]
) -> Steps[WalkReport]:
    """Adds a level's triggers, markers and solids as an engine needs them, and walks the result."""
    yield from _equip(root, summary, profile, built_at)
    return (yield from walk_level(root, summary.player))


def _equip(
    root: GltfNode, summary: LevelSummary, profile: Profile, built_at: Mapping[str, Floats]
) -> Steps[None]:
    add_triggers(root, summary.rooms, built_at, profile.has_box_triggers)
    yield
    hang_leaves(root)
    bake_scales(root)
    yield
    add_markers(root, summary.rooms)
    convert_lights(root, profile.has_physical_lights)
    yield from give_solids(root, is_convex=profile.uses_hulls)
