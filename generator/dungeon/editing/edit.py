"""An edit as the specs to try for it, and the search that carries it out."""

from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from ...common.diagnostics import GenerationError
from ...common.steps import Steps
from ..kind import DungeonKind
from ..level import Level, PlacedRoom
from ..spec import Connection, Room, Spec
from .pinning import doors_toward, pin_of
from .vicinity import mended_nearby

# An attempt that has others after it is given up after this many steps.
_QUICK_STEPS = 150


@dataclass(frozen=True)
class Draft:
    """A dungeon with its level, as an edit finds it and leaves it.

    The rooms that are `yielding` are pinned only because an edit has put them there.
    """

    spec: Spec
    level: Level
    yielding: frozenset[str] = field(default_factory=frozenset)

    @cached_property
    def rooms(self) -> dict[str, PlacedRoom]:
        """The level's rooms and corridors, by name."""
        return {it.id: it for it in self.level.rooms}

    def is_locked(self, name: str) -> bool:
        """Whether the artist has locked a room."""
        return bool(self.spec.rooms[name].pin) and name not in self.yielding

    def moved_since(self, before: "Draft") -> list[str]:
        """The rooms of both that have another outline or pose."""
        pairs = ((it, before.rooms.get(it.id)) for it in self.level.rooms if not it.connects)
        return [now.id for now, then in pairs if then and now is not then and _pose(now) != _pose(then)]


class Attempt(NamedTuple):
    """One way to make an edit. `shaped` are the rooms that it pins, and `keep` stands in for the level.

    A `narrower` spec is searched in place of the one that is stored, and but for the last attempt a level
    must be `good_enough`.
    """

    spec: Spec
    shaped: Collection[str] = ()
    keep: Level | None = None
    narrower: Spec | None = None
    seed: int | None = None
    good_enough: Callable[[Draft], bool] | None = None


def carry_out(draft: Draft, attempts: Sequence[Attempt]) -> Steps[Draft]:
    """The result of the first attempt that works. Raises `GenerationError` if not even the last does."""
    *quick, last = attempts
    neighbors = _yielding_neighbors(draft, last)
    for attempt in (*quick, *[last] * bool(neighbors)):
        with suppress(GenerationError):
            found = yield from _searched(draft, attempt, set(), _QUICK_STEPS)
            if found and (not attempt.good_enough or attempt.good_enough(found)):
                return found
    found = yield from _searched(draft, last, neighbors, None)
    assert found
    return found


def with_rooms(spec: Spec, rooms: dict[str, Room]) -> Spec:
    """The spec with these rooms in place of their namesakes, or added."""
    return replace(spec, rooms={**spec.rooms, **rooms})


def with_free_corridors(spec: Spec, is_free: Callable[[Connection], bool]) -> Spec:
    """The spec without the pins of some corridors."""
    connections = (replace(it, pin=None) if it.pin and is_free(it) else it for it in spec.connections)
    return replace(spec, connections=tuple(connections))


def unpinned(spec: Spec, names: Collection[str]) -> Spec:
    """The spec without the pins of these rooms, and of their corridors."""
    spec = with_rooms(spec, {it: replace(spec.rooms[it], pin=None) for it in names})
    return with_free_corridors(spec, lambda it: any(end in names for end in it.between))


def _pose(room: PlacedRoom) -> tuple[object, ...]:
    return room.template, room.transform, room.outline, room.floor


def _yielding_neighbors(draft: Draft, attempt: Attempt) -> set[str]:
    """The rooms that give way to an edit, though pinned: those that earlier edits put right beside it."""
    if not draft.yielding:
        return set()
    known = {it.between for it in draft.spec.connections}
    ends = (
        end
        for it in attempt.spec.connections
        if it.between not in known or any(end in attempt.shaped for end in it.between)
        for end in it.between
    )
    return {it for it in ends if it in draft.yielding and it not in attempt.shaped}


def _searched(draft: Draft, attempt: Attempt, freed: set[str], most_steps: int | None) -> Steps[Draft | None]:
    searched = attempt.narrower or attempt.spec
    searched, keep = unpinned(searched, freed) if freed else searched, attempt.keep or draft.level
    seed = keep.seed if attempt.seed is None else attempt.seed
    if not (level := (yield from mended_nearby(draft.spec, searched, keep, seed))):
        run = DungeonKind(searched).start(seed, keep=keep)
        for _ in islice(run.remaining, most_steps):
            yield
        if most_steps and run.job.steps >= most_steps:
            return None
        level = replace(run.finish(), seed=keep.seed)
    spec = _pinned_again(attempt.spec, level, freed) if freed else attempt.spec
    soft = (
        *draft.yielding,
        *(it for it in attempt.shaped if it not in draft.rooms or not draft.is_locked(it)),
    )
    return Draft(spec, level, frozenset(it for it in soft if it in spec.rooms and spec.rooms[it].pin))


def _pinned_again(spec: Spec, level: Level, names: Iterable[str]) -> Spec:
    placed, doors, rooms = {it.id: it for it in level.rooms}, doors_toward(level), {}
    for name in names:
        before = spec.rooms[name].pin
        own = {other: doors[name][other] for other in (before.doors if before else ())}
        rooms[name] = replace(spec.rooms[name], pin=pin_of(spec, placed[name], own))
    return with_rooms(unpinned(spec, rooms), rooms)
