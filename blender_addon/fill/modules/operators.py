"""Operators on the module that a fill's panels show."""

from typing import Any

import bpy
from bpy.types import Context, Object

from ....generator import GenerationError
from ....generator.common.diagnostics import refusal
from ....generator.grid.modules import editing
from ....generator.grid.modules.deriving import ShownFace
from ....generator.schema.grid_values import BETWEEN_SOCKETS, WALLS, SocketKind
from ....generator.schema.values import Place, Rejected
from ...common.fields import setting, with_properties
from ...common.hierarchy import descendants
from ...common.names import split_tags
from ...ui import state, view
from ...ui.operator import Result
from ..active import FillOperator, active_fill, view_of
from ..pins.pinning import place_copy
from ..properties import SIDES, fill_of, module_words
from ..snapshot import take_fill_snapshot
from .fits import clear_fits, fits_in, lay_out_fits
from .settings import lattice_of
from .shown import Shown, shown_module


class _ModuleOperator(FillOperator):
    """An operator that acts on the module that the panel shows."""

    @classmethod
    def why_not(cls, context: Context, obj: Object) -> str:
        return "" if shown_module(context, obj) else "Pick a kit that holds modules"

    def act_on(self, context: Any, shown: Shown) -> None:
        """Does its work on that module."""
        raise NotImplementedError

    def act(self, context: Context, obj: Object) -> None:
        shown = shown_module(context, obj)
        assert shown
        self.act_on(context, shown)


class _FaceOperator(_ModuleOperator):
    """An operator that acts on one face of that module."""

    side: str
    cell: Any

    def face(self, shown: Shown) -> ShownFace:
        """The face that the operator's properties name. Raises `GenerationError` if the module lacks it."""
        snapshot = take_fill_snapshot(shown.fill)
        for face in snapshot.faces.get(shown.name, ()):
            if (face.side, face.at) == (self.side, self.cell[:]):
                return face
        if not snapshot.faces:
            raise GenerationError(snapshot.problems)
        raise refusal(f"The module has no face {self.side} in this grid.", "Pick one from the list of faces.")


def _side() -> Any:
    return setting("String", "Side", "The side of the cell, such as +x", options={"HIDDEN"})


def _cell() -> Any:
    return setting("IntVector", "Cell", "Which cell of the module", options={"HIDDEN", "SKIP_SAVE"})


def _known_sockets(_: Any, context: Context, text: str) -> list[str]:
    fill = active_fill(context)
    seen = fill and view_of(state.status_of(fill))
    sockets = {face.socket for faces in (seen.faces.values() if seen else ()) for face in faces}
    return sorted({"air", *(str(it._replace(hand=hand)) for it in sockets for hand in (it.hand, -it.hand))})


@with_properties
class UNDERCROFT_OT_set_socket(_FaceOperator):
    bl_idname = "undercroft.set_socket"
    bl_label = "Override Socket"
    bl_description = "Say which socket this face has, whatever its shape. Leave it empty to go by the shape"

    side: str = _side()
    cell: Any = _cell()
    socket: str = setting(
        "String",
        "Socket",
        "Faces with the same socket may touch, and a> meets a<. A face may have several: a | b",
        search=_known_sockets,
        search_options={"SUGGESTION"},
        options={"SKIP_SAVE"},
    )

    def invoke(self, context: Any, event: Any) -> Result:
        return set(context.window_manager.invoke_props_dialog(self))

    def act_on(self, context: Any, shown: Shown) -> None:
        face, text = self.face(shown), self.socket.strip()
        try:
            socket = SocketKind().read(text.split(BETWEEN_SOCKETS), Place((), [])) if text else None
        except Rejected as fault:
            raise refusal(fault.message, fault.fix) from fault
        shown.store(editing.with_socket(shown.module, lattice_of(shown.fill), face.at, face.side, socket))


