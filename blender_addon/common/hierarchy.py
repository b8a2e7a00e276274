"""Parents, children and the matrices between them."""

from collections import defaultdict
from collections.abc import Iterator

import bpy
from bpy.types import Object
from mathutils import Matrix


def lineage(obj: Object | None) -> Iterator[Object]:
    """The object, its parent, and so on."""
    while obj:
        yield obj
        obj = obj.parent


def children_by_parent() -> dict[Object, list[Object]]:
    """In one pass: `Object.children` searches the whole file each time."""
    children = defaultdict(list)
    for obj in bpy.data.objects:
        if obj.parent:
            children[obj.parent].append(obj)
    return children


def world_matrix(obj: bpy.types.Object) -> Matrix:
    """Blender does not keep `matrix_world` up to date for what is disabled or excluded."""
    if obj.visible_get():
        return obj.matrix_world
    return world_matrix(obj.parent) @ local_matrix(obj) if obj.parent else local_matrix(obj)


def local_matrix(obj: bpy.types.Object) -> Matrix:
    """Relative to its parent. Unlike `matrix_local`, this is right before Blender has evaluated the scene."""
    return obj.matrix_parent_inverse @ obj.matrix_basis if obj.parent else obj.matrix_basis.copy()


def descendants(root: bpy.types.Object) -> list[bpy.types.Object]:
    """Those that are in a scene: a deleted object lingers while something points to it."""
    return [obj for obj in root.children_recursive if obj.users_collection]


def rehang(obj: Object, parent: Object | None) -> None:
    """Hang an object from one of its ancestors, or from nothing, without moving it."""
    between = Matrix()
    for ancestor in lineage(obj.parent):
        if ancestor == parent:
            break
        between = local_matrix(ancestor) @ between
    inverse = between @ obj.matrix_parent_inverse
    obj.parent = parent
    if parent:
        obj.matrix_parent_inverse = inverse
    else:
        obj.matrix_basis = inverse @ obj.matrix_basis
