"""The operators that edit a level: at once, or by a drag with a live outline."""

import random
import time
from typing import Any

import bpy
from bpy.types import Context, Object
from mathutils import Vector

from ....generator import GenerationError
from ....generator.common.diagnostics import refusal
from ....generator.common.garbage import without_garbage_collection
from ....generator.common.steps import Steps, finished
from ....generator.dungeon.editing.actions import Action
from ....generator.dungeon.editing.edit import Draft
from ....generator.schema.shared_keys import MAX_SEED
from ...common.fields import setting, with_properties
from ...common.marks import Marks
from ...ui import state
from ...ui.operator import Result, refuse, why_no_level
from ...ui.sliced import LOOKING_AROUND, SlicedOperator
from ...ui.wording import for_artists
from ...work.tasks import SLICE
from ..active import DungeonOperator
from . import preview
from .drags import LIFTS, Drag, Wish
from .picking import select
from .pointing import LevelView, view_of
from .session import Shaping

_ACTIONS = [
    ("MOVE", "Move", "Drag to move the room. Its neighbors give way as little as they can"),
    ("TURN", "Turn", "Drag around the room to turn it, or click for a quarter turn"),
    ("WALL", "Move Wall", "Drag to resize this room alone"),
    ("DOOR", "Move Door", "Drag the door along its wall, or onto another"),
    ("DRAW", "Draw Room", "Drag beside a room to draw a new one"),
    ("CONNECT", "Connect", "Drag to another room to connect the two"),
    ("DISCONNECT", "Disconnect", "Remove the connection between two rooms"),
    ("DELETE", "Delete", "Delete the selected rooms, or the connection of the selected door or corridor"),
    ("SHAPE", "Reroll Shape", "Give the selected rooms other templates or sizes"),
    ("PLACE", "Reroll Place", "Find other places for the selected rooms"),
    ("DRESSING", "Reroll Dressing", "Dress the selected rooms anew"),
    ("RAISE", "Raise", "Drag up or down to raise or sink the room. Steps and ramps follow"),
    ("CEILING", "Raise Ceiling", "Drag up or down to change the height of the room's ceiling"),
]
# In seconds: how long the reason for a refusal stays in the viewport.
_LINGERING = 5
_KEYS = ("G", "R", "X", "DEL")


def _hidden(kind: str, label: str, about: str, **options: Any) -> Any:
    return setting(kind, label, about, options={"SKIP_SAVE", "HIDDEN"}, **options)


@with_properties
class _Shaper(DungeonOperator, SlicedOperator):
    """Carries out one edit: at once from a script, and in slices in a window."""

    when_canceled = "Canceled. The level is as it was"

    action: str = setting("Enum", "Edit", "What to do", items=_ACTIONS, options={"SKIP_SAVE"})
    other: str = _hidden("String", "Other Room", "The room that the door or the connection leads to")
    wall: int = _hidden("Int", "Wall", "Which wall, as the level's outline lists them", min=0)

    @classmethod
    def description(cls, context: Any, properties: Any) -> str:
        return next(about for action, _, about in _ACTIONS if action == properties.action)

    @classmethod
    def why_not(cls, context: Context, obj: Object) -> str:
        return why_no_level(obj) or ("" if context.mode == "OBJECT" else "Leave Edit Mode first")

    def _begin(self, context: Any) -> None:
        view = view_of(self.subject(context))
        assert view
        self._view: LevelView = view
        self._status, self._ghosts = state.status_of(view.obj), self._selection_ghosts(context)
        self._steps: Steps[Draft] | None = None
        self._outcome: Draft | GenerationError | None = None
        self._status.preview, self._status.is_dragged = None, False
        self._shaping = Shaping(view.obj)

    def _is_for_blender(self, context: Any, event: Any) -> bool:
        """Whether a key was pressed with nothing of the level selected, and so is Blender's."""
        view = view_of(self.subject(context))
        is_selected = view and (view.selected_rooms(context) or view.selected_doors(context))
        return not is_selected and event.type in _KEYS

    def _selection_ghosts(self, context: Any) -> preview.Ghosts:
        return [(it.outline, self._view.level_of(it)) for it in self._view.selected_rooms(context)]

    def _selected_names(self, context: Any) -> list[str]:
        return [it.id for it in self._view.selected_rooms(context) if not it.connects]

    def _edit(self, action: Action, found: Draft | None = None) -> Steps[Draft]:
        found = found or (yield from self._shaping.tried(action))
        return (yield from self._shaping.settled(action, found))

    def _advance(self) -> bool:
        """Searches for one slice. True once there is an outcome."""
        deadline = time.perf_counter() + SLICE
        try:
            while self._steps and time.perf_counter() < deadline:
                next(self._steps)
        except StopIteration as end:
            self._steps, self._outcome = None, end.value
        except GenerationError as error:
            self._steps, self._outcome = None, error
        return not self._steps

    def take_slice(self, context: Any) -> str:
        return "" if self._advance() else "Searching for a layout with this edit"

    def cancel(self, context: Any) -> None:
        self._status.preview, self._status.is_dragged = None, False
        super().cancel(context)

    def conclude(self) -> Result:
        assert self._outcome
        if isinstance(self._outcome, GenerationError):
            return self._show_refusal(self._outcome)
        try:
            return self._build(self._outcome)
        except GenerationError as error:
            return self._show_refusal(error)

    def _build(self, found: Draft) -> Result:
        obj, is_new = self._view.obj, found.rooms.keys() - self._shaping.draft.rooms.keys()
        warnings = self._shaping.build(found)
        self._status.met, self._status.needs_check, self._status.preview = warnings, True, None
        for warning in warnings:
            self.report({"WARNING"}, for_artists(warning.message))
        state.forget_drawn()
        if self.action == "DRAW" and (view := view_of(obj)):
            select(bpy.context, [view.object_of(found.rooms[it]) for it in is_new if it in found.spec.rooms])
        state.redraw()
        return {"FINISHED"}

    def _show_refusal(self, error: GenerationError) -> Result:
        status, marks = self._status, preview.refused(self._view, self._ghosts, error.diagnostics)
        status.preview = marks

        def fade() -> None:
            status.preview = None if status.preview is marks else status.preview
            state.redraw()

        bpy.app.timers.register(fade, first_interval=_LINGERING)
        state.redraw()
        # An error would open a popup over the red outline.
        return refuse(self, error.diagnostics, "WARNING")


