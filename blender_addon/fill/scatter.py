"""A fill's rules for scattering props: as spec data, and in the panel."""

from typing import Any

from bpy.types import Context, Object, UIList

from ...generator.grid.scatter_spec import Scatter
from ..common.fields import item_at
from ..common.names import cleaned, joined_tags, split_tags, unused
from ..kits.pieces import pieces_in
from ..ui.panel import draw_aside, draw_list, paragraph
from .active import FillOperator, FillPanel
from .properties import Fill, fill_of

_LISTS, _VALUES = ("pieces", "on", "beside"), ("place", "chance", "field", "count", "clump")


def scatter_data(fill: Fill) -> dict[str, dict[str, Any]]:
    """The rules as spec data."""
    rules: dict[str, dict[str, Any]] = {}
    for rule in fill.scatter:
        lists = {key: split_tags(getattr(rule, key)) for key in _LISTS}
        rules[unused(cleaned(rule.name) or "Props", rules)] = lists | {
            key: getattr(rule, key) for key in _VALUES
        }
    return rules


def add_scatter_rule(fill: Fill, name: str, source: Scatter) -> None:
    """Adds a spec's rule to a fill."""
    name = unused(name, {it.name for it in fill.scatter})
    (rule := fill.scatter.add()).name = name
    for key in _LISTS:
        setattr(rule, key, joined_tags(getattr(source, key)))
    for key in _VALUES:
        setattr(rule, key, getattr(source, key))


class UNDERCROFT_OT_add_scatter(FillOperator):
    bl_idname = "undercroft.add_scatter"
    bl_label = "Add Rule"
    bl_description = "Scatter the selected pieces of the kit over the tiles. They are then no modules"

    def act(self, context: Any, obj: Object) -> None:
        fill = fill_of(obj)
        pieces = tuple(name for name, it in pieces_in(fill.kit).items() if it in context.selected_objects)
        shown = item_at(fill.scatter, fill.active_scatter)
        add_scatter_rule(fill, "Props", Scatter(pieces=pieces, on=split_tags(shown.on) if shown else ()))
        fill.active_scatter = len(fill.scatter) - 1


class UNDERCROFT_OT_remove_scatter(FillOperator):
    bl_idname = "undercroft.remove_scatter"
    bl_label = "Remove Rule"
    bl_description = "Remove the rule that is chosen in the list. Pieces that no rule scatters are modules"

    @classmethod
    def why_not(cls, context: Context, obj: Object) -> str:
        return "" if item_at(fill_of(obj).scatter, fill_of(obj).active_scatter) else "The fill has no rule"

    def act(self, context: Context, obj: Object) -> None:
        fill = fill_of(obj)
        fill.scatter.remove(fill.active_scatter)
        fill.active_scatter = max(fill.active_scatter - 1, 0)


class UNDERCROFT_UL_scatter(UIList):
    """The list of a fill's rules for props, with their chances."""

    def draw_item(  # type: ignore[override]
        self, context: Any, layout: Any, data: Any, item: Any, icon: Any, active: Any, key: Any
    ) -> None:
        layout.prop(item, "name", text="", emboss=False, icon="PARTICLES")
        draw_aside(layout, f"{item.chance:.0%}")


class UNDERCROFT_PT_scatter(FillPanel):
    """The panel that lists the rules for props and edits the shown one."""

    bl_label = "Props"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_for(self, layout: Any, context: Any, obj: Object) -> None:
        fill = fill_of(obj)
        draw_list(
            layout, "scatter", fill, "scatter", "active_scatter", "add_scatter", "remove_scatter", rows=3
        )
        if not (rule := item_at(fill.scatter, fill.active_scatter)):
            paragraph(layout, context, "Select trees or houses in the kit, and add a rule for them.")
            return
        column = layout.column()
        for key in (*_LISTS, *_VALUES):
            column.prop(rule, key)


CLASSES = (
    UNDERCROFT_OT_add_scatter,
    UNDERCROFT_OT_remove_scatter,
    UNDERCROFT_UL_scatter,
    UNDERCROFT_PT_scatter,
)
