"""Checks a dungeon's locks, keys and depths by playing it, from the level's data alone."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from ...common.diagnostics import quote
from ..level import Level
from ..spec import Spec


def door_uses(spec: Spec, level: Level) -> dict[tuple[str, str], str]:
    """Whether each door is a room's entrance or its exit, by that room and what lies beyond the door."""
    if all(rule.use == "any" for template in spec.templates.values() for rule in template.doors):
        return {}
    depths = {room.id: len(level.rooms) if room.depth is None else room.depth for room in level.rooms}
    corridors = {frozenset(room.connects): room.id for room in level.rooms if room.connects}
    uses: dict[tuple[str, str], str] = {}
    for connection in spec.connections:
        first, last = (
            connection.between if connection.one_way else sorted(connection.between, key=depths.__getitem__)
        )
        middle = corridors.get(frozenset(connection.between))
        for near, far in ((first, middle), (middle, last)) if middle else ((first, last),):
            uses |= {(near, far): "exit", (far, near): "entrance"}
    return uses


def flow_faults(spec: Spec, level: Level) -> Iterator[str]:
    """Find every fault of a level's locks, keys, depths and main path."""
    rooms = {room.id: room for room in level.rooms}
    stated = Counter(
        (it.between if it.one_way else frozenset(it.between), it.lock, it.secret)
        for it in spec.connections
        if it.lock or it.one_way or it.secret
    )
    for door in (it for it in level.doors if it.lock or it.one_way or it.secret):
        near, far = door.between
        far = next(it for it in rooms[far].connects or (far,) if it != near)
        stated[(near, far) if door.one_way else frozenset((near, far)), door.lock, door.secret] -= 1
    if any(stated.values()) or any(rooms[name].keys != room.keys for name, room in spec.rooms.items()):
        yield "the locks, keys, secrets and one-way doors are not those of the spec"
    start, goal = (
        next((room for room in level.rooms if room.role.casefold() == role), None)
        for role in ("start", "goal")
    )
    if not start:
        return
    ways = defaultdict(list)
    for door in level.doors:
        for near, far in (door.between, door.between[::-1])[: 1 if door.one_way else 2]:
            ways[near].append((far, door.lock))
    depths, queue = {start.id: 0}, [start.id]
    for name in queue:
        for beyond, _ in ways[name]:
            for other in [it for it, _ in ways[beyond]] if rooms[beyond].connects else [beyond]:
                if other not in depths:
                    depths[other] = depths[name] + 1
                    queue.append(other)
    for name in (it for it in spec.rooms if rooms[it].depth != depths.get(it)):
        yield f"{quote(name)} has the wrong depth"
    if goal and not (start.main_path and goal.main_path):
        yield "the main path does not lead from the start to the goal"
    keys: set[str] = set()
    while any(it.lock for it in level.doors):
        reached = [start.id]
        seen = set(reached)
        for name in reached:
            reached += (
                fresh := [it for it, lock in ways[name] if it not in seen and (not lock or lock in keys)]
            )
            seen.update(fresh)
        if (found := {key for name in seen for key in rooms[name].keys}) == keys:
            if goal and goal.id not in seen:
                yield "the goal is locked away"
            return
        keys = found
