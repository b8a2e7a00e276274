"""Dresses a dungeon with a kit: structure pieces in place of the blockout, and interiors."""

from collections.abc import Collection

from ..kit.shape import Kit
from ..kit.themes import has_structure
from ..level import Level
from ..scene import Placement
from ..spec.model import Spec
from .interior import furnish
from .rooms import RoomPlan
from .structure import Walls, cover


def dress(spec: Spec, level: Level, kit: Kit, furnished: Collection[str] = ()) -> dict[str, list[Placement]]:
    """By room, in the frame of its node. Templates that are `furnished` already get no interior."""
    plans = [
        RoomPlan(spec, level, room, kit) for room in level.rooms if spec.templates[room.template].blockout
    ]
    found: dict[str, list[Placement]] = {plan.room.id: [] for plan in plans}
    for plan in plans:
        items, pits = ([], set()) if plan.room.template in furnished else furnish(plan)
        found[plan.room.id] += (*(cover(plan, pits) if has_structure(spec) else ()), *items)
    for plan, placement in Walls(plans, level).placements() if has_structure(spec) else ():
        found[plan.room.id].append(placement)
    return found
