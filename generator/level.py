"""A solved level, in cells. It is stored as it is, because a seed need not survive a release."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from .diagnostics import Diagnostic, GenerationError
from .plane import Point

FORMAT = 1


def refuse_newer(data: Mapping[str, Any]) -> None:
    if data["format"] > FORMAT:
        message = f"The level has format {data['format']}, and this release reads up to format {FORMAT}."
        raise GenerationError([Diagnostic("newer-format", ("format",), message, "Update Undercroft.")])


@dataclass(frozen=True)
class PlacedRoom:
    """A template's point p lies at transform(p) + offset. The outline runs counterclockwise."""

    id: str
    template: str
    transform: str
    offset: Point
    outline: tuple[Point, ...]
    role: str = ""
    connects: tuple[str, str] | None = None
    floor: int = 0

    @property
    def kind(self) -> Literal["room", "corridor"]:
        return "corridor" if self.connects else "room"


@dataclass(frozen=True)
class Door:
    """An opening from `start` to `end` in the wall that two rooms share."""

    between: tuple[str, str]
    start: Point
    end: Point
    socket: str = ""
    floor: int = 0


@dataclass(frozen=True)
class Level:
    seed: int
    rooms: tuple[PlacedRoom, ...]
    doors: tuple[Door, ...]

    def to_dict(self) -> dict[str, Any]:
        """The level as JSON data."""
        rooms = [
            {
                "id": room.id,
                "kind": room.kind,
                "template": room.template,
                "transform": room.transform,
                "offset": list(room.offset),
                "floor": room.floor,
                "outline": [list(corner) for corner in room.outline],
                **({"role": room.role} if room.role else {}),
                **({"connects": list(room.connects)} if room.connects else {}),
            }
            for room in self.rooms
        ]
        doors = [
            {
                "between": list(door.between),
                "from": list(door.start),
                "to": list(door.end),
                "floor": door.floor,
                **({"socket": door.socket} if door.socket else {}),
            }
            for door in self.doors
        ]
        return {"format": FORMAT, "seed": self.seed, "rooms": rooms, "doors": doors}

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> "Level":
        """The level that `to_dict` wrote. Raises `GenerationError` if a later release wrote it."""
        refuse_newer(data)
        rooms = tuple(
            PlacedRoom(
                room["id"],
                room["template"],
                room["transform"],
                tuple(room["offset"]),
                tuple(map(tuple, room["outline"])),
                room.get("role", ""),
                tuple(room["connects"]) if "connects" in room else None,
                room["floor"],
            )
            for room in data["rooms"]
        )
        doors = tuple(
            Door(tuple(it["between"]), tuple(it["from"]), tuple(it["to"]), it.get("socket", ""), it["floor"])
            for it in data["doors"]
        )
        return cls(data["seed"], rooms, doors)
