"""The panel of a fill's fields, and its operators."""

from typing import Any

from bpy.types import Context, Object, UIList

from ...common.fields import item_at
from ...common.names import unused
from ...ui.panel import draw_aside, draw_list, paragraph
from ..active import FillOperator, FillPanel
from ..properties import fill_of

# By kind, the settings that only it has.
_OWN = {
    "gradient": ("source",),
    "distance": ("source", "radius"),
    "image": ("image",),
    "terrain": ("source",),
}


class UNDERCROFT_OT_add_field(FillOperator):
    bl_idname = "undercroft.add_field"
    bl_label = "Add Field"
    bl_description = "Add a number that varies over the grid, for zones, the ground and props to follow"

    def act(self, context: Context, obj: Object) -> None:
        fill = fill_of(obj)
        name = unused("field", {it.name for it in fill.fields})
        fill.fields.add().name = name
        fill.active_field = len(fill.fields) - 1


class UNDERCROFT_OT_remove_field(FillOperator):
    bl_idname = "undercroft.remove_field"
    bl_label = "Remove Field"
    bl_description = "Remove the field that is chosen in the list"

    @classmethod
    def why_not(cls, context: Context, obj: Object) -> str:
        return "" if item_at(fill_of(obj).fields, fill_of(obj).active_field) else "The fill has no field"

    def act(self, context: Context, obj: Object) -> None:
        fill = fill_of(obj)
        fill.fields.remove(fill.active_field)
        fill.active_field = max(fill.active_field - 1, 0)


class UNDERCROFT_UL_fields(UIList):
    """The list of a fill's fields, with their kinds."""

    def draw_item(  # type: ignore[override]
        self, context: Any, layout: Any, data: Any, item: Any, icon: Any, active: Any, key: Any
    ) -> None:
        layout.prop(item, "name", text="", emboss=False, icon="TEXTURE")
        draw_aside(layout, layout.enum_item_name(item, "kind", item.kind), is_dim=True)


class UNDERCROFT_PT_fields(FillPanel):
    """The panel of a fill's brush and fields."""

    bl_label = "Paint and Fields"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_for(self, layout: Any, context: Any, obj: Object) -> None:
        fill, column = fill_of(obj), layout.column()
        column.prop(fill, "brush_modules", placeholder="Modules or tags")
        column.prop(fill, "brush_radius")
        column.prop(fill, "brush_chance")
        layout.operator("undercroft.brush_fill", icon="BRUSH_DATA")
        draw_list(layout, "fields", fill, "fields", "active_field", "add_field", "remove_field", rows=2)
        if not (field := item_at(fill.fields, fill.active_field)):
            paragraph(layout, context, "A Zone or a Ground constraint, or a rule for props, follows a field.")
            return
        keys = ["kind", *_OWN.get(field.kind, ())]
        keys += ["points"] * (field.kind in ("gradient", "distance") and not field.source)
        keys += ["rough"] * (field.kind != "noise") + ["size"] * (field.kind == "noise" or field.rough > 0)
        column = layout.column()
        for key in (*keys, "range"):
            column.prop(field, key)


CLASSES = (UNDERCROFT_OT_add_field, UNDERCROFT_OT_remove_field, UNDERCROFT_UL_fields, UNDERCROFT_PT_fields)
