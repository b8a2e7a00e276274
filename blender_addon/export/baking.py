"""Bakes procedural materials into images with Cycles, on copies of the objects."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import bpy
import numpy as np
from bpy.types import ID, Object

from ..common.evaluation import array_of, local_copy, plain_copies, remove_blocks
from ..common.names import NAME, meant_name
from ..common.shaders import output_of, principled_of
from ..common.stage import staged
from ..common.units import scene_unit
from .materials import BAKED_INPUTS, needs_baking

_PIXELS_IN_A_METER, _SIDES = 128, (128, 2048)
_MARGIN, _SAMPLES = 4, 4
_LAYER = "Undercroft Baked"
# Cycles' passes for a surface that is no Principled BSDF, by the input that each becomes.
_PASSES = {"Base Color": "DIFFUSE", "Roughness": "ROUGHNESS", "Normal": "NORMAL"}


@contextmanager
def baked_copies(objects: Sequence[Object]) -> Iterator[dict[Object, Object]]:
    """For each object, a copy whose procedural materials are images. All is removed when the block ends."""
    made: list[ID] = []
    with plain_copies(objects) as copies:
        try:
            for obj, copy in copies.items():
                with staged([copy]) as scene:
                    _configure(scene, copy)
                    for slot, own in enumerate(obj.material_slots):
                        if needs_baking(own.material):
                            _bake_slot(copy, slot, meant_name(obj), made)
            yield copies
        finally:
            remove_blocks(made)


def _configure(scene: Any, obj: Object) -> None:
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", _SAMPLES, False
    scene.view_layers[0].objects.active = obj
    obj.select_set(True)


def _bake_slot(obj: Any, slot: int, title: str, made: list[ID]) -> None:
    """Unwraps the faces of one material anew, and gives them a material of images in its place."""
    mesh, materials = obj.data, obj.data.materials[:]
    is_own = array_of(mesh.polygons, "material_index", np.int32).ravel() == slot
    if not is_own.any():
        return
    area = array_of(mesh.polygons, "area", np.float32).ravel()[is_own].sum()
    across = math.sqrt(area) * obj.matrix_world.median_scale * scene_unit() * _PIXELS_IN_A_METER
    side = int(np.clip(2 ** math.ceil(math.log2(max(across, 1))), *_SIDES))
    _unwrap(mesh, is_own, side)
    result = local_copy(materials[slot])
    made += (result, idle := bpy.data.materials.new("Undercroft Idle"))
    result.name = f"{materials[slot].name} on {title}"
    result.pop(NAME, None)
    # Cycles bakes every face, into the active image of its material. The others' faces have no area there.
    _add_target(idle, _new_image("Undercroft Idle", 1, made))
    for index in range(len(materials)):
        mesh.materials[index] = idle
    principled, images = principled_of(result), {}
    for name in [it for it in BAKED_INPUTS if principled.inputs[it].is_linked] if principled else _PASSES:
        images[name] = _new_image(f"{result.name} {name}", side, made, is_color="Color" in name)
        made.append(source := local_copy(materials[slot]))
        mesh.materials[slot] = source
        _bake(source, name, images[name])
    _wire(result, images)
    for index, material in enumerate(materials):
        mesh.materials[index] = result if index == slot else material
    _take_over_uvs(mesh, is_own)


def _unwrap(mesh: Any, is_own: Any, side: int) -> None:
    # The first layer stays the one that the materials read.
    for name in ("UVMap", _LAYER)[bool(mesh.uv_layers) :]:
        mesh.uv_layers.new(name=name, do_init=False)
    mesh.uv_layers.active = mesh.uv_layers[_LAYER]
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.reveal()
    bpy.ops.mesh.select_mode(type="FACE")
    bpy.ops.mesh.select_all(action="DESELECT")
    bpy.ops.object.mode_set(mode="OBJECT")
    mesh.polygons.foreach_set("select", is_own)
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.uv.smart_project(margin_method="FRACTION", island_margin=_MARGIN / side)
    bpy.ops.object.mode_set(mode="OBJECT")


def _new_image(name: str, side: int, made: list[ID], is_color: bool = True) -> Any:
    made.append(image := bpy.data.images.new(name, side, side, is_data=not is_color))
    return image


def _add_target(material: Any, image: Any) -> Any:
    if not material.node_tree:
        material.use_nodes = True
    node = material.node_tree.nodes.active = material.node_tree.nodes.new("ShaderNodeTexImage")
    node.image = image
    return node


def _bake(material: Any, name: str, image: Any) -> None:
    """Bakes one input. What feeds a Principled BSDF is baked as emission, which leaves it as it is."""
    principled, kind = principled_of(material), _PASSES.get(name)
    if principled and name != "Normal":
        tree, kind = material.node_tree, "EMIT"
        glow = tree.nodes.new("ShaderNodeEmission")
        tree.links.new(principled.inputs[name].links[0].from_socket, glow.inputs["Color"])
        tree.links.new(glow.outputs[0], output_of(material).inputs["Surface"])
    _add_target(material, image)
    operators: Any = bpy.ops
    operators.object.bake(type=kind, pass_filter={"COLOR"}, margin=_MARGIN, uv_layer=_LAYER, use_clear=False)


def _wire(material: Any, images: dict[str, Any]) -> None:
    """Makes a material read these images, each for the input that it is named after."""
    tree, principled = material.node_tree, principled_of(material)
    if not principled:
        principled = tree.nodes.new("ShaderNodeBsdfPrincipled")
        tree.links.new(principled.outputs[0], output_of(material).inputs["Surface"])
    for name, image in images.items():
        socket = _add_target(material, image).outputs["Color"]
        if name == "Normal":
            decoder = tree.nodes.new("ShaderNodeNormalMap")
            tree.links.new(socket, decoder.inputs["Color"])
            socket = decoder.outputs[0]
        tree.links.new(socket, principled.inputs[name])


def _take_over_uvs(mesh: Any, is_own: Any) -> None:
    """Moves the new UVs of some faces to the layer that a material reads by default."""
    usual = next(it for it in mesh.uv_layers if it.active_render)
    old, new = (array_of(it.uv, "vector", np.float32, 2) for it in (usual, mesh.uv_layers[_LAYER]))
    is_new = is_own.repeat(array_of(mesh.polygons, "loop_total", np.int32).ravel())
    usual.uv.foreach_set("vector", np.where(is_new[:, None], new, old).ravel())
    mesh.uv_layers.remove(mesh.uv_layers[_LAYER])
