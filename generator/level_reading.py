"""Reads a level's data from a file, which may have been edited or be no level at all."""

import json
import math
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from .common.diagnostics import refusal
from .common.plane import TRANSFORMS, is_slanted
from .dungeon.level import Level
from .grid.constraint_spec import MAX_CELLS
from .grid.level import GridLevel
from .schema.shared_keys import MAX_SEED

_FARTHEST = 1_000_000


def read_level(path: Path) -> Level | GridLevel:
    """The level in a .json file that `build` wrote. Raises `GenerationError`."""
    fix = "Name a .json file that was written as a level's output."
    try:
        data = json.loads(path.read_bytes())
        if not isinstance(data, dict):
            raise ValueError("it holds no table of keys")
        _check_points([(data["seed"], data["format"])], MAX_SEED)
        if data["seed"] < 0:
            raise ValueError("its seed is negative")
        return _grid(data) if "cells" in data else _dungeon(data)
    except OSError as error:
        raise refusal(f"The file cannot be read: {error.strerror}.", fix, "unreadable", file=path) from error
    except KeyError as error:
        raise refusal(f"This is no level, since it lacks {error}.", fix, "missing-key", file=path) from error
    except (ValueError, TypeError, IndexError, AttributeError, RecursionError) as error:
        raise refusal(f"This is no level: {error}.", fix, "syntax", file=path) from error


def _grid(data: Any) -> GridLevel:
    width, depth, layers = data["size"]
    _check_points([(width, depth, layers), *(it["at"] for it in data["cells"])], MAX_CELLS)
    if math.prod(data["size"]) > MAX_CELLS or any(len(it["at"]) != 3 for it in data["cells"]):
        raise ValueError("its cells do not form a grid")
    return GridLevel.from_dict(data)


def _dungeon(data: Any) -> Level:
    level = Level.from_dict(data)
    for room in level.rooms:
        points = (room.offset, *room.outline, *room.path)
        _check_points(points, _FARTHEST)
        names = (room.id, room.template, room.form, *(room.connects or ()))
        is_named = all(isinstance(it, str) for it in names) and len(room.connects or "ab") == 2
        is_flat = len(room.outline) >= 3 and all(len(it) == 2 for it in points)
        if not (is_named and is_flat and room.transform in TRANSFORMS):
            raise ValueError(f"its room {room.id!r} is not whole")
        _check_lengths((room.elevation, room.ceiling_height, *(it for _, _, it in room.climbs)))
        _check_points((it[:2] for it in room.climbs), _FARTHEST)
        if any(map(is_slanted, zip(room.path, room.path[1:], strict=False))):
            raise ValueError(f"its corridor {room.id!r} is slanted")
    for door in level.doors:
        _check_points(((x, y) for x, y in (door.start, door.end)), _FARTHEST)
        if not all(isinstance(it, str) for it in (*door.between, door.socket)):
            raise ValueError("one of its doors is not whole")
    return level


def _check_points(points: Iterable[Iterable[object]], most: int) -> None:
    for number in (number for point in points for number in point):
        if type(number) is not int or abs(number) > most:
            raise ValueError(f"{number!r:.40} stands where a whole number belongs")


def _check_lengths(lengths: Iterable[Any]) -> None:
    for length in lengths:
        if type(length) not in (int, float) or not abs(length) <= _FARTHEST:
            raise ValueError(f"{length!r:.40} stands where a height belongs")
