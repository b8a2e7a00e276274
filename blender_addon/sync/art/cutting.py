"""Cuts the artist's meshes at planes."""

from collections.abc import Sequence
from typing import Any

import bpy  # Outside Blender, bmesh exists only once bpy is loaded.

# isort: split
import bmesh
from mathutils import Vector

from ....generator.scene.nodes import Plane
from ...common.evaluation import local_copy


def cut(source: bpy.types.Mesh, cuts: Sequence[Plane], keeps_all: bool = False) -> bpy.types.Mesh:
    """A copy of the mesh without what lies beyond the planes, or if it `keeps_all`, only split at them.

    The cut is left open, since it lies inside a wall.
    """
    mesh: Any = local_copy(source)
    mesh.name, mesh.use_fake_user = f"{source.name} cut", False
    editable: Any = bmesh.new()
    editable.from_mesh(mesh)
    for *direction, offset in cuts:
        normal = Vector(direction)
        whole = [*editable.verts, *editable.edges, *editable.faces]
        on_plane = normal * (-offset / normal.length_squared)
        bmesh.ops.bisect_plane(
            editable,
            geom=whole,
            dist=1e-4,
            plane_co=on_plane,
            plane_no=normal.normalized(),
            clear_outer=not keeps_all,
        )
    editable.to_mesh(mesh)
    editable.free()
    made: bpy.types.Mesh = mesh
    return made
