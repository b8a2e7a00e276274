"""Imports a kit's files through Blender's importers: one piece from each, or many from one."""

import re
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import Collection, Image, Material, Object
from mathutils import Matrix

from ...generator import Diagnostic
from ...generator.common.arrays import Floats, moved
from ...generator.common.diagnostics import listed
from ...generator.kits.files import PieceFile
from ..common.evaluation import WITH_SURFACES, array_of, remove_blocks
from ..common.hierarchy import world_matrix
from ..common.names import NAME, cleaned, meant_name
from ..common.shaders import output_of, principled_of
from ..common.stage import staged
from ..sync.edits.fingerprints import material_state

# On a piece: the folders or groups that it was in.
FOLDER_KEY = "undercroft_folder"
# An empty is a group of pieces, and no piece, if its children spread over this many times the largest one.
_SPREAD = 1.9
_FURTHEST_VERTEX = 1e9


class Importer:
    """Imports files into a kit. Get one from `importing`."""

    def __init__(self, kit: Collection, tops: Sequence[Path]) -> None:
        self._kit = kit
        self._files_below = cache(lambda: {it.name.casefold(): it for top in tops for it in top.rglob("*.*")})
        self._missing: set[str] = set()
        # The names of the files that are left out, by the reason.
        self._unread = defaultdict[str, list[str]](list)

    @property
    def warnings(self) -> list[Diagnostic]:
        """Name what could not be read."""
        found = [
            (f"Blender cannot import {listed(names)}: {reason}.", "Mend those files, or skip them.")
            for reason, names in self._unread.items()
        ]
        if self._missing:
            found.append(
                (f"The kit lacks the texture {listed(sorted(self._missing))}.", "Copy its folders whole.")
            )
        return [Diagnostic("bad-kit", ("kit", "path"), *it, severity="warning") for it in found]

    def add_piece(self, name: str, file: PieceFile) -> None:
        """Adds all that a file holds as one piece, whose origin is the file's."""
        if not (objects := self._imported(file.path, *file.copies)):
            return
        tops = [it for it in objects if not it.parent]
        if len(tops) != 1 or tops[0].type == "ARMATURE" or tops[0].location.length > 1e-6:
            objects = [*objects, holder := bpy.data.objects.new(name, None)]
            for obj in tops:
                obj.parent, obj.matrix_parent_inverse = holder, Matrix()
            tops = [holder]
        tops[0].name = tops[0][NAME] = cleaned(name)
        tops[0][FOLDER_KEY] = file.folder
        self._keep(objects)

    def add_pieces(self, path: Path) -> None:
        """Adds each piece of a file, from whatever groups they are in."""
        objects = self._imported(path)
        tops = [it for it in objects if not it.parent]
        pieces = dict(pair for it in tops for pair in _pieces_in(it, "", len(tops) == 1))
        places = {it: world_matrix(it) for it in pieces}
        for piece, folder in pieces.items():
            piece.parent, piece.matrix_parent_inverse, piece[FOLDER_KEY] = None, Matrix(), folder
            piece.matrix_basis = places[piece]
        self._keep(kept := [it for piece in pieces for it in (piece, *piece.children_recursive)])
        remove_blocks(list(set(objects).difference(kept)))

    def _keep(self, objects: Sequence[Object]) -> None:
        for obj in objects:
            self._kit.objects.link(obj)
            # Engines name their assets after meshes, which in a bought kit are called Cube.
            if obj.data and obj.data.users == 1:
                obj.data.name = obj.name

    def _imported(self, *copies: Path) -> list[Object]:
        """The objects of the first of some files that can be read, less what only served to show it off."""
        # The importers select, and add collections, in the active scene.
        with staged(()) as stage:
            try:
                return self._imported_into(stage, copies)
            finally:
                remove_blocks(stage.collection.children_recursive)

    def _imported_into(self, stage: bpy.types.Scene, copies: Sequence[Path]) -> list[Object]:
        images, names, reasons = set(bpy.data.images), set(bpy.data.objects.keys()), []
        for path, read in [(copy, it) for copy in copies for it in _readers(copy, stage)]:
            try:
                read()
            except (RuntimeError, OSError) as error:
                reason = str(error).strip().splitlines()[-1].removeprefix("Error: ")
                reasons.append(re.sub(rf"\s*'?{re.escape(str(path))}'?", "", reason).rstrip(".: "))
                remove_blocks(stage.objects[:])
            if any(map(_is_damaged, stage.objects)):
                reasons.append("A vertex has no sensible position")
                remove_blocks(stage.objects[:])
            if stage.objects:
                break
        else:
            self._unread[reasons[0] if reasons else "No object is in it"].append(copies[0].name)
            return []
        remove_blocks([it for it in stage.objects if _is_scenery(it, path)])
        objects = stage.objects[:]
        for obj in objects:
            if (match := re.fullmatch(r"(.*)\.\d{3}", obj.name)) and match[1] in names and not obj.get(NAME):
                obj[NAME] = match[1]
        for image in (it for it in bpy.data.images if it not in images and not it.packed_file):
            self._pack(image)
        if path.suffix.lower() == ".fbx":
            _mend({slot.material for obj in objects for slot in obj.material_slots if slot.material})
        return objects

    def _pack(self, image: Image) -> None:
        """Models often name a texture by its place on their author's disk, so the kit is searched for it."""
        if image.source != "FILE":
            return
        name = _file_name(image)
        stated = Path(bpy.path.abspath(image.filepath))
        if found := stated if stated.is_file() else self._files_below().get(name.casefold()):
            image.filepath = str(found)
            image.pack()
        elif name:
            self._missing.add(name)


