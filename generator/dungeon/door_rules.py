"""Where a template's door rules allow doors."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from ..common.plane import Point, Segment, beyond, cells_of, length, lies_on, outward_side, walls
from .heights.platforms import heights_by_cell, platforms_by_cell
from .spec import DoorRule, Template


class Stretch(NamedTuple):
    """Part of a wall, from its lesser end to its greater, anywhere in which a door may lie.

    The door is on one `floor` of its room, or with -1 on any, and `height` meters above the room's own floor.
    One that is `widened` has a width that only a connection asks for.
    """

    side: int
    width: int
    socket: str
    low: Point
    high: Point
    use: str = "any"
    floor: int = -1
    height: float = 0
    is_widened: bool = False

    @property
    def is_exact(self) -> bool:
        """Whether a door fills the stretch, and so has only one position."""
        return length((self.low, self.high)) == self.width


def stretches_of(template: Template, width: int = 0) -> list[Stretch]:
    """All of a template's stretches, in an order that does not depend on how its rules were listed.

    A connection's `width` takes the place of theirs, in each that is long enough.
    """
    found = {it for rule in template.doors for it in level_stretches(rule, template)}
    if width:
        wide = (it for it in found if it.width != width <= length((it.low, it.high)))
        own = {it for it in found if it.width == width}
        found = own | {it._replace(is_widened=True) for it in {it._replace(width=width) for it in wide} - own}
    return sorted(found)


def level_stretches(rule: DoorRule, template: Template) -> Iterator[Stretch]:
    """One rule's stretches, in parts that each lie on one height.

    A rule for any wall keeps to the room's own floor, unless it names a platform.
    """
    owners = platforms_by_cell(template)
    heights = heights_by_cell(template) if owners else {}
    for stretch in rule_stretches(rule, template.ring):
        stretch = stretch if rule.floor is None else stretch._replace(floor=rule.floor)
        if not owners or rule.floor:
            yield stretch
            continue
        cells = enumerate(cells_of(beyond((*stretch.low, *stretch.high), stretch.side ^ 2, 1)))
        usable = [(step, it) for step, it in cells if not rule.platform or owners.get(it) == rule.platform]
        # Cells that follow each other differ alike from their place in the list.
        for (height, _), run in groupby(
            enumerate(usable), lambda it: (heights.get(it[1][1], 0), it[1][0] - it[0])
        ):
            steps = [step for _, (step, _) in run]
            if len(steps) >= stretch.width and (rule.start or rule.platform or not height):
                (x, y), (dx, dy) = stretch.low, (stretch.side % 2, 1 - stretch.side % 2)
                low, high = ((x + dx * it, y + dy * it) for it in (steps[0], steps[-1] + 1))
                yield stretch._replace(low=low, high=high, height=height)


def rule_stretches(rule: DoorRule, ring: tuple[Point, ...]) -> Iterator[Stretch]:
    """The stretches of an outline in which one rule allows a door."""
    if rule.start is not None and rule.end is not None:
        span: Segment = (rule.start, rule.end)
        if 0 < (width := rule.width or length(span)) <= length(span):
            for wall in (it for it in walls(ring) if lies_on(span, it)):
                yield Stretch(outward_side(wall), width, rule.socket, min(span), max(span), rule.use)
        return
    width, margin = rule.width or 1, rule.corner_distance
    for wall in walls(ring):
        (x0, y0), (x1, y1) = wall if wall[0] < wall[1] else wall[::-1]
        if (x0 == x1 or y0 == y1) and x1 - x0 + y1 - y0 >= width + 2 * margin:
            dx, dy = (0, margin) if x0 == x1 else (margin, 0)
            low, high = (x0 + dx, y0 + dy), (x1 - dx, y1 - dy)
            yield Stretch(outward_side(wall), width, rule.socket, low, high, rule.use)


def door_capacity(stretches: list[Stretch]) -> int:
    """The most doors that fit at once."""
    by_line: dict[tuple[int, int], list[tuple[int, int, int]]] = {}
    for it in stretches:
        along = 1 - it.side % 2
        by_line.setdefault((it.side, it.low[1 - along]), []).append((it.low[along], it.high[along], it.width))
    count = 0
    for spans in by_line.values():
        reached, last, width = min(spans)
        if len(spans) == 1:
            count += (last - reached) // width
            continue
        # Always taking the door that ends first fits the most.
        while ends := [end for low, high, width in spans if (end := max(low, reached) + width) <= high]:
            reached = min(ends)
            count += 1
    return count
