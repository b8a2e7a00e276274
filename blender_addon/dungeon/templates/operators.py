"""Operators that make room templates and their doors."""

from typing import Any

import bpy
from bpy.types import Collection, Context, Menu, Object

from ....generator.common.diagnostics import quote, refusal
from ....generator.dungeon import spec as dungeon_spec
from ...common.fields import setting, spec_setting, with_properties
from ...ui import view
from ..active import DungeonOperator
from ..graph.mesh import opened
from ..graph.selection import owners_by_object
from ..presets import CORRIDOR_SHAPES, preset_template
from ..properties import Template, dungeon_of
from ..root import is_dungeon
from . import editing as templates

# With the default width and depth of each.
SHAPES = {
    "RECTANGLE": ("Rectangle", "A rectangular room", 6, 4),
    "L": ("L", "An L-shaped room", 7, 7),
    "T": ("T", "A T-shaped room", 9, 7),
    "CROSS": ("Cross", "A cross-shaped room", 9, 9),
    "CORRIDOR": ("Corridor", "A straight corridor with a door at each end", 1, 3),
    "BEND": ("Bend", "A corridor that turns a corner", 3, 3),
    "OCTAGON": ("Octagon", "A room with slanted corners", 7, 7),
    "COURTYARD": ("Courtyard", "A room around a hole", 8, 8),
}


class _AddingOperator(DungeonOperator):
    """An operator that adds a template."""

    @classmethod
    def why_not(cls, context: Context, graph: Object) -> str:
        is_full = len(dungeon_of(graph).templates) >= dungeon_spec.MAX_TEMPLATES
        return f"A dungeon has at most {dungeon_spec.MAX_TEMPLATES} templates" if is_full else ""


def _cells(label: str, about: str) -> Any:
    limits = {"min": 1, "max": dungeon_spec.MAX_TEMPLATE_SIDE, "soft_max": 32}
    return setting("Int", label, about, default=5, options={"SKIP_SAVE"}, **limits)


@with_properties
class UNDERCROFT_OT_add_template(_AddingOperator):
    bl_idname = "undercroft.add_template"
    bl_label = "Add Template"
    bl_description = "Add a template with a ready-made floor, which you can then edit"
    bl_options = {"REGISTER", "UNDO"}

    shape: str = setting(
        "Enum", "Shape", "Shape of the floor", items=[(key, *it[:2]) for key, it in SHAPES.items()]
    )
    width: int = _cells("Width", "Cells along X")
    depth: int = _cells("Depth", "Cells along Y")

    def act(self, context: Context, graph: Object) -> None:
        name, _, width, depth = SHAPES[self.shape]
        self.width = self.width if self.properties.is_property_set("width") else width
        self.depth = self.depth if self.properties.is_property_set("depth") else depth
        template = templates.add_spec_template(
            graph, name, preset_template(self.shape, self.width, self.depth)
        )
        template.is_corridor = self.shape in CORRIDOR_SHAPES


def _add_collection(graph: Object, collection: Collection) -> None:
    if graph in collection.all_objects[:] or not owners_by_object(graph).keys().isdisjoint(
        collection.all_objects
    ):
        raise refusal(
            f"{quote(collection.name)} holds the dungeon itself.", "Pick the collection of one room."
        )
    if not (floor := templates.floor_in(collection)):
        raise refusal(
            f"{quote(collection.name)} has no mesh to be its floor.", "Add a floor to the collection."
        )
    templates.add_template(graph, collection.name, floor, collection)


def _candidates(context: Any, graph: Object) -> list[Object]:
    taken = {*owners_by_object(graph), *(it.floor for it in dungeon_of(graph).templates)}
    selected = [it for it in context.view_layer.objects.selected if it not in taken and not is_dungeon(it)]
    # A selected child of a selected floor is one of its props.
    return [
        it for it in selected if it.instance_collection or (it.type == "MESH" and it.parent not in selected)
    ]


class UNDERCROFT_OT_template_from_selected(_AddingOperator):
    bl_idname = "undercroft.template_from_selected"
    bl_label = "From Selected"
    bl_description = "Make a template of each selected floor mesh or collection instance"

    @classmethod
    def why_not(cls, context: Context, graph: Object) -> str:
        reason = "Select a floor mesh or a collection instance that is not a template yet"
        return super().why_not(context, graph) if _candidates(context, graph) else reason

    def act(self, context: Context, graph: Object) -> None:
        for obj in _candidates(context, graph):
            if obj.instance_collection:
                _add_collection(graph, obj.instance_collection)
            else:
                templates.add_template(graph, obj.name, obj)


@with_properties
class UNDERCROFT_OT_template_from_collection(_AddingOperator):
    bl_idname = "undercroft.template_from_collection"
    bl_label = "From Collection"
    bl_description = (
        "Make a template of a whole collection, local or linked. "
        'Its floor is the mesh with "floor" in its name, or else the largest'
    )

    collection: str = setting("String", "Collection", "Name of the collection")

    def invoke(self, context: Any, event: Any) -> Any:
        return context.window_manager.invoke_props_dialog(self, confirm_text="Add Template")

    def draw(self, context: Any) -> None:
        assert self.layout
        self.layout.prop_search(self, "collection", bpy.data, "collections")

    def act(self, context: Context, graph: Object) -> None:
        if not (collection := bpy.data.collections.get(self.collection)):
            raise refusal(f"There is no collection {quote(self.collection)}.", "Pick one from the list.")
        _add_collection(graph, collection)


