"""Shapes the open floor of a cave, as far from its room's outline as leaves every way open."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ...common.arrays import Floats, unit
from ...common.noise import swell
from ...common.plane import beyond
from .site import MARGIN, Site

# How strongly a cave is shaped, in one attempt after another.
_STRENGTHS = (1, 0.6, 0.3)
# In meters: the widest rounding and the deepest bite out of a cavern, and how far a collider may stray.
_ROUNDEST, _DEEPEST, _COARSE = 3.5, 4.0, 0.16
_AREA_PER_PILLAR, _TRIANGLES_PER_PILLAR, _MOST_PILLARS = 55, 500, 24
_LEAST_PILLAR, _LARGEST_PILLAR = 0.55, 1.0


class CaveFloor(NamedTuple):
    """Where a cave is open at its floor: as it is seen, and with fewer corners for its collider."""

    fine: BaseGeometry
    coarse: BaseGeometry


def open_floor(site: Site, step: float) -> CaveFloor:
    """A cave's floor, with corners about a `step` apart."""
    inner = site.inside(site.claim)
    throats = shapely.union_all([it.throat(site.skin + 2 * _COARSE) for it in site.mouths])

    def finished(area: BaseGeometry, tolerance: float) -> BaseGeometry:
        whole = shapely.set_precision(area.simplify(tolerance).intersection(inner).union(throats), 1e-3)
        parts = [it for it in shapely.get_parts(whole) if it.area]
        return min(parts, key=shapely.Point(site.anchor).distance, default=shapely.Polygon())

    plain = finished(site.inside(site.own), 0)
    wanted = _reached(site, plain, site.spec.player.clear_width)
    for strength in _STRENGTHS:
        area = (_tunnel if site.is_tunnel else _cavern)(site, inner, strength, step)
        coarse = finished(area, _COARSE)
        if _reached(site, coarse, site.spec.player.ample_slanted_width) >= wanted:
            return CaveFloor(finished(area, step / 12), coarse)
    return CaveFloor(plain, plain)


def _reached(site: Site, area: BaseGeometry, width: float) -> set[int]:
    """The doors and slopes that ways of this width lead to from the anchor, by number. The anchor is 0."""
    floor = area.difference(site.brinks.buffer(0.01)).difference(site.obstacles)
    half = site.spec.player.clear_width / 2 - 1e-3
    # A doorway and a flight are as wide as they are.
    slopes = [site.placed(shapely.box(*it.box)) for it in site.room.slopes if not site.is_tunnel]
    fixed = shapely.union_all([*(it.throat(site.skin + site.cell) for it in site.mouths), *slopes])
    free = floor.buffer(1e-3 - width / 2, 4).union(floor.buffer(-half, 4).intersection(fixed))
    fronts = (it.front(site.skin + half + 0.05) for it in site.mouths)
    stops = shapely.points(np.vstack([site.anchor, *fronts, *(it.centroid.coords[0] for it in slopes)]))
    near = shapely.dwithin(shapely.get_parts(free)[:, None], stops, 0.05)
    return set(np.flatnonzero(near[near[:, 0]].any(axis=0)).tolist())


def _cavern(site: Site, inner: BaseGeometry, strength: float, step: float) -> BaseGeometry:
    if inner.is_empty:
        return inner
    roughness, radius = site.spec.caves.roughness, _inradius(inner)
    rounding = strength * min(0.6 * radius, _ROUNDEST)
    depth = strength * (0.3 + 0.7 * roughness) * min(0.62 * radius, _DEEPEST)

    def bitten(points: Floats, outward: Floats) -> Floats:
        bays = (swell(points, max(radius * 0.55, 1.5), site.stream("bays")) * 0.5 + 0.5) ** 1.5
        crags = swell(points, 1.1, site.stream("crags")) * 0.5 + 0.5
        return np.asarray(
            points - outward * (depth * bays + 0.45 * roughness * strength * crags + 0.1)[:, None]
        )

    kept = _kept_open(site)
    area = _displaced(inner.buffer(-rounding, 4).buffer(rounding, 4), step, bitten).union(kept)
    # Rounds off the thin spurs of rock that are left between the two.
    area = area.buffer(0.45, 2).buffer(-0.45, 2).intersection(inner)
    return area.difference(_pillars(site, area, kept, strength))


