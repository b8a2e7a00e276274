"""Brings a spec's kit into the file: from the starter kit, a .blend file or a folder of glTF files."""

import json
import math
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Collection, Object
from mathutils import Matrix, Vector

from ...generator import GenerationError, GridSpec, Spec
from ...generator.api import kind_of
from ...generator.common.diagnostics import listed, quote, refusal
from ...generator.common.messages import Message, Phrase
from ...generator.kits.shape import unknown_pieces
from ...generator.kits.starter import starter_pieces, starter_set
from ...generator.schema.shared_keys import MAX_PIECES, KitSource
from ..common.names import NAME, meant_name
from ..levels.properties import unit_of
from ..sync.art.materials import Materials
from ..sync.art.meshes import new_mesh
from .gltf_files import gltf_files, import_pieces
from .pieces import MODULE_KEY, pieces_in, read_pieces, store_module_settings

# On a kit that was loaded: the keys of the `kit` table that it came from, as JSON.
ORIGIN_KEY = "undercroft_origin"
_NEW_KEY = "undercroft_new"

_KINDS_OF_DATA = (
    "objects",
    "collections",
    "meshes",
    "materials",
    "images",
    "node_groups",
    "actions",
    "lights",
    "cameras",
)


@contextmanager
def loaded_kit(spec: Spec | GridSpec, parent: Collection, unit: float) -> Iterator[Collection]:
    """Loads the spec's kit, for a scene that has `unit` meters in each of its units.

    If that raises `GenerationError`, or the block raises, the file is left as it was.
    """
    source, before = spec.kit or KitSource(), _all_data()
    try:
        kit = _load(spec, source, unit)
        if kit not in before:
            parent.children.link(kit)
            _prepare(kit, spec, source, unit)
        if not pieces_in(kit):
            raise _bad_kit(
                spec, "collection", f"{quote(meant_name(kit))} holds no piece.", "Put meshes into it."
            )
        yield kit
    except BaseException:
        bpy.data.batch_remove(list(_all_data() - before))
        raise


def is_new(kit: Collection) -> bool:
    """Whether it has just been loaded, and was not in the file before."""
    return bool(kit.get(_NEW_KEY))


def lay_out_kit(kit: Collection, obj: Object, corner: Vector) -> None:
    """Puts a kit that was just loaded into the collection of a dungeon or fill, and west of the corner."""
    if not kit.pop(_NEW_KEY, None):
        return
    for holder in (*bpy.data.collections, *(it.collection for it in obj.users_scene)):
        if kit in holder.children[:]:
            holder.children.unlink(kit)
    obj.users_collection[0].children.link(kit)
    pieces = pieces_in(kit)
    unit = unit_of(obj)
    boxes = [it.bounds for it in read_pieces(pieces, unit).shapes.values()]
    steps = [math.ceil(max(float(high[it] - low[it]) for low, high in boxes) * 1.25 + 0.1) for it in (0, 1)]
    columns = math.ceil(math.sqrt(len(pieces) * steps[1] / steps[0]))
    corner = corner - Vector(((columns + 1) * steps[0], 0, 0)) / unit
    for number, piece in enumerate(pieces.values()):
        row, column = divmod(number, columns)
        piece.matrix_world.translation = (
            corner + Vector((column * steps[0], (row + 0.5) * steps[1], 0)) / unit
        )


def _all_data() -> set[bpy.types.ID]:
    return {block for kind in _KINDS_OF_DATA for block in getattr(bpy.data, kind)}


def _bad_kit(spec: Spec | GridSpec, key: str, message: str, fix: str) -> GenerationError:
    return refusal(message, fix, "bad-kit", ("kit", key), spec.file)


def _load(spec: Spec | GridSpec, source: KitSource, unit: float) -> Collection:
    if not source.path:
        return _starter(starter_set(spec, kind_of(spec).usual_starter_set()))
    path = spec.path(source.path)
    if not path.exists():
        raise _bad_kit(
            spec, "path", f"There is no {path}.", Message("Check the path", Phrase.PATH_STARTS_AT_SPEC, ".")
        )
    if path.is_file() and path.suffix.lower() == ".blend":
        try:
            return _from_blend(spec, source, path.resolve(), unit)
        except OSError as error:
            raise _bad_kit(spec, "path", f"Blender cannot read {path}.", "Check that it opens.") from error
    if not path.is_dir() or not (files := gltf_files(path)):
        fix = "Name a .blend file, or a folder with a .glb or .gltf file for each piece."
        raise _bad_kit(spec, "path", f"{path} holds no kit.", fix)
    if len(files) > MAX_PIECES:
        raise _bad_kit(spec, "path", f"{path} holds {len(files):,} pieces.", f"Use at most {MAX_PIECES:,}.")
    # A bought kit has hundreds of pieces, and themes name few.
    wanted = kind_of(spec).wanted_pieces() or set(files)
    _refuse_unknown(spec, wanted, files, "themes")
    _refuse_unknown(spec, source.skip, files, "kit", "skip")
    kit = bpy.data.collections.new(f"{path.resolve().name} Kit")
    import_pieces({name: it for name, it in files.items() if name in wanted - set(source.skip)}, kit)
    return kit


