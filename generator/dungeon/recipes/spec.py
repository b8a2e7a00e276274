"""The keys of a recipe. Each of its numbers may be a range, from which every seed draws anew."""

from collections.abc import Mapping
from dataclasses import dataclass

from ...schema.values import ByName, Choice, ListOf, Name, Span, Table, Whole, key

MAX_KEYS = 32
# The name of the keys that a recipe's `small_keys` hides.
SMALL_KEY = "small"
NUMBERS = ("main_path", "branches", "branch_length", "loops", "shortcuts", "locks", "small_keys", "floors")
ROOM_PLACES = ("branch", "main", "before_goal", "secret")

Range = tuple[int, int]


@dataclass(frozen=True, kw_only=True)
class SpecialRoom:
    """Rooms of one role that each graph must have."""

    count: Range = key(Span(Whole(0, 50)), "How many of them there are", (1, 1))
    place: str = key(
        Choice(ROOM_PLACES),
        "At the end of a branch of its own, on the main path, right before the goal, or behind a secret door",
        ROOM_PLACES[0],
    )


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """The numbers from which a new graph of rooms grows for each seed."""

    main_path: Range = key(Span(Whole(2, 500)), "Rooms on the way from the start to the goal", (8, 8))
    branches: Range = key(Span(Whole(0, 100)), "Dead ends that leave the other rooms", (3, 3))
    branch_length: Range = key(Span(Whole(1, 6)), "Most rooms in one branch", (2, 2))
    loops: Range = key(Span(Whole(0, 100)), "Side ways that come back", (1, 1))
    shortcuts: Range = key(Span(Whole(0, 50)), "One-way routes back toward the start", (0, 0))
    locks: Range = key(Span(Whole(0, MAX_KEYS)), "Locks on the main path, each with a key before it", (1, 1))
    small_keys: Range = key(
        Span(Whole(0, 8)), "Further locks, which all take one key that is used up", (0, 0)
    )
    floors: Range = key(Span(Whole(1, 32)), "Floors that the main path climbs through", (1, 1))
    rooms: Mapping[str, SpecialRoom] = key(ByName(Table(SpecialRoom), 32), "Special rooms, by their role", {})
    themes: tuple[str, ...] = key(ListOf(Name(), 64), "Themes for the rooms, from the start to the goal", ())
