"""The level that a dungeon last got, as the .blend file stores it."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from bpy.types import Object

from ....generator import Diagnostic, Level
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
    # Of the rooms and corridors that took one of their templates' other sizes.
    sizes: dict[str, Sequence[int]] = field(default_factory=dict)
    # What steered its search without being a rule: the compactness, and each room's place in a sketch.
    steering: dict[str, Any] = field(default_factory=dict)
    # It was kept through a change, so its seed alone does not give it.
    is_patched: bool = False
    # The heights that the seed gave each room, as the keys of its pin.
    varied: dict[str, dict[str, Any]] = field(default_factory=dict)

    # What its rooms had no space for: the subject, the message, the fix and the rooms of each warning.
    shortfalls: Sequence[Sequence[Any]] = ()

    @property
    def warnings(self) -> list[Diagnostic]:
        """Its shortfalls."""
        return [
            Diagnostic("no-space-inside", tuple(subject), message, fix, tuple(rooms), severity="warning")
            for subject, message, fix, rooms in self.shortfalls
        ]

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

    def renamed(self, rooms: Mapping[int, str], templates: Mapping[int, str]) -> Level:
        """Its level with the names that these numbers have now. The rest get names that no room has."""
        names = {name: rooms.get(number, f"\0{name}") for name, number in self.rooms.items()}
        shapes = {name: templates.get(number, "") for name, number in self.templates.items()}
        if all(old == new for table in (names, shapes) for old, new in table.items()):
            return self.level
        names = {it.id: f"\0{it.id}" for it in self.level.rooms} | names
        placed = (
            replace(
                it,
                id=names[it.id],
                template=it.form or shapes[it.template],
                connects=it.connects and (names[it.connects[0]], names[it.connects[1]]),
            )
            for it in self.level.rooms
        )
        doors = (replace(it, between=(names[it.between[0]], names[it.between[1]])) for it in self.level.doors)
        return replace(self.level, rooms=tuple(placed), doors=tuple(doors))


# By their text, since the tools ask for the level on every redraw.
_recent: dict[str, StoredDungeon] = {}
_MOST_RECENT = 4


def load_dungeon(graph: Object) -> StoredDungeon | None:
    """The level that is stored on a graph object, if any."""
    if not ((text := dungeon_of(graph).built) and root_of(graph)):
        return None
    if text not in _recent:
        data = json.loads(text)
        _note(text, StoredDungeon(**data | {"level": Level.from_dict(data["level"])}))
    return _recent[text]


def store_dungeon(graph: Object, built: StoredDungeon) -> None:
    """Stores the level on the graph object."""
    rest = json.dumps({key: it for key, it in vars(built).items() if key != "level"})
    set_if_changed(dungeon_of(graph), built=(text := f'{{"level": {built.level.to_json()}, {rest[1:]}'))
    _note(text, built)


def _note(text: str, built: StoredDungeon) -> None:
    _recent[text] = built
    for old in list(_recent)[:-_MOST_RECENT]:
        del _recent[old]
