"""What the player cannot fit through, as far as that shows without a search."""

from collections.abc import Iterator

from ...common.diagnostics import Diagnostic, KeyPath, listed, quote
from ...common.messages import KeyName, Message
from ...schema.player import meters, too_tight
from ..clearance import OpenFloor, clearance_of, is_open_throughout, opening_of
from ..door_rules import stretches_of
from ..layout.problem import Problem
from ..spec import Spec

# In the player's widths, squared. A smaller part of a floor is a nook that nobody misses.
_LEAST_PART = 0.25


def player_problems(problem: Problem) -> Iterator[Diagnostic]:
    """Warns of doorways, ceilings and floors that are too small for the player."""
    spec = problem.spec
    yield from _narrow_doors(problem)
    yield from _low_ways(spec, any(edge.passage.stacked for edge in problem.edges))
    yield from _narrow_switchbacks(problem)
    clearance = clearance_of(spec)
    for name, template in problem.templates.items():
        if not is_open_throughout(template.stated, clearance):
            yield from _tight_floor(problem, name, OpenFloor(template.stated, clearance))


def _narrow_doors(problem: Problem) -> Iterator[Diagnostic]:
    spec, users = problem.spec, dict[int, list[str]]()
    can_be_narrow = problem.edges and opening_of(spec, 1) < spec.player.ample_width
    for name, template in problem.templates.items() if can_be_narrow else ():
        for width in {it.width for it in stretches_of(template.stated)}:
            if opening_of(spec, width) < spec.player.ample_width:
                users.setdefault(width, []).append(name)
    for index, way in enumerate(spec.connections):
        if way.width and opening_of(spec, way.width) < spec.player.ample_width:
            measure = spec.player.too_narrow(opening_of(spec, way.width))
            message = f"The doorway between {listed(way.between)} is {measure}."
            yield too_tight(("connections", index, "width"), message, "Make it wider.")
    for width, names in sorted(users.items()):
        message = f"Doorways of {width} cell{'s' * (width > 1)} in {listed(names)} are "
        message += f"{spec.player.too_narrow(opening_of(spec, width))}."
        if not any(it.width == width for name in names for it in problem.templates[name].stretches):
            message += " They are avoided."
        fix = Message(
            f"A doorway must be {meters(spec.player.ample_width)} wide. Widen the doors, raise ",
            KeyName("cell_size"),
            ", or lower ",
            KeyName("player.radius"),
            ".",
        )
        yield too_tight(("templates", names[0], "doors"), message, fix, names)


def _narrow_switchbacks(problem: Problem) -> Iterator[Diagnostic]:
    """Where no other stairs may take their place. Too narrow a doorway has a warning of its own."""
    player = problem.spec.player
    for edge in problem.edges:
        widths = [problem.tight_stairs.get(it, 0) for it in edge.passage.corridors]
        if widths and min(widths) >= player.ample_width:
            message = f"The switchback between {listed([problem.names[edge.a], problem.names[edge.b]])} is "
            message += f"{meters(max(widths))} wide, and an engine may find no path up one narrower than "
            message += f"{meters(player.ample_winding_width)}."
            fix = Message("Allow straight stairs, widen the doors, or raise ", KeyName("cell_size"), ".")
            yield too_tight(("connections", edge.index, "stairs"), message, fix)


def _low_ways(spec: Spec, has_stairs: bool) -> Iterator[Diagnostic]:
    build, player = spec.build, spec.player
    has_lintels = spec.connections and not any(theme.wall for theme in spec.themes.values())
    is_covered = build.ceilings or has_stairs or any(room.floors > 1 for room in spec.rooms.values())
    for key, what, height, applies in (
        ("door_height", "Doorways", build.door_height, has_lintels),
        ("wall_height", "Rooms", build.wall_height, is_covered),
    ):
        if applies and height < player.clear_height:
            fix = Message(
                "Raise ",
                KeyName(key),
                f" to {meters(player.clear_height)}, or lower ",
                KeyName("player.height"),
                ".",
            )
            yield too_tight(("build", key), f"{what} are {player.too_low(height)}.", fix)


def _tight_floor(problem: Problem, name: str, floor: OpenFloor) -> Iterator[Diagnostic]:
    spec, template = problem.spec, problem.spec.templates[name]
    subject: KeyPath = ("templates", name)
    width = meters(2 * spec.player.radius)
    fix = f"Make its ways {meters(spec.player.ample_slanted_width)} wide between the walls"
    fix += " and the props." if template.obstacles else "."
    wide = [it for it in stretches_of(template) if opening_of(spec, it.width) >= spec.player.ample_width]
    shut = [it for it in wide if not any(floor.passable(it))]
    least = _LEAST_PART * (2 * spec.player.radius / spec.build.cell) ** 2
    if not floor.parts:
        # Narrow doorways tell the same, and an artist's raised floor looks like a prop from here.
        if wide and not template.obstacles:
            message = f"{quote(name)} has no floor with room for a player {width} wide."
            yield too_tight(subject, message, fix, [name])
    elif wide and len(shut) == len(wide):
        message = f"No door of {quote(name)} leads into the room for a player {width} wide."
        yield too_tight(subject, message, fix, [name])
    elif marked := [it for it in shut if it.is_exact and any(rule.start for rule in template.doors)]:
        message = f"The door of {quote(name)} from {quote(marked[0].low)} to {quote(marked[0].high)} "
        message += f"does not lead into the room for a player {width} wide, so it is avoided."
        yield too_tight(subject, message, fix, [name])
    elif not template.obstacles and (
        cut_off := [it for it in floor.parts if it != floor.main and it.area > least]
    ):
        x, y = (round(it) for it in cut_off[0].point_on_surface().coords[0])
        message = f"The part of {quote(name)} around [{x}, {y}] lies behind a neck too narrow for a player "
        message += f"{width} wide, so doors avoid it."
        yield too_tight(subject, message, fix, [name])
