"""What an export must know about a level besides its nodes."""

from collections.abc import Mapping
from typing import Any, NamedTuple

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


class LevelSummary(NamedTuple):
    """A level's seed, its player, its rooms by name, and its graph as JSON data.

    A grid has just the first two.
    """

    seed: int
    player: Player
    rooms: Mapping[str, RoomVolume] = {}
    graph: Mapping[str, Any] = {}
