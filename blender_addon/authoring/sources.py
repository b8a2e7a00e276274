"""Finds the artist's objects that are to be copied."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import bpy
from bpy.types import Object
from mathutils import Matrix

_DEEPEST_INSTANCE = 8


class Source(NamedTuple):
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


def sources_in(objects: list[Object]) -> list[Source]:
    """These objects, and what their collection instances show."""

    def expanded(objects: list[Object], path: tuple[Object, ...]) -> Iterator[Source]:
        for obj in (it for it in objects if not it.hide_render):
            yield Source(obj, path)
            if (
                obj.instance_type == "COLLECTION"
                and obj.instance_collection
                and len(path) < _DEEPEST_INSTANCE
            ):
                yield from expanded(obj.instance_collection.all_objects[:], (*path, obj))

    return list(expanded(objects, ()))


def children_by_parent() -> dict[Object, list[Object]]:
    """In one pass: `Object.children` searches the whole file each time."""
    children = defaultdict(list)
    for obj in bpy.data.objects:
        if obj.parent:
            children[obj.parent].append(obj)
    return children
