"""Blockout materials. Each is made once and then left alone, so that the artist's changes to it last."""

from typing import Any

import bpy

from ....generator.common.palette import linear, mixed
from ....generator.scene import texture
from ....generator.scene.mesh import ROUGHNESS, Material
from ...levels.properties import LevelSettings

# Marks the grid image, so that it is found again after it is renamed.
_GRID_KEY = "undercroft_grid"


class Materials:
    """Finds or makes blockout materials for one build. The settings, if any, remember them for the next."""

    def __init__(self, settings: LevelSettings | None = None) -> None:
        self._settings = settings
        self._found = {it.name: it.material for it in (settings.materials if settings else ()) if it.material}

    def get(self, description: Material) -> bpy.types.Material:
        """The material for this description."""
        name = description.name
        if name not in self._found:
            self._found[name] = _new_material(description)
            if self._settings:
                slots = self._settings.materials
                slot = next((it for it in slots if it.name == name), None) or slots.add()
                slot.name, slot.material = name, self._found[name]
        return self._found[name]


def _new_material(description: Material) -> bpy.types.Material:
    material = bpy.data.materials.new(description.name)
    material.use_backface_culling = True
    color = (*linear(description.color), 1.0)
    # Solid shading is dim, and dark trim would vanish against the viewport's background.
    in_viewport = mixed(description.color, (1, 1, 1), 0.95 if description.surface == "trim" else 0.15)
    material.diffuse_color, material.roughness = (*linear(in_viewport), 1.0), ROUGHNESS
    tree = node_tree_of(material)
    # By type, since Blender can translate the names of new nodes.
    shader: Any = next(node for node in tree.nodes if node.type == "BSDF_PRINCIPLED")
    shader.inputs["Roughness"].default_value = ROUGHNESS
    if description.is_plain:
        material.diffuse_color = shader.inputs["Base Color"].default_value = color
        if description.surface == "unseen":
            shader.inputs["Alpha"].default_value = 0
        if description.surface == "glow":
            shader.inputs["Emission Color"].default_value = color
            shader.inputs["Emission Strength"].default_value = 1.0
        return material
    grid: Any = tree.nodes.new("ShaderNodeTexImage")
    grid.image, grid.location = _grid_image(), (-520, 300)
    # The glTF exporter reads a texture multiplied by a color as baseColorTexture and baseColorFactor.
    tint: Any = tree.nodes.new("ShaderNodeMix")
    tint.data_type, tint.blend_type, tint.label, tint.location = "RGBA", "MULTIPLY", "Tint", (-220, 300)
    sockets = {socket.identifier: socket for socket in (*tint.inputs, *tint.outputs)}
    sockets["Factor_Float"].default_value = 1.0
    sockets["B_Color"].default_value = color
    tree.links.new(grid.outputs["Color"], sockets["A_Color"])
    tree.links.new(sockets["Result_Color"], shader.inputs["Base Color"])
    return material


def node_tree_of(owner: bpy.types.Material | bpy.types.World) -> bpy.types.NodeTree:
    """The nodes of a new material or world."""
    if bpy.app.version < (5, 0):
        owner.use_nodes = True
    assert owner.node_tree
    return owner.node_tree


def _grid_image() -> bpy.types.Image:
    for image in bpy.data.images:
        if image.get(_GRID_KEY) and not image.library:
            return image
    image = bpy.data.images.new(texture.NAME, texture.SIZE, texture.SIZE)
    image[_GRID_KEY] = True
    # The exporter passes a packed file on as it is, so the level is the same without Blender.
    content: Any = texture.grid_png()
    image.pack(data=content, data_len=len(content))
    image.source = "FILE"
    return image
