"""What surrounded a hand-edited room when its mesh was built, so that later levels can be built to fit it."""

from collections.abc import Iterable, Iterator
from typing import Any

from ....generator import Diagnostic
from ....generator.common.diagnostics import quote
from ....generator.common.plane import Point, box_ring, transformed, untransformed
from ....generator.dungeon.blockout.nodes import surroundings
from ....generator.dungeon.level import PlacedRoom
from .stored_level import StoredDungeon

Surroundings = dict[str, Any]

_WALL_SIZES = ("cell_size", "wall_thickness")


def surroundings_of(built: StoredDungeon, room: PlacedRoom, above: int = 0) -> Surroundings:
    """What a room's mesh must fit, as JSON data in the template's coordinates, which no move changes.

    `above` counts floors from the room's own.
    """

    def local(points: Iterable[Point]) -> list[list[int]]:
        return [list(point) for point in untransformed(list(points), room.transform, room.offset)]

    return {
        "outline": sorted(local(corner for ring in (room.outline, *room.holes) for corner in ring)),
        "around": [local(outline) for outline in surroundings(built.level, room)],
        "doors": sorted(
            sorted(local((it.start, it.end)))
            for it in built.level.doors
            if room.id in it.between and it.floor == room.floor + above
        ),
        "stairs": [sorted(local(box_ring(it.box))) for it in room.flights],
        "build": {key: value for key, value in built.build.items() if key != "ceilings"},
    } | ({} if room.is_plain else {"heights": _heights_of(built, room)})


def _heights_of(built: StoredDungeon, room: PlacedRoom) -> list[Any]:
    """What a room's meshes show of its heights, all measured from its own floor."""
    story, doors = built.level.floor_height, built.level.doors_by_room()[room.id]
    sills = sorted([round(it.sill(story) - room.base(story), 3), it.height] for it in doors)
    terraces = sorted({it.height for it in room.terraces})
    return [
        room.ceiling_height,
        room.style,
        sills,
        terraces,
        sorted([it.bottom, it.top] for it in room.slopes),
    ]


def outlines_around(then: Surroundings, now: Surroundings, room: PlacedRoom) -> list[list[Point]] | None:
    """The old neighbors in the new level's coordinates.

    None if the kept mesh no longer has the room's footprint.
    """
    if then["outline"] != now["outline"] or any(then["build"][it] != now["build"][it] for it in _WALL_SIZES):
        return None
    return [transformed(outline, room.transform, room.offset) for outline in then["around"]]


def misfits(then: Surroundings, now: Surroundings, room: PlacedRoom) -> Iterator[Diagnostic]:
    """A warning if a room has changed in a way that its kept mesh does not show."""
    changes = {
        "outline": "its template's outline",
        "doors": "its doorways",
        "stairs": "its stairs",
        "heights": "its heights",
        "build": "the blockout's sizes",
    }
    if changed := [text for key, text in changes.items() if then.get(key) != now.get(key)]:
        message = f"{quote(room.id)} keeps its hand-edited mesh, which does not show the change to "
        fix = "Edit the mesh to match, or unlock the room and discard its edits."
        rooms = room.connects or (room.id,)
        message += " and ".join(changed) + "."
        yield Diagnostic("stale-mesh", ("rooms", rooms[0]), message, fix, rooms, severity="warning")
