"""The `grid` table of a fill, from its box or its mesh."""

import math
from typing import Any, cast

import numpy as np
from bpy.types import Object
from mathutils import Matrix, Vector
from mathutils.bvhtree import BVHTree

from ...generator.common.arrays import Floats, Indices
from ...generator.common.diagnostics import quote
from ...generator.grid.constraint_spec import MAX_CELLS
from ...generator.schema.grid_values import DrawingKind
from ...generator.schema.values import Rejected
from ..common.evaluation import array_of, evaluated
from .properties import fill_of

Data = dict[str, Any]

# In cells. Rays go up slightly off the middles of cells, where a mesh's edges seldom run.
_ASIDE = (0.500131, 0.500073)
_STEP_PAST = 1e-4


def grid_data(obj: Object, pivot: Matrix) -> tuple[Data, Matrix]:
    """A fill's `grid` table, and where the grid's corner stands in the fill. Raises `Rejected`.

    `pivot` is what applying the fill's transform has taken from it.
    """
    fill = fill_of(obj)
    data: Data = {"order": fill.order, "budget": fill.budget or None}
    if fill.volume in ("box", "hex"):
        shape = "hex" if fill.volume == "hex" else "square"
        edges = (
            {"endless": True, "origin": fill.window_origin[:]}
            if fill.endless
            else {"wrap": sorted(fill.wrap)}
        )
        return data | {"size": fill.size[:], "shape": shape, **edges}, Matrix()
    if not fill.target:
        raise Rejected("The fill has no mesh.", "Pick one under Volume.")
    name = quote(fill.target.name)
    with evaluated([fill.target, obj]) as states:
        place = (states[obj].matrix_world @ pivot).inverted_safe() @ states[fill.target].matrix_world
        mesh: Any = states[fill.target].to_mesh()
        points = array_of(mesh.vertices, "co", np.float32, 3) @ np.array(place.to_3x3()).T + place.translation
        triangles = array_of(mesh.loop_triangles, "vertices", np.int32, 3)
        sizes, corners = (
            array_of(mesh.polygons, "loop_total", np.int32),
            array_of(mesh.loops, "vertex_index", np.int32),
        )
        states[fill.target].to_mesh_clear()
    if not len(sizes):
        raise Rejected(f"{name} has no faces.", "Pick another mesh.")
    if fill.volume == "surface":
        if others := int((sizes != 4).sum()):
            raise Rejected(
                f"{others:,} faces of {name} are no quads.",
                "Add a Subdivision Surface modifier, which makes quads.",
            )
        faces = corners.reshape(-1, 4)[:, :: -1 if place.is_negative else 1]
        return data | {
            "mesh": {"vertices": points.round(5).tolist(), "faces": faces.tolist(), "layers": fill.size[2]}
        }, Matrix()
    cell = np.array((fill.cell_size, fill.cell_depth or fill.cell_size, fill.cell_height or fill.cell_size))
    low = np.round(points.min(axis=0) / cell)
    return data | {"mask": _mask(points / cell - low, triangles, name)}, Matrix.Translation(low * cell)


def _mask(points: Floats, triangles: Indices, name: str) -> object:
    """The mask of the cells whose middles lie inside a mesh. `points` are in cells."""
    width, depth, layers = (max(round(it), 1) for it in points.max(axis=0).tolist())
    if width * depth * layers > MAX_CELLS:
        message = f"{name} is {width:,} by {depth:,} by {layers:,} cells, which is over {MAX_CELLS:,}."
        raise Rejected(message, "Shrink it, or use larger cells.", "over-limit")
    # The stubs say that it returns nothing.
    tree = cast(Any, BVHTree).FromPolygons(points.tolist(), triangles.tolist())
    inside = np.zeros((layers, depth, width), bool)
    for y, x in np.ndindex(depth, width):
        start, heights, turns = Vector((x + _ASIDE[0], y + _ASIDE[1], -1)), [], []
        while (hit := tree.ray_cast(start, (0, 0, 1)))[0] is not None:
            heights.append(hit[0].z)
            turns.append(math.copysign(1, hit[1].z))
            start.z = hit[0].z + _STEP_PAST * max(1, abs(hit[0].z) / 50)
        # Counting by the normals lets solids overlap or touch. Counting faces lets normals be wrong.
        if sum(turns) == 0:
            depths = np.cumsum([0, *turns])
        elif len(turns) % 2 == 0:
            depths = np.arange(len(turns) + 1) % 2
        else:
            raise Rejected(f"{name} is not closed, so it has no inside.", "Fill its holes.")
        inside[:, y, x] = depths[np.searchsorted(heights, np.arange(layers) + 0.5)] != 0
    if not inside.any():
        raise Rejected(f"No cell's middle lies inside {name}.", "Enlarge it, or use smaller cells.")
    return DrawingKind().write(
        tuple(tuple(map("".join, layer)) for layer in np.where(inside, "x", ".").tolist())
    )
