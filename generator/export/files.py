"""Writes a level as one file, or as a file for each room or chunk and one that lists them."""

import re
import struct
from collections.abc import Collection, Mapping
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from ..common.atomic import remove_drafts, replacing
from ..scene.nodes import KIND
from .gltf.container import encoded, read_document
from .gltf.images import ImageFolder
from .gltf.tree import GltfNode
from .gltf.writing import document_of
from .safe_names import unused

# A game needs these before it has loaded their room.
_ALWAYS_LOADED = ("anchor", "spawn", "goal", "key", "trigger")
_WINDOWS_DEVICES = re.compile(r"con|prn|aux|nul|(com|lpt)\d", re.IGNORECASE)
_LONGEST_STEM = 48


def parts_folder(path: Path) -> Path:
    """The folder for the parts of a level that is split into files."""
    return path.with_name(f"{path.stem}_parts")


def split_off(root: GltfNode, path: Path, kinds: Collection[str]) -> dict[Path, GltfNode]:
    """Takes the parts out of the level, and returns the root of each by its file."""
    files, stems = {}, set[str]()
    for node in (it for it in root.children if it.kind in kinds):
        own = [it for it in node.children if it.kind not in _ALWAYS_LOADED]
        if node.mesh or own:
            target = parts_folder(path) / (unused(_stem(node.name), stems) + path.suffix)
            top = {KIND: "part"} | {key: root.extras[key] for key in ("uc_engine", "uc_format")}
            files[target] = GltfNode(root.name, root.matrix, top, children=[replace(node, children=own)])
            node.mesh, node.children = None, [it for it in node.children if it.kind in _ALWAYS_LOADED]
            node.extras = node.extras | {"uc_file": f"{target.parent.name}/{target.name}"}
    return files


def write_files(files: Mapping[Path, GltfNode], path: Path, textures: str = "") -> None:
    """Writes each root to its file, and its images into the folder `textures`, from that of `path`, if any.

    None is replaced until all are written, and the main one, `path`, last.
    """
    earlier = _listed_parts(path)
    remove_all_drafts(path)
    images = ImageFolder(path.parent / textures)
    with ExitStack() as drafts:
        for target, node in files.items():
            content = document_of(node, partial(images.linked, user=target) if textures else None)
            drafts.enter_context(replacing(target)).write_bytes(encoded(*content, target))
        for target, image in images.files.items():
            if not target.exists():
                drafts.enter_context(replacing(target)).write_bytes(image)
    for stale in earlier.difference(files):
        if not any(it.name.casefold() == stale.name.casefold() and it.samefile(stale) for it in files):
            stale.unlink()


def remove_all_drafts(path: Path) -> None:
    """Removes what a killed export has left of a level and its parts."""
    remove_drafts(path)
    remove_drafts(parts_folder(path))


def _stem(name: str) -> str:
    stem = re.sub(r"[^\w-]", "_", name)[:_LONGEST_STEM]
    return f"{stem}_" if _WINDOWS_DEVICES.fullmatch(stem) else stem


def _listed_parts(path: Path) -> set[Path]:
    """Those that an earlier export to this file wrote. Any other file in their folder is the user's."""
    with suppress(OSError, ValueError, KeyError, struct.error):
        present = {f"{it.parent.name}/{it.name}": it for it in parts_folder(path).iterdir()}
        listed = (it.get("extras", {}).get("uc_file") for it in read_document(path)["nodes"])
        return {present[it] for it in listed if it in present}
    return set()
