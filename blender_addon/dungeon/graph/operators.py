"""Operators that add a dungeon, move about in it, and edit its rooms."""

from typing import Any

from bpy.types import Context, Object, Operator

from ....generator import generate
from ....generator.common.diagnostics import quote, refusal
from ....generator.dungeon.layout.failure import ROUTE_FIX
from ...common.fields import setting, with_properties
from ...common.hierarchy import descendants
from ...levels.source import level_source_of, level_sources_in
from ...sync.edits.survey import locate
from ...ui import state, view
from ...ui.framing import free_center, show_level_source
from ...ui.operator import LevelOperator, Result
from ..active import DungeonOperator, graph_of
from ..building.generation import add_built_dungeon
from ..building.stored_level import load_dungeon
from ..locks import lock, unlock
from ..presets import preset_dungeon
from ..properties import dungeon_of
from ..root import root_of
from .from_spec import follows_recipe
from .selection import Selection, edit_selection, shown_selection

PRESETS = [
    ("LINEAR", "Linear", "One path from the entrance to the goal, with two side rooms", "IPO_CONSTANT", 0),
    ("HUB", "Hub", "Wings around a central room", "EMPTY_AXIS", 1),
    ("LOOPS", "Loops", "A main path with two loops and side rooms", "MESH_GRID", 2),
    ("FLOORS", "Floors", "Three floors, with a loop through two stairwells", "SORTSIZE", 3),
    ("RECIPE", "Recipe", "A new graph for each seed, with a lock and its key", "SHADERFX", 4),
]


@with_properties
class UNDERCROFT_OT_add_dungeon(Operator):
    bl_idname = "undercroft.add_dungeon"
    bl_label = "Add Dungeon"
    bl_description = "Add a room graph, room templates and a level made from them"
    bl_options = {"REGISTER", "UNDO"}

    preset: str = setting("Enum", "Preset", "The graph to start from", items=PRESETS, default="LOOPS")

    def execute(self, context: Any) -> Result:
        view.leave_edit_mode(context)
        spec = preset_dungeon(self.preset)
        graph = add_built_dungeon(
            spec, generate(spec), "Dungeon", context.scene.collection, free_center(context)
        )
        show_level_source(context, graph)
        return {"FINISHED"}


@with_properties
class UNDERCROFT_OT_show_dungeon(LevelOperator):
    bl_idname = "undercroft.show_dungeon"
    bl_label = "View All"
    bl_description = "Select the dungeon's graph or the fill, and look down on all that belongs to it"

    graph: str = setting(
        "String",
        "Graph",
        "Name of the graph object or the fill; empty for the active one",
        options={"SKIP_SAVE", "HIDDEN"},
    )

    @classmethod
    def poll(cls, context: Any) -> bool:
        # Also the way out of a dungeon that cannot be used.
        return state.active_object(context) is not None or super().poll(context)

    def act(self, context: Any, graph: Object) -> None:
        named = (it.obj for it in level_sources_in(context.scene) if it.obj.name == self.graph)
        show_level_source(context, next(named, graph))


class UNDERCROFT_OT_edit_graph(DungeonOperator):
    bl_idname = "undercroft.edit_graph"
    bl_label = "Edit Graph"
    bl_description = (
        "Enter or leave Edit Mode on the graph, whose vertices are rooms and edges are connections"
    )

    @classmethod
    def why_not(cls, context: Context, graph: Object) -> str:
        return "" if graph.visible_get() else "The graph is hidden. Show it in the Outliner"

    def act(self, context: Context, graph: Object) -> None:
        if graph.mode == "EDIT":
            view.leave_edit_mode(context)
        else:
            view.enter_edit_mode(context, graph, "VERT")
            # From straight above, so that rooms move in the graph's plane.
            root = root_of(graph)
            view.frame(context, [graph, *(descendants(root) if root else ())])


@with_properties
class UNDERCROFT_OT_toggle_template(DungeonOperator):
    bl_idname = "undercroft.toggle_template"
    bl_label = "Allow Template"
    bl_description = "Allow or forbid this template for all that is selected. Ctrl-click to allow it alone"

    template: str = setting("String", "Template", "Name of the template")
    on_connections: bool = setting(
        "Bool", "Connections", "Change the selected connections, not the rooms", options={"SKIP_SAVE"}
    )
    alone: bool = setting("Bool", "Alone", "Allow this template and no other", options={"SKIP_SAVE"})

    def invoke(self, context: Any, event: Any) -> Result:
        self.alone |= event.ctrl
        return self.execute(context)

    def act(self, context: Context, graph: Object) -> None:
        chosen = frozenset(it.number for it in dungeon_of(graph).templates if it.name == self.template)
        if not chosen:
            raise refusal(f"There is no template {quote(self.template)}.", "Pick one from the list.")

        def toggle(selection: Selection) -> None:
            items, key = (
                (selection.connections, "corridors")
                if self.on_connections
                else (selection.rooms, "templates")
            )
            lists = [getattr(item, key) or frozenset() for item in items]
            is_on = all(chosen <= it for it in lists)
            for item, old in zip(items, lists, strict=True):
                setattr(item, key, chosen if self.alone else old - chosen if is_on else old | chosen)

        edit_selection(context, toggle)