def _tunnel(site: Site, inner: BaseGeometry, strength: float, step: float) -> BaseGeometry:
    roughness, lane = site.spec.caves.roughness, site.inside(site.own)
    mouths = shapely.MultiLineString([it.line for it in site.mouths])
    sway = strength * MARGIN * site.cell * (0.45 + 0.4 * roughness)

    def wound(points: Floats, outward: Floats) -> Floats:
        fade = np.clip(shapely.distance(mouths, shapely.points(points)) / site.cell - 0.6, 0, 1)
        shift = np.column_stack([swell(points, 2.2 * site.cell, site.stream(axis)) for axis in "xy"])
        crags = swell(points, 1.1, site.stream("crags")) * 0.5 + 0.5
        return np.asarray(
            points + shift * (sway * fade)[:, None] + outward * (0.12 + 0.4 * roughness * crags)[:, None]
        )

    rounding = min(_inradius(lane) * 0.8, site.cell) if lane else 0
    rounded = lane.buffer(-rounding, 3).buffer(2 * rounding, 3).buffer(-rounding, 3)
    area = _displaced(rounded, step, wound).union(_kept_open(site))
    return area.buffer(0.3, 2).buffer(-0.3, 2).intersection(inner)


def _inradius(area: Any) -> float:
    return float(shapely.maximum_inscribed_circle(area, 0.05).length)


def _displaced(area: BaseGeometry, step: float, move: Callable[[Floats, Floats], Floats]) -> BaseGeometry:
    """An area with points along its outlines moved, given the way outward at each."""

    def moved(ring: shapely.LinearRing) -> BaseGeometry:
        count = max(round(ring.length / step), 8)
        points = shapely.get_coordinates(
            shapely.line_interpolate_point(ring, np.arange(count) / count, normalized=True)
        )
        along = unit(np.roll(points, -1, axis=0) - np.roll(points, 1, axis=0))
        return shapely.Polygon(move(points, along[:, ::-1] * (1, -1)).round(3)).buffer(0)

    parts = (it for it in shapely.orient_polygons(shapely.get_parts(area)) if it.area)
    return shapely.union_all(
        [moved(it.exterior).difference(shapely.union_all(list(map(moved, it.interiors)))) for it in parts]
    )


def _kept_open(site: Site) -> BaseGeometry:
    """The floor before its doors and around its anchor. In a cavern also the lanes and the slopes."""
    half = site.spec.player.ample_slanted_width / 2 + _COARSE
    kept: list[BaseGeometry] = [shapely.Point(site.anchor).buffer(half + 0.1, 3)]
    for mouth in site.mouths:
        front = shapely.Point(mouth.front(site.skin + half))
        kept += (mouth.throat(site.skin + half).buffer(0.05, 1), front.buffer(half + 0.1, 3))
        kept += [] if site.is_tunnel else [shapely.LineString((front, site.anchor)).buffer(half, 3)]
    for slope in () if site.is_tunnel else site.room.slopes:
        boxes = (slope.box, *(beyond(slope.box, it, 1) for it in (slope.side, slope.side ^ 2)))
        kept += (site.placed(shapely.box(*it)).buffer(half / 2, 2) for it in boxes)
    return shapely.union_all([*kept, site.obstacles.buffer(half / 2, 2)])


def _pillars(site: Site, area: BaseGeometry, kept: BaseGeometry, strength: float) -> BaseGeometry:
    """Columns of rock that one can walk all around."""
    stream, way = site.stream("pillars"), site.spec.player.ample_slanted_width + 2 * _COARSE
    count = min(
        round(strength * area.area / _AREA_PER_PILLAR),
        site.spec.caves.triangles // _TRIANGLES_PER_PILLAR,
        _MOST_PILLARS,
    )
    west, south, east, north = area.bounds if count else (0, 0, 0, 0)
    draws = np.array([[stream.fraction() for _ in range(3)] for _ in range(30 * count)]).reshape(-1, 3)
    spots = shapely.points(draws[:, :2] * (east - west, north - south) + (west, south))
    radii = _LEAST_PILLAR + draws[:, 2] * (_LARGEST_PILLAR - _LEAST_PILLAR)
    is_clear = shapely.contains(area, spots) & ~shapely.dwithin(kept, spots, radii)
    is_clear &= ~shapely.dwithin(area.boundary.union(site.brinks), spots, radii + way)
    pillars: list[BaseGeometry] = []
    for spot, radius in zip(spots[is_clear], radii[is_clear].tolist(), strict=True):
        if len(pillars) < count and all(it.distance(spot) > radius + 1.5 * way for it in pillars):
            angles = np.arange(7) * np.pi * 2 / 7 + stream.fraction()
            reaches = radius * np.array([0.8 + 0.2 * stream.fraction() for _ in angles])[:, None]
            ring = spot.coords[0] + np.column_stack((np.cos(angles), np.sin(angles))) * reaches
            pillars.append(shapely.Polygon(ring.round(3)))
    return shapely.union_all(pillars)
