"""Walks a level's nodes, from the spawn to every room, door and key, and says what is in the way."""

from collections.abc import Callable
from copy import copy
from functools import partial
from typing import NamedTuple

import numpy as np

from ..common.arrays import Floats, moved
from ..common.diagnostics import Diagnostic, listed, quote
from ..common.messages import KeyName, Message
from ..common.steps import Delegate, Steps, finished
from ..scene.walking.hindrances import Hindrance
from ..scene.walking.solids import Solids
from ..scene.walking.walk import MOST_BLOCKAGES, Blockage, Course, Stop, Walk
from ..schema.player import Player, meters
from .gltf.tree import GltfNode
from .solids import bodies_of

UNWALKABLE = "unwalkable"

# In this order, so that the walk starts at the spawn and a room's first stop is its anchor.
_STOP_KINDS = ("anchor", "door", "key", "goal", "spawn")
# In the player's widths: how far a way may lead beyond the outermost stops, and the largest level's side.
_LONGEST_DETOUR, _LONGEST_SIDE = 200, 20_000
# In meters.
_GREATEST_HEIGHT = 1500
_SIGNS = np.array(list(np.ndindex(2, 2, 2))) * 2 - 1


class BlockedWay(NamedTuple):
    """A warning about a way, with its spot in the level and the nodes that block it."""

    warning: Diagnostic
    spot: Floats | None = None
    culprits: tuple[GltfNode, ...] = ()


class WalkReport(NamedTuple):
    """What a walk found. A level with no stop, or too large a one, has no `walk`."""

    blocked: list[BlockedWay]
    stops: int = 0
    walk: Walk | None = None

    @property
    def warnings(self) -> list[Diagnostic]:
        """The warning for each blocked way."""
        return [it.warning for it in self.blocked]


class _Tour(NamedTuple):
    """A level's course, with the node of each stop and of each solid's copy."""

    course: Course
    stops: list[GltfNode]
    copies: list[GltfNode]


def walk_level(root: GltfNode, player: Player) -> Steps[WalkReport]:
    """Walks a level whose nodes have their solids, triggers and markers."""
    if isinstance(tour := _tour_of(root, player), WalkReport):
        return tour
    walk = Walk(tour.course, player)
    yield from walk.steps()
    return WalkReport(_blocked_ways(tour, walk.blockages, walk.untried, player), len(tour.stops), walk)


def begin_walk(root: GltfNode, player: Player, delegate: Delegate) -> Callable[[], list[Diagnostic]]:
    """Has the level walked elsewhere, while its nodes may change. What it returns waits for the warnings."""
    if isinstance(tour := _tour_of(root, player), WalkReport):
        return partial(list, tour.warnings)
    outcome = delegate(_outcome_of, tour.course, player)
    as_walked = _Tour(tour.course, list(map(copy, tour.stops)), list(map(copy, tour.copies)))

    def warnings() -> list[Diagnostic]:
        blockages, untried = outcome()
        return WalkReport(_blocked_ways(as_walked, blockages, untried, player)).warnings

    return warnings


def _outcome_of(course: Course, player: Player) -> tuple[list[Blockage], int]:
    finished((walk := Walk(course, player)).steps())
    return walk.blockages, walk.untried


def _tour_of(root: GltfNode, player: Player) -> _Tour | WalkReport:
    """What is to be walked, or at once the report on a level that cannot be."""
    nodes = root.family()
    stops = sorted((it for it in nodes if it.kind in _STOP_KINDS), key=lambda it: _STOP_KINDS.index(it.kind))
    if len(stops) < 2:
        return WalkReport([])
    stops.insert(0, stops.pop(next((index for index, it in enumerate(stops) if it.kind == "spawn"), 0)))
    bodies, copies = bodies_of(nodes)
    course = _course(nodes, stops, Solids(bodies), player)
    *sides, height = (course.bounds[1] - course.bounds[0]).tolist()
    if not max(sides) <= (longest := _LONGEST_SIDE * 2 * player.radius) or height > _GREATEST_HEIGHT:
        message = (
            f"The level is over {longest:,.0f} m across or {_GREATEST_HEIGHT:,} m high, so it is not walked."
        )
        return WalkReport(
            [BlockedWay(Diagnostic("over-limit", (), message, "Split it.", severity="warning"))]
        )
    return _Tour(course, stops, copies)


