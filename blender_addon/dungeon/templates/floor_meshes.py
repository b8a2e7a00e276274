"""Reads a template's outline and marked doorways from its floor mesh."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from bpy.types import Object
from mathutils import Matrix, Vector
from numpy.typing import NDArray

from ....generator.common.plane import Point, Segment, lies_on, walls
from ....generator.dungeon.footprint import Footprint, footprint_of, snap
from ....generator.dungeon.spec import MAX_TEMPLATES, Platform
from ....generator.schema.player import meters
from ...common.evaluation import array_of
from ..properties import Template


@dataclass(frozen=True)
class FloorMesh:
    """What was read from a template's floor mesh.

    `frame` takes the template's meters to the world. `marked` has the stretches of each door rule.
    """

    footprint: Footprint
    frame: Matrix
    strays: list[Vector]
    marked: list[list[Segment]]


def read_floor_mesh(template: Template, floor: Object, cell: float, unit: float) -> FloorMesh:
    """Read the outline and the marked doorways of a floor. Raises `Rejected` if it has no usable outline.

    `floor` is the evaluated object, and `unit` the meters in one of Blender's units.
    """
    mesh: Any = floor.to_mesh()
    try:
        # Relative to the object's origin, so that moving the object cannot change the outline.
        points = array_of(mesh.vertices, "co", np.float32, 3) @ np.array(floor.matrix_world.to_3x3() * unit).T
        triangles = points[array_of(mesh.loop_triangles, "vertices", np.int32, 3)].astype(np.float64)
        edges = points[array_of(mesh.edges, "vertices", np.int32, 2)]
        marked = [edges[_marks(mesh, rule.attribute)] for rule in template.doors]
    finally:
        floor.to_mesh_clear()
    footprint = _footprint(triangles.tobytes(), cell)
    local = Matrix.Translation(footprint.origin) @ Matrix.Rotation(footprint.yaw, 4, "Z")
    turn, origin = np.array(local.to_3x3()), floor.matrix_world.to_translation()
    return FloorMesh(
        footprint,
        Matrix.Translation(origin) @ Matrix.Scale(1 / unit, 4) @ local,
        [origin + Vector((x, y, footprint.origin[2])) / unit for x, y in footprint.strays],
        [
            _stretches(snap(((it - footprint.origin) @ turn)[:, :, :2] / cell), footprint.ring)
            for it in marked
        ],
    )


def platforms_of(template: Template, floor: FloorMesh) -> dict[str, Platform]:
    """The platforms and pits that are built from a floor's heights, each named by its height."""
    found = floor.footprint.platforms if template.blockout and not template.is_corridor else {}
    return {
        platform_name(height): Platform(outline=tuple((it[:2], it[2:]) for it in boxes), height=height)
        for height, boxes in found.items()
    }


def platform_name(height: float) -> str:
    """What the platform at a height is called."""
    return meters(height)


@lru_cache(MAX_TEMPLATES)
def _footprint(triangles: bytes, cell: float) -> Footprint:
    return footprint_of(np.frombuffer(triangles).reshape(-1, 3, 3), cell)


def _marks(mesh: Any, name: str) -> NDArray[np.intp]:
    attribute = mesh.attributes.get(name)
    if attribute is None or attribute.domain != "EDGE":
        return np.empty(0, np.intp)
    return np.flatnonzero(array_of(attribute.data, "value", np.int32))


def _stretches(edges: NDArray[np.int64], ring: tuple[Point, ...]) -> list[Segment]:
    """The edges that lie on a wall, joined where they touch."""
    spans = sorted({(min(a, b), max(a, b)) for a, b in (map(tuple, it) for it in edges.tolist()) if a != b})
    stretches: list[Segment] = []
    for wall in walls(ring) if spans else ():
        runs: list[Segment] = []
        for low, high in (span for span in spans if lies_on(span, wall)):
            if runs and low <= runs[-1][1]:
                runs[-1] = runs[-1][0], max(high, runs[-1][1])
            else:
                runs.append((low, high))
        stretches += runs
    return stretches
