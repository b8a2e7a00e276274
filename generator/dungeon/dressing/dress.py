"""Dresses a dungeon with a kit: structure pieces in place of the blockout, and what takes whole cells."""

from collections.abc import Collection, Container

from ..blockout.nodes import has_blockout
from ..blockout.supports import supports_of
from ..level import Level
from .floors import cover
from .interior import fill_cells
from .rooms import Placement, RoomPlan, Site
from .structure import Walls
from .themes import has_pillars, has_structure
from .uneven_walls import UnevenWalls, pillar_placements


def dress(
    site: Site, level: Level, set_pieces: Collection[str] = (), only: Container[str] | None = None
) -> dict[str, list[Placement]]:
    """The pieces of each of a site's rooms, by its name. Those not among `only` get just their walls.

    Nothing stands on the cells of a template that has props, which is one of the `set_pieces`.
    """
    spec, around = site.spec, site.rooms
    rooms = [room for room in around if has_blockout(spec, room)]
    found: dict[str, list[Placement]] = {it.id: [] for it in rooms}
    own, every_plan = {it for it in found if only is None or it in only}, list[RoomPlan]()
    for floor in level.floors:
        plans = [RoomPlan(site, room, floor) for room in rooms if floor in room.floors and not room.style]
        for plan in (it for it in plans if it.room.id in own):
            is_bare = floor > plan.room.floor or (
                plan.room.flights if plan.room.form else plan.room.template in set_pieces
            )
            items, pits = ([], set()) if is_bare else fill_cells(plan)
            found[plan.room.id] += (*(cover(plan, pits) if has_structure(spec) else ()), *items)
        every_plan += plans
        if has_structure(spec):
            plain = [it for it in plans if it.room.is_plain]
            names = {it.room.id for it in plain}
            doors = [it for it in level.doors if it.floor == floor and not names.isdisjoint(it.between)]
            for plan, placement in Walls(plain, doors).placements(found):
                found[plan.room.id].append(placement)
    uneven = [it for it in every_plan if not it.room.is_plain]
    if uneven and has_structure(spec):
        plain = [it for it in every_plan if it.room.is_plain]
        for plan, placement in UnevenWalls(uneven, plain, level.doors).placements():
            found[plan.room.id].append(placement)
    for room in (it for it in rooms if it.id in own and has_pillars(spec)):
        for at, bottom, top in supports_of(spec, level, room, around):
            plan, base = RoomPlan(site, room, room.floor), room.base(spec.build.floor_height)
            (corner,) = plan.local([at])
            found[room.id] += pillar_placements(
                plan, corner, (bottom - base, top - base), plan.spot("support", *corner)
            )
    return found
