"""Brings a spec's kit into the file: from the starter kit, from folders of models, or from single files."""

import json
import math
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Collection, Object
from mathutils import Matrix, Vector

from ...generator import Diagnostic, GridSpec, Spec
from ...generator.api import kind_of
from ...generator.common.diagnostics import listed, quote
from ...generator.common.messages import Message, Phrase
from ...generator.common.steps import Steps, Stepwise
from ...generator.kits.starter import starter_models, starter_set
from ...generator.schema.shared_keys import KitSource
from ...generator.schema.values import Place, Table
from ..common.evaluation import remove_blocks
from ..common.names import NAME, meant_name
from ..levels.properties import unit_of
from ..sync.art.materials import Materials
from ..sync.art.meshes import new_mesh
from ..work.additions import undone
from ..work.errands import Work, errand
from .from_files import bad_kit, from_files, is_left_out, refuse_unknown
from .importing import FOLDER_KEY
from .pieces import MODULE_KEY, pieces_in, read_pieces, store_module_settings

# On a kit that was loaded: the keys of the `kit` table that it came from, as JSON.
ORIGIN_KEY = "undercroft_origin"
WARNINGS_KEY = "undercroft_warnings"
_NEW_KEY = "undercroft_new"


@Stepwise
def load_kit(spec: Spec | GridSpec, parent: Collection, unit: float) -> Work[Collection]:
    """Loads the spec's kit, for a scene that has `unit` meters in each of its units.

    If that raises `GenerationError`, the file is left as it was.
    """
    source = spec.kit or KitSource()
    with undone(only_on_failure=True) as mark:
        kit = yield from _load(spec, source, unit)
        if kit.session_uid >= mark:
            parent.children.link(kit)
            _prepare(kit, spec, source, unit)
        if not pieces_in(kit):
            raise bad_kit(
                spec, "collection", f"{quote(meant_name(kit))} holds no piece.", "Put meshes into it."
            )
        return kit


def is_new(kit: Collection) -> bool:
    """Whether it has just been loaded, and was not in the file before."""
    return bool(kit.get(_NEW_KEY))


def lay_out_kit(kit: Collection, obj: Object, corner: Vector) -> Steps[None]:
    """Puts a kit that was just loaded into the collection of a dungeon or fill, and west of the corner."""
    if not kit.pop(_NEW_KEY, None):
        return
    for holder in (*bpy.data.collections, *(it.collection for it in obj.users_scene)):
        if kit in holder.children[:]:
            holder.children.unlink(kit)
    obj.users_collection[0].children.link(kit)
    pieces = pieces_in(kit)
    unit = unit_of(obj)
    measured = yield from read_pieces.steps(pieces, unit)
    boxes = [it.bounds for it in measured.shapes.values()]
    steps = [math.ceil(max(float(high[it] - low[it]) for low, high in boxes) * 1.25 + 0.1) for it in (0, 1)]
    columns = math.ceil(math.sqrt(len(pieces) * steps[1] / steps[0]))
    corner = corner - Vector(((columns + 1) * steps[0], 0, 0)) / unit
    for number, piece in enumerate(pieces.values()):
        row, column = divmod(number, columns)
        piece.matrix_world.translation = (
            corner + Vector((column * steps[0], (row + 0.5) * steps[1], 0)) / unit
        )


def kit_warnings(kit: Collection | None) -> list[Diagnostic]:
    """What could not be read when the kit was loaded."""
    noted = json.loads(kit.get(WARNINGS_KEY, "[]")) if kit else ()
    return [Diagnostic("bad-kit", ("kit",), message, fix, severity="warning") for message, fix in noted]


def _load(spec: Spec | GridSpec, source: KitSource, unit: float) -> Work[Collection]:
    if not source.paths:
        return (yield from _starter(starter_set(spec, kind_of(spec).usual_starter_set())))
    paths = [spec.path(it) for it in source.paths]
    for path in (it for it in paths if not it.exists()):
        fix = Message("Check the path", Phrase.PATH_STARTS_AT_SPEC, ".")
        raise bad_kit(spec, "path", f"There is no {path}.", fix)
    if _is_one_blend(paths) and (source.collection or not (source.only or source.listed)):
        try:
            return (yield from _from_blend(spec, source, paths[0].resolve(), unit))
        except OSError as error:
            raise bad_kit(spec, "path", f"Blender cannot read {paths[0]}.", "Check that it opens.") from error
    kit, warnings = yield from from_files(spec, source, paths)
    kit[WARNINGS_KEY] = json.dumps([(it.message, it.fix) for it in warnings])
    return kit