@with_properties
class UNDERCROFT_OT_edit_rooms(_Shaper):
    bl_idname = "undercroft.edit_rooms"
    bl_label = "Shape Rooms"
    bl_description = "Make one edit to the level, and change the rest as little as possible"

    room: str = _hidden("String", "Room", "The room to edit, in place of the selected ones")
    shift: tuple[int, int] = _hidden(
        "IntVector", "Shift", "Cells to move by", size=2, min=-10_000, max=10_000
    )
    amount: int = _hidden("Int", "Amount", "Quarter turns, or cells to move a wall out by", min=-256, max=256)
    box: tuple[int, int, int, int] = _hidden(
        "IntVector",
        "Box",
        "The corners of a new room, or the ends of a door",
        size=4,
        min=-100_000,
        max=100_000,
    )
    floor: int = _hidden("Int", "Floor", "The floor of a new room", min=-64, max=64)
    rise: float = _hidden("Float", "Rise", "Meters to raise the floor or the ceiling by", min=-200, max=200)
    seed: int = _hidden("Int", "Seed", "Of a reroll; 0 takes a random one", min=0)

    def execute(self, context: Any) -> Result:
        try:
            with without_garbage_collection():
                self._begin(context)
                return self._build(finished(self._edit(self._action(context))))
        except GenerationError as error:
            return refuse(self, error.diagnostics)

    def invoke(self, context: Any, event: Any) -> Result:
        if self._is_for_blender(context, event):
            return {"PASS_THROUGH"}
        try:
            self._begin(context)
            self._steps = self._edit(self._action(context))
        except GenerationError as error:
            return self._show_refusal(error)
        if self._advance():
            return self.conclude()
        self._status.preview = preview.pending(self._view, self._ghosts)
        return self.go_on_in_slices(context)

    def _action(self, context: Any) -> Action:
        kind, other, view = self.action, self.other, self._view
        rooms = [self.room] if self.room else self._selected_names(context)
        if kind == "DRAW":
            rooms = [self._shaping.new_name()]
        elif kind == "DELETE" and not rooms:
            corridors = [it.connects for it in view.selected_rooms(context) if it.connects]
            for first, second in [*view.selected_doors(context), *corridors][:1]:
                kind, rooms, other = "DISCONNECT", [first], second
        seed = self.seed or random.randrange(MAX_SEED)
        (dx, dy), (x0, y0, x1, y1) = self.shift, self.box
        return Action(
            kind,
            rooms,
            other,
            (dx, dy),
            self.wall,
            self.amount,
            (x0, y0, x1, y1),
            self.floor,
            seed,
            self.rise,
        )