def _room_numbers(selection: Selection) -> set[int]:
    """A corridor is locked by way of its two rooms."""
    return {room.number for room in selection.rooms}.union(
        *(connection.numbers for connection in selection.connections)
    )


class UNDERCROFT_OT_lock_rooms(DungeonOperator):
    bl_idname = "undercroft.lock_rooms"
    bl_label = "Lock"
    bl_description = (
        "Keep the selected rooms where they stand, with their doors and hand edits, through rerolls"
    )

    @classmethod
    def why_not(cls, context: Context, graph: Object) -> str:
        if not _room_numbers(shown_selection(context)):
            return "Select rooms, in the graph or in the level"
        return "" if level_source_of(graph).has_level() else "Generate a level first"

    def act(self, context: Context, graph: Object) -> None:
        built, found = load_dungeon(graph), locate(dungeon_of(graph), root_of(graph))

        def lock_selected(selection: Selection) -> None:
            if not built or not lock(selection.graph, _room_numbers(selection), built, found):
                raise refusal("The selected rooms are not in the level yet.", "Generate first.")

        edit_selection(context, lock_selected)


class UNDERCROFT_OT_unlock_rooms(DungeonOperator):
    bl_idname = "undercroft.unlock_rooms"
    bl_label = "Unlock"
    bl_description = "Let the selected rooms be rerolled again"

    @classmethod
    def why_not(cls, context: Context, graph: Object) -> str:
        selection = shown_selection(context)
        numbers = _room_numbers(selection)
        return (
            ""
            if any(it.pin and it.number in numbers for it in selection.graph.rooms)
            else "Select a locked room"
        )

    def act(self, context: Context, graph: Object) -> None:
        edit_selection(context, lambda selection: unlock(selection.graph, _room_numbers(selection)))


class UNDERCROFT_OT_reset_room_sizes(DungeonOperator):
    bl_idname = "undercroft.reset_room_sizes"
    bl_label = "Reset Size"
    bl_description = "Give the selected rooms the sizes of their templates again, and unlock them"

    @classmethod
    def why_not(cls, context: Context, graph: Object) -> str:
        return "" if any(it.outline for it in shown_selection(context).rooms) else "Select a resized room"

    def act(self, context: Context, graph: Object) -> None:
        def reset(selection: Selection) -> None:
            unlock(selection.graph, {it.number for it in selection.rooms if it.outline})
            for room in selection.rooms:
                room.outline = None

        edit_selection(context, reset)


class UNDERCROFT_OT_keep_graph(DungeonOperator):
    bl_idname = "undercroft.keep_graph"
    bl_label = "Make Editable"
    bl_description = "Keep this graph as your own, so that a new seed no longer draws another"

    @classmethod
    def why_not(cls, context: Context, graph: Object) -> str:
        return "" if follows_recipe(graph, graph_of(graph)) else "The graph does not follow a recipe"

    def act(self, context: Context, graph: Object) -> None:
        dungeon_of(graph).recipe_graph = ""


class UNDERCROFT_OT_reverse_connections(DungeonOperator):
    bl_idname = "undercroft.reverse_connections"
    bl_label = "Reverse"
    bl_description = "Turn the selected one-way connections around"

    @classmethod
    def why_not(cls, context: Context, graph: Object) -> str:
        return (
            ""
            if any(it.source for it in shown_selection(context).connections)
            else "Select a one-way connection"
        )

    def act(self, context: Context, graph: Object) -> None:
        def reverse(selection: Selection) -> None:
            for connection in selection.connections:
                connection.source = connection.source and connection.ends[1]

        edit_selection(context, reverse)


@with_properties
class UNDERCROFT_OT_route_corridors(DungeonOperator):
    bl_idname = "undercroft.route_corridors"
    bl_label = "Use Routed Corridors"
    bl_description = (
        "Find a path for each corridor, also where a problem's connections ask for something else"
    )

    bridges: bool = setting("Bool", "Bridges", "Let the corridors cross, too", options={"SKIP_SAVE"})

    def act(self, context: Context, graph: Object) -> None:
        dungeon, problems = dungeon_of(graph), state.status_of(graph).problems
        troubled = [set(it.rooms) for it in problems if ROUTE_FIX in it.fix]

        def route(selection: Selection) -> None:
            for connection in selection.graph.connections:
                if any(it >= {connection.a.name, connection.b.name} for it in troubled):
                    connection.corridors = None

        edit_selection(context, route)
        dungeon.use_corridors = dungeon.route_corridors = True
        dungeon.bridges |= self.bridges


CLASSES = (
    UNDERCROFT_OT_keep_graph,
    UNDERCROFT_OT_reverse_connections,
    UNDERCROFT_OT_route_corridors,
    UNDERCROFT_OT_add_dungeon,
    UNDERCROFT_OT_show_dungeon,
    UNDERCROFT_OT_edit_graph,
    UNDERCROFT_OT_toggle_template,
    UNDERCROFT_OT_lock_rooms,
    UNDERCROFT_OT_unlock_rooms,
    UNDERCROFT_OT_reset_room_sizes,
)
