"""Mends only the part of a large level that lies around an edit, so that the time follows the edit's size."""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from itertools import islice
from operator import itemgetter

from ...common.diagnostics import errors_in
from ...common.plane import Box, bounds, transformed
from ...common.seeds import Stream
from ...common.steps import Steps
from ..checks.examine import misshapen_rooms
from ..checks.fit import fit_problems
from ..checks.flow import flow_problems
from ..checks.graph import unreachable_rooms
from ..checks.pins import pin_problems
from ..flow import Flow
from ..heights.grading import needs_grading
from ..layout.finish import level_of
from ..layout.mending.mender import Mender
from ..layout.mending.past import Past
from ..layout.problem import Problem
from ..level import Level, PlacedRoom
from ..spec import Spec
from ..stretching import size_of
from ..verify.rooms import shape_faults
from .pinning import pinned_whole

# How far the vicinity reaches from the edit, in sides of the largest template.
_REACH = 2.5
_MOST_STEPS = 600


def mended_nearby(before: Spec, spec: Spec, level: Level, seed: int) -> Steps[Level | None]:
    """A level for an edited spec, from one that was valid before. None leaves it to a search of the whole.

    That search also has the messages, so nothing is refused here.
    """
    placed, flow = {it.id: it for it in level.rooms}, Flow(spec.rooms, spec.connections)
    edited = _edited_rooms(before, spec, placed)
    if not edited or not (box := _box_around(spec, edited, placed)):
        return None
    free = edited | {name for name in spec.rooms if name in placed and _is_within(placed[name].box, box)}
    if 2 * len(free) > len(spec.rooms) or not _has_same_flow(before, spec, flow, placed, free):
        return None
    part = _part(spec, level, free, box)
    if not all(
        it.is_plain for it in level.rooms if not part.rooms.keys().isdisjoint(it.connects or (it.id,))
    ):
        return None
    # Steps and bridges depend on both sides of the rim.
    if any(misshapen_rooms(part, set())) or needs_grading(part):
        return None
    problem = Problem(part, flow=flow)
    if any(fit_problems(problem)) or any(pin_problems(problem)):
        return None
    past = Past(problem, level)
    mender = Mender(problem, past, Stream(seed, "mend"))
    yield from islice(steps := mender.steps(), _MOST_STEPS)
    if any(True for _ in islice(steps, 1)):
        return None
    mended = level_of(mender.arrangement, seed, past)
    changed = (it for it in mended.rooms if it.id not in placed or it.outline != placed[it.id].outline)
    if any(shape_faults(part, mended)) or not all(_is_within(it.box, box) for it in changed):
        return None
    return _merged(spec, level, mended, free)


def _edited_rooms(before: Spec, spec: Spec, placed: Collection[str]) -> set[str]:
    """The rooms that have changed or have no place, and those at the ends of connections that have."""
    rooms = {
        name for name, it in spec.rooms.items() if it is not before.rooms.get(name) or name not in placed
    }
    old, new = ({id(it): it for it in own.connections} for own in (before, spec))
    ends = {end for it in old.keys() ^ new.keys() for end in (old.get(it) or new[it]).between}
    return rooms | (ends & spec.rooms.keys())


def _box_around(spec: Spec, edited: set[str], placed: dict[str, PlacedRoom]) -> Box | None:
    ends = {end for it in spec.connections if not edited.isdisjoint(it.between) for end in it.between}
    corners = [corner for name in edited | ends if name in placed for corner in placed[name].outline]
    for room in (spec.rooms[it] for it in edited):
        if pin := room.pin:
            corners += transformed(
                room.outline or spec.templates[pin.template].ring, pin.transform, pin.offset
            )
    if not corners:
        return None
    reach = round(_REACH * max(max(it.max_size or size_of(it.ring)) for it in spec.templates.values()))
    west, south, east, north = bounds(corners)
    return west - reach, south - reach, east + reach, north + reach


def _is_within(inner: Box, box: Box) -> bool:
    return box[0] <= inner[0] and box[1] <= inner[1] and inner[2] <= box[2] and inner[3] <= box[3]


