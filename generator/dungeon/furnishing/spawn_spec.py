"""The keys that put enemies and loot into rooms."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from ...common.diagnostics import quote
from ...schema.values import (
    ByName,
    Choice,
    Kind,
    ListOf,
    Name,
    Number,
    Pair,
    Place,
    Rejected,
    Schema,
    Span,
    Table,
    Whole,
    expected,
    key,
)

MAX_SPAWNERS = 100
PATHS = ("any", "main", "side")
SPAWN_PLACES = ("open", "wall")
# Blender's limits on a custom property's name and on a whole number in one.
_LONGEST_NAME, _LARGEST = 63, 2**31 - 1

Property = str | float | bool


class _PropertyValue(Kind):
    """A text, a flag or a number."""

    def read(self, raw: object, place: Place) -> Property:
        if isinstance(raw, str):
            return Name(may_be_empty=True).read(raw, place)
        if not (isinstance(raw, int | float) and math.isfinite(raw) and abs(raw) <= _LARGEST):
            raise expected(f"a text, true, false or a number up to {_LARGEST:,}", raw)
        return raw

    def schema(self) -> Schema:
        return {"type": ["string", "number", "boolean"]}


class _Properties(ByName):
    """The artist's own properties, whose names must not be taken for Undercroft's."""

    def read(self, raw: object, place: Place) -> dict[str, Property]:
        for name in (found := super().read(raw, place)):
            if name.startswith(("uc_", "undercroft", "_")) or len(name.encode()) > _LONGEST_NAME:
                fix = f"Use at most {_LONGEST_NAME} bytes, and begin with none of uc_, undercroft and _."
                raise Rejected(f"A property cannot be called {quote(name)}.", fix)
        return found


PROPERTIES = _Properties(_PropertyValue(), 64)


@dataclass(frozen=True, kw_only=True)
class Variant:
    """One kind of enemy or loot that a spawner may stand for."""

    piece: str = key(Name(may_be_empty=True), "The piece of the kit to show, in place of the rule's", "")
    weight: float = key(Number(0.001, 1000), "How often it is chosen, relative to the others", 1.0)
    cost: float = key(Number(0.01, 10_000), "What it takes from a room's budget", 1.0)
    properties: Mapping[str, Property] = key(PROPERTIES, "Your own properties, besides the rule's", {})


@dataclass(frozen=True, kw_only=True)
class SpawnRule:
    """Which rooms get spawners, and how many."""

    count: tuple[int, int] | None = key(
        Span(Whole(0, MAX_SPAWNERS)), "Least and most in a room; else one, or what the budget buys", None
    )
    budget: tuple[float, float] | None = key(
        Pair(Number(0, 10_000), "[1, 8]"),
        "What a room may spend, at the start and at the greatest depth",
        None,
    )
    curve: float = key(
        Number(0.1, 10), "At 1 the budget grows evenly, above that late, and below it early", 1.0
    )
    roles: tuple[str, ...] = key(ListOf(Name(), 64), "Only rooms with one of these roles get any", ())
    tags: tuple[str, ...] = key(ListOf(Name(), 16), "Only rooms or templates with one of these tags", ())
    depth: tuple[int, int] | None = key(
        Span(Whole(0, 2000)), "Only rooms that are from so many to so many rooms from the start", None
    )
    path: str = key(Choice(PATHS), "Only rooms on the main path, or only those off it", PATHS[0])
    place: str = key(Choice(SPAWN_PLACES), "Whether they stand in the open or by a wall", SPAWN_PLACES[0])
    piece: str = key(Name(may_be_empty=True), "A piece of the kit to show at each marker", "")
    properties: Mapping[str, Property] = key(PROPERTIES, "Your own properties, for each marker", {})
    variants: Mapping[str, Variant] = key(ByName(Table(Variant), 64), "Kinds to draw each marker from", {})

    @property
    def pieces(self) -> list[str]:
        """The pieces of the kit that it names."""
        return [name for name in (self.piece, *(it.piece for it in self.variants.values())) if name]
