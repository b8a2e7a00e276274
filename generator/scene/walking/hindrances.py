"""Finds and measures what stops a player on a straight way."""

import math
from typing import Literal, NamedTuple

import numpy as np

from ...common.arrays import Floats, Indices, moved
from ...schema.player import Player
from ..collision.triangles import normals_of
from .floor import Gauge, clear_floor
from .runs import ROW, Runs, off_the_floor
from .solids import Solids
from .strips import in_the_way, strips_of

# Rows of 6 mm for the usual player, so that widths are right to the centimeter.
_FINENESS = 21
# The upward part of a face's normal, below which it is a wall and no slope.
_STEEPEST_SLOPE = 0.15


class Hindrance(NamedTuple):
    """What stops a player, and where. `culprits` are copies among the solids.

    The measure is in degrees for a slope, and else in meters. A way that is `closed` by a wall, comes to an
    `edge` with nothing beyond it, or ends `crowded` beside something has none.
    """

    kind: Literal["narrow", "low", "step", "slope", "gap", "drop", "edge", "closed", "crowded"]
    measure: float
    spot: Floats
    culprits: tuple[int, ...]


def hindrance_on(solids: Solids, start: Floats, end: Floats, player: Player) -> Hindrance:
    """What is in the way from a spot where the player can stand toward one that is not joined to it."""
    width, (dx, dy) = player.clear_width, (end - start)[:2].tolist()
    heading, frame = math.atan2(-dx, dy), np.eye(4)
    frame[:2, :2] = (math.cos(heading), -math.sin(heading)), (math.sin(heading), math.cos(heading))
    frame[:3, 3] = start
    length = min(math.hypot(dx, dy), 3 * width) + 0.45 * width
    reach = np.array((length + width, length + width, 4 * player.height))
    triangles, owners = solids.triangles_in(np.array((start - reach, start + reach)))
    found = _Way(moved(triangles, np.linalg.inv(frame)), owners, length, player).hindrance()
    return found._replace(spot=moved(found.spot, frame))


class _Hit(NamedTuple):
    """Where an upright line meets a face. `up` is the upward part of the face's normal."""

    z: float
    up: float
    owner: int


