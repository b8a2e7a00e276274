"""The Room Templates panel."""

from typing import Any

from bpy.types import Object, UIList

from ....generator.common.diagnostics import errors_in
from ...ui import state
from ...ui.panel import draw_aside, draw_optional, draw_setting, paragraph
from ..active import DungeonPanel
from ..dressing.odds import draw_odds
from ..properties import Template, dungeon_of

_TRANSFORM_ICONS = {"none": "BLANK1", "rotate": "FILE_REFRESH", "all": "MOD_MIRROR", "chosen": "THREE_DOTS"}


class UNDERCROFT_UL_templates(UIList):
    """The list of a dungeon's templates."""

    def draw_item(  # type: ignore[override]
        self, context: Any, layout: Any, data: Any, item: Any, icon: Any, active: Any, key: Any
    ) -> None:
        problems = [it for it in state.status_of(data.id_data).problems if item.name in it.templates]
        icon = "ERROR" if problems else "ARROW_LEFTRIGHT" if item.is_corridor else "MESH_CUBE"
        row = layout.row(align=True)
        row.alert = bool(errors_in(problems))
        row.prop(item, "name", text="", emboss=False, icon=icon)
        if item.tags:
            layout.label(text="", icon="BOOKMARKS")
        draw_aside(layout, f"{item.weight:.3g}")
        layout.label(text="", icon=_TRANSFORM_ICONS[item.transforms])


class UNDERCROFT_UL_door_rules(UIList):
    """The list of a template's door rules."""

    def draw_item(  # type: ignore[override]
        self, context: Any, layout: Any, data: Any, item: Any, icon: Any, active: Any, key: Any
    ) -> None:
        place, icon = ("Marked edges", "EDGESEL") if item.attribute else ("Any wall", "MESH_CUBE")
        use = "" if item.use == "any" else item.use
        layout.label(text=", ".join(filter(None, (place, f"{item.width} wide", item.socket, use))), icon=icon)


class UNDERCROFT_PT_templates(DungeonPanel):
    """The panel that lists, adds and removes templates."""

    bl_label = "Room Templates"

    def draw_for(self, layout: Any, context: Any, graph: Object) -> None:
        dungeon, row = dungeon_of(graph), layout.row()
        row.template_list(
            "UNDERCROFT_UL_templates", "", dungeon, "templates", dungeon, "active_template", rows=4, maxrows=4
        )
        buttons = row.column(align=True)
        buttons.menu("UNDERCROFT_MT_add_template", text="", icon="ADD")
        buttons.operator("undercroft.remove_template", text="", icon="REMOVE")
        template = dungeon.shown_template()
        is_editing = bool(template and template.floor and template.floor.mode == "EDIT")
        column = layout.column(align=True)
        column.operator("undercroft.edit_floor", icon="EDITMODE_HLT", depress=is_editing)
        if any(it.floor and it.floor.mode == "EDIT" for it in dungeon.templates):
            column.operator("undercroft.mark_doors", icon="EDGESEL")


class _TemplatePanel(DungeonPanel):
    """A panel about the template that is chosen in the list."""

    bl_parent_id = "UNDERCROFT_PT_templates"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_template(self, layout: Any, context: Any, template: Template) -> None:
        """Draw the panel's contents for this template."""
        raise NotImplementedError

    def draw_for(self, layout: Any, context: Any, graph: Object) -> None:
        if template := dungeon_of(graph).shown_template():
            self.draw_template(layout, context, template)


class UNDERCROFT_PT_template_use(_TemplatePanel):
    """The panel of how often and how a template is used."""

    bl_label = "Use"

    def draw_template(self, layout: Any, context: Any, template: Template) -> None:
        column = layout.column()
        column.prop(template, "weight")
        if not template.is_corridor or template.min_count:
            column.prop(template, "min_count")
        column.prop(template, "max_count")
        column.prop(template, "max_size")
        column.prop(template, "transforms")
        if template.transforms == "chosen":
            grid = column.grid_flow(columns=2, align=True)
            grid.use_property_split = False
            grid.prop(template, "chosen_transforms", expand=True)
        column.prop(template, "tags", placeholder="None")
        column.prop(template, "is_corridor")
        column.prop(template, "by_default" if template.is_corridor else "beside_itself")


class UNDERCROFT_PT_template_doors(_TemplatePanel):
    """The panel of a template's door rules."""

    bl_label = "Doors"

    def draw_template(self, layout: Any, context: Any, template: Template) -> None:
        row = layout.row()
        row.template_list("UNDERCROFT_UL_door_rules", "", template, "doors", template, "active_door", rows=2)
        buttons = row.column(align=True)
        buttons.operator("undercroft.add_door_rule", text="", icon="ADD")
        buttons.operator("undercroft.mark_doors", text="", icon="EDGESEL")
        buttons.operator("undercroft.remove_door_rule", text="", icon="REMOVE")
        if template.active_door < len(template.doors):
            rule, column = template.doors[template.active_door], layout.column()
            column.prop(rule, "width")
            if not rule.attribute:
                column.prop(rule, "corner_distance", text="From Corner")
            column.prop(rule, "socket", placeholder="None")
            column.prop(rule, "use")
            column.prop(rule, "floor")
            if not rule.attribute:
                draw_setting(column, rule, "platform")
            column.prop(rule, "door")
            if rule.attribute:
                column.prop(rule, "blocker")


class UNDERCROFT_PT_template_heights(_TemplatePanel):
    """The panel of the heights that a template gives its rooms."""

    bl_label = "Heights"

    def draw_template(self, layout: Any, context: Any, template: Template) -> None:
        column = layout.column()
        if not template.is_corridor:
            draw_optional(column, template, "use_elevation", "elevation")
        draw_setting(column, template, "ceiling_height")
        column.prop(template, "style")
        if not template.is_corridor:
            column.prop(template, "climb")
            column.prop(template, "railings")
            paragraph(
                layout, context, "For a platform or a pit, edit the floor and extrude some of its cells."
            )


class UNDERCROFT_PT_template_objects(_TemplatePanel):
    """The panel of a template's floor mesh and props."""

    bl_label = "Floor and Props"

    def draw_template(self, layout: Any, context: Any, template: Template) -> None:
        column = layout.column()
        column.prop(template, "floor")
        column.prop(template, "collection")
        column.prop(template, "blockout")
        if template.blockout:
            column.prop(template, "furnish")
        draw_odds(layout, context)
        if not template.blockout and not all(rule.attribute for rule in template.doors):
            paragraph(layout, context, "No doorway is cut in your own mesh. Mark the edges of its openings.")


CLASSES = (
    UNDERCROFT_UL_templates,
    UNDERCROFT_UL_door_rules,
    UNDERCROFT_PT_templates,
    UNDERCROFT_PT_template_use,
    UNDERCROFT_PT_template_doors,
    UNDERCROFT_PT_template_heights,
    UNDERCROFT_PT_template_objects,
)
