"""Every edit as plain values, which is how an operator states it."""

from collections.abc import Sequence
from typing import NamedTuple

from ...common.diagnostics import quote, refusal
from ...common.plane import Box, Point
from ...common.seeds import Stream
from . import joining, rerolling, shaping
from .edit import Attempt, Draft

REROLLS = ("SHAPE", "PLACE", "DRESSING")


class Action(NamedTuple):
    """One edit. It is about `rooms`, and which other values count depends on its `kind`.

    `amount` is in quarter turns or in cells. `box` is a new room's, or the two ends of a door. `rise` is
    in meters.
    """

    kind: str
    rooms: Sequence[str] = ()
    other: str = ""
    shift: Point = (0, 0)
    wall: int = 0
    amount: int = 0
    box: Box = (0, 0, 0, 0)
    floor: int = 0
    seed: int = 0
    rise: float = 0


def attempts_for(draft: Draft, action: Action) -> list[Attempt]:
    """The ways in which an action may be carried out. Raises `GenerationError`."""
    kind, rooms, other = action[:3]
    if kind == "DRAW":
        return joining.draw_room(draft, rooms[0], action.box, action.floor)
    named = [*rooms, *[other] * (kind in ("DOOR", "CONNECT", "DISCONNECT"))]
    for name in (it for it in named if it not in draft.spec.rooms or it not in draft.rooms):
        raise refusal(f"The level has no room {quote(name)}.", "Generate it first.", "unknown-room")
    if not rooms:
        raise refusal("No room is selected.", "Click a room first.", "unknown-room")
    stream = Stream(action.seed, "reroll")
    edits = {
        "MOVE": lambda: shaping.move_rooms(draft, rooms, action.shift),
        "TURN": lambda: shaping.move_rooms(draft, rooms, (0, 0), action.amount),
        "WALL": lambda: shaping.move_wall(draft, rooms[0], action.wall, action.amount),
        "DOOR": lambda: shaping.move_door(draft, rooms[0], other, (action.box[:2], action.box[2:])),
        "RAISE": lambda: shaping.raise_rooms(draft, rooms, action.rise),
        "CEILING": lambda: shaping.raise_ceilings(draft, rooms, action.rise),
        "CONNECT": lambda: joining.connect(draft, rooms[0], other),
        "DISCONNECT": lambda: joining.disconnect(draft, rooms[0], other),
        "DELETE": lambda: joining.delete_rooms(draft, rooms),
        "SHAPE": lambda: rerolling.reroll_shapes(draft, rooms, stream),
        "PLACE": lambda: rerolling.reroll_places(draft, rooms, stream),
        "DRESSING": lambda: rerolling.reroll_dressing(draft, rooms, stream),
    }
    return edits[kind]()
