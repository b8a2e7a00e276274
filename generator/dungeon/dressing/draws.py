"""The random numbers that dress a room. They ignore the level's seed, so a locked room keeps its dressing."""

from collections.abc import Iterable

from ...common.plane import ROTATIONS, Point, quarter_turns, untransformed
from ...common.seeds import Stream
from ..level import Door, PlacedRoom
from ..spec import Spec


def local_doors(room: PlacedRoom, doors: Iterable[Door], floor: int) -> list[list[Point]]:
    """The ends of a room's doors on one floor, the same wherever the room lies."""
    turn = ROTATIONS[quarter_turns(room.transform)]
    return sorted(
        sorted(untransformed([it.start, it.end], turn, room.offset))
        for it in doors
        if floor == (min(it.floor, room.floors[-1]) if it.is_trapdoor else it.floor)
    )


def stream_for(spec: Spec, room: PlacedRoom, doors: list[list[Point]], *purpose: object) -> Stream:
    """Random numbers for one purpose, in a room that has these local doors."""
    own, way = spec.rooms.get(room.id), spec.ways.get(frozenset(room.connects or ()))
    pin = way.pin if way else own.pin if own else None
    seed = pin.dressing_seed if pin and pin.dressing_seed is not None else spec.dressing_seed
    variant = f"/{own.dressing_variant}" if own and own.dressing_variant else ""
    return Stream(seed, f"{room.id}/{room.template}/{doors}/{purpose}{variant}")
