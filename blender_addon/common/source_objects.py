"""Finds the artist's objects that are to be copied."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from bpy.types import Object
from mathutils import Matrix

from ...generator.scene.nodes import HELPER_KINDS, KIND
from .evaluation import INSTANCING_CHILDREN
from .names import NAME

_DEEPEST_INSTANCE = 8
# The habits of Unreal's users, of Godot's, and of everyone else.
_HELPER_NAMES = {
    "collider": r"^U(BX|CP|CX|SP)_|(-(conv)?colonly|(^|[-_ .])colli(der|sion))[\d\s._]*$",
    "occluder": r"(-occonly|(^|[-_ .])occluder)[\d\s._]*$",
    "lod": r"(^|[-_ .])LOD_?0*[1-9]\d*(\.\d+)?$",
}


class SourceObject(NamedTuple):
    """An object to copy. `path` names the collection instances that it is in, outermost first."""

    obj: Object
    path: tuple[Object, ...] = ()

    def world(self, worlds: Mapping[Object, Matrix]) -> Matrix:
        """Where it shows, given the world matrix of each object."""
        place = worlds[self.obj]
        for instancer in reversed(self.path):
            assert instancer.instance_collection
            place = (
                worlds[instancer] @ Matrix.Translation(-instancer.instance_collection.instance_offset) @ place
            )
        return place


def helper_kind(obj: Object) -> str:
    """Whether an object is a collider, an occluder or a simpler level of detail, or else nothing.

    Its name counts only on a child: a piece may be called anything.
    """
    if kind := obj.get(KIND):
        return str(kind) if kind in HELPER_KINDS else ""
    name = obj.get(NAME, obj.name) if obj.type == "MESH" and obj.parent else ""
    return next((kind for kind, it in _HELPER_NAMES.items() if re.search(it, name, re.IGNORECASE)), "")


def _is_repeated(obj: Object) -> bool:
    """Whether its parent shows it on each vertex or face, and so not where it stands."""
    return bool(obj.parent and obj.parent.type == "MESH" and obj.parent.instance_type in INSTANCING_CHILDREN)


def sources_in(objects: list[Object]) -> list[SourceObject]:
    """These objects, and what their collection instances show."""

    def expanded(objects: list[Object], path: tuple[Object, ...]) -> Iterator[SourceObject]:
        for obj in (it for it in objects if (not it.hide_render or helper_kind(it)) and not _is_repeated(it)):
            yield SourceObject(obj, path)
            if (
                obj.instance_type == "COLLECTION"
                and obj.instance_collection
                and len(path) < _DEEPEST_INSTANCE
            ):
                yield from expanded(obj.instance_collection.all_objects[:], (*path, obj))

    return list(expanded(objects, ()))
