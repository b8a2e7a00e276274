"""A cave's meshes, within its budget of triangles, and the convex solids that collide in their place."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ...common.arrays import Floats
from ...common.plane import Point
from ...scene.collision.prisms import convex_parts
from ...scene.mesh import UNSEEN, Material, Mesh
from ...scene.meshing.blocks import Prism, prism_mesh
from ..heights.relief import height_on
from ..level import Door, PlacedRoom, Slope
from ..spec import Spec
from .floor import open_floor
from .rock import GROUND, ROCK, Rock
from .site import Site

_MOST_TRIES = 6
# In meters. It is thin, since the floor may rise right behind it.
_LINTEL = 0.02
# Triangles for each square step of floor, and for each step of wall, as a first guess.
_PER_AREA, _PER_LENGTH = 3.6, 30


@dataclass(frozen=True)
class Cave:
    """A cave's body, its roof if the level has ceilings, its collider and its open floor."""

    body: Mesh
    roof: Mesh | None
    collider: Mesh
    floor: BaseGeometry

    @cached_property
    def ground(self) -> Floats:
        """The triangles of its floor."""
        return _triangles(self.body, GROUND)

    @cached_property
    def rock(self) -> Floats:
        """Those of its walls."""
        return _triangles(self.body, ROCK)

    @cached_property
    def roof_faces(self) -> Floats:
        """Those of its roof that are seen from inside."""
        return _triangles(self.roof, ROCK) if self.roof else np.empty((0, 3, 3))


def _triangles(mesh: Mesh, material: Material) -> Floats:
    corners = mesh.corners.reshape(-1, 3)[mesh.face_materials == mesh.materials.index(material)]
    return np.asarray(mesh.vertices[corners], float)


def cave_meshes(
    spec: Spec,
    room: PlacedRoom,
    doors: Sequence[Door],
    others: Sequence[Sequence[Point]],
    slab: float,
    frame: Floats,
) -> Cave:
    """A cave in the `frame` of its node."""
    site, budget = Site(spec, room, doors, others, frame[:2, 3]), spec.caves.triangles
    area, length = _PER_AREA * site.own.area, _PER_LENGTH * site.own.length
    step = max(spec.caves.resolution, (length + (length**2 + 4 * area * budget) ** 0.5) / (2 * budget))
    for _ in range(_MOST_TRIES):
        floor = open_floor(site, round(step, 3))
        rock = Rock(site, floor.fine, round(step, 3), slab)
        meshes = [rock.body(), *([rock.roof()] if spec.build.ceilings else [])]
        if (count := sum(len(it.face_starts) for it in meshes)) <= budget:
            break
        step *= 1.15 * count / budget
    meshes.append(prism_mesh(list(_solids(site, floor.coarse, slab)), UNSEEN))
    body, *roof, collider = (
        replace(it, vertices=(it.vertices @ frame[:3, :3]).astype(np.float32)) for it in meshes
    )
    return Cave(
        body,
        roof[0] if roof else None,
        collider,
        shapely.transform(floor.fine, lambda it: it @ frame[:2, :2]),
    )


def _solids(site: Site, floor: BaseGeometry, slab: float) -> Iterator[Prism]:
    """Level floors and plain ramps, upright walls, and a flat roof."""
    sections, height = site.sections(), site.room.ceiling_height
    lowest = min(it.floor for _, it in sections)
    for area, (_, level, _, slope) in sections:

        def ground(ring: Floats, level: float = level, slope: Slope | None = slope) -> Floats:
            return np.array(
                [height_on(slope, *it) if slope else level for it in site.in_cells(ring).tolist()]
            )

        for ring in _convex(area):
            yield Prism(ring, (ground(ring) if site.is_tunnel else lowest) - slab, ground(ring))
        if site.is_tunnel:
            yield from (Prism(it, ground(it), ground(it) + height) for it in _convex(area.difference(floor)))
            roofs = _convex(area) if site.spec.build.ceilings else ()
            yield from (Prism(it, ground(it) + height, ground(it) + height + slab) for it in roofs)
    if not site.is_tunnel:
        yield from (Prism(it, lowest, height) for it in _convex(site.claim.difference(floor)))
        yield from (
            Prism(it, height, height + slab) for it in _convex(site.claim) if site.spec.build.ceilings
        )
        for mouth in (it for it in site.mouths if it.drops):
            yield from (Prism(it, lowest, mouth.sill) for it in _convex(mouth.throat(site.skin)))
    for mouth in site.mouths if site.spec.build.ceilings else ():
        lintel, top = mouth.sill + site.spec.build.door_height, height + mouth.sill * site.is_tunnel
        yield from (Prism(it, lintel, top) for it in _convex(mouth.throat(_LINTEL)) if lintel < top)


def _convex(area: BaseGeometry) -> Iterator[Floats]:
    for part in shapely.get_parts(shapely.get_parts(area)):
        yield from convex_parts(part) if part.area > 1e-4 else ()