class _TemplateOperator(DungeonOperator):
    """An operator that acts on the template that the panel shows."""

    @classmethod
    def why_not(cls, context: Context, graph: Object) -> str:
        return "" if dungeon_of(graph).shown_template() else "Add a template first"


def _shown(graph: Object) -> Template:
    template = dungeon_of(graph).shown_template()
    assert template
    return template


class UNDERCROFT_OT_remove_template(_TemplateOperator):
    bl_idname = "undercroft.remove_template"
    bl_label = "Remove Template"
    bl_description = "Stop using this template. Its floor and props stay in the file"

    def act(self, context: Context, graph: Object) -> None:
        templates.remove_template(graph, dungeon_of(graph).active_template)


class UNDERCROFT_OT_edit_floor(_TemplateOperator):
    bl_idname = "undercroft.edit_floor"
    bl_label = "Edit Floor"
    bl_description = (
        "Enter or leave Edit Mode on the template's floor, to reshape it or select edges for doors"
    )

    @classmethod
    def why_not(cls, context: Context, graph: Object) -> str:
        if reason := super().why_not(context, graph):
            return reason
        if not (floor := _shown(graph).floor) or not (floor.users_collection or floor.library):
            return "The template has no floor"
        if floor.library or (floor.data and floor.data.library):
            return "The floor is linked. Edit it in its own file"
        return "" if floor.visible_get() else "The floor is hidden. Show it in the Outliner"

    def act(self, context: Context, graph: Object) -> None:
        floor = _shown(graph).floor
        assert floor
        if floor.mode == "EDIT":
            view.select_only(context, [floor])
        else:
            view.enter_edit_mode(context, floor, "EDGE")
            view.frame(context, [floor], least_size=16 * dungeon_of(graph).cell_size)


def _being_edited(graph: Object) -> list[Template]:
    return [
        it
        for it in dungeon_of(graph).templates
        if it.floor and it.floor.mode == "EDIT" and _has_edges(it.floor)
    ]


def _has_edges(floor: Object) -> bool:
    with opened(floor) as mesh:
        return any(edge.select for edge in mesh.edges)


@with_properties
class UNDERCROFT_OT_mark_doors(DungeonOperator):
    bl_idname = "undercroft.mark_doors"
    bl_label = "Doors on Selected Edges"
    bl_description = "Allow doors along the selected wall edges of the floor"
    bl_options = {"REGISTER", "UNDO"}

    width: int = spec_setting(dungeon_spec.DoorRule, "width", "Width", default=1, min=1)
    socket: str = spec_setting(dungeon_spec.DoorRule, "socket", "Socket")
    only_marked: bool = setting(
        "Bool", "Only on Marked Edges", "Remove the rules that allow doors on any wall", default=True
    )

    @classmethod
    def why_not(cls, context: Context, graph: Object) -> str:
        return "" if _being_edited(graph) else "Click Edit Floor, and select edges along its walls"

    def act(self, context: Context, graph: Object) -> None:
        for template in _being_edited(graph):
            for index in reversed(range(len(template.doors))):
                if self.only_marked and not template.doors[index].attribute:
                    templates.remove_rule(template, index)
            rule = templates.add_marked_rule(template, lambda edge: edge.select)
            rule.width, rule.socket = self.width, self.socket


class UNDERCROFT_OT_add_door_rule(_TemplateOperator):
    bl_idname = "undercroft.add_door_rule"
    bl_label = "Doors on Any Wall"
    bl_description = "Add a rule that allows doors on every wall that is long enough"

    def act(self, context: Context, graph: Object) -> None:
        template = _shown(graph)
        template.doors.add()
        template.active_door = len(template.doors) - 1
        template.remember_doors()


class UNDERCROFT_OT_remove_door_rule(_TemplateOperator):
    bl_idname = "undercroft.remove_door_rule"
    bl_label = "Remove Door Rule"
    bl_description = "Stop allowing these doors"

    @classmethod
    def why_not(cls, context: Context, graph: Object) -> str:
        if reason := super().why_not(context, graph):
            return reason
        return "" if _shown(graph).active_door < len(_shown(graph).doors) else "The template has no door rule"

    def act(self, context: Context, graph: Object) -> None:
        templates.remove_rule(_shown(graph), _shown(graph).active_door)


class UNDERCROFT_MT_add_template(Menu):
    bl_label = "Add Template"
    bl_description = "Add a template from a ready-made shape, your own floor mesh or a collection"

    def draw(self: Any, context: Any) -> None:
        for shape, (label, *_) in SHAPES.items():
            self.layout.operator("undercroft.add_template", text=label).shape = shape
        self.layout.separator()
        self.layout.operator("undercroft.template_from_selected", icon="RESTRICT_SELECT_OFF")
        self.layout.operator_context = "INVOKE_DEFAULT"
        self.layout.operator(
            "undercroft.template_from_collection", text="From Collection...", icon="OUTLINER_COLLECTION"
        )


CLASSES = (
    UNDERCROFT_MT_add_template,
    UNDERCROFT_OT_add_template,
    UNDERCROFT_OT_template_from_selected,
    UNDERCROFT_OT_template_from_collection,
    UNDERCROFT_OT_remove_template,
    UNDERCROFT_OT_edit_floor,
    UNDERCROFT_OT_mark_doors,
    UNDERCROFT_OT_add_door_rule,
    UNDERCROFT_OT_remove_door_rule,
)
