"""A fill's fields from and to spec data, with the curves and meshes that they are measured on."""

import json
from collections.abc import Mapping
from contextlib import suppress
from itertools import pairwise
from typing import Any, NamedTuple, cast

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Matrix, geometry
from mathutils.bvhtree import BVHTree

from ....generator import GridSpec
from ....generator.common.arrays import Floats, moved
from ....generator.common.diagnostics import quote
from ....generator.grid.cells import spots_of
from ....generator.grid.fields.spec import MAX_POINTS
from ....generator.schema.values import Rejected
from ...common.evaluation import evaluated, triangles_of
from ...common.hierarchy import world_matrix
from ...common.names import cleaned, split_tags, unused
from ..properties import Fill

Data = dict[str, Any]

_POINTS_PER_SEGMENT = 12


class Ruler(NamedTuple):
    """Measures the scene's objects in the grid of a spec. `frame` leads from the scene to its meters."""

    spec: GridSpec
    frame: Matrix

    def points_of(self, obj: Object | None, text: str) -> list[list[Any]]:
        """The points along a curve, or the place of another object, or else those in a text."""
        if not obj:
            return [[_number(it) for it in point.split()] for point in split_tags(text, may_repeat=True)]
        own = _along(obj) if obj.type == "CURVE" else np.zeros((1, 3))
        points = moved(own, np.array(self.frame @ world_matrix(obj))) / self.spec.build.cell_size
        found: list[list[Any]] = points[:: 1 + len(points) // MAX_POINTS].round(3).tolist()
        return found

    def heights_of(self, obj: Object | None) -> list[list[float]]:
        """The values under which a Ground constraint fills each column up to a mesh."""
        if not obj or obj.type != "MESH" or self.spec.grid.mesh:
            raise Rejected("A terrain field needs a mesh, over a flat grid.", "Pick one under Fields.")
        with evaluated([obj]) as states:
            triangles = triangles_of(states[obj], self.frame @ world_matrix(obj))
        # The stubs say that it returns nothing.
        tree = cast(Any, BVHTree).FromPolygons(
            triangles.reshape(-1, 3).tolist(), np.arange(triangles.size // 3).reshape(-1, 3).tolist()
        )
        (width, depth, layers), build = self.spec.grid.extent, self.spec.build
        spots = spots_of(self.spec, np.indices((1, depth, width)).reshape(3, -1).T[:, ::-1]) * build.cell_size
        top = triangles[:, :, 2].max(initial=0) + 1
        hits = (tree.ray_cast((x + 1e-4, y + 2e-4, top), (0, 0, -1))[0] for x, y, _ in spots.tolist())
        tops = np.array([it.z if it else 0 for it in hits]) / build.layer_height - 1
        found: list[list[float]] = (
            (tops / max(layers - 1, 1)).clip(0, 1).round(4).reshape(depth, width)[::-1].tolist()
        )
        return found


def fields_data(fill: Fill, ruler: Ruler) -> dict[str, Data]:
    """The fields as spec data. Raises `Rejected`."""
    found: dict[str, Data] = {}
    for field in fill.fields:
        data: Data = {key: getattr(field, key) for key in ("kind", "size", "radius", "rough")} | {
            "range": field.range[:]
        }
        if field.kind in ("gradient", "distance"):
            points = ruler.points_of(field.source, field.points)
            data["points"] = (
                [points[0], points[-1]] if field.kind == "gradient" and len(points) > 2 else points
            )
        elif field.kind == "image":
            data["image"] = bpy.path.abspath(field.image) or None
        elif field.kind == "values":
            data["values"] = json.loads(field.painted)
        elif field.kind == "terrain":
            data |= {"kind": "values", "values": ruler.heights_of(field.source)}
        found[unused(cleaned(field.name).strip() or "field", found)] = data
    return found


def add_fields(fill: Fill, spec: GridSpec, stated: Mapping[str, Data]) -> None:
    """Adds a spec's fields to a fill. `stated` is their data."""
    for name, source in spec.fields.items():
        (field := fill.fields.add()).name = name
        for key in ("kind", "size", "radius", "rough", "range"):
            setattr(field, key, getattr(source, key))
        field.points, field.painted = text_of(source.points), json.dumps(stated[name].get("values", ["0"]))
        field.image = str(spec.path(source.image).resolve()) if source.image else ""


def text_of(points: Any) -> str:
    """Points as they are typed."""
    return ", ".join(" ".join(f"{it:g}" for it in point[: 3 if any(point[2:]) else 2]) for point in points)


def _number(word: str) -> float | str:
    """A word as a number if it is one. Anything else is left for the spec's reader to name."""
    with suppress(ValueError):
        return float(word)
    return word


def _along(obj: Any) -> Floats:
    if len(obj.data.splines) != 1:
        raise Rejected(
            f"{quote(obj.name)} is not one spline.", "Separate its splines into objects of their own."
        )
    (spline,) = obj.data.splines
    knots = [*(spline.bezier_points or spline.points)]
    knots += knots[:1] * spline.use_cyclic_u
    if spline.type == "BEZIER" and len(knots) > 1:
        pieces = (
            geometry.interpolate_bezier(a.co, a.handle_right, b.handle_left, b.co, _POINTS_PER_SEGMENT)
            for a, b in pairwise(knots)
        )
        return np.array([it for piece in pieces for it in piece])
    points = np.array([it.co[:3] for it in knots]).reshape(-1, 3)
    # Cutting its corners comes as near to a NURBS curve as a cell can tell.
    for _ in range(3 * (spline.type == "NURBS")):
        cut = np.stack(
            (0.75 * points[:-1] + 0.25 * points[1:], 0.25 * points[:-1] + 0.75 * points[1:]), axis=1
        )
        points = np.concatenate((points[:1], cut.reshape(-1, 3), points[-1:]))
    return points