def _is_one_blend(paths: list[Path]) -> bool:
    return len(paths) == 1 and paths[0].is_file() and paths[0].suffix.lower() == ".blend"


def _starter(name: str) -> Work[Collection]:
    models = yield from errand("Making the starter kit", starter_models, name)
    kit, materials = bpy.data.collections.new(f"{name} Kit"), Materials()
    for piece, (mesh, settings) in models.items():
        obj = bpy.data.objects.new(piece, new_mesh(piece, mesh, materials))
        obj[NAME] = piece
        store_module_settings(obj, settings)
        kit.objects.link(obj)
        yield None
    return kit


def _from_blend(spec: Spec | GridSpec, source: KitSource, path: Path, unit: float) -> Work[Collection]:
    def chosen(names: list[str]) -> str:
        if source.collection in names or (len(names) == 1 and not source.collection):
            return source.collection or names[0]
        message = (
            f"{path.name} has no collection {quote(source.collection)}."
            if source.collection
            else f"{path.name} has {len(names)} collections."
        )
        raise bad_kit(
            spec,
            "collection",
            message,
            f"Pick one of {listed(names)}." if names else "Put the pieces into one.",
        )

    if bpy.data.filepath and Path(bpy.data.filepath).resolve() == path:
        if source.scale != unit or source.skip or source.only or source.turn:
            raise bad_kit(
                spec,
                "path",
                "The kit is in the open file, and would be changed.",
                "Remove scale, turn, only and skip.",
            )
        return bpy.data.collections[chosen([it.name for it in bpy.data.collections if not it.library])]
    libraries: Any = bpy.data.libraries
    with libraries.load(str(path)) as (held, _):
        collections, objects = held.collections[:], held.objects[:]
    if not collections and not source.collection:
        return (yield from from_files(spec, source, [path]))[0]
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
    refuse_unknown(spec, source, dict.fromkeys(pieces_in(kit), ""))
    return kit


def _drop_unused(objects: set[Object]) -> None:
    """Those that the kit neither holds nor refers to."""
    data = {obj.data for obj in objects if obj.data}
    while unused := [obj for obj in objects if not obj.users]:
        objects = objects.difference(unused)
        remove_blocks(unused)
    remove_blocks([it for it in data if not it.users])


def _prepare(kit: Collection, spec: Spec | GridSpec, source: KitSource, unit: float) -> None:
    pieces = pieces_in(kit)
    if not source.paths:
        refuse_unknown(spec, source, dict.fromkeys(pieces, ""))
    bpy.context.evaluated_depsgraph_get()
    for name, obj in pieces.items():
        obj[NAME], obj[MODULE_KEY] = name, obj.get(MODULE_KEY, "{}")
        obj.hide_render = is_left_out(spec, source, name, obj.get(FOLDER_KEY, ""))
    resize_pieces(pieces.values(), source.scale / unit, source.turn)
    kit.hide_render, kit.use_fake_user, kit[_NEW_KEY] = True, False, True
    collection = source.collection if source.paths else starter_set(spec, kind_of(spec).usual_starter_set())
    paths = [str(spec.path(it).resolve()) for it in source.paths]
    origin = {"path": paths, "collection": collection, "scale": source.scale, "turn": source.turn}
    kit[ORIGIN_KEY] = json.dumps(origin | {"only": source.only or ["*"] * source.listed})


def resize_pieces(pieces: Iterable[Object], scale: float, turn: float) -> None:
    """Scales pieces about their origins, and turns them by so many degrees."""
    for obj in pieces if (scale, turn) != (1, 0) else ():
        place = Matrix.Translation(obj.matrix_basis.translation)
        change = Matrix.Rotation(math.radians(turn), 4, "Z") @ Matrix.Scale(scale, 4)
        obj.matrix_basis = place @ change @ place.inverted() @ obj.matrix_basis


def origin_of(kit: Collection) -> KitSource | None:
    """Where a kit was loaded from, with whole paths, if it was loaded."""
    return Place((), []).read(Table(KitSource), json.loads(kit[ORIGIN_KEY])) if kit.get(ORIGIN_KEY) else None
