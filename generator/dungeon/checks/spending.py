"""Proves that no order of spending keys that are used up, and no one-way step, leaves the player stuck.

A lock that has been opened stays open. Every state that a player can get into is listed, and each must have a
way on to the goal.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ...common.diagnostics import Diagnostic, listed, quote
from ..flow import Flow
from ..spec import Connection, Spec


class _State(NamedTuple):
    """Where the player is, the rooms with keys or the goal that they have seen, and the locks they opened."""

    room: str
    visited: frozenset[str]
    opened: frozenset[tuple[str, str]]


class Spending:
    """Every way to play a level. `count` is told how many rooms are visited, and may raise to give up."""

    def __init__(self, spec: Spec, flow: Flow, count: Callable[[int], None]) -> None:
        self._spec, self._flow, self._count, self._start = spec, flow, count, flow.start or ""
        self._holders = defaultdict[str, set[str]](set)
        for name, room in spec.rooms.items():
            for key in room.keys:
                self._holders[key].add(name)
        self._noted = {flow.goal}.union(*self._holders.values())
        # Then nothing is lost by walking about, and only the spending needs to be tried in every order.
        self._can_roam = all(self._can_return(it) for it in spec.connections if it.one_way)

    def problems(self) -> Iterator[Diagnostic]:
        """Reports a level that cannot be won, a move after which it cannot, or rooms out of all reach."""
        reached = set[str]()
        states = [first := self._arrived(_State("", frozenset(), frozenset()), self._start, reached)]
        moves: dict[_State, list[tuple[_State, Connection]]] = {first: []}
        for state in states:
            for room, way in self._moves(state):
                spent = {way.between} if way.lock in self._spec.used_up else set()
                after = self._arrived(state._replace(opened=state.opened | spent), room, reached)
                states += [] if after in moves else [after]
                moves.setdefault(after, []).append((state, way))
        winning = set(queue := [it for it in states if self._flow.goal in it.visited])
        for state in queue:
            queue += (fresh := {before for before, _ in moves[state]} - winning)
            winning |= fresh
        blunders = (
            (it, way) for it in states if it not in winning for before, way in moves[it] if before in winning
        )
        if first not in winning:
            message = "However the keys are spent, too few are left to reach the goal."
            yield Diagnostic("no-way", ("used_up",), message, "Add a key, or take a lock away.")
        elif blunder := next(blunders, None):
            yield self._stranding(*blunder)
        elif rooms := tuple(it for it in self._spec.rooms if it not in reached):
            message = f"However the keys are spent, too few are left to reach {listed(rooms)}."
            yield Diagnostic("no-way", ("rooms", rooms[0]), message, "Add a key, or take a lock away.", rooms)

    def _stranding(self, state: _State, way: Connection) -> Diagnostic:
        (a, b), others = map(quote, way.between), sorted(state.opened - {way.between})
        if way.one_way:
            message, fix, key = (
                f"who goes from {a} to {b}",
                "Add a way back, or put a key beyond it.",
                "one_way",
            )
        else:
            message, key = f"who spends the key {quote(way.lock)} between {a} and {b}", "lock"
            fix = "Put another such key behind that lock or before it, or give the lock a key of its own."
        if others:
            message += f", after opening {listed([' to '.join(it) for it in others])},"
        subject = ("connections", self._spec.connections.index(way), key)
        return Diagnostic("stranded", subject, f"A player {message} cannot reach the goal.", fix, way.between)

    def _is_open(self, state: _State, way: Connection) -> bool:
        if way.lock in self._spec.used_up:
            return way.between in state.opened
        return not way.lock or not self._holders[way.lock].isdisjoint(state.visited)

    def _can_open(self, state: _State, way: Connection) -> bool:
        spent = sum(self._spec.ways[frozenset(it)].lock == way.lock for it in state.opened)
        return len(self._holders[way.lock] & state.visited) > spent

    def _moves(self, state: _State) -> Iterator[tuple[str, Connection]]:
        for room in self._region(state) if self._can_roam else [state.room]:
            self._count(4)
            for other, way in self._flow.ways[room]:
                if not self._can_roam if self._is_open(state, way) else self._can_open(state, way):
                    yield other, way

    def _arrived(self, state: _State, room: str, reached: set[str]) -> _State:
        """The state on entering a room. A player who can roam has then taken all that lies open."""
        state = state._replace(room=self._start if self._can_roam else room)
        while True:
            region = self._region(state) if self._can_roam else [room]
            reached.update(region)
            if not (found := self._noted.intersection(region) - state.visited):
                return state
            state = state._replace(visited=state.visited.union(filter(None, found)))

    def _region(self, state: _State) -> list[str]:
        return self._walk(state.room, lambda way: self._is_open(state, way))

    def _can_return(self, way: Connection) -> bool:
        """Whether every player can undo a one-way step, through just the locks that lie before it."""
        source, target = way.between
        locks = (it for it in self._spec.connections if it.lock)
        passed = [it for it in locks if source not in self._walk(self._start, it.__ne__)]
        return source in self._walk(target, lambda it: not it.lock or it in passed)

    def _walk(self, start: str, is_open: Callable[[Connection], bool]) -> list[str]:
        seen = set(rooms := [start])
        for room in rooms:
            rooms += (fresh := [it for it, way in self._flow.ways[room] if it not in seen and is_open(way)])
            seen.update(fresh)
        self._count(len(rooms))
        return rooms