def _has_same_flow(
    before: Spec, spec: Spec, flow: Flow, placed: dict[str, PlacedRoom], free: set[str]
) -> bool:
    """Whether the graph can still be played, with the depths that it had outside the vicinity."""
    if [it.between for it in before.connections] == [it.between for it in spec.connections]:
        return True
    main_path = set(flow.main_path)
    others = (placed[it] for it in spec.rooms if it not in free)
    is_same = all((it.depth, it.main_path) == (flow.depths.get(it.id), it.id in main_path) for it in others)
    return is_same and not errors_in([*unreachable_rooms(spec), *flow_problems(spec)])


def _part(spec: Spec, level: Level, free: set[str], box: Box) -> Spec:
    """The spec of the free rooms, within a rim of pinned ones that holds all else that comes near the box."""
    gap = spec.layout.min_room_distance
    west, south, east, north = box[0] - gap, box[1] - gap, box[2] + gap, box[3] + gap
    near = (
        it
        for it in level.rooms
        if it.box[0] < east and west < it.box[2] and it.box[1] < north and south < it.box[3]
    )
    names = {name for it in near for name in it.connects or (it.id,)} & spec.rooms.keys() | free
    names.update(end for it in spec.connections if not free.isdisjoint(it.between) for end in it.between)
    connections = [it for it in spec.connections if names.issuperset(it.between)]
    is_rim = [free.isdisjoint(it.between) for it in connections]
    rooms = {name: it for name, it in spec.rooms.items() if name in names}
    rim = replace(
        spec,
        rooms={name: it for name, it in rooms.items() if name not in free},
        connections=tuple(it for it, own in zip(connections, is_rim, strict=True) if own),
    )
    held = [it for it in level.rooms if rim.rooms.keys() >= set(it.connects or (it.id,))]
    ids = {it.id for it in held}
    doors = tuple(it for it in level.doors if ids.issuperset(it.between))
    pinned = pinned_whole(rim, replace(level, rooms=tuple(held), doors=doors))
    for name, room in pinned.rooms.items():
        assert room.pin
        own = spec.rooms[name].pin
        stated = {other: it for other, it in own.doors.items() if other in free} if own else {}
        rooms[name] = replace(room, pin=replace(room.pin, doors={**room.pin.doors, **stated}))
    loose = [it for it, own in zip(connections, is_rim, strict=True) if not own]
    outside = Counter(it.template for it in level.rooms if not names.issuperset(_ends(it, spec)))
    templates = {
        name: replace(
            it,
            min_count=max(it.min_count - outside[name], 0),
            max_count=it.max_count and it.max_count - outside[name],
        )
        if it.min_count or it.max_count
        else it
        for name, it in spec.templates.items()
    }
    # The part alone may use a template for no corridor, and would then take it for a room's.
    rooms = {name: replace(it, templates=spec.templates_of(it), tags=()) for name, it in rooms.items()}
    return replace(spec, templates=templates, rooms=rooms, connections=(*pinned.connections, *loose))


def _ends(room: PlacedRoom, spec: Spec) -> list[str]:
    return [it for it in room.connects or (room.id,) if it in spec.rooms]


def _merged(spec: Spec, level: Level, mended: Level, free: set[str]) -> Level | None:
    """The level with the free rooms, their corridors and their doors as mended, in a whole level's order."""
    order = {name: index for index, name in enumerate(spec.rooms)}
    rooms, doors = [], []
    for source, takes_free in ((level, False), (mended, True)):
        ends = {it.id: it.connects or (it.id,) for it in source.rooms}
        for room in source.rooms:
            if free.isdisjoint(ends[room.id]) != takes_free and all(it in order for it in ends[room.id]):
                rooms.append(((bool(room.connects), *map(order.__getitem__, ends[room.id])), room))
        for door in source.doors:
            first, second = (ends.get(it) or (it,) for it in door.between)
            pair = first if len(first) > 1 else second if len(second) > 1 else (*first, *second)
            if free.isdisjoint(pair) != takes_free and pair[0] in order and pair[1] in order:
                own = order[first[0] if len(first) == 1 else second[0]]
                doors.append(((*sorted((order[pair[0]], order[pair[1]])), own), door))
    uses = Counter(it.template for _, it in rooms if not it.form)
    is_in_limits = all(
        it.min_count <= uses[name] <= (it.max_count or uses[name]) for name, it in spec.templates.items()
    )
    if not is_in_limits or len({it.id for _, it in rooms}) < len(rooms):
        return None
    rooms.sort(key=itemgetter(0))
    doors.sort(key=itemgetter(0))
    return replace(level, rooms=tuple(it for _, it in rooms), doors=tuple(it for _, it in doors))