def _refuse_unknown(spec: Spec | GridSpec, names: Iterable[str], known: Iterable[str], *subject: str) -> None:
    if problems := list(unknown_pieces(sorted(names), known, subject)):
        raise GenerationError(replace(it, file=spec.file) for it in problems)


def _starter(name: str) -> Collection:
    kit, materials = bpy.data.collections.new(f"{name} Kit"), Materials()
    for piece in starter_pieces(name):
        obj = bpy.data.objects.new(piece.name, new_mesh(piece.name, piece.mesh(), materials))
        obj[NAME] = piece.name
        store_module_settings(obj, piece.settings)
        kit.objects.link(obj)
    return kit


def _from_blend(spec: Spec | GridSpec, source: KitSource, path: Path, unit: float) -> Collection:
    def chosen(names: list[str]) -> str:
        if source.collection in names or (len(names) == 1 and not source.collection):
            return source.collection or names[0]
        message = (
            f"{path.name} has no collection {quote(source.collection)}."
            if source.collection
            else f"{path.name} has {len(names)} collections."
        )
        raise _bad_kit(
            spec,
            "collection",
            message,
            f"Pick one of {listed(names)}." if names else "Put the pieces into one.",
        )

    if bpy.data.filepath and Path(bpy.data.filepath).resolve() == path:
        if source.scale != unit or source.skip:
            raise _bad_kit(
                spec, "path", "The kit is in the open file, and would be changed.", "Remove scale and skip."
            )
        return bpy.data.collections[chosen([it.name for it in bpy.data.collections if not it.library])]
    libraries: Any = bpy.data.libraries
    with libraries.load(str(path)) as (held, _):
        collections, objects = held.collections[:], held.objects[:]
    name, before = chosen(collections), set(bpy.data.objects)
    # Appending numbers the names that are taken. Asking for each object shows which one it became.
    with libraries.load(str(path)) as (_, wanted):
        wanted.collections, wanted.objects = [name], objects[:]
    kit: Collection = wanted.collections[0]
    for own, obj in zip(objects, wanted.objects, strict=True):
        if (
            obj
            and obj not in before
            and obj.name != own
            and not re.fullmatch(rf"{re.escape(str(obj.get(NAME)))}(\.\d+)?", own)
        ):
            obj[NAME] = own
    _drop_unused(set(bpy.data.objects) - before)
    return kit


def _drop_unused(objects: set[Object]) -> None:
    """Those that the kit neither holds nor refers to."""
    data = {obj.data for obj in objects if obj.data}
    while unused := [obj for obj in objects if not obj.users]:
        objects = objects.difference(unused)
        bpy.data.batch_remove(unused)
    bpy.data.batch_remove([it for it in data if not it.users])


def _prepare(kit: Collection, spec: Spec | GridSpec, source: KitSource, unit: float) -> None:
    pieces, path = pieces_in(kit), source.path and spec.path(source.path).resolve()
    if not (path and path.is_dir()):
        _refuse_unknown(spec, source.skip, pieces, "kit", "skip")
    bpy.context.evaluated_depsgraph_get()
    for name, obj in pieces.items():
        obj[NAME], obj[MODULE_KEY] = name, obj.get(MODULE_KEY, "{}")
        obj.hide_render = name in source.skip
        if source.scale != unit:
            obj.matrix_basis @= Matrix.Scale(source.scale / unit, 4)
    kit.hide_render, kit.use_fake_user, kit[_NEW_KEY] = True, False, True
    collection = source.collection if path else starter_set(spec, kind_of(spec).usual_starter_set())
    kit[ORIGIN_KEY] = json.dumps(
        {"path": path and str(path), "collection": collection, "scale": source.scale}
    )
