"""The one place that calls Blender's glTF exporter.

That takes time with each object, and more than in proportion. So it sees each mesh once, and of flat-shaded
meshes with nothing else to them, such as the blockout's, only the materials.
"""

import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import Material, Object

from ...generator.common.steps import Steps
from ...generator.export.gltf.from_scene import flat_mesh
from ...generator.export.gltf.reading import read_nodes
from ...generator.export.gltf.tree import Entry, GltfMesh, GltfNode
from ...generator.scene.mesh import Mesh
from ..common.evaluation import INSTANCING_CHILDREN, array_of, is_plain_mesh, plain_copies, repeats_objects
from ..common.hierarchy import world_matrix
from ..common.names import NAME, is_bookkeeping
from ..common.stage import staged
from .baking import baked_copies
from .extras import extras_of
from .materials import needs_baking

_NUMBER = "undercroft_number"


def give_meshes(shown: Sequence[tuple[GltfNode, Object]], with_looks: bool, bakes: bool) -> Steps[None]:
    """Gives each node its object's mesh, and children for what that object instances.

    Without looks, a plain mesh gets its shape alone. If it `bakes`, procedural materials become images.
    """
    alike: defaultdict[object, list[tuple[GltfNode, Object]]] = defaultdict(list)
    for node, obj in shown:
        is_own = obj.modifiers or obj.instance_type in INSTANCING_CHILDREN
        alike[obj if is_own else (obj.data, *_materials(obj))].append((node, obj))
        yield
    firsts = [group[0][1] for group in alike.values()]
    to_bake = [it for it in firsts if bakes and any(map(needs_baking, _materials(it)))]
    flat = {it for it in firsts if (_is_flat(it) if with_looks else is_plain_mesh(it))}.difference(to_bake)
    yield
    intricate = [it for it in firsts if it not in flat]
    materials = list(
        dict.fromkeys(it for obj in firsts if with_looks and obj in flat for it in _materials(obj) if it)
    )
    # The exporter would write what these repeat twice.
    repeaters = [it for it in intricate if repeats_objects(it) and it not in to_bake]
    with baked_copies(to_bake) as baked, plain_copies(repeaters) as plain:
        exported = _exported([baked.get(it) or plain.get(it) or it for it in intricate], materials)
    by_object = dict(zip(intricate, exported, strict=False))
    looks = {
        material: swatch.mesh.primitives[0].material
        for material, swatch in zip(materials, exported[len(intricate) :], strict=True)
        if swatch and swatch.mesh
    }
    for first, group in zip(firsts, alike.values(), strict=True):
        content = by_object.get(first)
        model = content.mesh if content else None if first in by_object else _flat(first, looks)
        for node, _ in group:
            node.mesh = model
            if content and content.children:
                _adopt(node, content)
        yield


def _materials(obj: Object) -> list[Material | None]:
    return [it.material for it in obj.material_slots]


def _is_flat(obj: Object) -> bool:
    mesh: Any = obj.data
    return is_plain_mesh(obj) and (
        not mesh.polygons
        or (mesh.normals_domain == "FACE" and not mesh.color_attributes and len(mesh.uv_layers) == 1)
    )


def _flat(obj: Object, looks: dict[Material, Entry | None]) -> GltfMesh | None:
    mesh: Any = obj.data
    if not mesh.polygons:
        return None
    description = Mesh(
        array_of(mesh.attributes["position"].data, "vector", np.float32, 3),
        array_of(mesh.attributes[".corner_vert"].data, "value", np.int32).ravel(),
        array_of(mesh.polygons, "loop_start", np.int32).ravel(),
        array_of(mesh.uv_layers[0].uv, "vector", np.float32, 2)
        if mesh.uv_layers
        else np.zeros((len(mesh.loops), 2), np.float32),
        array_of(mesh.polygons, "material_index", np.int32).ravel(),
        (),
    )
    triangles = array_of(mesh.loop_triangles, "loops", np.int32, 3)
    materials = [looks.get(it) if it else None for it in _materials(obj)] or [None]
    model = flat_mesh(mesh.name, description, triangles, materials)
    return model and replace(model, extras=extras_of(mesh))


def _adopt(node: GltfNode, content: GltfNode) -> None:
    shift = node.matrix @ np.linalg.pinv(content.matrix)
    for instance in content.family()[1:]:
        node.children.append(replace(instance, matrix=shift @ instance.matrix, children=[]))


def _exported(objects: Sequence[Object], materials: Sequence[Material]) -> list[GltfNode | None]:
    """For each of the objects, and then for each material."""
    if not objects and not materials:
        return []
    with (
        _stand_ins(objects, materials) as stand_ins,
        staged(stand_ins),
        tempfile.TemporaryDirectory() as folder,
    ):
        bpy.ops.export_scene.gltf(
            filepath=str(path := Path(folder, "meshes.glb")),
            export_format="GLB",
            export_yup=False,
            use_active_scene=True,
            export_extras=True,
            export_apply=True,
            export_gn_mesh=True,
            export_image_webp_fallback=True,
            export_skins=False,
            export_morph=False,
            export_animations=False,
            # Otherwise the exporter changes the frame, which undoes unkeyed changes to animated objects.
            export_current_frame=True,
        )
        found = {it.extras.get(_NUMBER): it for it in read_nodes(path.read_bytes())}
    for node in (it for top in found.values() for it in top.family()):
        _drop_own_keys(node)
    return [found.get(number) for number in range(len(objects) + len(materials))]


def _drop_own_keys(node: GltfNode) -> None:
    tables = [node.extras]
    if node.mesh:
        tables += (
            node.mesh.extras,
            *(it.material.data.get("extras", {}) for it in node.mesh.primitives if it.material),
        )
    for extras in tables:
        for key in [it for it in extras if it == NAME or is_bookkeeping(it)]:
            del extras[key]


@contextmanager
def _stand_ins(objects: Sequence[Object], materials: Sequence[Material]) -> Iterator[list[Object]]:
    made: list[Object] = []
    meshes = []
    try:
        for obj in objects:
            made.append(copy := obj.copy())
            copy.animation_data_clear()
            copy.constraints.clear()
            # A modifier may refer to where other objects stand.
            copy.parent, copy.matrix_world = None, world_matrix(obj)
            copy.hide_viewport = copy.hide_render = False
            if copy.type == "MESH" and getattr(copy.data, "shape_keys", None):
                # Without a modifier, the exporter would take the basis.
                idle: Any = copy.modifiers.new("Undercroft", "DISPLACE")
                idle.strength = 0
            copy.instance_type = "NONE"
        for material in materials:
            meshes.append(mesh := bpy.data.meshes.new("Undercroft Swatch"))
            mesh.from_pydata(np.eye(3).tolist(), [], [(0, 1, 2)])
            mesh.uv_layers.new()
            mesh.materials.append(material)
            made.append(bpy.data.objects.new(mesh.name, mesh))
        for number, obj in enumerate(made):
            obj[_NUMBER] = number
        yield made
    finally:
        bpy.data.batch_remove([*made, *meshes])
