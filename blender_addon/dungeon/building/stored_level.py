"""The level that a dungeon last got, as the .blend file stores it."""

import json
from dataclasses import dataclass
from typing import Any

from bpy.types import Object

from ....generator import Level
from ....generator.dungeon.level import PlacedRoom
from ...common.fields import set_if_changed
from ..properties import dungeon_of
from ..root import root_of


@dataclass(frozen=True)
class StoredDungeon:
    """A dungeon's level, and what it was built with.

    `rooms` and `templates` give the numbers behind the level's names. `digest` sums up its sources.
    """

    level: Level
    rooms: dict[str, int]
    templates: dict[str, int]
    build: dict[str, Any]
    digest: str
    # None if the level is not dressed.
    dressing_seed: int | None = None

    @property
    def cell(self) -> float:
        """Its cell size, in meters."""
        return round(float(self.build["cell_size"]), 3)

    def has_layout_of(self, digest: str) -> bool:
        """Whether a dungeon with this digest differs in nothing that decides the layout."""
        return self.digest.split()[0] == digest.split()[0]

    def numbers_of(self, room: PlacedRoom) -> tuple[int, ...]:
        """The number of a room, or those of the two that a corridor joins."""
        return tuple(self.rooms[name] for name in room.connects or (room.id,))

    def by_numbers(self) -> dict[tuple[int, ...], PlacedRoom]:
        """Its rooms and corridors, by their numbers."""
        return {self.numbers_of(room): room for room in self.level.rooms}


def load_dungeon(graph: Object) -> StoredDungeon | None:
    """The level that is stored on a graph object, if any."""
    if not (dungeon_of(graph).built and root_of(graph)):
        return None
    data = json.loads(dungeon_of(graph).built)
    return StoredDungeon(**data | {"level": Level.from_dict(data["level"])})


def store_dungeon(graph: Object, built: StoredDungeon) -> None:
    """Stores the level on the graph object."""
    set_if_changed(dungeon_of(graph), built=json.dumps(vars(built) | {"level": built.level.to_dict()}))
