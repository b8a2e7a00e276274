"""Reads the state of the artist's objects that are copied into a level."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import bpy
from bpy.types import ID, Object
from mathutils import Matrix

from ...common.clips import has_clips
from ...common.evaluation import WITH_SURFACES, repeats_objects
from ...common.names import NAME
from ..edits.fingerprints import (
    SettingsReader,
    checksum_of,
    custom_properties,
    mesh_fingerprint,
    modifier_states,
    nested_trees,
    plain,
    pointers_of,
)


class SourceState(NamedTuple):
    """Where a source object stands, and checksums of the settings and the mesh that a copy of it gets.

    If it `is_baked`, a copy cannot share its data, and gets a mesh with the modifiers applied.
    """

    world: Matrix
    settings: int
    shape: int
    is_baked: bool
    has_clips: bool


def read_states(evaluated: Mapping[Object, Object]) -> dict[Object, SourceState]:
    """The state of each object, given what it evaluates to."""
    reader, states = SettingsReader(), {}
    for obj, result in evaluated.items():
        materials = [(slot.link, slot.material and slot.material.name) for slot in obj.material_slots]
        settings: list[Any] = [
            obj.type,
            reader.fingerprint(obj, custom_properties(obj, (NAME,)), with_stacks=False),
        ]
        settings += plain(pointers_of(obj))
        is_baked = obj.type in WITH_SURFACES and bool(
            obj.type != "MESH"
            or obj.modifiers
            or repeats_objects(obj)
            or getattr(obj.data, "shape_keys", None)
        )
        shape: list[Any] = [materials]
        if is_baked:
            mesh = result.to_mesh()
            shape += modifier_states(obj), mesh and mesh_fingerprint(obj, mesh)
            result.to_mesh_clear()
        elif obj.type == "MESH":
            shape.append(mesh_fingerprint(obj))
        states[obj] = SourceState(
            result.matrix_world.copy(), checksum_of(settings), checksum_of(shape), is_baked, has_clips(obj)
        )
    return states


def blocks_behind(obj: Object) -> list[ID]:
    """The object and the data-blocks whose changes reach a copy of it."""
    groups = [
        it.node_group for it in obj.modifiers if isinstance(it, bpy.types.NodesModifier) and it.node_group
    ]
    return [obj, *filter(None, [obj.data]), *(tree for group in groups for tree in nested_trees(group))]