@with_properties
class UNDERCROFT_OT_drag_rooms(_Shaper):
    bl_idname = "undercroft.drag_rooms"
    bl_label = "Shape Rooms"
    bl_description = "Drag a room, a wall or a door, or draw a room or a connection"

    picks: bool = _hidden(
        "Bool", "Pick", "Start from the room under the mouse, and draw one where there is none"
    )

    def execute(self, context: Any) -> Result:
        return refuse(self, refusal("A drag needs a mouse.", "Use edit_rooms in a script.").diagnostics)

    def invoke(self, context: Any, event: Any) -> Result:
        if self._is_for_blender(context, event):
            return {"PASS_THROUGH"}
        pixel = Vector((event.mouse_region_x, event.mouse_region_y))
        if event.value == "CLICK_DRAG":
            pixel += Vector(
                (event.mouse_prev_press_x - event.mouse_x, event.mouse_prev_press_y - event.mouse_y)
            )
        try:
            self._begin(context)
            grip = self._grip(context, pixel)
        except GenerationError as error:
            return self._show_refusal(error)
        height = self._height_of(grip) if grip else 0
        start = self._view.spot_under(context, pixel, height)
        if not grip or not (start or self.action in LIFTS):
            return {"CANCELLED"}
        self._drag, self._pixel = Drag(self._shaping.draft, grip, start or (0, 0), height), pixel
        self._wish, self._is_let_go, self._has_strayed = Wish(), False, False
        # A drag that a key began ends with a click.
        self._ends_on = "RELEASE" if event.type.endswith("MOUSE") else "PRESS"
        self._status.preview, self._status.is_dragged = Marks(), True
        context.workspace.status_text_set("Esc or right click: Cancel")
        return self.go_on_in_slices(context, 0.02)

    def _grip(self, context: Any, pixel: Vector) -> Action | None:
        view, selected = self._view, self._view.selected_rooms(context)
        if self.picks:
            under, _ = view.under(context, pixel)
            if not under and self.action == "MOVE":
                self.action, floors = "DRAW", view.shown_floors()
                floor = selected[0].floor if selected and len(floors) > 1 else min(floors, key=abs)
                return Action("DRAW", [self._shaping.new_name()], floor=floor)
            if under not in selected or self.action == "CONNECT":
                selected = [under] if under else []
                select(context, map(view.object_of, selected))
        if not (rooms := [it for it in selected if not it.connects]):
            return None
        spec, names, floor = self._shaping.draft.spec, [it.id for it in rooms], rooms[0].floor
        for way in (it for it in spec.connections if set(it.between) == {names[0], self.other}):
            floor = spec.door_floors(way)[way.between.index(names[0])]
        return Action(self.action, names, self.other, wall=self.wall, floor=floor)

    def _height_of(self, grip: Action) -> float:
        """The height at which the mouse drags, in floors."""
        room = self._shaping.draft.rooms.get(grip.rooms[0])
        return self._view.level_of(room) + grip.floor - room.floor if room else grip.floor

    def modal(self, context: Any, event: Any) -> Result:
        if event.type == "RIGHTMOUSE":
            self.cancel(context)
            return {"CANCELLED"}
        if self._is_let_go or event.type == "ESC":
            return super().modal(context, event)
        if event.type in ("LEFTMOUSE", "RET") and event.value == self._ends_on:
            return self._let_go(context)
        if event.type == "MOUSEMOVE":
            self._follow(context, Vector((event.mouse_region_x, event.mouse_region_y)))
        elif event.type.startswith(LOOKING_AROUND):
            return {"PASS_THROUGH"}
        if self._steps and self._advance():
            self._show_outcome()
        return {"RUNNING_MODAL"}

    def _follow(self, context: Any, pixel: Vector) -> None:
        view = self._view
        if self.action in LIFTS:
            at = view.at(*self._shaping.draft.rooms[self._drag.grip.rooms[0]].outline[0], self._drag.height)
            wish = self._drag.lift(view.rise_between(context, at, self._pixel, pixel))
        elif spot := view.spot_under(context, pixel, self._drag.height):
            under = view.under(context, pixel)[0] if self.action == "CONNECT" else None
            wish = self._drag.wish(spot, under.id if under and not under.connects else "")
        else:
            return
        if wish == self._wish:
            return
        if wish.action != self._wish.action:
            self._steps, self._outcome = self._shaping.tried(wish.action) if wish.action else None, None
        self._wish, self._ghosts = wish, wish.ghosts
        self._has_strayed |= bool(wish.action)
        self._show_outcome()

    def _show_outcome(self) -> None:
        view, outcome, action = self._view, self._outcome, self._wish.action
        if isinstance(outcome, GenerationError):
            self._status.preview = preview.refused(view, self._ghosts, outcome.diagnostics)
        elif outcome and action:
            own = [*action.rooms, *[action.other] * (action.kind == "CONNECT")]
            self._status.preview = preview.accepted(view, self._ghosts, self._shaping.draft, outcome, own)
        else:
            self._status.preview = preview.pending(view, self._ghosts, is_searching=bool(action))
        state.redraw()

    def _let_go(self, context: Any) -> Result:
        action, outcome, self._is_let_go = self._wish.action, self._outcome, True
        if self.action == "TURN" and not self._has_strayed:
            action = self._drag.grip._replace(amount=1)
        if not action:
            self.cancel(context)
            if self.action == "DOOR":
                # A click on a door's handle selects the door.
                select(context, [self._view.door_object(self._view.selected_rooms(context)[0], self.other)])
            return {"CANCELLED"}
        if not isinstance(outcome, GenerationError):
            self._steps = self._edit(action, outcome)
        if not self._advance():
            return {"RUNNING_MODAL"}
        self.cancel(context)
        return self.conclude()


CLASSES = (UNDERCROFT_OT_edit_rooms, UNDERCROFT_OT_drag_rooms)
