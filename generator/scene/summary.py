"""What an export must know about a level besides its nodes."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from shapely.geometry.base import BaseGeometry

from ..common.plane import Point
from ..schema.player import Player


class RoomVolume(NamedTuple):
    """The space that a room takes up. Its rings are in cells, and the other lengths in meters."""

    role: str
    outline: tuple[Point, ...]
    holes: tuple[tuple[Point, ...], ...]
    cell_size: float
    bottom: float
    top: float
    # If it is not as high throughout: areas in cells, each with its bottom and its top.
    parts: tuple[tuple[BaseGeometry, float, float], ...] = ()


class LevelSummary(NamedTuple):
    """A level's seed, its player, its rooms by name, and its graph as JSON data.

    A grid has just the first two.
    """

    seed: int
    player: Player
    rooms: Mapping[str, RoomVolume] = {}
    graph: Mapping[str, Any] = {}
