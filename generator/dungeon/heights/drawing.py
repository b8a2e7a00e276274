"""Draws what a seed decides about heights, before the search, which must know how much each room takes up."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import replace

from ...common.seeds import Stream
from ..door_rules import door_capacity, stretches_of
from ..level import Level, PlacedRoom
from ..spec import Connection, Room, Spec
from .corridors import most_rise_in, most_routed_rise
from .pitch import rise_per_cell
from .sills import door_heights, stated_ceiling, stated_elevation, templates_for

# In meters: varied heights are multiples of this.
_GRAIN = 0.25


def with_heights(spec: Spec, seed: int, keep: Level | None = None) -> Spec:
    """The spec with each room's heights settled. A room of a level to `keep` has its own where it may."""
    if not spec.states_heights:
        return spec
    old = {it.id: it for it in keep.rooms if not it.connects} if keep else {}
    spec = replace(spec, rooms=_with_like_templates(spec, seed, old))
    return replace(spec, rooms=_varied(spec, seed, old)) if spec.layout.height_variation else spec


def _with_like_templates(spec: Spec, seed: int, old: Mapping[str, PlacedRoom]) -> dict[str, Room]:
    """Draws a template for each room, and leaves it those that have the same elevation and door heights."""
    sorts = {name: (it.elevation, tuple(door_heights(it))) for name, it in spec.templates.items()}
    capacities = {name: door_capacity(stretches_of(it)) for name, it in spec.templates.items()}
    doors = Counter(end for it in spec.connections for end in it.between)
    rooms, uses = dict(spec.rooms), Counter(it.template for it in old.values())
    for name, room in sorted(spec.rooms.items(), key=lambda it: len(templates_for(spec, it[1]))):
        names = list(dict.fromkeys(spec.templates_of(room)))
        if room.pin or not names:
            continue
        if name in old and old[name].template in names and capacities[old[name].template] >= doors[name]:
            drawn = old[name].template
        else:
            usable = [it for it in names if capacities[it] * room.floors >= doors[name]] or names
            usable = [it for it in usable if spec.templates[it].weight] or usable
            usable = [it for it in usable if uses[it] < (spec.templates[it].max_count or math.inf)] or usable
            weights = [max(round(spec.templates[it].weight * 1000), 1) for it in usable]
            drawn = Stream(seed, f"sort/{name}").pick_by_weight(usable, weights)
            uses[drawn] += 1
        has_weight = bool(spec.templates[drawn].weight)
        like = [
            it for it in names if sorts[it] == sorts[drawn] and bool(spec.templates[it].weight) == has_weight
        ]
        rooms[name] = room if like == names else replace(room, templates=tuple(like), tags=())
    return rooms


def _varied(spec: Spec, seed: int, old: Mapping[str, PlacedRoom]) -> dict[str, Room]:
    """Gives the rooms that state no height a random one, which every connection can climb."""
    most, rooms = spec.layout.height_variation, dict(spec.rooms)
    templates = {name: templates_for(spec, it) for name, it in spec.rooms.items()}
    fixed = {end: 0.0 for it in spec.connections if it.ledge for end in it.between}
    for name, room in spec.rooms.items():
        stated = templates[name] and stated_elevation(room, templates[name][0])
        if stated is not None or room.pin:
            fixed[name] = stated or 0.0
    ranges = _Ranges(spec)
    for name, elevation in fixed.items():
        ranges.settle(name, elevation)
    # Those that are kept come first, so that a new room suits them.
    for name, room in sorted(spec.rooms.items(), key=lambda it: it[0] not in old):
        stream, then = Stream(seed, f"heights/{name}"), old.get(name)
        elevation, extra = (_GRAIN * stream.around_zero(int(most / _GRAIN)) for _ in range(2))
        if name not in fixed:
            elevation = ranges.nearest(
                name, then.elevation if then and abs(then.elevation) <= most else elevation
            )
            ranges.settle(name, elevation)
            room = replace(room, elevation=elevation)
        if (
            then
            and (own := round((then.ceiling_height or spec.build.wall_height) - spec.build.wall_height, 3))
            <= most
        ):
            extra = own
        is_set = any(it.platforms or not it.blockout or stated_ceiling(room, it) for it in templates[name])
        if extra > 0 and not (is_set or room.pin or room.floors > 1 or name in ranges.with_fixed_ceilings):
            room = replace(room, ceiling_height=round(spec.build.wall_height + extra, 3))
        rooms[name] = room
    return rooms


class _Ranges:
    """The elevations that each room may still have, given those that are settled."""

    def __init__(self, spec: Spec) -> None:
        self._spec, self._rises = spec, dict[object, float]()
        self._ways = defaultdict[str, list[tuple[str, float]]](list)
        self._lowest, self._highest = (
            dict.fromkeys(spec.rooms, -math.inf),
            dict.fromkeys(spec.rooms, math.inf),
        )
        for connection in (it for it in spec.connections if not it.ledge):
            (a, b), rise = connection.between, self._easy_rise(connection) // _GRAIN * _GRAIN
            self._ways[a].append((b, rise))
            self._ways[b].append((a, rise))
        self.with_fixed_ceilings = {
            end for it in spec.connections if it.ledge or spec.has_trapdoor(it) for end in it.between
        }

    def nearest(self, name: str, elevation: float) -> float:
        """The elevation that a room may have and that is nearest to this one."""
        return min(max(elevation, self._lowest[name]), self._highest[name])

    def settle(self, name: str, elevation: float) -> None:
        """Narrows the range of every room, since this one has this elevation."""
        queue = [(name, elevation, elevation)]
        for room, low, high in queue:
            if low > self._lowest[room] or high < self._highest[room]:
                self._lowest[room], self._highest[room] = (
                    max(low, self._lowest[room]),
                    min(high, self._highest[room]),
                )
                # A range that reaches past the variation limits nothing.
                if max(low, -high) > -self._spec.layout.height_variation:
                    queue += ((other, low - rise, high + rise) for other, rise in self._ways[room])

    def _easy_rise(self, connection: Connection) -> float:
        """By how much two rooms' elevations may differ without making the search hard."""
        spec, (first, last) = self._spec, self._spec.door_floors(connection)
        rooms = [spec.rooms[it] for it in connection.between]
        if spec.has_trapdoor(connection):
            return 0
        if first != last:
            return max(spec.build.floor_height - spec.least_story, 0)
        if spec.is_routed(connection):
            return most_routed_rise(spec, connection) / 2
        if names := spec.corridors_of(connection):
            if (key := (names, connection.climb)) not in self._rises:
                self._rises[key] = min(
                    most_rise_in(spec, spec.templates[it], connection.climb) for it in names
                )
            return self._rises[key]
        can_dig = all(
            it.floor == first and all(own.blockout for own in templates_for(spec, it)) for it in rooms
        )
        return can_dig * min(0.75 * rise_per_cell(spec, "ramp" if connection.climb == "ramp" else ""), 1)
