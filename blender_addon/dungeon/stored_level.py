"""The level that a dungeon last got, as the .blend file stores it."""

import json
from dataclasses import dataclass
from typing import Any

from bpy.types import Object

from ...generator import Level
from ...generator.dungeon.level import PlacedRoom
from ..levels.finding import root_of
from ..levels.properties import level_settings_of
from .properties import dungeon_of


@dataclass(frozen=True)
class StoredDungeon:
    """`rooms` and `templates` give the numbers behind the level's names. `digest` sums up its sources."""

    level: Level
    rooms: dict[str, int]
    templates: dict[str, int]
    build: dict[str, Any]
    digest: str
    # None if the level is not dressed.
    dressing_seed: int | None = None

    @property
    def cell(self) -> float:
        return round(float(self.build["cell_size"]), 3)

    def has_layout_of(self, digest: str) -> bool:
        return self.digest.split()[0] == digest.split()[0]

    def numbers_of(self, room: PlacedRoom) -> tuple[int, ...]:
        """Of the room, or of the two that a corridor joins."""
        return tuple(self.rooms[name] for name in room.connects or (room.id,))

    def by_numbers(self) -> dict[tuple[int, ...], PlacedRoom]:
        return {self.numbers_of(room): room for room in self.level.rooms}


def has_level(graph: Object) -> bool:
    return bool(level_settings_of(graph).built and root_of(graph))


def load_dungeon(graph: Object) -> StoredDungeon | None:
    if not has_level(graph):
        return None
    data = json.loads(dungeon_of(graph).built)
    return StoredDungeon(**data | {"level": Level.from_dict(data["level"])})


def store_dungeon(graph: Object, built: StoredDungeon) -> None:
    dungeon_of(graph).built = json.dumps(vars(built) | {"level": built.level.to_dict()})
