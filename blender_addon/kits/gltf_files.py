"""Imports the glTF files of a kit, one piece from each."""

import re
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Collection, Image, Material, Object
from mathutils import Matrix

from ...generator.common.diagnostics import refusal
from ..common.names import NAME, cleaned
from ..common.stage import staged
from ..sync.edits.fingerprints import material_state

_SUFFIX = re.compile(r"(\.gltf|\.glb)+$", re.IGNORECASE)


def gltf_files(folder: Path) -> dict[str, Path]:
    """The glTF files of a folder, by name without the suffix. Of two with one name, the .glb counts."""
    files = (
        it for it in sorted(folder.iterdir(), reverse=True) if it.is_file() and not it.name.startswith(".")
    )
    return dict(
        sorted({cleaned(_SUFFIX.sub("", it.name)): it for it in files if _SUFFIX.search(it.name)}.items())
    )


def import_pieces(files: Mapping[str, Path], kit: Collection) -> None:
    """Imports each file as a piece of the kit, sharing equal materials and images.

    Raises `GenerationError`.
    """
    materials, images = set(bpy.data.materials), set(bpy.data.images)
    # The importer selects, and adds collections, in the active scene.
    with staged(()) as stage:
        try:
            for name, path in files.items():
                for obj in _as_one_piece(name, _imported(path, stage)):
                    for holder in obj.users_collection:
                        holder.objects.unlink(obj)
                    kit.objects.link(obj)
        finally:
            bpy.data.batch_remove(stage.collection.children_recursive)
    _merge({it: _content(it) for it in bpy.data.images if it not in images})
    _merge({it: material_state(it) for it in bpy.data.materials if it not in materials})


def _imported(path: Path, stage: bpy.types.Scene) -> list[Object]:
    images = set(bpy.data.images)
    try:
        # The shape for a rig's bones is a sphere, which would become a part of the piece.
        bpy.ops.import_scene.gltf(filepath=str(path), disable_bone_shape=True)
    except RuntimeError as error:
        reason = str(error).strip().splitlines()[-1].removeprefix("Error: ").rstrip(".")
        message, fix = f"Blender cannot import it: {reason}.", "Mend the file, or skip that piece."
        raise refusal(message, fix, "bad-kit", file=path) from error
    for image in (it for it in bpy.data.images if it not in images and not it.packed_file):
        message = f"Its texture {image.filepath or image.name} is missing."
        raise refusal(message, "Copy the kit's folders whole.", "bad-kit", file=path)
    return list(stage.objects)


def _as_one_piece(name: str, objects: list[Object]) -> list[Object]:
    """The file's origin is the piece's."""
    tops = [it for it in objects if not it.parent]
    if len(tops) != 1 or tops[0].type == "ARMATURE" or tops[0].location.length > 1e-6:
        objects = [*objects, holder := bpy.data.objects.new(name, None)]
        for obj in tops:
            obj.parent, obj.matrix_parent_inverse = holder, Matrix()
        tops = [holder]
    tops[0].name = tops[0][NAME] = name
    # Engines name their assets after meshes, which in a bought kit are called Cube.
    for obj in objects:
        if obj.data:
            obj.data.name = obj.name
    return objects


def _content(image: Image) -> object:
    packed: Any = image.packed_file
    return zlib.crc32(packed.data), packed.size, image.colorspace_settings and image.colorspace_settings.name


def _merge(states: Mapping[Image, object] | Mapping[Material, object]) -> None:
    first: dict[object, Any] = {}
    for block, state in states.items():
        if (kept := first.setdefault(state, block)) != block:
            block.user_remap(kept)
            bpy.data.batch_remove([block])
