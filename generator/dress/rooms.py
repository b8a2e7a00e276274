"""A placed room in the frame of its node, where its dressing stays the same when the room is moved."""

import math
from collections.abc import Iterable
from functools import cached_property

import numpy as np
import shapely

from ..geometry.anchor import open_spot
from ..geometry.blockout import cell_meters
from ..geometry.cells import transform_matrix, translation
from ..geometry.meshes import Floats
from ..kit.shape import Kit
from ..kit.themes import Fitted, fitted, theme_of
from ..lattice import SQUARE
from ..level import Level, PlacedRoom
from ..plane import ROTATIONS, Point, bounds, is_mirrored, quarter_turns, untransformed
from ..seeds import Stream
from ..spec.kit_model import STRUCTURE
from ..spec.model import Spec


class RoomPlan:
    """Local coordinates are the template's cells, mirrored if the room is, and named by their low corner."""

    def __init__(self, spec: Spec, level: Level, room: PlacedRoom, kit: Kit) -> None:
        self.spec, self.room, self.kit, self.cell = spec, room, kit, cell_meters(spec)
        self.theme, self.turns = theme_of(spec, room), quarter_turns(room.transform)
        self.pieces: dict[str, list[Fitted]] = {
            slot: [fitted(it, slot, kit) for it in getattr(self.theme, slot)] for slot in STRUCTURE
        }
        pins = (it.pin for it in spec.connections if set(it.between) == set(room.connects or ()))
        pin = next(pins, None) if room.connects else spec.rooms[room.id].pin
        self._seed = pin.dressing_seed if pin and pin.dressing_seed is not None else spec.dressing_seed
        x, y = open_spot(spec.templates[room.template].ring)
        self.anchor = (-x if is_mirrored(room.transform) else x), y
        self.doors = sorted(
            sorted(self.local((it.start, it.end))) for it in level.doors if room.id in it.between
        )

    def local(self, points: Iterable[Point]) -> list[Point]:
        return untransformed(list(points), ROTATIONS[self.turns], self.room.offset)

    @cached_property
    def cells(self) -> list[Point]:
        west, south, east, north = bounds(outline := self.local(self.room.outline))
        spots = np.mgrid[west:east, south:north].reshape(2, -1)
        return list(map(tuple, spots.T[shapely.contains_xy(shapely.Polygon(outline), *spots + 0.5)].tolist()))

    def cells_at(self, x: float, y: float) -> set[Point]:
        """Those that touch the point, in the room or not."""
        return {(math.floor(x + dx), math.floor(y + dy)) for dx in (-0.1, 0.1) for dy in (-0.1, 0.1)}

    def place(self, x: float, y: float, turns: int = 0, height: float = 0) -> Floats:
        position = translation((x - self.anchor[0]) * self.cell, (y - self.anchor[1]) * self.cell, height)
        return position @ transform_matrix(SQUARE, turns % 4)

    def stream(self, *purpose: object) -> Stream:
        """Without the level's seed, so that a locked room keeps its dressing."""
        return Stream(self._seed, f"{self.room.id}/{self.room.template}/{self.doors}/{purpose}")
