"""Objects with their modifiers, parents and constraints applied, wherever they are kept."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from typing import Any

import bpy  # Outside Blender, bmesh exists only once bpy is loaded.

# isort: split
import bmesh
import numpy as np
from bpy.types import Object
from mathutils import Matrix
from numpy.typing import DTypeLike, NDArray

from ...generator.common.arrays import moved
from .hierarchy import differ, lineage, world_matrix

WITH_SURFACES = ("MESH", "CURVE", "SURFACE", "FONT")
# The kinds of instancer that repeat their children.
INSTANCING_CHILDREN = ("VERTS", "FACES")


def array_of(items: Any, field: str, kind: DTypeLike, width: int = 1) -> NDArray[Any]:
    """One field of all the items of a Blender collection, a row for each."""
    values = np.empty(len(items) * width, kind)
    items.foreach_get(field, values)
    return values.reshape(-1, width)


def remove_blocks(blocks: Sequence[Any]) -> None:
    """Removes data-blocks. Even for none, Blender would work out the relations of all objects again."""
    if blocks:
        bpy.data.batch_remove(blocks)


def local_copy(block: Any) -> Any:
    """A copy that belongs to this file. That of a library override would lose new properties when saved."""
    copy = block.copy()
    return copy.make_local(clear_liboverride=True) if copy.override_library else copy


def triangles_of(result: Object, place: Matrix) -> NDArray[np.float64]:
    """The corners of an evaluated object's triangles, at a place."""
    if not (mesh := result.to_mesh()):
        return np.empty((0, 3, 3))
    points = array_of(mesh.vertices, "co", np.float32, 3)
    corners = array_of(mesh.loop_triangles, "vertices", np.int32, 3)
    result.to_mesh_clear()
    return moved(points[corners], np.array(place))


def repeats_objects(obj: Object) -> bool:
    """Whether an object shows other objects on its vertices, its faces or its particles."""
    return obj.type == "MESH" and (
        obj.instance_type in INSTANCING_CHILDREN
        or any(
            it.settings and it.settings.render_type in ("OBJECT", "COLLECTION") for it in obj.particle_systems
        )
    )


def needs_stand_in(obj: Object, with_instances: bool) -> bool:
    """Whether `evaluated` must add a copy of an object to the scene."""
    is_left_out = not obj.visible_get() and not _is_as_stored(obj)
    return is_left_out or (with_instances and (_has_nodes(obj) or repeats_objects(obj)))


def _is_as_stored(obj: Object) -> bool:
    """Whether evaluating an object would change neither its shape nor its place."""
    has_plain_shape = obj.type == "EMPTY" or is_plain_mesh(obj)
    is_placed_plainly = not any(it.constraints or it.animation_data for it in lineage(obj))
    return has_plain_shape and is_placed_plainly and not differ(obj.matrix_world, world_matrix(obj))


def is_plain_mesh(obj: Object) -> bool:
    """Whether an object shows its mesh just as that is stored."""
    mesh = obj.data
    is_changed = obj.modifiers or obj.instance_type != "NONE"
    return isinstance(mesh, bpy.types.Mesh) and not (is_changed or mesh.is_editmode or mesh.shape_keys)


def _has_nodes(obj: Object) -> bool:
    return any(it.type == "NODES" for it in obj.modifiers)


