"""Finds loops that cannot close, because every way along them runs straight on."""

from collections import Counter
from collections.abc import Iterator, Sequence

from ...common.diagnostics import Diagnostic, listed
from ...common.messages import Message, Phrase
from ..layout.failure import ROUTE_FIX
from ..layout.problem import Edge, Problem
from ..layout.shapes import Shape, TemplateShapes, shapes_of


def straight_loops(problem: Problem, loops: Sequence[tuple[int, ...]]) -> Iterator[Diagnostic]:
    """Report the first loop whose connections all run along one axis, through rooms that cannot turn back."""
    edges = {frozenset((it.a, it.b)): it for it in problem.edges}
    for loop in loops:
        own = [edges.get(frozenset((loop[index - 1], room))) for index, room in enumerate(loop)]
        if not (axis := _common_axis(problem, own)):
            continue
        rooms = tuple(problem.names[it] for it in loop)
        corridors = tuple(dict.fromkeys(it.name for edge in own if edge for it in edge.passage.corridors))
        message = (
            f"The loop through {listed(rooms)} cannot close: all its connections can only run along {axis}."
        )
        turn = Message(f"Let {listed(corridors) or 'a template'} turn (", Phrase.ALLOW_ROTATION, ")")
        yield Diagnostic(
            "cannot-connect",
            ("connections",),
            message,
            Message(turn, ", or ", ROUTE_FIX, "."),
            rooms,
            corridors,
        )
        return


def _common_axis(problem: Problem, edges: Sequence[Edge | None]) -> str:
    """The one axis along which these connections of one floor lead on and on, or nothing."""
    axes, floors, passed = set[int](), set[int](), list[TemplateShapes]()
    for edge in edges:
        if not edge or edge.is_routed or edge.passage.stacked:
            return ""
        corridors, rooms = edge.passage.corridors, [*problem.choices[edge.a], *problem.choices[edge.b]]
        for template in corridors or rooms:
            axes.update(door[0] % 2 for shape in template.shapes for door in shape.doors)
            if len(axes) > 1:
                return ""
        floors.update(edge.floors.values())
        passed += (*corridors, *rooms)
        if not axes or len(floors) != 1:
            return ""
    (axis,) = axes
    return "xy"[axis] if all(_leads_straight_on(it, axis) for it in shapes_of(passed)) else ""


def _leads_straight_on(shape: Shape, axis: int) -> bool:
    """Whether a shape is a rectangle with at most one place for a door at each end along this axis."""
    places = Counter[int]()
    for (side, *_), boxes in shape.doors.items():
        if side % 2 == axis:
            places[side] += sum(1 + (x1 - x0) + (y1 - y0) for x0, y0, x1, y1 in boxes)
    return (
        len(shape.template.stated.ring) == 4
        and len(shape.boxes) == 1
        and max(places.values(), default=0) <= 1
    )
