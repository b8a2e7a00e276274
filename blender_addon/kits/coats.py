"""Reads the colors of a kit's pieces: from their textures, their materials and their vertices."""

from typing import Any

import numpy as np
from bpy.types import Image, Material

from ...generator.common.arrays import Floats, Indices
from ...generator.kits.views import Coat
from ..common.evaluation import array_of
from ..common.shaders import feeding, output_of, principled_of

_LARGEST_SIDE = 512
_UNPAINTED = (0.8, 0.8, 0.8)


class CoatReader:
    """Reads the coats of meshes, which share one list of images."""

    def __init__(self) -> None:
        self._numbers: dict[Image, int] = {}
        self._images: list[Floats] = []

    def read(self, mesh: Any, materials: list[Material | None], slots: Indices, corners: Indices) -> Coat:
        """The coat of a mesh's triangles, given the material slot and the corners of each."""
        tints, uvs = np.ones((*corners.shape, 3)), np.zeros((*corners.shape, 2))
        textures = np.full(len(corners), -1)
        if mesh.uv_layers:
            layer = next((it for it in mesh.uv_layers if it.active_render), mesh.uv_layers[0])
            uvs = array_of(layer.uv, "vector", np.float32, 2)[corners].astype(float)
        for slot, material in enumerate(materials):
            own, (color, nodes) = slots == slot, _base_color(material)
            if node := next(
                (it for it in nodes if it.type == "TEX_IMAGE" and it.image and it.image.size[0]), None
            ):
                textures[own] = self._number(node.image)
                for mapping in (it for it in feeding(node.inputs) if it.type == "MAPPING"):
                    scale, shift = (mapping.inputs[it].default_value[:2] for it in ("Scale", "Location"))
                    uvs[own] = uvs[own] * scale + shift
            elif mesh.color_attributes and (not material or any(it.type == "VERTEX_COLOR" for it in nodes)):
                tints[own] = _vertex_colors(mesh)[corners[own]]
            else:
                tints[own] = _in_srgb(np.array(color))
        return Coat(tints, uvs, textures, self._images)

    def joined(self, coats: list[Coat]) -> Coat:
        """The coat of the triangles of several meshes, in order."""
        tables = zip(*((it.tints, it.uvs, it.textures) for it in coats), strict=True)
        tints, uvs, textures = map(np.concatenate, tables)
        return Coat(tints, uvs, textures, self._images)

    def _number(self, image: Any) -> int:
        if image not in self._numbers:
            (width, height), self._numbers[image] = image.size, len(self._images)
            image.pixels.foreach_get(pixels := np.empty(width * height * image.channels, np.float32))
            stride = -(-max(width, height) // _LARGEST_SIDE)
            colors = pixels.reshape(height, width, -1)[
                ::stride, ::stride, [0, 1, 2] if image.channels > 2 else [0] * 3
            ]
            self._images.append(_in_srgb(colors.astype(float)) if image.is_float else colors.astype(float))
        return self._numbers[image]


def _base_color(material: Any) -> tuple[Any, list[Any]]:
    """A material's plain color, and the nodes that take its place."""
    if not (output := material and output_of(material)):
        return material.diffuse_color[:3] if material else _UNPAINTED, []
    shaders = [principled_of(material), *(it for it in feeding(output.inputs[:1]) if "Color" in it.inputs)]
    if not (shader := next(filter(None, shaders), None)):
        return material.diffuse_color[:3], []
    socket = shader.inputs["Base Color" if shader.type == "BSDF_PRINCIPLED" else "Color"]
    return (material.diffuse_color if socket.is_linked else socket.default_value)[:3], list(feeding([socket]))


def _vertex_colors(mesh: Any) -> Floats:
    """By corner."""
    layer = mesh.color_attributes[0]
    colors = array_of(layer.data, "color_srgb", np.float32, 4)[:, :3].astype(float)
    return (
        colors[array_of(mesh.loops, "vertex_index", np.int32).ravel()] if layer.domain == "POINT" else colors
    )


def _in_srgb(linear: Floats) -> Floats:
    """Near enough to tell colors apart."""
    return np.asarray(linear.clip(0, 1) ** (1 / 2.2), float)
