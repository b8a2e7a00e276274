"""What the panels share."""

import textwrap
from collections.abc import Sequence
from typing import Any

from bpy.types import Object, Panel

from ...generator import Diagnostic
from ...generator.common.messages import Phrase, parts_of
from ...generator.dungeon.layout.failure import ROUTE_FIX
from ..common.fields import IN_UNITS
from ..common.units import scene_unit
from ..levels.source import level_source_of
from . import state, watch
from .wording import for_artists, told

# Width of a typical letter and of a panel's margins, in pixels at a scale of 1.
_LETTER, _MARGINS = 6.1, 62


class SidebarPanel(Panel):
    """A panel in the Undercroft tab."""

    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Undercroft"


class LevelPanel(SidebarPanel):
    """A panel that is shown while there is a dungeon or a fill to work on."""

    subject = staticmethod(state.active_object)

    @classmethod
    def poll(cls, context: Any) -> bool:
        obj = cls.subject(context)
        return obj is not None and not level_source_of(obj).why_unusable()

    def draw_for(self, layout: Any, context: Any, obj: Object) -> None:
        """Draws its content for the active dungeon or fill."""
        raise NotImplementedError

    def draw(self, context: Any) -> None:
        obj = self.subject(context)
        assert obj and self.layout
        if state.status_of(obj).needs_check:
            watch.ask_for_check()
        self.layout.use_property_split, self.layout.use_property_decorate = True, False
        self.draw_for(self.layout, context, obj)


def draw_chooser(layout: Any, context: Any, obj: Object) -> None:
    """Draws the row that names the active dungeon or fill, and goes to another."""
    row, source = layout.row(align=True), level_source_of(obj)
    row.menu("UNDERCROFT_MT_dungeons", text=source.title, translate=False, icon=source.icon)
    row.operator("undercroft.show_dungeon", text="", icon="ZOOM_ALL")
    row.prop(context.window_manager.undercroft, "show_overlay", text="", icon="OVERLAY")
    if reason := source.why_unusable():
        paragraph(layout, context, f"{reason}.")


def draw_setting(layout: Any, owner: Any, key: str, **options: Any) -> None:
    """Draws a setting. A length is stored in meters, and shown as it measures in this scene."""
    is_converted = scene_unit() != 1 and hasattr(owner, key + IN_UNITS)
    layout.prop(owner, key + IN_UNITS * is_converted, **options)


def draw_kit(layout: Any, settings: Any) -> None:
    """Draws the kit and the cell size, with their buttons."""
    column = layout.column()
    row = column.row(align=True)
    row.prop(settings, "kit")
    row.operator("undercroft.load_kit", text="", icon="FILEBROWSER")
    row = column.row(align=True)
    draw_setting(row, settings, "cell_size")
    row.operator("undercroft.measure_cell", text="", icon="DRIVER_DISTANCE")


def draw_aside(layout: Any, text: str, is_dim: bool = False) -> None:
    """Draws a label at the right end of a list's row."""
    row = layout.row()
    row.alignment, row.active = "RIGHT", not is_dim
    row.label(text=text, translate=False)


def draw_triple(layout: Any, owner: Any, key: str) -> None:
    """Draws a vector on one line, where Blender would take three."""
    split = layout.split(factor=0.38)
    split.use_property_split = False
    label = split.row()
    label.alignment = "RIGHT"
    label.label(text=owner.bl_rna.properties[key].name)
    draw_setting(split.row(align=True), owner, key, text="")


def draw_optional(layout: Any, owner: Any, switch: str, key: str) -> None:
    """Draws a setting behind the check box that puts it to use."""
    row = layout.row(heading=owner.bl_rna.properties[switch].name)
    row.prop(owner, switch, text="")
    field = row.row(align=True)
    field.active, field.use_property_split = getattr(owner, switch), False
    draw_setting(field, owner, key, text="")


def draw_range(layout: Any, owner: Any, least: str, most: str) -> None:
    """Draws a number and, on the same line, the one that it may go up to, which is dim unless it is more."""
    row = layout.row(align=True)
    row.prop(owner, least)
    rest = row.row(align=True)
    rest.use_property_split, rest.active = False, getattr(owner, most) > getattr(owner, least)
    rest.prop(owner, most, text="to")


def draw_list(
    layout: Any, kind: str, owner: Any, items: str, active: str, *buttons: str, rows: int = 5
) -> None:
    """Draws a list. `buttons` name the operators that add and remove an item."""
    row = layout.row()
    row.template_list(f"UNDERCROFT_UL_{kind}", items, owner, items, owner, active, rows=rows)
    column = row.column(align=True)
    for name, icon in zip(buttons, ("ADD", "REMOVE"), strict=True):
        column.operator(f"undercroft.{name}", text="", icon=icon)


def draw_problems(layout: Any, context: Any, problems: Sequence[tuple[int, Diagnostic]], most: int) -> None:
    """Draws a box for each problem. Each comes with its place among the status's problems."""
    for index, problem in problems[:most]:
        draw_problem(layout, context, problem, "undercroft.show_problem", index)
    if len(problems) > most:
        layout.label(text=f"And {len(problems) - most} more")


def draw_problem(layout: Any, context: Any, problem: Diagnostic, operator: str, index: int) -> None:
    """Draws a problem and its fix in a box. A click on it runs the operator with this index."""
    box = layout.box()
    column = box.column(align=True)
    column.scale_y = 0.8
    icon = "CANCEL" if problem.severity == "error" else "ERROR"
    for number, line in enumerate(wrapped(context, told(problem), indent=24)):
        row = column.row()
        row.alignment = "LEFT"
        options = {"text": line, "icon": "BLANK1" if number else icon, "emboss": False, "translate": False}
        row.operator(operator, **options).index = index
    paragraph(box, context, for_artists(problem.fix))
    if Phrase.ALLOW_BRIDGES in parts_of(problem.fix):
        box.operator("undercroft.route_corridors", text="Use Bridges", icon="CON_FOLLOWPATH").bridges = True
    elif ROUTE_FIX in problem.fix:
        box.operator("undercroft.route_corridors", icon="CON_FOLLOWPATH")


def wrapped(context: Any, text: str, indent: int = 0) -> list[str]:
    """The text in lines that fit the panel, since labels do not wrap by themselves."""
    width = context.region.width / (context.preferences.system.ui_scale or 1) - _MARGINS - indent
    return textwrap.wrap(text, max(int(width / _LETTER), 12))


def paragraph(layout: Any, context: Any, text: str) -> None:
    """Draws a text over as many lines as it needs."""
    column = layout.column(align=True)
    column.scale_y = 0.75
    for line in wrapped(context, text):
        column.label(text=line, translate=False)
