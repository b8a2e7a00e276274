"""Parents, children, collections and the matrices between them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import takewhile

import bpy
from bpy.types import Collection, Object
from mathutils import Matrix

MIRROR = Matrix.Diagonal((-1, 1, 1, 1))


def lineage(obj: Object | None) -> Iterator[Object]:
    """The object, its parent, and so on."""
    while obj:
        yield obj
        obj = obj.parent


def children_by_parent() -> dict[Object, list[Object]]:
    """The children of every object, in one pass. `Object.children` searches the whole file each time."""
    children = defaultdict(list)
    for obj in bpy.data.objects:
        if obj.parent:
            children[obj.parent].append(obj)
    return children


def collections_by_object() -> dict[Object, list[Collection]]:
    """The collections of every object that is in any, in one pass."""
    found: dict[Object, list[Collection]] = {}
    # Blender fills these by itself, with every object that has a rigid body.
    worlds = [scene.rigidbody_world for scene in bpy.data.scenes if scene.rigidbody_world]
    simulated = {it for world in worlds for it in (world.collection, world.constraints)}
    own = [it for it in bpy.data.collections if it not in simulated or _is_in_a_scene(it)]
    for collection in (*own, *(scene.collection for scene in bpy.data.scenes)):
        for obj in collection.objects:
            found.setdefault(obj, []).append(collection)
    return found


def _is_in_a_scene(collection: Collection) -> bool:
    return any(collection in scene.collection.children_recursive for scene in bpy.data.scenes)


def home_of(objects: Iterable[Object], collections: Mapping[Object, list[Collection]]) -> Collection:
    """The collection that holds the most of these objects."""
    return Counter(collection for obj in objects for collection in collections[obj]).most_common(1)[0][0]


def world_matrix(obj: bpy.types.Object) -> Matrix:
    """Where an object stands. Blender's `matrix_world` is stale for what is disabled or excluded."""
    if obj.visible_get():
        return obj.matrix_world
    return world_matrix(obj.parent) @ local_matrix(obj) if obj.parent else local_matrix(obj)


def local_matrix(obj: bpy.types.Object) -> Matrix:
    """An object's place relative to its parent. Unlike `matrix_local`, it is right before evaluation too."""
    return obj.matrix_parent_inverse @ obj.matrix_basis if obj.parent else obj.matrix_basis.copy()


def place_in(obj: Object, holder: Object, root: Object) -> Matrix:
    """An object's place relative to a holder, which need not be its parent. Both hang from the root."""
    if obj.parent == holder:
        return local_matrix(obj)
    places = [Matrix(), Matrix()]
    for index, start in enumerate((holder, obj)):
        for ancestor in takewhile(lambda it: it != root, lineage(start)):
            places[index] = local_matrix(ancestor) @ places[index]
    return places[0].inverted_safe() @ places[1]


def differ(one: Matrix, other: Matrix, tolerance: float = 1e-4) -> bool:
    """Whether two matrices differ by more than rounding."""
    if one == other:
        return False
    gap = one - other
    return max(gap[0].length, gap[1].length, gap[2].length) > tolerance


def descendants(root: bpy.types.Object) -> list[bpy.types.Object]:
    """All that hangs from an object, but for deleted objects, which linger while something points to them."""
    collections = collections_by_object()
    return [obj for obj in root.children_recursive if obj in collections]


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
