"""Objects with their modifiers, parents and constraints applied, wherever they are kept."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import bpy
from bpy.types import Object

WITH_SURFACES = ("MESH", "CURVE", "SURFACE", "FONT")


@contextmanager
def evaluated(objects: Iterable[Object]) -> Iterator[dict[Object, Object]]:
    """Blender evaluates only what is visible, so a hidden, excluded or linked object gets a stand-in."""
    scene, sources = bpy.context.scene, list(dict.fromkeys(objects))
    assert scene
    stand_ins = {obj: obj.copy() for obj in sources if not obj.visible_get()}
    try:
        for stand_in in stand_ins.values():
            stand_in.hide_viewport = False
            scene.collection.objects.link(stand_in)
        depsgraph = bpy.context.evaluated_depsgraph_get()
        yield {obj: stand_ins.get(obj, obj).evaluated_get(depsgraph) for obj in sources}
    finally:
        if stand_ins:
            bpy.data.batch_remove(list(stand_ins.values()))