@with_properties
class UNDERCROFT_OT_toggle_exit(_FaceOperator):
    bl_idname = "undercroft.toggle_exit"
    bl_label = "Walkable Side"
    bl_description = "Mark or unmark this side as one that a path leaves by, for the Connected constraint"

    side: str = _side()
    cell: Any = _cell()

    def act_on(self, context: Any, shown: Shown) -> None:
        face = self.face(shown)
        shown.store(
            editing.with_exit(shown.module, lattice_of(shown.fill), face.at, face.side, not face.is_exit)
        )


def _other_modules(_: Any, context: Context, text: str) -> list[str]:
    fill = active_fill(context)
    return module_words(fill, text) if fill else []


@with_properties
class UNDERCROFT_OT_forbid_pair(_ModuleOperator):
    bl_idname = "undercroft.forbid_pair"
    bl_label = "Forbid Pair"
    bl_description = "Keep other modules from touching this one on some sides. With no side, allow them again"

    others: str = setting("String", "Module", "Names or tags, between commas", search=_other_modules)
    sides: set[str] = setting(
        "Enum", "Sides", "Shift-click to pick several", items=SIDES, default={WALLS}, options={"ENUM_FLAG"}
    )

    def invoke(self, context: Any, event: Any) -> Result:
        return set(context.window_manager.invoke_props_dialog(self))

    def draw(self: Any, context: Any) -> None:
        self.layout.prop(self, "others", text="")
        row, fill = self.layout.row(align=True), active_fill(context)
        for side in (WALLS, *lattice_of(fill).sides) if fill else ():
            row.prop_enum(self, "sides", side)

    def act_on(self, context: Any, shown: Shown) -> None:
        module, words = shown.module, split_tags(self.others)
        if not words:
            raise refusal("No module is named.", "Pick one from the list.")
        for word in words:
            module = editing.with_exclusion(module, lattice_of(shown.fill), word, set(self.sides))
        shown.store(module)


class UNDERCROFT_OT_show_fits(_ModuleOperator):
    bl_idname = "undercroft.show_fits"
    bl_label = "Lay Out What Fits"
    bl_description = "Put each module that may touch this one beside a copy of it, in a row for each side"

    def act_on(self, context: Any, shown: Shown) -> None:
        view.leave_edit_mode(context)
        fill_of(shown.fill).picked = shown.piece
        root, pairs = lay_out_fits(shown.fill, take_fill_snapshot(shown.fill), shown.name)
        view.frame(context, [root, *descendants(root)], tilt=view.TILT)
        self.report({"INFO"}, f"Laid out {pairs} pairs")


class UNDERCROFT_OT_clear_fits(FillOperator):
    bl_idname = "undercroft.clear_fits"
    bl_label = "Clear What Fits"
    bl_description = "Remove the pairs that were laid out"

    @classmethod
    def why_not(cls, context: Context, obj: Object) -> str:
        return "" if fits_in(obj) else "Nothing is laid out"

    def act(self, context: Context, obj: Object) -> None:
        view.leave_edit_mode(context)
        clear_fits(obj)


class UNDERCROFT_OT_place_module(_ModuleOperator):
    bl_idname = "undercroft.place_module"
    bl_label = "Place Module"
    bl_description = "Add a copy of the module at the 3D cursor. Inside the volume, it pins the nearest cell"

    def act_on(self, context: Any, shown: Shown) -> None:
        view.leave_edit_mode(context)
        view.select_only(
            context, [place_copy(shown.fill, shown.name, shown.piece, context.scene.cursor.location)]
        )

    def invoke(self, context: Any, event: Any) -> Result:
        if "FINISHED" in (result := self.execute(context)) and context.window:
            bpy.ops.transform.translate("INVOKE_DEFAULT", constraint_axis=(True, True, False))
        return result


CLASSES = (
    UNDERCROFT_OT_set_socket,
    UNDERCROFT_OT_toggle_exit,
    UNDERCROFT_OT_forbid_pair,
    UNDERCROFT_OT_show_fits,
    UNDERCROFT_OT_clear_fits,
    UNDERCROFT_OT_place_module,
)
