"""Which spawners each room gets, and where they stand."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
import shapely

from ...common.arrays import Floats
from ...common.seeds import Stream
from ...scene.navigation.sampling import CELL as NAVIGATION_CELL
from ..dressing.draws import local_doors, stream_for
from ..level import Level, PlacedRoom
from ..spec import Spec
from .poses import grid_in
from .space import Space
from .spawn_spec import MAX_SPAWNERS, Property, SpawnRule, Variant

# In meters: kept from a doorway's middle, and from the edge of where the player can be.
_FROM_DOORS, _FROM_THE_EDGE = 2.0, 0.15
# As many of the player's radii lie between two spawners: if there is space, and at the least.
_APART = (4.0, 2.1)
_TRIES = 40


class Spawner(NamedTuple):
    """One marker that a rule asks for."""

    rule: str
    variant: str
    piece: str
    properties: Mapping[str, Property]


class SpawnSpot(NamedTuple):
    """Where a spawner stands in its room, and the angle that turns its +y toward the entrance."""

    at: Floats
    angle: float
    above: int


def spawners_by_room(spec: Spec, level: Level) -> dict[str, list[Spawner]]:
    """What the rules ask for in each room. It depends on no kit, so a plan and a report can show it."""
    if not spec.spawns:
        return {}
    deepest = max((it.depth or 0 for it in level.rooms), default=0) or 1
    found, doors = {}, level.doors_by_room()
    for room in level.rooms:
        progress, own = (room.depth or 0) / deepest, local_doors(room, doors[room.id], room.floor)
        found[room.id] = [
            spawner
            for name, rule in spec.spawns.items()
            if _applies(spec, rule, room)
            for spawner in _drawn(name, rule, progress, stream_for(spec, room, own, "spawners", name))
        ]
    return found


def _applies(spec: Spec, rule: SpawnRule, room: PlacedRoom) -> bool:
    role, stated = room.shown_role.casefold(), spec.rooms.get(room.id)
    if role not in map(str.casefold, rule.roles) if rule.roles else room.connects or role == "start":
        return False
    tags = {*(stated.tags if stated else ()), *(() if room.form else spec.templates[room.template].tags)}
    return (
        not room.flights[: bool(room.form)]
        and not (rule.tags and tags.isdisjoint(rule.tags))
        and not (rule.depth and not rule.depth[0] <= (room.depth or 0) <= rule.depth[1])
        and rule.path in ("any", "main" if room.main_path else "side")
    )


def _drawn(name: str, rule: SpawnRule, progress: float, stream: Stream) -> Iterator[Spawner]:
    variants = rule.variants or {"": Variant()}
    if rule.budget:
        least, most = rule.count or (0, MAX_SPAWNERS)
        left = rule.budget[0] + (rule.budget[1] - rule.budget[0]) * progress**rule.curve
    else:
        least = most = stream.within(rule.count or (1, 1))
        left = math.inf
    for number in range(most):
        affordable = [own for own, it in variants.items() if it.cost <= left + 1e-6]
        if not affordable and number >= least:
            return
        choices = affordable or [min(variants, key=lambda it: variants[it].cost)]
        chosen = stream.pick_by_weight(choices, [round(variants[it].weight * 1000) for it in choices])
        variant = variants[chosen]
        left -= variant.cost
        yield Spawner(name, chosen, variant.piece or rule.piece, {**rule.properties, **variant.properties})


def spawn_spots(space: Space, spawners: Sequence[Spawner], entrance: Floats) -> Iterator[SpawnSpot | None]:
    """A spot for each spawner that the player can walk to, or None if the room is full."""
    if not spawners:
        return
    plan, player = space.plan, space.player
    spots, edges = _free_spots(space)
    stream, gaps = plan.stream("spawns"), np.full(len(spots), np.inf)
    for spawner in spawners:
        shape = plan.kit[spawner.piece] if spawner.piece else None
        reach = float(np.abs(shape.bounds[:, :2]).max()) * math.sqrt(2) if shape else 0
        # A piece that is wider than the player needs more floor.
        fits = edges >= reach - player.ample_width / 2
        choices = (
            np.flatnonzero(fits & (gaps >= max(it * player.radius, reach + player.radius))) for it in _APART
        )
        if (free := next((it for it in choices if len(it)), None)) is None:
            yield None
            continue
        best = free
        if plan.spec.spawns[spawner.rule].place == "wall":
            from_walls = shapely.distance(space.floors.outline.boundary, shapely.points(spots[free, :2]))
            best = free[from_walls < from_walls.min() + 0.3]
        # A piece needs a floor that is even enough for it.
        for number in chain(*(islice(stream.shuffled(it.tolist()), _TRIES) for it in (best, free))):
            x, y, z, above = spots[number].tolist()
            if (real := space.site.surface(x, y, z, int(above), 0.7 * reach) if shape else z) is not None:
                z = real
                break
        gaps = np.minimum(
            gaps, np.linalg.norm(spots[:, :3] - (x, y, z), axis=1) - max(reach - player.radius, 0)
        )
        yield SpawnSpot(np.array((x, y, z)), math.atan2(x - entrance[0], entrance[1] - y), int(above))


def _free_spots(space: Space) -> tuple[Floats, Floats]:
    """The x, y, z and floor of each spot, and how far it is from the edge of where the player can be."""
    doors = np.reshape(
        [
            space.floors.points((it.door.start, it.door.end)).mean(axis=0)
            for it in space.floors.stops
            if it.door
        ],
        (-1, 2),
    )
    spots, edges = [np.empty((0, 4))], [np.empty(0)]
    for deck in space.decks:
        floor = deck.reachable().difference(deck.fronts.area)
        own = grid_in(floor.buffer(-_FROM_THE_EDGE, 2), 0.25 if floor.area < 30 else 0.5)
        own = own[np.linalg.norm(own[:, None] - doors, axis=2).min(axis=1, initial=np.inf) > _FROM_DOORS]
        low = shapely.GeometryCollection(space.taken_near(deck.z))
        shapely.prepare(low)
        # The navigation mesh keeps a square of whole cells off each thing.
        half = space.player.radius + NAVIGATION_CELL
        own = own[~shapely.intersects(low, shapely.box(*(own - half).T, *(own + half).T))]
        spots.append(np.column_stack((own, np.tile((deck.z, deck.ground.above), (len(own), 1)))))
        edges.append(
            np.fmin(
                shapely.distance(floor.boundary, points := shapely.points(own)),
                shapely.distance(low, points) - space.player.ample_width / 2,
            )
        )
    return np.concatenate(spots), np.concatenate(edges)


def keep_open(space: Space, spots: Sequence[SpawnSpot | None]) -> None:
    """Keeps the furniture that is yet to come off some spawners, and out of the ways to them."""
    for deck in space.decks:
        if own := [
            it.at[:2]
            for it in spots
            if it and abs(it.at[2] - deck.z) < 0.3 and deck.region.has(*it.at[:2].tolist())
        ]:
            deck.keep_open(own)