def _blocked_ways(tour: _Tour, blockages: list[Blockage], untried: int, player: Player) -> list[BlockedWay]:
    course, stops, copies = tour
    blocked = [_blocked_way(it, stops[it.stop], copies, course.solids, player) for it in blockages]
    if untried:
        message = f"The level is unwalkable in over {MOST_BLOCKAGES} places. "
        message += f"{untried:,} more of its rooms, doors and keys were not reached."
        blocked.append(BlockedWay(_warning(message, "Mend the others, and walk it again.", ())))
    return blocked


def _course(nodes: list[GltfNode], stops: list[GltfNode], solids: Solids, player: Player) -> Course:
    corners: dict[str, list[Floats]] = {}
    for node in (it for it in nodes if it.kind == "trigger"):
        corners.setdefault(node.extras.get("uc_room", ""), []).append(_corners(node))
    rooms = {room: _box(np.vstack(own)) for room, own in corners.items()}
    arm = player.clear_width / 2 + player.radius
    ladders = [
        _box(np.vstack([_corners(it) for it in node.family() if it.mesh or it is node]), arm, player.step)
        for node in nodes
        if node.kind == "ladder"
    ]
    placed = [Stop(it.matrix[:3, 3], _reach(it, player), _rooms_of(it)) for it in stops]
    drops = []
    for number, (node, stop) in enumerate(zip(stops, placed, strict=True)):
        if node.kind == "door" and isinstance(drop := node.extras.get("uc_drop"), int | float):
            drops.append((number, len(ladders)))
            ladders.append(stop.reach - (0, 0, drop))
    wanted = _box(np.vstack([it.reach for it in placed]), player.clear_width, player.height)
    farthest = wanted + np.array(((-1,), (1,))) * _LONGEST_DETOUR * player.radius
    solid = solids.bounds[solids.touching(farthest)].reshape(-1, 3).clip(*farthest)
    return Course(
        solids, placed, ladders, rooms, _box(np.vstack((wanted, solid)), player.radius, player.step), drops
    )


def _corners(node: GltfNode) -> Floats:
    """Those of its mesh. Without one it is a box whose scale is half of its size."""
    points = node.mesh.triangles().reshape(-1, 3) if node.mesh else _SIGNS * (node.kind == "trigger")
    return moved(points * node.scale, node.matrix)


def _box(points: Floats, around: float = 0, above_and_below: float = 0) -> Floats:
    margin = around, around, above_and_below
    return np.array((points.min(axis=0) - margin, points.max(axis=0) + margin))


def _reach(node: GltfNode, player: Player) -> Floats:
    """The box in which the middle of the player's feet must get, for a stop to be reached."""
    spot, radius, level = node.matrix[:3, 3], player.radius, max(player.step, player.radius * 0.6)
    if node.kind == "door":
        width = node.extras.get("uc_width")
        along = node.matrix[:3, 0] * (width / 2 if isinstance(width, int | float) else radius)
        margin = np.array((radius / 5, radius / 5, level))
        if "uc_drop" in node.extras or "uc_trapdoor" in node.extras:
            # The player stands back from a brink.
            margin += abs(node.matrix[:3, 1]) * player.clear_width
        if "uc_trapdoor" in node.extras:
            margin[:2] = player.clear_width + abs(along).max()
        return np.array((spot - abs(along) - margin, spot + abs(along) + margin))
    if node.kind == "anchor":
        # Games put things there, so it must be on the walkable floor itself.
        return np.array((spot - (margin := np.array((radius * 0.6, radius * 0.6, level))), spot + margin))
    arm = radius * (1.5 if node.kind == "spawn" else 3)
    return np.asarray(spot + np.array(((-arm, -arm, -1.25 * player.height), (arm, arm, level))))


