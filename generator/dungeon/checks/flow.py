"""Proves that a level with locks and one-way connections can be finished, however it is played.

A key is picked up on entering its room. Unless it is used up, what can be won with some keys can be won with
more. Keys that are used up have a proof of their own.
"""

from collections import deque
from collections.abc import Iterator

from ...common.diagnostics import Diagnostic, KeyPath, listed, nearest, quote
from ..flow import Flow
from ..spec import MAX_KEYS, Connection, Spec
from .spending import Spending

Keys = frozenset[str]

# Rooms visited, over all the orders in which keys can be collected.
_MOST_VISITS = 1_000_000


class _TooManyWays(Exception):
    """The proof was given up, since there are too many ways to play the level."""


def flow_problems(spec: Spec) -> Iterator[Diagnostic]:
    """Find what is wrong with a spec's locks, keys and one-way connections.

    The spec's connections must all be between rooms that exist.
    """
    gated = [it for it in spec.connections if it.lock or it.one_way]
    if not gated and not spec.used_up and not any(room.keys for room in spec.rooms.values()):
        return
    play = _Play(spec)
    yield from play.spare_keys()
    if not gated:
        return
    try:
        yield from (
            list(play.missing_parts())
            or list(play.keys_behind_locks())
            or list(play.rooms_out_of_reach())
            or list(play.dead_ends())
            or list(play.bypasses())
        )
    except _TooManyWays:
        message = (
            "There are too many orders in which to collect the keys to prove that none strands the player."
        )
        yield Diagnostic("over-limit", ("connections",), message, "Use fewer keys or one-way connections.")


