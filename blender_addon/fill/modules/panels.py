"""A fill's Kit panel: its modules, their faces, and the report on them."""

from typing import Any

from bpy.types import Object, UIList

from ....generator.grid.modules import editing
from ....generator.schema.grid_values import WALLS
from ...common.names import joined_tags
from ...ui import state
from ...ui.panel import draw_aside, draw_kit, draw_problems, draw_setting, draw_triple, paragraph
from ..active import FillPanel, active_fill, view_of
from ..pins.locating import modules_in
from ..properties import fill_of
from .fits import fits_in
from .settings import lattice_of, module_of
from .shown import Shown, shown_module

_MOST_REPORTED = 40


class UNDERCROFT_PT_kit(FillPanel):
    """The panel of a fill's kit and of where its rules come from."""

    bl_label = "Kit"

    def draw_for(self, layout: Any, context: Any, obj: Object) -> None:
        fill = fill_of(obj)
        draw_kit(layout, fill)
        column = layout.column()
        for key in ("cell_depth", "cell_height"):
            draw_setting(column, fill, key)
        column.prop(fill, "rules")
        if fill.rules != "sockets":
            column.prop(fill, "example")
            if fill.rules == "overlapping":
                column.prop(fill, "window")
            column.prop(fill, "symmetry")
            column.prop(fill, "example_wraps")


class _KitPanel(FillPanel):
    """A panel under Kit that is closed at first."""

    bl_parent_id = "UNDERCROFT_PT_kit"
    bl_options = {"DEFAULT_CLOSED"}


class UNDERCROFT_PT_matching(_KitPanel):
    """The panel of how modules' faces are matched."""

    bl_label = "Matching"

    def draw_for(self, layout: Any, context: Any, obj: Object) -> None:
        column = layout.column()
        draw_triple(column, fill_of(obj), "origin")
        for key in ("tolerance", "overhang", "hollow", "air_weight"):
            draw_setting(column, fill_of(obj), key)


class UNDERCROFT_UL_modules(UIList):
    """The list of a kit's modules, by name."""

    def filter_items(self, context: Any, data: Any, key: Any) -> Any:
        objects, wanted = getattr(data, key)[:], self.filter_name.casefold()
        shown = {it for name, it in modules_in(data).items() if wanted in name.casefold()}
        places = {it: place for place, it in enumerate(sorted(objects, key=lambda it: it.name.casefold()))}
        return [self.bitflag_filter_item * (it in shown) for it in objects], [places[it] for it in objects]

    def draw_item(  # type: ignore[override]
        self, context: Any, layout: Any, data: Any, item: Any, icon: Any, active: Any, key: Any
    ) -> None:
        status = state.status_of(active.id_data)
        name = seen.names.get(item.name, item.name) if (seen := view_of(status)) else item.name
        is_troubled = any(it.subject[:2] == ("modules", name) for it in status.problems)
        layout.label(text=name, translate=False, icon="ERROR" if is_troubled else "MESH_CUBE")
        draw_aside(layout, f"{module_of(active.id_data, name, item).weight:.3g}")


class UNDERCROFT_PT_modules(_KitPanel):
    """The panel that lists the modules and edits the shown one."""

    bl_label = "Modules"

    def draw_for(self, layout: Any, context: Any, obj: Any) -> None:
        fill, editor = fill_of(obj), obj.undercroft_shown
        if not (shown := shown_module(context, obj)):
            paragraph(layout, context, "Each object of the kit that has no parent is a module.")
            return
        layout.template_list("UNDERCROFT_UL_modules", "", fill.kit, "all_objects", editor, "listed", rows=5)
        column = layout.column()
        for key in ("weight", "share", "transforms", "tags", "anchor"):
            column.prop(editor, key)
        if not shown.module.cells:
            draw_triple(column, editor, "size")
        if fill.rules == "sockets":
            _draw_faces(layout.column(align=True), shown)
            _draw_exclusions(layout.column(align=True), shown)
        column = layout.column(align=True)
        column.operator("undercroft.place_module", icon="PINNED")
        row = column.row(align=True)
        row.operator("undercroft.show_fits", icon="VIEW_ORTHO")
        if fits_in(obj):
            row.operator("undercroft.clear_fits", text="", icon="X")


def _draw_faces(layout: Any, shown: Shown) -> None:
    seen, module, lattice = view_of(state.status_of(shown.fill)), shown.module, lattice_of(shown.fill)
    is_wide = len(module.parts) > 1
    for face in seen.faces.get(shown.name, ()) if seen else ():
        if face.side not in lattice.sides:
            continue
        stated = editing.stated_socket(module, lattice, face.at, face.side)
        row = layout.split(factor=0.34 if is_wide else 0.2, align=True)
        row.label(text=" ".join((face.side.upper(), *map(str, face.at * is_wide))), translate=False)
        row = row.row(align=True)
        icon = "GREASEPENCIL" if stated else "NONE"
        socket = row.operator("undercroft.set_socket", text=str(face.socket), translate=False, icon=icon)
        socket.side, socket.cell, socket.socket = face.side, face.at, str(stated or "")
        way = row.operator("undercroft.toggle_exit", text="", icon="ARMATURE_DATA", depress=face.is_exit)
        way.side, way.cell = face.side, face.at


def _draw_exclusions(layout: Any, shown: Shown) -> None:
    for word, sides in editing.exclusions(shown.module, lattice_of(shown.fill)).items():
        row = layout.row(align=True)
        where = ", ".join("walls" if it == WALLS else it.upper() for it in sides)
        row.label(text=f"Never {word} on {where}", translate=False)
        row.operator_context = "EXEC_DEFAULT"
        allow = row.operator("undercroft.forbid_pair", text="", icon="X", emboss=False)
        allow.others, allow.sides = joined_tags([word]), set()
    layout.operator_context = "INVOKE_DEFAULT"
    layout.operator("undercroft.forbid_pair", text="Forbid Pair...", icon="CANCEL").sides = {WALLS}


class UNDERCROFT_PT_report(_KitPanel):
    """The panel of the problems with a kit."""

    bl_label = "Report"

    def draw_header_preset(self: Any, context: Any) -> None:
        fill = active_fill(context)
        if count := fill and sum(map(state.is_about_kit, state.status_of(fill).problems)):
            self.layout.label(text=str(count), icon="ERROR")

    def draw_for(self, layout: Any, context: Any, obj: Object) -> None:
        status = state.status_of(obj)
        if seen := view_of(status):
            sockets = {face.socket.name for faces in seen.faces.values() for face in faces}
            layout.label(text=f"{len(seen.names)} modules, {len(sockets)} sockets")
        shown = [it for it in enumerate(status.problems) if state.is_about_kit(it[1])]
        draw_problems(layout, context, shown, _MOST_REPORTED)
        if seen and seen.names and not status.problems:
            paragraph(layout, context, "Every face has a partner, and every module can appear.")


CLASSES = (
    UNDERCROFT_UL_modules,
    UNDERCROFT_PT_kit,
    UNDERCROFT_PT_matching,
    UNDERCROFT_PT_modules,
    UNDERCROFT_PT_report,
)
