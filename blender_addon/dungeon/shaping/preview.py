"""The marks of the shaping tool: the selected rooms, and what an edit would move or why it cannot."""

from collections.abc import Sequence
from textwrap import wrap
from typing import Any

from ....generator import Diagnostic
from ....generator.common.palette import Color
from ....generator.common.plane import Point, Segment, bounds
from ....generator.dungeon.editing.edit import Draft
from ....generator.schema.player import meters
from ...common.marks import DARK, DOOR, ERROR, MAIN_PATH, SELECTED, TEXT, WARNING, Label, Line, Marks
from ...ui.wording import for_artists
from .pointing import LevelView

_NOTE_WIDTH, _MOST_NOTE_LINES = 60, 5

# The outlines that the mouse asks for, each with its height in floors.
Ghosts = Sequence[tuple[Sequence[Point], float]]


def mark_selection(marks: Marks, view: LevelView, context: Any) -> None:
    """Outlines the selected rooms and doors."""
    for room in view.selected_rooms(context):
        _outline(marks, view, room.outline, view.level_of(room), SELECTED, 2)
    for first, second in view.selected_doors(context):
        ways = {first, second} | {
            it.id for it in view.built.level.rooms if set(it.connects or ()) == {first, second}
        }
        for door in (it for it in view.built.level.doors if ways.issuperset(it.between)):
            _bar(marks, view, (door.start, door.end), view.level_of(door), SELECTED)


def pending(view: LevelView, ghosts: Ghosts, is_searching: bool = True) -> Marks:
    """The marks for an edit that is still being worked out."""
    marks = Marks()
    for outline, floor in ghosts:
        _outline(marks, view, outline, floor, TEXT, 2)
    _note(marks, view, ghosts, ["Searching..."] * is_searching, TEXT)
    return marks


def accepted(view: LevelView, ghosts: Ghosts, before: Draft, after: Draft, own: Sequence[str]) -> Marks:
    """The marks for an edit that can be built: the edited rooms, and all else that changes with them."""
    marks, others = Marks(), [it for it in after.moved_since(before) if it not in own]
    for room in after.level.rooms:
        old = before.rooms.get(room.id)
        if room.id in own or room.id in others or not old or old.outline != room.outline:
            color = MAIN_PATH if room.id in own else DOOR if room.connects else WARNING
            _outline(marks, view, room.outline, view.level_of(room), color, 3)
    for door in set(after.level.doors).difference(before.level.doors):
        _bar(marks, view, (door.start, door.end), view.level_of(door), DOOR)
    notes = [f"Moves {len(others)} other room{'s' * (len(others) > 1)}"] * bool(others)
    for name in (it for it in own[:1] if it in before.spec.rooms and it in after.spec.rooms):
        then, now = before.spec.rooms[name], after.spec.rooms[name]
        if now.elevation != then.elevation:
            notes.insert(0, f"Elevation {meters(now.elevation or 0)}")
        if now.ceiling_height != then.ceiling_height:
            notes.insert(0, f"Ceiling {meters(now.ceiling_height or 0)}")
            _outline(marks, view, *ghosts[0], MAIN_PATH, 3)
    _note(marks, view, ghosts, notes, WARNING if others else TEXT)
    return marks


def refused(view: LevelView, ghosts: Ghosts, problems: Sequence[Diagnostic]) -> Marks:
    """The marks for an edit that cannot be built, with its reason."""
    marks, problem = Marks(), min(problems, key=lambda it: it.severity != "error")
    blamed = [(it.outline, view.level_of(it)) for it in view.built.level.rooms if it.id in problem.rooms]
    for outline, floor in ghosts:
        _outline(marks, view, outline, floor, ERROR, 3)
    for outline, floor in blamed:
        _outline(marks, view, outline, floor, ERROR, 1.5)
    lines = [line for it in (problem.message, problem.fix) for line in wrap(for_artists(it), _NOTE_WIDTH)]
    _note(marks, view, ghosts or blamed, lines[:_MOST_NOTE_LINES], ERROR)
    return marks


def _outline(
    marks: Marks, view: LevelView, ring: Sequence[Point], floor: float, color: Color, width: float
) -> None:
    corners = [view.at(x, y, floor) for x, y in ring]
    marks.outline(corners, DARK, width + 3)
    marks.outline(corners, color, width)


def _bar(marks: Marks, view: LevelView, door: Segment, floor: float, color: Color) -> None:
    start, end = (view.at(x, y, floor) for x, y in door)
    marks.lines += Line(start, end, DARK, 10), Line(start, end, color, 7)


def _note(marks: Marks, view: LevelView, ghosts: Ghosts, lines: Sequence[str], color: Color) -> None:
    """Writes under the first of some outlines."""
    for outline, floor in ghosts[:1]:
        west, south, east, _ = bounds(outline)
        spot = view.at((west + east) / 2, south, floor)
        marks.labels += [
            Label(spot, line, color, 18 + 15 * row, has_backing=True) for row, line in enumerate(lines)
        ]