class _Play:
    """Plays through a graph of rooms to find where a player could get stuck."""

    def __init__(self, spec: Spec) -> None:
        self._spec, self._flow = spec, Flow(spec.rooms, spec.connections)
        self._start = self._flow.start or ""
        self._holders = {key: name for name, room in spec.rooms.items() for key in room.keys}
        self._locks = dict.fromkeys(it.lock for it in spec.connections if it.lock)
        self._visits = 0
        self._wins: dict[tuple[str, Keys], bool] = {}

    def spare_keys(self) -> Iterator[Diagnostic]:
        """Report keys that open nothing, or that do not count."""
        for key, room in self._holders.items():
            if key not in self._locks:
                message, fix = (
                    f"The key {quote(key)} opens nothing.",
                    "Lock a connection with it, or remove it.",
                )
                yield Diagnostic("spare-key", ("rooms", room, "keys"), message, fix, (room,), (), "warning")
        for key in (it for it in self._spec.used_up if it not in self._locks and it not in self._holders):
            close = nearest(key, self._locks)
            fix = f"Did you mean {quote(close)}?" if close else "Take it out of the list."
            message = f"The key {quote(key)} is said to be used up, but there is none."
            yield Diagnostic("spare-key", ("used_up",), message, fix, severity="warning")
        for name, holder in self._spec.rooms.items():
            for key in (it for it in self._spec.used_up if holder.keys.count(it) > 1):
                message = f"{quote(name)} holds the key {quote(key)} more than once."
                yield Diagnostic(
                    "bad-value", ("rooms", name, "keys"), message, "Put each in a room of its own.", (name,)
                )

    def dead_ends(self) -> list[Diagnostic]:
        """Report ways to play that do not lead to the goal."""
        if self._locks.keys().isdisjoint(self._spec.used_up):
            return list(self.strandings()) or list(self.unwinnable())
        return list(Spending(self._spec, self._flow, self._count).problems())

    def missing_parts(self) -> Iterator[Diagnostic]:
        """Report a missing start, goal or key, and too many keys."""
        for role, room in (("start", self._flow.start), ("goal", self._flow.goal)):
            if not room:
                message = f"The level has locks or one-way connections, and no {role}."
                code = "no-start" if role == "start" else "no-goal"
                yield Diagnostic(code, ("rooms",), message, f"Give a room the role {quote(role)}.")
        if len(self._locks) > MAX_KEYS:
            message = f"The locks take {len(self._locks)} different keys."
            yield Diagnostic("over-limit", ("connections",), message, f"Use at most {MAX_KEYS}.")
            return
        for key in (it for it in self._locks if it not in self._holders):
            way, close = self._locked_by(key), nearest(key, self._holders)
            message = f"No room holds the key {quote(key)} to the lock between {listed(way.between)}."
            fix = f"Did you mean {quote(close)}?" if close else "Put that key in a room before the lock."
            yield Diagnostic("no-key", self._subject(way, "lock"), message, fix, way.between)

    def keys_behind_locks(self) -> Iterator[Diagnostic]:
        """Report keys that lie behind their own lock, or behind one another's."""
        _, held = self._reach()
        lost = [key for key in self._locks if key not in held and self._holders[key] in self._flow.depths]
        # Of keys that only lie behind a lost one, nothing need be said.
        own = [key for key in lost if key not in self._reach(frozenset(self._locks) - {key})[1]]
        for keys in [[key] for key in own] or ([lost] if lost else []):
            rooms = tuple(dict.fromkeys(self._holders[key] for key in keys))
            message = f"The keys {listed(keys)} lie behind one another's locks."
            if len(keys) == 1:
                message = f"The key {listed(keys)}, in {listed(rooms)}, lies behind its own lock."
            fix = "Move a key to a room that can be reached without it."
            marked = (*rooms, *self._locked_by(keys[0]).between)
            yield Diagnostic("key-behind-lock", ("rooms", rooms[0], "keys"), message, fix, marked)

    def rooms_out_of_reach(self) -> Iterator[Diagnostic]:
        """Report the rooms to which no way leads from the start."""
        reached, _ = self._reach()
        if rooms := tuple(name for name in self._spec.rooms if name not in reached):
            what = f"the goal, {quote(self._flow.goal)}" if self._flow.goal in rooms else listed(rooms)
            message = f"No way leads from the start to {what}."
            fix = "Turn a one-way connection around, or add another connection."
            yield Diagnostic("no-way", ("rooms", rooms[0]), message, fix, rooms)

    def unwinnable(self) -> Iterator[Diagnostic]:
        """Report a level in which each key is within reach, and yet no one walk collects all it needs."""
        if not self._can_win(self._start, frozenset()):
            message = "No one walk from the start collects the keys that lead to the goal."
            yield Diagnostic("no-way", ("connections",), message, "Add a way back from a one-way connection.")

    def bypasses(self) -> Iterator[Diagnostic]:
        """Warn of locks that a player can walk around."""
        for key in self._locks:
            reached, _ = self._reach(barred=key)
            for way in self._spec.connections:
                if way.lock == key and reached.issuperset(way.between):
                    message = f"A loop leads around the lock between {listed(way.between)} without its key."
                    fix = "Lock the other way too, or make it one-way, unless this is a shortcut."
                    subject = self._subject(way, "lock")
                    yield Diagnostic("lock-bypassed", subject, message, fix, way.between, (), "warning")

    def strandings(self) -> Iterator[Diagnostic]:
        """Report one-way connections after which a player can no longer win.

        Only a one-way connection cannot be undone. One is safe if the keys that every player must hold there
        suffice. For the others, every way to play is tried, since a further key may open the way to a trap.
        """
        without = {key: self._reach(barred=key)[0] for key in self._locks}
        suspects = {
            way.between
            for way in self._spec.connections
            if way.one_way
            and not self._can_win(
                way.between[1],
                frozenset(key for key in without if way.between[0] not in without[key] or key == way.lock),
            )
        }
        queue = deque(seen := {(self._start, frozenset[str]())})
        while queue and suspects:
            room, keys = queue.popleft()
            keys = keys.union(it for it in self._spec.rooms[room].keys if it in self._locks)
            self._count(4)
            if room == self._flow.goal:
                continue
            for other, way in self._flow.ways[room]:
                if way.lock and way.lock not in keys:
                    continue
                if way.between in suspects and not self._can_win(other, keys):
                    suspects.remove(way.between)
                    yield self._stranding(way, keys)
                elif (other, keys) not in seen:
                    seen.add((other, keys))
                    queue.append((other, keys))

    def _stranding(self, way: Connection, keys: Keys) -> Diagnostic:
        a, b = way.between
        lacking = [it for it in self._locks if it not in keys and self._can_win(b, keys | {it})]
        message = f"The one-way connection from {quote(a)} to {quote(b)} strands a player"
        message += f" who lacks the key {quote(lacking[0])}." if lacking else ": no way leads on to the goal."
        fix = (
            "Add a way back, or put that key beyond it." if lacking else "Add a way back, or make it two-way."
        )
        return Diagnostic("stranded", self._subject(way, "one_way"), message, fix, way.between)

    def _can_win(self, room: str, keys: Keys) -> bool:
        """Whether a player in this room with these keys can reach the goal.

        It takes all that can be had without a one-way step, and then tries each such step.
        """
        if (room, keys) not in self._wins:
            self._wins[room, keys], seen, stack = False, {(room, keys)}, [(room, keys)]
            while stack and not self._wins[room, keys]:
                here, held = stack.pop()
                region, held = self._reach(held, here, can_return=True)
                beyond = {
                    (other, held)
                    for near in region
                    for other, way in self._flow.ways[near]
                    if other not in region and (not way.lock or way.lock in held)
                }
                self._wins[room, keys] = self._flow.goal in region or any(map(self._wins.get, beyond))
                stack += sorted(beyond - seen, key=lambda it: it[0])
                seen |= beyond
        return self._wins[room, keys]

    def _reach(
        self, keys: Keys = frozenset(), room: str = "", barred: str = "", can_return: bool = False
    ) -> tuple[set[str], Keys]:
        """The rooms and keys to be had from this room, or from the start, without the `barred` key."""
        held, queue = set(keys), [room or self._start]
        reached, waiting = set(queue), dict[str, list[str]]()
        for here in queue:
            held.update(found := [it for it in self._spec.rooms[here].keys if it != barred])
            ahead = [other for key in found for other in waiting.pop(key, ())]
            for other, way in self._flow.ways[here]:
                if not (can_return and way.one_way):
                    (waiting.setdefault(way.lock, []) if way.lock and way.lock not in held else ahead).append(
                        other
                    )
            queue += (fresh := [it for it in dict.fromkeys(ahead) if it not in reached])
            reached.update(fresh)
        self._count(len(queue))
        return reached, frozenset(held)

    def _count(self, visits: int) -> None:
        self._visits += visits
        if self._visits > _MOST_VISITS:
            raise _TooManyWays

    def _locked_by(self, key: str) -> Connection:
        return next(it for it in self._spec.connections if it.lock == key)

    def _subject(self, way: Connection, key: str) -> KeyPath:
        return "connections", self._spec.connections.index(way), key