@contextmanager
def importing(kit: Collection, tops: Sequence[Path]) -> Iterator[Importer]:
    """Gives an importer for a kit in these folders. Afterward, equal materials and images become one."""
    materials, images = set(bpy.data.materials), set(bpy.data.images)
    yield Importer(kit, tops)
    _merge({it: _content(it) for it in bpy.data.images if it not in images})
    _merge({it: material_state(it) for it in bpy.data.materials if it not in materials})


def _readers(path: Path, stage: bpy.types.Scene) -> list[Callable[[], object]]:
    """The ways to import a file, best first."""
    operators: Any = bpy.ops
    file = str(path)
    match path.suffix.lower():
        case ".fbx":
            older = partial(operators.import_scene.fbx, filepath=file, use_anim=False, use_image_search=False)
            # Only the importer that came with Blender 4.5 reads FBX files that are text.
            newer = [partial(operators.wm.fbx_import, filepath=file, use_anim=False)]
            return [older, *(newer if "fbx_import" in dir(operators.wm) else ())]
        case ".obj":
            return [partial(operators.wm.obj_import, filepath=file)]
        case ".blend":
            return [partial(_append, file, stage)]
    return [partial(_import_gltf, file, stage)]


def _import_gltf(file: str, stage: bpy.types.Scene) -> None:
    """Imports a file at the start of its first clip, and keeps it there. Else a door would stand ajar."""
    stage.frame_current = 0
    # The shape for a rig's bones is a sphere, which would become a part of the piece.
    bpy.ops.import_scene.gltf(filepath=file, disable_bone_shape=True)
    stage.frame_set(0)
    for clips in (
        it.animation_data for it in stage.objects if it.animation_data and it.animation_data.nla_tracks
    ):
        clips.action = None


def _is_damaged(obj: Object) -> bool:
    if not isinstance(obj.data, bpy.types.Mesh):
        return False
    # A value that is no number is not less than anything.
    return not (abs(array_of(obj.data.vertices, "co", np.float32, 3)) < _FURTHEST_VERTEX).all()


def _append(file: str, stage: bpy.types.Scene) -> None:
    """Brings the objects of a .blend file into a scene, but for those that another shows as an instance."""
    libraries: Any = bpy.data.libraries
    with libraries.load(file) as (held, wanted):
        wanted.objects = held.objects[:]
    objects = list(filter(None, wanted.objects))
    shown = {it for obj in objects if obj.instance_collection for it in obj.instance_collection.all_objects}
    for obj in (it for it in objects if it not in shown):
        stage.collection.objects.link(obj)


def _mend(materials: Iterable[Any]) -> None:
    """Undoes what other programs write into FBX files by mistake."""
    for material in filter(output_of, materials):
        nodes = material.node_tree.nodes
        for node in [it for it in nodes if it.type == "TEX_IMAGE" and it.image and not _file_name(it.image)]:
            nodes.remove(node)
        # They disagree on what transparency means, so an opaque material may come in clear.
        alpha = (shader := principled_of(material)) and shader.inputs["Alpha"]
        if alpha and not alpha.is_linked and alpha.default_value == 0:
            alpha.default_value = 1


def _file_name(image: Image) -> str:
    return re.split(r"[\\/]", image.filepath or image.name)[-1]


def _is_scenery(obj: Object, path: Path) -> bool:
    """Whether an object is a camera or a lamp that its author left in a working file."""
    is_working_file = path.suffix.lower() in (".fbx", ".blend")
    return is_working_file and obj.type in ("CAMERA", "LIGHT") and not obj.parent and not obj.children


def _pieces_in(obj: Object, folder: str, is_alone: bool) -> Iterator[tuple[Object, str]]:
    """The pieces at or below an object, each with the names of its groups."""
    if not len(whole := _corners(obj)):
        return
    parts = [it for child in obj.children if len(it := _corners(child))]
    is_empty = obj.type == "EMPTY" and not obj.instance_collection
    if is_empty and (is_alone or any(map(_is_group, obj.children)) or _is_spread(whole, parts)):
        for child in obj.children:
            yield from _pieces_in(
                child, f"{folder}/{meant_name(obj)}".lstrip("/"), is_alone and len(parts) == 1
            )
    else:
        yield obj, folder


def _is_group(obj: Object) -> bool:
    parts = [it for child in obj.children if len(it := _corners(child))] if obj.type == "EMPTY" else []
    return bool(parts) and _is_spread(np.vstack(parts), parts)


def _is_spread(whole: Floats, parts: Sequence[Floats]) -> bool:
    largest = max(float(np.ptp(it, axis=0).max()) for it in parts)
    return bool(np.ptp(whole, axis=0).max() > _SPREAD * largest)


def _corners(obj: Object) -> Floats:
    """Those of the bounds of all that has faces, at or below an object."""
    shown = (
        it for it in (obj, *obj.children_recursive) if it.type in WITH_SURFACES or it.instance_collection
    )
    return np.vstack(
        [np.empty((0, 3)), *(moved(np.array(it.bound_box), np.array(world_matrix(it))) for it in shown)]
    )


def _content(image: Image) -> object:
    packed: Any = image.packed_file
    pixels = (zlib.crc32(packed.data), packed.size) if packed else image.filepath or image.name
    return pixels, image.colorspace_settings and image.colorspace_settings.name


def _merge(states: Mapping[Image, object] | Mapping[Material, object]) -> None:
    first: dict[object, Any] = {}
    twins = [
        (block, kept) for block, state in states.items() if (kept := first.setdefault(state, block)) != block
    ]
    for block, kept in twins:
        block.user_remap(kept)
    remove_blocks([block for block, _ in twins])
