"""Where the mouse points in a level, and which of its rooms and doors are selected."""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from typing import Any, NamedTuple

import shapely
from bpy.types import Object
from bpy_extras.view3d_utils import location_3d_to_region_2d, region_2d_to_origin_3d, region_2d_to_vector_3d
from mathutils import Matrix, Vector

from ....generator.dungeon.heights.relief import Relief
from ....generator.dungeon.level import Door, PlacedRoom
from ....generator.scene.nodes import ROOM_KINDS
from ...common.hierarchy import lineage
from ...sync.records import RecordKey, objects_by_key, room_key
from ...ui import state
from ..building.stored_level import StoredDungeon, load_dungeon
from ..properties import dungeon_of
from ..root import place_of_level

Spot = tuple[float, float]

# In cells: how near to a door's middle a click picks the door.
_DOOR_REACH = 0.6


class LevelView(NamedTuple):
    """A dungeon's level as it stands in the world."""

    obj: Object
    built: StoredDungeon
    # From cells and floors to the world.
    frame: Matrix

    def at(self, x: float, y: float, floor: float) -> Vector:
        """A spot of the level, in the world."""
        return self.frame @ Vector((x, y, floor))

    def level_of(self, placed: PlacedRoom | Door) -> float:
        """The height of a room's floor or of a door's sill, in floors."""
        return placed.floor + placed.elevation / self.built.level.floor_height

    def rise_between(self, context: Any, at: Vector, start: Vector, pixel: Vector) -> float:
        """How many meters a drag between two pixels raises a spot. Seen from above, that is up the screen."""
        story, view = self.built.level.floor_height, (context.region, context.region_data)
        up = (self.at(0, 0, 1) - self.at(0, 0, 0)) / story
        across = context.region_data.view_rotation @ Vector((up.length, 0, 0))
        spots: list[Any] = [
            location_3d_to_region_2d(*view, it, default=Vector((0, 0))) for it in (at, at + up, at + across)
        ]
        per_meter = max((spots[1] - spots[0]).length, (spots[2] - spots[0]).length / 2, 1)
        return float((pixel.y - start.y) / per_meter)

    def spot_under(self, context: Any, pixel: Vector, floor: float) -> Spot | None:
        """The spot of a floor that a pixel of the viewport shows, unless the view runs along that floor."""
        view: Any = context.region, context.region_data, pixel
        to_level = self.frame.inverted_safe()
        start = to_level @ region_2d_to_origin_3d(*view)
        along = to_level.to_3x3() @ region_2d_to_vector_3d(*view)
        if abs(along.z) < 1e-6:
            return None
        distance = (floor - start.z) / along.z
        if distance < 0 and context.region_data.is_perspective:
            return None
        return start.x + along.x * distance, start.y + along.y * distance

    def shown_floors(self) -> list[int]:
        """The floors that can be seen, from the top."""
        dungeon = dungeon_of(self.obj)
        return [dungeon.shown_floor] if dungeon.isolate_floor else self.built.level.floors[::-1]

    def under(self, context: Any, pixel: Vector) -> tuple[PlacedRoom | None, Door | None]:
        """The room or corridor that a pixel shows, and the door if it shows one."""
        level, by_height = self.built.level, defaultdict[tuple[float, int], list[PlacedRoom]](list)
        for floor, room in product(self.shown_floors(), level.rooms):
            for rise in {0, *(it.height for it in room.terraces)} if floor in room.floors else ():
                by_height[floor + (room.elevation + rise) / level.floor_height, floor].append(room)
        for (height, floor), rooms in sorted(by_height.items(), key=lambda it: it[0], reverse=True):
            if not (spot := self.spot_under(context, pixel, height)):
                continue
            (x, y), point = spot, shapely.Point(spot)
            near = (it for it in rooms if it.box[0] <= x <= it.box[2] and it.box[1] <= y <= it.box[3])
            for room in (it for it in near if shapely.Polygon(it.outline).covers(point)):
                relief, cell = Relief(room), (math.floor(x), math.floor(y))
                own = floor + (room.elevation + relief.floor_of(cell)) / level.floor_height
                if own != height and floor == room.floor and not relief.slope_of(cell):
                    continue
                doors = (it for it in level.doors if it.floor == floor and room.id in it.between)
                return room, next((it for it in doors if point.distance(_middle(it)) < _DOOR_REACH), None)
        return None, None

    def object_of(self, room: PlacedRoom, door: Door | None = None) -> Object | None:
        """The object that stands for a room or a corridor, or for one of its doors."""
        if door:
            rooms = {it.id: it for it in self.built.level.rooms if it.id in door.between}
            own, beyond = sorted((rooms[it] for it in door.between), key=lambda it: bool(it.connects))
            return self.door_object(own, next(it for it in beyond.connects or (beyond.id,) if it != own.id))
        key = room_key(self.built.numbers_of(room))
        return objects_by_key(dungeon_of(self.obj), key.kind).get(key)

    def door_object(self, room: PlacedRoom, other: str) -> Object | None:
        """The marker of a room's door to another. One that the two share belongs to either."""
        doors, own, beyond = _door_objects(self.obj), self.built.rooms[room.id], self.built.rooms[other]
        return doors.get(RecordKey("door", (own,), beyond)) or doors.get(RecordKey("door", (beyond,), own))

    def selected_rooms(self, context: Any) -> list[PlacedRoom]:
        """The rooms and corridors of which anything but a door is selected."""
        picked = {it for it in _selected(context) if it.get("uc_kind") in ROOM_KINDS}
        objects = state.for_drawing(self.obj, _room_objects) if picked else {}
        chosen = {key.rooms for key, it in objects.items() if it in picked}
        return [it for it in self.built.level.rooms if self.built.numbers_of(it) in chosen] if chosen else []

    def selected_doors(self, context: Any) -> list[tuple[str, str]]:
        """The two rooms that each selected door leads between."""
        picked = {it for it in _selected(context) if it.get("uc_kind") == "door"}
        names = {number: name for name, number in self.built.rooms.items()} if picked else {}
        doors = state.for_drawing(self.obj, _door_objects) if picked else {}
        return [
            (names[key.rooms[0]], names[key.toward])
            for key, it in doors.items()
            if it in picked and key.toward
        ]


def view_of(obj: Object | None) -> LevelView | None:
    """The view of a dungeon's level, if it has one."""
    if not (obj and (built := load_dungeon(obj))):
        return None
    scale = Matrix.Diagonal((built.cell, built.cell, built.level.floor_height, 1))
    return LevelView(obj, built, place_of_level(obj) @ scale)


def _room_objects(obj: Object) -> dict[RecordKey, Object]:
    return {key: it for kind in ROOM_KINDS for key, it in objects_by_key(dungeon_of(obj), kind).items()}


def _door_objects(obj: Object) -> dict[RecordKey, Object]:
    return objects_by_key(dungeon_of(obj), "door")


def _selected(context: Any) -> Iterator[Object]:
    """The selected objects that were generated, each as the room or the door that it hangs from."""
    for obj in (it for it in context.view_layer.objects.selected if "uc_kind" in it):
        yield next((it for it in lineage(obj) if it.get("uc_kind") in (*ROOM_KINDS, "door")), obj)


def _middle(door: Door) -> shapely.Point:
    return shapely.Point((door.start[0] + door.end[0]) / 2, (door.start[1] + door.end[1]) / 2)
