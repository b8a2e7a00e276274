"""Areas that are asked about very often. Their boxes answer most questions, which shapely is slow to take."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import shapely
from shapely.geometry.base import BaseGeometry

Bounds = tuple[float, float, float, float]


class Footprint:
    """The floor under a thing, given by its corners or as an area."""

    def __init__(self, shape: Sequence[tuple[float, float]] | BaseGeometry) -> None:
        self.corners: Sequence[tuple[float, float]] = ()
        if isinstance(shape, BaseGeometry):
            self.area, self.bounds = shape, shape.bounds
        else:
            xs, ys = zip(*shape, strict=True)
            self.corners, self.bounds = shape, (min(xs), min(ys), max(xs), max(ys))

    @cached_property
    def area(self) -> BaseGeometry:
        """Its polygon."""
        return shapely.polygons(shapely.linearrings(self.corners))


class Obstacle(NamedTuple):
    """Something that takes the space over a footprint, between two heights."""

    footprint: Footprint
    bottom: float
    top: float

    @property
    def area(self) -> BaseGeometry:
        """The floor under it."""
        return self.footprint.area


class Region:
    """A part of a floor."""

    def __init__(self, area: BaseGeometry) -> None:
        self.area = area
        shapely.prepare(area)
        self._boxes: list[Bounds] = [] if area.is_empty else shapely.bounds(shapely.get_parts(area)).tolist()
        self._is_boxes = sum((x1 - x0) * (y1 - y0) for x0, y0, x1, y1 in self._boxes) < area.area + 1e-6

    @cached_property
    def _notches(self) -> list[Bounds]:
        """The bounds of whatever its boxes have and it lacks."""
        lacking = [shapely.box(*it).difference(self.area) for it in self._boxes]
        return list(shapely.bounds(shapely.get_parts([it for it in lacking if not it.is_empty])).tolist())

    def _is_off_the_notches(self, west: float, south: float, east: float, north: float) -> bool:
        return self._is_boxes or not any(
            x0 <= east and west <= x1 and y0 <= north and south <= y1 for x0, y0, x1, y1 in self._notches
        )

    def has(self, x: float, y: float) -> bool:
        """Whether a spot lies in it or on its edge."""
        for x0, y0, x1, y1 in self._boxes:
            if x0 <= x <= x1 and y0 <= y <= y1:
                return self._is_off_the_notches(x, y, x, y) or bool(shapely.intersects_xy(self.area, x, y))
        return False

    def holds(self, thing: Footprint) -> bool:
        """Whether all of a footprint lies in it."""
        west, south, east, north = thing.bounds
        for x0, y0, x1, y1 in self._boxes:
            if x0 <= west and east <= x1 and y0 <= south and north <= y1:
                return self._is_off_the_notches(*thing.bounds) or self.area.contains(thing.area)
        return False

    def meets(self, thing: Footprint) -> bool:
        """Whether any of a footprint lies in it."""
        west, south, east, north = thing.bounds
        for x0, y0, x1, y1 in self._boxes:
            if x0 < east and west < x1 and y0 < north and south < y1:
                return self.area.intersects(thing.area)
        return False
