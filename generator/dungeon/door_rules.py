"""Where a template's door rules allow doors."""

from collections.abc import Iterator
from typing import NamedTuple

from ..common.plane import Point, Segment, is_slanted, length, lies_on, outward_side, walls
from .spec import DoorRule, Template


class Stretch(NamedTuple):
    """Part of a wall, from its lesser end to its greater, anywhere in which a door may lie."""

    side: int
    width: int
    socket: str
    low: Point
    high: Point
    use: str = "any"

    @property
    def is_exact(self) -> bool:
        """Whether a door fills the stretch, and so has only one position."""
        return length((self.low, self.high)) == self.width


def stretches_of(template: Template) -> list[Stretch]:
    """All of a template's stretches, in an order that does not depend on how its rules were listed."""
    return sorted({stretch for rule in template.doors for stretch in rule_stretches(rule, template.ring)})


def rule_stretches(rule: DoorRule, ring: tuple[Point, ...]) -> Iterator[Stretch]:
    """The stretches of an outline in which one rule allows a door."""
    for wall in walls(ring):
        if rule.start is not None and rule.end is not None:
            span: Segment = (rule.start, rule.end)
            width = rule.width or length(span)
            if lies_on(span, wall) and 0 < width <= length(span):
                yield Stretch(outward_side(wall), width, rule.socket, min(span), max(span), rule.use)
        elif not is_slanted(wall) and length(wall) >= (width := rule.width or 1) + 2 * rule.corner_distance:
            (x0, y0), (x1, y1) = sorted(wall)
            dx, dy = (0, rule.corner_distance) if x0 == x1 else (rule.corner_distance, 0)
            yield Stretch(
                outward_side(wall), width, rule.socket, (x0 + dx, y0 + dy), (x1 - dx, y1 - dy), rule.use
            )


def door_capacity(stretches: list[Stretch]) -> int:
    """The most doors that fit at once."""
    by_line: dict[tuple[int, int], list[tuple[int, int, int]]] = {}
    for side, width, _, low, high, _ in stretches:
        along = 1 - side % 2
        by_line.setdefault((side, low[1 - along]), []).append((low[along], high[along], width))
    count = 0
    for spans in by_line.values():
        reached = min(spans)[0]
        # Always taking the door that ends first fits the most.
        while ends := [end for low, high, width in spans if (end := max(low, reached) + width) <= high]:
            reached = min(ends)
            count += 1
    return count
