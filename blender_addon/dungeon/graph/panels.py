"""The Graph panel: the dungeon, and its selected rooms and connections."""

from collections.abc import Sequence
from typing import Any

from bpy.types import Object, UIList

from ...levels.source import level_source_of
from ...ui import state
from ...ui.panel import SidebarPanel, draw_aside, draw_chooser, draw_setting, paragraph
from ..active import DungeonPanel, active_dungeon, graph_of
from ..properties import dungeon_of
from ..recipes.panel import draw_recipe
from .from_spec import follows_recipe
from .operators import PRESETS
from .selection import Selection, interface_of, shown_selection


class UNDERCROFT_PT_graph(SidebarPanel):
    """The panel of a dungeon's graph, and of its selected rooms and connections."""

    bl_label = "Graph"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return state.active_object(context) == active_dungeon(context)

    def draw(self: Any, context: Any) -> None:
        layout, graph = self.layout, active_dungeon(context)
        if not graph:
            _draw_welcome(layout, context)
            return
        draw_chooser(layout, context, graph)
        if level_source_of(graph).why_unusable():
            return
        _draw_isolation(layout, graph)
        if follows_recipe(graph, graph_of(graph)):
            draw_recipe(layout, context, graph)
            return
        column = layout.column(align=True)
        column.operator("undercroft.edit_graph", icon="EDITMODE_HLT", depress=graph.mode == "EDIT")
        if graph.mode == "EDIT":
            row = column.row(align=True)
            row.operator("mesh.extrude_vertices_move", text="Add (E)")
            row.operator("mesh.edge_face_add", text="Join (F)")
            row.menu("VIEW3D_MT_edit_mesh_delete", text="Delete (X)")
        elif context.mode != "OBJECT":
            return
        selection = shown_selection(context)
        if selection.rooms:
            _draw_rooms(layout.box(), graph, selection)
        if selection.connections:
            _draw_connections(layout.box(), graph, selection)
        if not selection.rooms and not selection.connections:
            paragraph(layout, context, "Select rooms in the graph or in the level to edit them.")


def _draw_isolation(layout: Any, graph: Object) -> None:
    dungeon, rooms = dungeon_of(graph), graph_of(graph).rooms
    if dungeon.isolate_floor or any(it.floors > 1 or it.floor != rooms[0].floor for it in rooms):
        row = layout.row()
        row.prop(dungeon, "isolate_floor", text="Isolate")
        floor = row.row()
        floor.active = dungeon.isolate_floor
        floor.prop(dungeon, "shown_floor")


def _draw_welcome(layout: Any, context: Any) -> None:
    paragraph(layout, context, "Add a dungeon to start from, then make it your own.")
    column = layout.column(align=True)
    column.scale_y = 1.3
    for preset, label, _, icon, _ in PRESETS:
        column.operator("undercroft.add_dungeon", text=label, icon=icon).preset = preset
    paragraph(layout, context, "Or fill a volume with a kit of modules.")
    layout.menu("UNDERCROFT_MT_add_fill", text="Add Fill", icon="MESH_GRID")
    layout.operator("undercroft.level_from_kit", text="Level from Kit...", icon="FILEBROWSER")
    layout.operator("undercroft.import_spec", text="Import Spec...", icon="IMPORT")


def _draw_text(layout: Any, selected: Any, key: str, label: str, is_mixed: bool, empty: str = "None") -> None:
    row = layout.split(factor=0.24, align=True)
    row.label(text=label)
    row.prop(selected, key, text="", placeholder="Mixed" if is_mixed else empty)


def _draw_rooms(layout: Any, graph: Any, selection: Selection) -> None:
    rooms, selected = selection.rooms, graph.data.undercroft
    column = layout.column(align=True)
    if len(rooms) > 1:
        column.label(text=f"{len(rooms)} Rooms", icon="VERTEXSEL")
    for key, label, values in (
        ("room_name", "Name", {it.name for it in rooms}),
        ("role", "Role", {it.role for it in rooms}),
        ("tags", "Tags", {it.tags for it in rooms}),
    ):
        _draw_text(column, selected, key, label, len(values) > 1)
    layout.prop(
        selected,
        "any_template",
        text="Any Tagged Template" if all(it.tags for it in rooms) else "Any Template",
    )
    if not selected.any_template:
        _draw_ticks(layout, graph, [it.templates for it in rooms], on_connections=False)
    row = layout.row(align=True)
    row.operator(
        "undercroft.lock_rooms", icon="LOCKED", depress=all(it.pin and not it.pin.yields for it in rooms)
    )
    row.operator("undercroft.unlock_rooms", icon="UNLOCKED")
    if any(it.outline for it in rooms):
        layout.operator("undercroft.reset_room_sizes", icon="LOOP_BACK")


