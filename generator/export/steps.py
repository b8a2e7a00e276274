"""The steps from a level's nodes to its files."""

import gc
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from ..common.arrays import Floats
from ..dungeon.level import Level
from ..dungeon.spec import Build
from ..grid.level import GridLevel
from ..scene.nodes import ROOM_KINDS
from .baking import bake_scales
from .colliders import add_collider_nodes
from .files import split_off, write_files
from .gltf.tree import GltfNode
from .lights import tame_lights
from .markers import add_markers, copy_extras_as_text, hang_leaves
from .merging import group_by_chunk, merge_meshes
from .names import rename
from .navmesh import add_navigation
from .options import ExportOptions
from .solids import give_solids
from .triggers import add_triggers

# Of the extras. A key that is added does not change it.
_FORMAT = 1


class Layout(NamedTuple):
    """What a level's nodes were made from. `places` says where a room was put, if it has been moved since."""

    level: Level | GridLevel
    build: Build = Build()
    places: Mapping[str, Floats] = {}


@contextmanager
def without_garbage_collection() -> Iterator[None]:
    """A large level is a million small objects, which Python would search for cycles again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@without_garbage_collection()
def export(root: GltfNode, layout: Layout, options: ExportOptions, path: Path) -> list[str]:
    """Changes the nodes. Returns warnings. Raises `OSError`."""
    level, engine = layout.level, options.engine
    root.extras |= {"uc_format": _FORMAT, "uc_engine": engine, "uc_seed": level.seed}
    if isinstance(level, Level):
        add_triggers(root, level, layout.build, layout.places, as_boxes=engine == "unreal")
        hang_leaves(root)
    bake_scales(root)
    add_markers(root, level)
    tame_lights(root, engine)
    give_solids(root, is_convex=engine == "unreal")
    warnings = add_navigation(root) if engine == "godot" else []
    by_room = isinstance(level, Level) and options.merge != "chunk"
    if not by_room and (options.split or options.merge != "none"):
        group_by_chunk(root, options.chunk_size)
    merge_meshes(root, everywhere=options.merge != "none", keeps_pieces=engine == "unreal")
    rename(root, engine)
    add_collider_nodes(root, engine)
    parts = split_off(root, path, ROOM_KINDS if by_room else ("chunk",)) if options.split else {}
    files = {path: root, **parts}
    for top in files.values() if engine == "unity" else ():
        copy_extras_as_text(top)
    write_files(files, path)
    return warnings
