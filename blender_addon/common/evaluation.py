"""Objects with their modifiers, parents and constraints applied, wherever they are kept."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import pairwise
from typing import Any

import bpy
import numpy as np
from bpy.types import Object
from numpy.typing import DTypeLike, NDArray

WITH_SURFACES = ("MESH", "CURVE", "SURFACE", "FONT")


def array_of(items: Any, field: str, kind: DTypeLike, width: int = 1) -> NDArray[Any]:
    """One field of all the items of a Blender collection, a row for each."""
    values = np.empty(len(items) * width, kind)
    items.foreach_get(field, values)
    return values.reshape(-1, width)


def local_copy(block: Any) -> Any:
    """A copy that belongs to this file. That of a library override would lose new properties when saved."""
    copy = block.copy()
    return copy.make_local(clear_liboverride=True) if copy.override_library else copy


@contextmanager
def evaluated(objects: Iterable[Object], with_instances: bool = False) -> Iterator[dict[Object, Object]]:
    """Gives each object's evaluated state. `with_instances` makes those of its Geometry Nodes real.

    Blender evaluates only what is visible, so the rest get stand-ins.
    """
    scene, sources = bpy.context.scene, list(dict.fromkeys(objects))
    assert scene
    instancers = [
        it for it in sources if with_instances and any(modifier.type == "NODES" for modifier in it.modifiers)
    ]
    stand_ins = {obj: obj.copy() for obj in sources if obj in instancers or not obj.visible_get()}
    realizers = [_new_realizer()] if instancers else []
    try:
        for obj in instancers:
            modifier: Any = stand_ins[obj].modifiers.new("Undercroft", "NODES")
            modifier.node_group = realizers[0]
        for stand_in in stand_ins.values():
            stand_in.hide_viewport = False
            scene.collection.objects.link(stand_in)
        depsgraph = bpy.context.evaluated_depsgraph_get()
        yield {obj: stand_ins.get(obj, obj).evaluated_get(depsgraph) for obj in sources}
    finally:
        if stand_ins:
            bpy.data.batch_remove([*stand_ins.values(), *realizers])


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
