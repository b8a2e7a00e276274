"""The treads and the ramp of spiral stairs, in meters from the middle of the level."""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...common.arrays import Floats
from ...scene.meshing.blocks import Prism
from ..layout.stairs import newel_radius
from ..level import Flight, PlacedRoom
from ..spec import STEP_HEIGHT, Spec

# In a quarter turn. An even number, so that one ends in the corner.
_RAMP_WEDGES = 6
_NEWEL_SIDES = 16


class Wedge(NamedTuple):
    """A part of a spiral between two lines from the newel to the wall, and the heights along them."""

    front: Floats
    back: Floats
    bottom: float
    top: float


def newel_of(spec: Spec, room: PlacedRoom) -> tuple[Floats, float]:
    """The middle and the radius of a spiral's column."""
    middle = np.add(room.box[:2], room.box[2:]) * spec.build.cell / 2
    return middle, newel_radius(spec, room.story or spec.build.floor_height)


def treads_of(spec: Spec, room: PlacedRoom, flight: Flight, riser: float) -> list[Wedge]:
    """The steps of a quarter turn."""
    rise = (flight.top - flight.bottom) * (room.story or spec.build.floor_height)
    return _wedges(spec, room, flight, 2 * math.ceil(round(rise / riser / 2, 6)))


def step_prisms(spec: Spec, room: PlacedRoom, flight: Flight, riser: float) -> Iterator[Prism]:
    """The treads of a quarter turn, each of which the ramp halves."""
    for front, back, bottom, top in treads_of(spec, room, flight, riser):
        under = _underside(spec, room, np.array((bottom, bottom, top, top)) - STEP_HEIGHT / 2)
        yield _prism(np.vstack((front, back[::-1])), under.min(), (bottom + top) / 2)


def ramp_prisms(spec: Spec, room: PlacedRoom, flight: Flight) -> Iterator[Prism]:
    """The ramp of a quarter turn, in triangles, since it twists."""
    for front, back, bottom, top in _wedges(spec, room, flight, _RAMP_WEDGES):
        corners, heights = np.vstack((front, back[::-1])), np.array((bottom, bottom, top, top))
        for own in ([0, 1, 2], [0, 2, 3]):
            yield _prism(corners[own], _underside(spec, room, heights[own]), heights[own])


def newel_prism(spec: Spec, room: PlacedRoom, floor: int) -> Prism:
    """The column on one floor."""
    (middle, radius), story = newel_of(spec, room), spec.build.floor_height
    angles = np.arange(_NEWEL_SIDES) * math.tau / _NEWEL_SIDES
    top = room.base(story) + room.rise_to(floor + 1, story)
    bottom = room.base(story) + room.rise_to(floor, story)
    ring = middle + radius * np.column_stack((np.cos(angles), np.sin(angles))).round(6)
    return Prism(ring, bottom, top if floor < room.floors[-1] else bottom + spec.build.wall_height)


def _wedges(spec: Spec, room: PlacedRoom, flight: Flight, count: int) -> list[Wedge]:
    (middle, radius), story = newel_of(spec, room), spec.build.floor_height
    reach = np.add(flight.box[:2], flight.box[2:]) * spec.build.cell - 2 * middle
    # It is left across the inner edge that faces its side, and entered across the other.
    entry, leave = np.diag(np.sign(reach))[[flight.side % 2, 1 - flight.side % 2]]
    lines = []
    for share in np.linspace(0, 1, count + 1).tolist():
        way = (entry * math.cos(share * math.pi / 2) + leave * math.sin(share * math.pi / 2)).round(6)
        height = room.base(story) + room.rise_to(flight.bottom + (flight.top - flight.bottom) * share, story)
        lines.append((middle + np.outer((0.97 * radius, abs(reach[0]) / np.abs(way).max()), way), height))
    return [Wedge(front, back, bottom, top) for (front, bottom), (back, top) in pairwise(lines)]


def _underside(spec: Spec, room: PlacedRoom, heights: Floats) -> Floats:
    thickness = spec.build.floor_thickness
    return np.asarray(np.maximum(heights - thickness, room.base(spec.build.floor_height) - thickness / 3))


def _prism(ring: Floats, bottoms: Floats | float, tops: Floats | float) -> Prism:
    (x0, y0), (x1, y1) = ring[1] - ring[0], ring[2] - ring[1]
    order = slice(None, None, 1 if x0 * y1 > y0 * x1 else -1)
    return Prism(
        ring[order], np.broadcast_to(bottoms, len(ring))[order], np.broadcast_to(tops, len(ring))[order]
    )
