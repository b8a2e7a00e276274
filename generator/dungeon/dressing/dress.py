"""Dresses a dungeon with a kit: structure pieces in place of the blockout, and interiors."""

from collections.abc import Collection, Container

from ...kits.shape import Kit
from ..blockout.nodes import has_blockout
from ..level import Level
from ..spec import Spec
from .floors import cover
from .interior import furnish
from .rooms import Placement, RoomPlan, Site, Spot
from .structure import Walls
from .themes import has_structure


def dress(
    spec: Spec,
    level: Level,
    kit: Kit,
    furnished: Collection[str] = (),
    edited: Container[tuple[str, Spot]] = (),
    only: Container[str] | None = None,
) -> dict[str, list[Placement]]:
    """The pieces of each room by its name, or `only` of some. `furnished` templates get no interior."""
    around = level.around(only)
    rooms = [room for room in around if has_blockout(spec, room)]
    found: dict[str, list[Placement]] = {it.id: [] for it in rooms if only is None or it.id in only}
    site, names = Site(spec, level, around, kit, edited), {room.id for room in around}
    for floor in level.floors:
        plans = [RoomPlan(site, room, floor) for room in rooms if floor in room.floors]
        for plan in (it for it in plans if it.room.id in found):
            is_bare = floor > plan.room.floor or (
                plan.room.flights if plan.room.form else plan.room.template in furnished
            )
            items, pits = ([], set()) if is_bare else furnish(plan)
            found[plan.room.id] += (*(cover(plan, pits) if has_structure(spec) else ()), *items)
        if has_structure(spec):
            doors = [it for it in level.doors if it.floor == floor and not names.isdisjoint(it.between)]
            for plan, placement in Walls(plans, doors).placements(found):
                found[plan.room.id].append(placement)
    return found
