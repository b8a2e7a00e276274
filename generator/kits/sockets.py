"""Sorts profiles into sockets. They are compared by distance, so no rounding step can part two."""

import math
from typing import NamedTuple

import numpy as np

from ..common.arrays import Floats
from ..schema.grid_values import Socket
from .socket_profiles import SocketProfile, difference, distances, posed

AIR, SOLID = Socket("air"), Socket("solid")

# In sizes of the face.
_PROBES = np.array([(x, y) for x in np.linspace(-0.47, 0.43, 5) for y in np.linspace(-0.45, 0.48, 5)])
_MOST_NEAR_MISSES_TRIED = 3

# A module and one of its faces, in words.
Source = tuple[str, str]


class NearMiss(NamedTuple):
    """Two faces whose profiles almost match. `face` and `other` are the same if it is nearly symmetric."""

    face: Source
    other: Source
    meters: float


class _Entry(NamedTuple):
    """A known profile in one pose, with its socket and the face that first showed it."""

    socket: Socket
    segments: Floats
    source: Source


class SocketBook:
    """The sockets found so far, either for walls or for tops and bottoms.

    `poses` are the ways to turn and mirror a profile, by name.
    """

    def __init__(self, poses: dict[str, Floats], size: float, tolerance: float, near: float) -> None:
        self._poses, self._size, self._tolerance, self._near = poses, size, tolerance, near
        self._entries: list[_Entry] = []
        self._signatures = np.empty((0, len(_PROBES)))
        self.symmetries: dict[str, tuple[str, ...]] = {}
        self.near_misses: list[NearMiss] = []

    def socket_of(self, profile: SocketProfile, source: Source) -> Socket:
        """The socket of a profile. A new one is named after the face that first shows it."""
        if not len(profile.segments):
            return SOLID if profile.is_solid else AIR
        signature = self._signature(profile.segments)
        # No distance to a probe can differ by more than the profiles do.
        least = np.abs(self._signatures - signature).max(axis=1, initial=0).round(6)
        nearest: tuple[float, Source] = (math.inf, source)
        for tried, index in enumerate(np.argsort(least, kind="stable").tolist()):
            if least[index] > (self._near if tried < _MOST_NEAR_MISSES_TRIED else self._tolerance):
                break
            entry: _Entry = self._entries[index]
            if (meters := difference(profile.segments, entry.segments, self._size)) <= self._tolerance:
                return entry.socket
            nearest = min(nearest, (meters, entry.source))
        first = len(self._entries)
        nearest = min(nearest, (self._add(profile.segments, signature, source), source))
        if nearest[0] <= self._near:
            self.near_misses.append(NearMiss(source, nearest[1], nearest[0]))
        return self._entries[first].socket

    def _signature(self, segments: Floats) -> Floats:
        return np.asarray(distances(_PROBES * self._size, segments).min(axis=1))

    def _add(self, segments: Floats, signature: Floats, source: Source) -> float:
        """Enter a new profile in each of its poses. Returns by how little it misses a further symmetry."""
        name, same, miss = "".join(source), ["identity"], math.inf
        images = {"identity": (segments, signature)}
        for pose, matrix in list(self._poses.items())[1:]:
            own = self._signature(image := posed(segments, matrix))
            is_near = np.abs(own - signature).max() <= self._near
            meters = difference(segments, image, self._size) if is_near else math.inf
            if meters <= self._tolerance:
                same.append(pose)
            else:
                images[pose], miss = (image, own), min(miss, meters)
        for pose, (image, _) in images.items():
            if len(images) == 1:
                socket = Socket(name)
            elif len(self._poses) == 2:
                socket = Socket(name, 1 if pose == "identity" else -1)
            else:
                socket, self.symmetries[name] = Socket(name, turn=pose), tuple(same)
            self._entries.append(_Entry(socket, image, source))
        self._signatures = np.vstack((self._signatures, *(own for _, own in images.values())))
        return miss