@contextmanager
def evaluated(objects: Iterable[Object], with_instances: bool = False) -> Iterator[dict[Object, Object]]:
    """Gives each object's evaluated state. `with_instances` makes the instances that it shows a part of it.

    Blender evaluates only what is visible, so the rest get stand-ins.
    """
    scene, sources = bpy.context.scene, list(dict.fromkeys(objects))
    assert scene
    if not sources:
        yield {}
        return
    realized = [it for it in sources if with_instances and _has_nodes(it)]
    repeaters = [it for it in sources if with_instances and repeats_objects(it)]
    stand_ins = {it: it.copy() for it in sources if needs_stand_in(it, with_instances)}
    made: list[Any] = [
        *stand_ins.values(),
        *(twin for it in repeaters for twin in _repeated_twins(it, stand_ins[it])),
    ]
    try:
        for stand_in in made:
            stand_in.hide_viewport = False
            scene.collection.objects.link(stand_in)
        made += [realizer := _new_realizer()] if realized else []
        for obj in realized:
            modifier: Any = stand_ins[obj].modifiers.new("Undercroft", "NODES")
            modifier.node_group = realizer
        for obj in repeaters:
            whole = bpy.data.objects.new(obj.name, _with_instances(stand_ins[obj]))
            made += (whole, whole.data)
            whole.matrix_world = stand_ins[obj].matrix_world
            scene.collection.objects.link(whole)
            stand_ins[obj] = whole
        depsgraph = bpy.context.evaluated_depsgraph_get()
        shown = {obj: stand_ins.get(obj, obj) for obj in sources}
        yield {
            obj: it.evaluated_get(depsgraph) if it != obj or obj.visible_get() else obj
            for obj, it in shown.items()
        }
    finally:
        remove_blocks(made)


@contextmanager
def plain_copies(objects: Sequence[Object]) -> Iterator[dict[Object, Object]]:
    """For each object, a copy whose mesh holds all that the object shows. They last until the block ends."""
    copies: dict[Object, Any] = {}
    try:
        with evaluated(objects, with_instances=True) as results:
            for obj, result in results.items():
                copies[obj] = bpy.data.objects.new(obj.name, bpy.data.meshes.new_from_object(result))
        for obj, copy in copies.items():
            copy.matrix_world = world_matrix(obj)
            for index, slot in enumerate(obj.material_slots[: len(copy.data.materials)]):
                copy.data.materials[index] = slot.material
        yield copies
    finally:
        remove_blocks([it for copy in copies.values() for it in (copy, copy.data)])


def _repeated_twins(obj: Object, copy: Object) -> list[Object]:
    """Gives a copy of an object copies of the children that this repeats on its vertices or faces."""
    twins = []
    for child in obj.children if obj.instance_type in INSTANCING_CHILDREN else ():
        twins.append(twin := child.copy())
        twin.parent, twin.matrix_parent_inverse = copy, child.matrix_parent_inverse
    return twins


def _with_instances(obj: Object) -> bpy.types.Mesh:
    """A new mesh of a visible object together with all that it repeats."""
    depsgraph: Any = bpy.context.evaluated_depsgraph_get()
    own, whole = obj.evaluated_get(depsgraph), bmesh.new()
    materials = [it.material for it in obj.material_slots] or [None]
    mesh = bpy.data.meshes.new(obj.name)

    def add(result: Any, place: Matrix) -> None:
        if not (part := result.to_mesh()):
            return
        looks = [it.material and it.material.original for it in result.material_slots] or [None]
        materials.extend(it for it in looks if it not in materials)
        slots = array_of(part.polygons, "material_index", np.int32).ravel().clip(0, len(looks) - 1)
        part.polygons.foreach_set(
            "material_index", np.array([materials.index(it) for it in looks], np.int32)[slots]
        )
        part.transform(place)
        if place.is_negative:
            part.flip_normals()
        whole.from_mesh(part)
        result.to_mesh_clear()

    if obj.show_instancer_for_render:
        add(own, Matrix())
    for instance in depsgraph.object_instances:
        if instance.is_instance and instance.parent == own and instance.object.type == "MESH":
            add(instance.object, own.matrix_world.inverted_safe() @ instance.matrix_world)
    whole.to_mesh(mesh)
    whole.free()
    for material in materials:
        mesh.materials.append(material)
    return mesh


def _new_realizer() -> Any:
    """A node group that turns instances into real geometry."""
    tree: Any = bpy.data.node_groups.new("Undercroft", "GeometryNodeTree")
    for way in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=way, socket_type="NodeSocketGeometry")
    nodes = [
        tree.nodes.new(it) for it in ("NodeGroupInput", "GeometryNodeRealizeInstances", "NodeGroupOutput")
    ]
    for first, second in pairwise(nodes):
        tree.links.new(first.outputs[0], second.inputs[0])
    return tree
