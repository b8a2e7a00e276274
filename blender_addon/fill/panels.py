"""The Fill and Constraints panels."""

from typing import Any

from bpy.types import Object, UILayout, UIList

from ...generator.schema.grid_values import WALLS
from ..levels.source import level_source_of
from ..ui.panel import SidebarPanel, draw_chooser, draw_triple, paragraph
from .active import FillPanel, active_fill
from .constraints import enabled_constraints, widgets_of
from .modules.settings import lattice_of
from .properties import fill_of


class UNDERCROFT_PT_fill(SidebarPanel):
    """The panel of a fill's volume."""

    bl_label = "Fill"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return active_fill(context) is not None

    def draw(self: Any, context: Any) -> None:
        obj = active_fill(context)
        assert obj
        draw_chooser(self.layout, context, obj)
        if level_source_of(obj).why_unusable():
            return
        fill, column = fill_of(obj), self.layout.column()
        column.use_property_split, column.use_property_decorate = True, False
        column.prop(fill, "volume")
        if fill.volume in ("box", "hex"):
            draw_triple(column, fill, "size")
            column.prop(fill, "endless")
            row = column.row(align=True)
            row.prop(fill, "window_origin" if fill.endless else "wrap")
        else:
            column.prop(fill, "target")
        if fill.volume == "surface":
            column.prop(fill, "size", index=2, text="Layers")


def constraint_title(fill: Any, constraint: Any) -> str:
    """A constraint's title in the list, with the number that messages give it."""
    enabled, keys = enabled_constraints(fill), widgets_of(constraint)
    number = f"{enabled.index(constraint) + 1}. " if constraint.enabled else ""
    kind = UILayout.enum_item_name(constraint, "kind", constraint.kind)
    about = next(
        (it for key in ("modules", "outside", "sockets") if key in keys and (it := getattr(constraint, key))),
        "",
    )
    return number + ": ".join(filter(None, (kind, about)))


class UNDERCROFT_UL_constraints(UIList):
    """The list of a fill's constraints."""

    def draw_item(  # type: ignore[override]
        self, context: Any, layout: Any, data: Any, item: Any, icon: Any, active: Any, key: Any
    ) -> None:
        layout.use_property_split = False
        layout.prop(
            item, "enabled", text="", emboss=False, icon="CHECKBOX_HLT" if item.enabled else "CHECKBOX_DEHLT"
        )
        layout.label(text=constraint_title(data, item), translate=False)


class UNDERCROFT_PT_constraints(FillPanel):
    """The panel that lists the constraints and edits the shown one."""

    bl_label = "Constraints"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_for(self, layout: Any, context: Any, obj: Object) -> None:
        fill, row = fill_of(obj), layout.row()
        row.template_list(
            "UNDERCROFT_UL_constraints", "", fill, "constraints", fill, "active_constraint", rows=3
        )
        buttons = row.column(align=True)
        buttons.operator_menu_enum("undercroft.add_constraint", "kind", text="", icon="ADD")
        buttons.operator("undercroft.remove_constraint", text="", icon="REMOVE")
        if not (constraint := fill.shown_constraint()):
            return
        paragraph(layout, context, layout.enum_item_description(constraint, "kind", constraint.kind) + ".")
        column = layout.column()
        for key, name in widgets_of(constraint).items():
            if key in ("sides", "borders"):
                if key == "borders":
                    column.label(text="Leaves the Grid By")
                sides = column.grid_flow(row_major=True, columns=4, even_columns=True, align=True)
                sides.use_property_split = False
                for side in (WALLS, *lattice_of(obj).sides):
                    sides.prop_enum(constraint, name, side)
            elif key == "field":
                column.prop_search(constraint, name, fill, "fields")
            elif key == "points":
                for own in ("curve", "points")[: 1 if constraint.curve else 2]:
                    column.prop(constraint, own)
            elif key in ("from", "to", "block"):
                draw_triple(column, constraint, name)
            else:
                column.prop(constraint, name)


class UNDERCROFT_PT_pins(FillPanel):
    """The panel for pinning modules and solving a region again."""

    bl_label = "Pins and Regions"
    bl_parent_id = "UNDERCROFT_PT_generate"

    def draw_for(self, layout: Any, context: Any, obj: Object) -> None:
        column = layout.column(align=True)
        row = column.row(align=True)
        row.operator("undercroft.pin_modules", icon="PINNED")
        row.operator("undercroft.unpin_modules", icon="UNPINNED")
        column.operator("undercroft.solve_region", icon="SELECT_SET")


class UNDERCROFT_PT_fill_options(FillPanel):
    """The panel of a fill's search and merging options."""

    bl_label = "Options"
    bl_parent_id = "UNDERCROFT_PT_generate"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_for(self, layout: Any, context: Any, obj: Object) -> None:
        column = layout.column()
        for key in ("order", "budget", "chunk"):
            column.prop(fill_of(obj), key)


CLASSES = (UNDERCROFT_PT_fill,)
CONSTRAINT_CLASSES = (UNDERCROFT_UL_constraints, UNDERCROFT_PT_constraints)
UNDER_GENERATE = (UNDERCROFT_PT_pins, UNDERCROFT_PT_fill_options)
