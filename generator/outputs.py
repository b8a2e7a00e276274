"""Writes a level as glTF, as a plan or as data, without Blender."""

import json
from pathlib import Path
from typing import Any

from .common.atomic import write_text
from .common.diagnostics import Diagnostic
from .common.garbage import without_garbage_collection
from .common.steps import Delegate, finished
from .export.gltf.container import SUFFIXES as GLTF_SUFFIXES
from .export.gltf.from_scene import gltf_tree
from .export.gltf.tree import GltfNode
from .export.options import ExportOptions
from .export.profiles import PROFILES
from .export.steps import equip_and_walk, write_gltf
from .level_kind import LevelKind
from .scene.nodes import Node, warnings_of

# The outputs that show no meshes, and so never need Blender.
DATA_SUFFIXES = (".json", ".svg")
SUFFIXES = (*GLTF_SUFFIXES, *DATA_SUFFIXES)


@without_garbage_collection()
def write_level(
    kind: LevelKind[Any, Any], level: Any, title: str, path: Path, options: ExportOptions | None = None
) -> list[Diagnostic]:
    """Writes the file that the path's suffix asks for. Returns warnings. Raises `OSError`."""
    if path.suffix.lower() == ".svg":
        write_text(path, kind.plan_svg(level, title))
    elif path.suffix.lower() == ".json":
        write_text(path, json.dumps(level.to_dict(), ensure_ascii=False) + "\n")
    else:
        return write_described(kind, level, kind.describe(level), title, path, options or ExportOptions())
    return []


@without_garbage_collection()
def write_described(
    kind: LevelKind[Any, Any],
    level: Any,
    nodes: list[Node],
    title: str,
    path: Path,
    options: ExportOptions,
    delegate: Delegate | None = None,
) -> list[Diagnostic]:
    """Writes glTF of a level whose description is at hand. Returns warnings. Raises `OSError`."""
    root = _tree_of(kind, nodes, title)
    return warnings_of(nodes) + write_gltf(root, kind.summary(level), options, path, delegate=delegate)


def walk_described(kind: LevelKind[Any, Any], level: Any, engine: str) -> list[Diagnostic]:
    """Walks a level as an export for this engine would, and returns warnings."""
    return finished(
        equip_and_walk(_tree_of(kind, kind.describe(level), ""), kind.summary(level), PROFILES[engine], {})
    ).warnings


def _tree_of(kind: LevelKind[Any, Any], nodes: list[Node], title: str) -> GltfNode:
    return gltf_tree(title, nodes, kind.starter_meshes() if kind.has_pieces() else {})