class _Way:
    """The surroundings of a way that starts at the origin and runs along y."""

    def __init__(self, triangles: Floats, owners: Indices, length: float, player: Player) -> None:
        self._triangles, self._owners, self._ups = triangles, owners, normals_of(triangles)[:, 2]
        self._length, self._player, self._gauge = length, player, Gauge(player, _FINENESS)
        self._last = math.ceil(self._gauge.rows.at(length))
        # How far beyond an edge to look, so as to be clear of it.
        self._nudge = player.radius / 8

    def hindrance(self) -> Hindrance:
        """The first thing that stops even a thin player, or else the narrowest spot."""
        floor = clear_floor(self._triangles, self._gauge, 0, self._last)
        heights = self._heights_along(floor)
        if len(heights) < self._last:
            return self._obstacle(len(heights), heights[-1] if heights else 0)
        return self._squeeze(floor, np.array(heights))

    def _heights_along(self, floor: Runs) -> list[int]:
        """The floor's height in each row, as far as it can be followed."""
        origins, heights = floor.rows * ROW, list[int]()
        under = floor.only((floor.starts <= origins) & (origins < floor.stops))
        for row, low, high in zip(
            under.rows.tolist(), under.lows.tolist(), under.highs.tolist(), strict=True
        ):
            last, step = (heights[-1], self._gauge.step) if heights else (0, self._gauge.rim_climb)
            if row == len(heights) and low - step <= last <= high + step:
                heights.append(high)
        return heights

    def _obstacle(self, row: int, height: int) -> Hindrance:
        y, z, step = float(self._gauge.rows.south_of(np.array(row))), height / 1000, self._gauge.step / 1000
        spot, ahead = np.array((0, y, z)), self._hits(y + self._nudge)
        for hit in (it for it in ahead if abs(it.z - z) < 2 * step + self._nudge):
            if _STEEPEST_SLOPE < hit.up <= self._gauge.flattest_wall:
                return Hindrance("slope", math.degrees(math.acos(hit.up)), spot, (hit.owner,))
        if not (culprits := self._standing_at(0, row, height)):
            return self._void(spot, ahead)
        # A thin thing may end before the usual distance.
        columns = (self._hits(y + self._nudge * share) for share in (1, 0.5, 0.25))
        overs = ([it for it in hits if z + step < it.z < z + self._player.clear_height] for hits in columns)
        above = next(filter(None, overs), [])
        if above and above[0].up < 0 and self._floor_among(ahead, z):
            return self._lowest_ceiling(spot, above[0])
        if above and above[-1].up > self._gauge.flattest_wall:
            return Hindrance("step", above[-1].z - z, spot, (above[-1].owner,))
        return Hindrance("closed", 0, spot, culprits)

    def _lowest_ceiling(self, spot: Floats, first: _Hit) -> Hindrance:
        found, z = Hindrance("low", first.z - spot[2], spot, (first.owner,)), float(spot[2])
        for y in np.arange(spot[1], self._length, self._nudge).tolist():
            if not (floor := self._floor_among(hits := self._hits(y), z)):
                break
            z = floor.z
            over = next((it for it in hits if it.z > z + self._gauge.step / 1000), None)
            if over and over.up < 0 and over.z - z < found.measure - 1e-3:
                found = Hindrance("low", over.z - z, np.array((0, y, z)), (over.owner,))
        return found

    def _void(self, spot: Floats, ahead: list[_Hit]) -> Hindrance:
        _, edge, z = spot.tolist()
        culprits = self._underfoot(edge - self._nudge, z)
        for y in np.arange(edge + self._nudge, self._length, self._gauge.rows.depth * 2).tolist():
            if self._floor_among(self._hits(y), z):
                return Hindrance("gap", y - edge, spot, culprits)
        if below := [it for it in ahead if it.z < z and it.up > 0]:
            return Hindrance("drop", z - below[-1].z, spot, (below[-1].owner,))
        return Hindrance("edge", 0, spot, culprits)

    def _squeeze(self, floor: Runs, heights: Indices) -> Hindrance:
        """The least distance from the floor's rim on the left to that on the right."""
        sides = []
        for sign, beyond in zip((-1, 1), floor.ends(), strict=True):
            rim = off_the_floor(beyond, floor, self._gauge.step)
            x = rim.starts - rim.rows * ROW
            is_beside = (sign * x > 0) & (np.abs(rim.highs - heights[rim.rows]) <= self._gauge.rim_climb)
            far = (sign * 4 * self._gauge.half_width, 0, 0)
            sides.append(np.vstack((np.column_stack((x, rim.rows, rim.highs))[is_beside], far)))
        left, right = (it[:, :2] * (1 / 1000, self._gauge.rows.depth) for it in sides)
        widths = np.linalg.norm(left[:, None] - right, axis=2)
        one, other = divmod(int(widths.argmin()), len(right))
        ends = sides[0][one].tolist(), sides[1][other].tolist()
        if widths[one, other] < self._player.clear_width * 1.1:
            spot = np.append((left[one] + right[other]) / 2, heights[ends[0][1]] / 1000)
            culprits = tuple(dict.fromkeys(it for end in ends for it in self._standing_at(*end)))
            return Hindrance("narrow", widths[one, other], spot, culprits or self._underfoot(*spot[1:]))
        spot = np.array((0, self._length - 0.45 * self._player.clear_width, heights[-1] / 1000))
        nearest = np.linalg.norm(np.vstack((left, right)) - spot[:2], axis=1).argmin()
        culprits = self._standing_at(*np.vstack(sides)[nearest].tolist())
        return Hindrance("crowded", 0, spot, culprits or self._underfoot(*spot[1:]))

    def _standing_at(self, x: int, row: int, height: int) -> tuple[int, ...]:
        """The copy that blocks the floor at a spot, if any."""
        gauge, rows = self._gauge, np.arange(row - 2, row + 3)
        patch = Runs(rows * ROW + x - 10, rows * ROW + x + 10, *np.full((2, len(rows)), height))
        strips = strips_of(self._triangles, gauge.rows, row - 2, row + 3)
        blocking = in_the_way(strips, patch, gauge.step, gauge.headroom)[0]
        return tuple(self._owners[strips.triangles[blocking[:1]]].tolist())

    def _underfoot(self, y: float, z: float) -> tuple[int, ...]:
        floor = self._floor_among(self._hits(y), z)
        return (floor.owner,) if floor else ()

    def _floor_among(self, hits: list[_Hit], z: float) -> _Hit | None:
        """The highest floor that is within a step of a height."""
        most = self._gauge.step / 1000 + self._nudge
        floors = (it for it in hits[::-1] if it.up > self._gauge.flattest_wall and abs(it.z - z) <= most)
        return next(floors, None)

    def _hits(self, y: float) -> list[_Hit]:
        """The faces above and below a point of the way, from the lowest."""
        # Slightly aside, where edges seldom run.
        corners = self._triangles[:, :, :2] - (1.3e-4, y + 0.7e-4)
        (x0, y0), (x1, y1) = (np.roll(corners, it, axis=1).transpose(2, 0, 1) for it in (-1, -2))
        shares = x0 * y1 - y0 * x1
        met = np.flatnonzero((shares > 0).all(axis=1) | (shares < 0).all(axis=1))
        heights = (shares[met] * self._triangles[met, :, 2]).sum(axis=1) / shares[met].sum(axis=1)
        return sorted(
            map(_Hit, heights.round(4).tolist(), self._ups[met].tolist(), self._owners[met].tolist())
        )