def _rooms_of(node: GltfNode) -> tuple[str, ...]:
    keys = ("uc_from", "uc_to") if node.kind == "door" else ("uc_room",)
    return tuple(str(node.extras[key]) for key in keys if key in node.extras)


def _blocked_way(
    blockage: Blockage, stop: GltfNode, copies: list[GltfNode], solids: Solids, player: Player
) -> BlockedWay:
    hindrance, place = blockage.hindrance, _place(stop)
    if not hindrance:
        message = f"The level is unwalkable {place}, {_at(stop.matrix[:3, 3])}: it has no floor to stand on."
        fix: str = Message(
            "Give it a floor that is wide and high enough, or change ", KeyName("[player]"), "."
        )
        return BlockedWay(_warning(message, fix, _rooms_of(stop)), stop.matrix[:3, 3], (stop,))
    # The smaller of two things is likelier the one to move.
    by_size = sorted(hindrance.culprits, key=lambda it: np.ptp(solids.bounds[it, :, :2], axis=0).sum())
    culprits = tuple(copies[it] for it in by_size)
    cause, fix = _cause(hindrance, [it.name for it in culprits] or [stop.name], player)
    message = f"The level is unwalkable {place}, {_at(hindrance.spot)}: {cause}."
    return BlockedWay(_warning(message, fix, _rooms_of(stop)), hindrance.spot, culprits or (stop,))


def _place(stop: GltfNode) -> str:
    rooms = list(map(quote, _rooms_of(stop)))
    if stop.kind == "door":
        return f"at the door from {' to '.join(rooms)}" if rooms else f"at the door {quote(stop.name)}"
    if stop.kind == "anchor":
        return f"on the way to the anchor of {rooms[0] if rooms else quote(stop.name)}"
    what = f"key {quote(stop.extras.get('uc_key', stop.name))}" if stop.kind == "key" else stop.kind
    return f"{'at' if stop.kind == 'spawn' else 'on the way to'} the {what}" + "".join(
        f" in {it}" for it in rooms
    )


def _at(spot: Floats) -> str:
    return "near ({:g}, {:g}, {:g})".format(*(spot.round(1) + 0).tolist())


def _cause(hindrance: Hindrance, names: list[str], player: Player) -> tuple[str, str]:
    """The words for a hindrance, and its fix."""
    name, measure = quote(names[0]), float(hindrance.measure)
    steps = f"the player steps {meters(player.step)}"
    match hindrance.kind:
        case "narrow":
            way = f"the way between {listed(names)}" if len(names) > 1 else f"the way through {name}"
            return f"{way} is {player.too_narrow(measure)}", _fix(
                f"Widen it to {meters(player.ample_slanted_width)}", "radius"
            )
        case "low":
            return f"the way under {name} is {player.too_low(measure)}", _fix(
                f"Raise it to {meters(player.clear_height)}", "height"
            )
        case "step":
            return f"{name} rises {meters(measure)}; {steps}", _fix("Move or lower it, add a ramp", "step")
        case "drop":
            cause = f"the floor drops {meters(measure)} to {name}; {steps}"
            return cause, _fix("Level the floors, add a ramp", "step")
        case "slope":
            cause = f"{name} slopes by {measure:.0f}°; the player needs less than {player.slope:g}°"
            return cause, _fix("Make it less steep", "slope")
        case "gap":
            return f"the floor has a gap of {meters(measure)} after {name}", "Close the gap."
        case "edge":
            return f"the floor ends after {name}", "Add a floor, or move the parts together."
        case "crowded":
            return f"{name} leaves no room to stand there", "Move it away."
    return f"{name} closes the way", "Move it, or make an opening."


def _fix(advice: str, key: str) -> str:
    return Message(f"{advice}, or change ", KeyName(f"player.{key}"), ".")


def _warning(message: str, fix: str, rooms: tuple[str, ...]) -> Diagnostic:
    return Diagnostic(UNWALKABLE, (), message, fix, rooms, severity="warning")
