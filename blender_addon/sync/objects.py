"""Makes generated objects, and gives them their names, properties and places."""

from collections.abc import Iterable, Mapping
from typing import Any

import bpy
from bpy.types import Collection, Object
from mathutils import Matrix

from ...generator.scene.mesh import Mesh
from ...generator.scene.nodes import KIND
from ..common.evaluation import WITH_SURFACES, local_copy
from ..common.fields import set_if_changed
from ..common.hierarchy import lineage, place_in
from ..common.names import NAME, SHOWN_NAME, given_name, is_renamed
from .art.library import Library
from .art.materials import Materials
from .art.meshes import MeshMaker
from .clearing import remove_unused
from .edits.fingerprints import copy_settings, note_pointers, plain
from .wanted import Wanted

_IDENTITY = Matrix()
# The wires of a collider with more faces, such as a cave's, would hide what it stands for.
_CLEAR_WIRES = 48


def new_root(name: str, collection: Collection) -> Object:
    """The empty that a level's objects hang from."""
    root = bpy.data.objects.new(name, None)
    root[KIND], root[NAME] = "level", name
    collection.objects.link(root)
    return root


def new_object(wanted: Wanted, data: Any) -> Object:
    """An object with this data and the wanted name and properties. It is in no collection yet."""
    name, kind = given_name(wanted.extras), wanted.extras[KIND]
    obj = _copy_of(wanted.source, name, data) if wanted.source else bpy.data.objects.new(name, data)
    for key, value in wanted.extras.items():
        obj[key] = value
    if wanted.is_wire:
        is_dense = isinstance(wanted.mesh, Mesh) and len(data.polygons) > _CLEAR_WIRES
        obj.display_type = "BOUNDS" if is_dense and kind == "collider" else "WIRE"
    elif kind == "infill":
        obj.hide_select = True
    elif not data and not wanted.source:
        obj.empty_display_type = "ARROWS" if kind == "door" else "SPHERE" if kind == "key" else "PLAIN_AXES"
        obj.empty_display_size = 0.5
    return obj


def _copy_of(source: Object, name: str, data: Any) -> Object:
    """A copy that looks as the source does now, with nothing that would move or change it."""
    if source.type in WITH_SURFACES[1:]:
        obj = bpy.data.objects.new(name, data)
        copy_settings(source, obj)
        for key, value in source.items():
            obj[key] = value
    else:
        obj = local_copy(source)
        obj.name = name
        if obj.type == "MESH":
            set_if_changed(obj, data=data)
            obj.modifiers.clear()
    for key in [it for it in obj.keys() if it.startswith("undercroft_")]:  # noqa: SIM118
        del obj[key]
    obj.constraints.clear()
    # Each of these writes would have Blender work out the relations of all objects again.
    if obj.animation_data:
        obj.animation_data_clear()
    # What it showed as instances is in its mesh, or is copied beside it.
    set_if_changed(
        obj, instance_type="NONE", instance_collection=None, parent_type="OBJECT", hide_viewport=False
    )
    obj.delta_location, obj.delta_scale = (0, 0, 0), (1, 1, 1)
    obj.delta_rotation_euler, obj.delta_rotation_quaternion = (0, 0, 0), (1, 0, 0, 0)
    note_pointers(obj)
    return obj


def update_extras(obj: Object, given: Mapping[str, Any], wanted: Mapping[str, Any]) -> None:
    """Takes an object's properties from what it was given to what is wanted. The artist's changes win."""
    for key in given.keys() | wanted.keys():
        if (old := given.get(key)) != (new := wanted.get(key)) and plain(obj.get(key)) == old:
            if new is None:
                del obj[key]
            else:
                obj[key] = new


def give_name(obj: Object, name: str) -> None:
    """Names an object, unless the artist has renamed it."""
    if obj.name != name and not is_renamed(obj):
        obj.name = name
    obj[NAME] = name
    obj.pop(SHOWN_NAME, None)


def hang(obj: Object, holder: Object, place: Matrix) -> None:
    """Makes an object the holder's child, at this place relative to it."""
    if obj.parent != holder:
        obj.parent = holder
    obj.matrix_parent_inverse, obj.matrix_basis = _IDENTITY, place


def move(obj: Object, holder: Object, place: Matrix) -> None:
    """Puts an object at a place relative to one of its ancestors, and leaves its parent as it is."""
    assert obj.parent and holder in lineage(obj)
    hang(obj, obj.parent, place_in(obj.parent, holder, holder).inverted_safe() @ place)


def add_untracked(wanted: Iterable[Wanted], library: Library, holder: Object) -> list[Object]:
    """Makes objects that no level keeps track of, under the holder and in its collection."""
    wanted = list(wanted)
    meshes, collection = MeshMaker(wanted, library, Materials()), holder.users_collection[0]
    objects, latest = [], dict[Any, Object]()
    for it in wanted:
        obj = latest[it.key] = new_object(it, meshes.make(it) if it.mesh else it.shared_data)
        hang(obj, latest[it.parent] if it.parent else holder, it.matrix)
        collection.objects.link(obj)
        objects.append(obj)
    remove_unused(meshes.made())
    return objects