def _draw_connections(layout: Any, graph: Any, selection: Selection) -> None:
    connections, selected = selection.connections, graph.data.undercroft
    heading = (
        f"{len(connections)} Connections"
        if len(connections) > 1
        else " to ".join(it.name for it in connections[0].ends)
    )
    column = layout.column(align=True)
    column.label(text=heading, icon="EDGESEL", translate=False)
    if any(it.has_stairs for it in connections):
        column.grid_flow(row_major=True, columns=3, align=True).prop(selected, "stairs", expand=True)
    if not all(it.has_stairs for it in connections):
        has_corridors = any(it.is_corridor for it in dungeon_of(graph).templates)
        row = column.row(align=True)
        for passage in ("DEFAULT", "DIRECT", "CORRIDOR", "ROUTED"):
            cell = row.row(align=True)
            cell.enabled = passage != "CORRIDOR" or has_corridors
            cell.prop_enum(selected, "passage", passage)
        if not has_corridors:
            layout.label(text="No template is a corridor", icon="INFO")
        if selected.passage == "CORRIDOR":
            _draw_ticks(layout, graph, [it.corridors for it in connections], on_connections=True)


def _draw_ticks(
    layout: Any, graph: Object, lists: Sequence[frozenset[int] | None], on_connections: bool
) -> None:
    grid = layout.grid_flow(row_major=True, columns=2, even_columns=True, align=True)
    for template in dungeon_of(graph).templates:
        ticks = [template.number in (it or ()) for it in lists]
        if template.is_corridor == on_connections or any(ticks):
            icon = "CHECKBOX_HLT" if all(ticks) else "REMOVE" if any(ticks) else "CHECKBOX_DEHLT"
            row = grid.row()
            row.alignment = "LEFT"
            button = row.operator(
                "undercroft.toggle_template", text=template.name, translate=False, icon=icon, emboss=False
            )
            button.template, button.on_connections = template.name, on_connections


class UNDERCROFT_PT_flow(DungeonPanel):
    """The panel of the selection's floors, keys and locks.

    Closed at first, so that Generate stays in view on a small screen.
    """

    bl_label = "Floors and Keys"
    bl_parent_id = "UNDERCROFT_PT_graph"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_for(self, layout: Any, context: Any, graph: Any) -> None:
        (_, rooms, connections), selected = shown_selection(context), graph.data.undercroft
        layout.use_property_split = False
        if rooms:
            row = layout.row(align=True)
            row.prop(selected, "floor")
            row.prop(selected, "floors")
            _draw_text(layout, selected, "held_keys", "Keys", len({it.keys for it in rooms}) > 1)
        if connections:
            _draw_text(layout, selected, "lock", "Needs", len({it.lock for it in connections}) > 1, "No key")
            row = layout.row()
            row.prop(selected, "secret")
            row.prop(selected, "one_way")
            row.operator("undercroft.reverse_connections", text="", icon="ARROW_LEFTRIGHT")
        if not rooms and not connections:
            paragraph(layout, context, "Select rooms or connections.")


class UNDERCROFT_PT_heights(DungeonPanel):
    """The panel of the selection's heights, styles and doors."""

    bl_label = "Heights and Doors"
    bl_parent_id = "UNDERCROFT_PT_graph"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_for(self, layout: Any, context: Any, graph: Any) -> None:
        (_, rooms, connections), selected = shown_selection(context), graph.data.undercroft
        is_dressed = bool(dungeon_of(graph).themes)
        if rooms:
            column = layout.column()
            for key in (
                "elevation",
                "ceiling_height",
                "has_own_heights",
                "style",
                "supports",
                *["theme"] * is_dressed,
            ):
                draw_setting(column, selected, key)
        if connections:
            column = layout.column()
            for key in (
                "door",
                "width",
                "climb",
                "ledge",
                "corridor_style",
                *["corridor_theme"] * is_dressed,
            ):
                column.prop(selected, key)
        if not rooms and not connections:
            paragraph(layout, context, "Select rooms or connections.")


class UNDERCROFT_UL_rooms(UIList):
    """The list of a dungeon's rooms, with their roles."""

    def draw_item(  # type: ignore[override]
        self, context: Any, layout: Any, data: Any, item: Any, icon: Any, active: Any, key: Any
    ) -> None:
        layout.label(text=item.name, translate=False, icon="LOCKED" if item.is_locked else "DOT")
        draw_aside(layout, item.role, is_dim=True)


class UNDERCROFT_PT_rooms(DungeonPanel):
    """The panel that lists every room."""

    bl_label = "Rooms"
    bl_parent_id = "UNDERCROFT_PT_graph"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_for(self, layout: Any, context: Any, graph: Object) -> None:
        interface = interface_of(context)
        rows = [(it.name, it.role, it.pin is not None) for it in graph_of(graph).in_order()]
        if rows != [(it.name, it.role, it.is_locked) for it in interface.rooms]:
            interface.rooms.clear()
            for values in rows:
                row = interface.rooms.add()
                row.name, row.role, row.is_locked = values
        layout.template_list("UNDERCROFT_UL_rooms", "", interface, "rooms", interface, "listed_room", rows=6)


CLASSES = (
    UNDERCROFT_PT_graph,
    UNDERCROFT_PT_flow,
    UNDERCROFT_PT_heights,
    UNDERCROFT_UL_rooms,
    UNDERCROFT_PT_rooms,
)
