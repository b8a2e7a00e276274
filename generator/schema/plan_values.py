"""The kinds of value that only a dungeon's keys hold."""

from typing import Any

from ..common.messages import Message, Phrase
from ..common.plane import TRANSFORM_SETS, TRANSFORMS
from .values import Choice, Kind, ListOf, Name, Place, Rejected, Schema, either

# Stands in place of a list of corridor templates.
ROUTED = "routed"


class CorridorName(Name):
    """The name of a corridor template, or "routed" in any letter case."""

    def read(self, raw: object, place: Place) -> str:
        name = super().read(raw, place)
        return ROUTED if name.strip().casefold() == ROUTED else name

    def schema(self) -> Schema:
        return super().schema() | {"examples": [ROUTED]}


class Transforms(Kind):
    """A list of transforms, in which a word such as "rotate" stands for several."""

    _WORDS = ListOf(Choice((*TRANSFORM_SETS, *TRANSFORMS)), 32)

    def read(self, raw: object, place: Place) -> tuple[str, ...]:
        words = self._WORDS.read(raw, place)
        if raw in ([], ()):
            raise Rejected("The list is empty.", Message(Phrase.GIVE_A_TRANSFORM, "."))
        allowed = {name for word in words for name in TRANSFORM_SETS.get(word, (word,))}
        return tuple(name for name in TRANSFORMS if name in allowed)

    def write(self, value: tuple[str, ...]) -> object:
        return next((word for word, names in TRANSFORM_SETS.items() if names == value), list(value))

    def schema(self) -> Schema:
        return self._WORDS.schema()


class Rings(ListOf):
    """A list of outlines. A lone outline stands for a list of one."""

    def read(self, raw: object, place: Place) -> tuple[Any, ...]:
        match raw:
            case [[int() | float(), *_], *_]:
                raw = [raw]
        return super().read(raw, place)

    def schema(self) -> Schema:
        return either(super().schema(), self.item.schema())
