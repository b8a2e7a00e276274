"""The selected rooms and connections."""

from collections.abc import Callable, Collection
from typing import Any, NamedTuple

import bpy
from bpy.types import Context, Object, PropertyGroup

from ...common.fields import Items, props, setting, with_properties
from ...common.hierarchy import lineage
from ...sync.records import rooms_by_object
from ...ui import state
from ...ui.view import select_only
from ..active import active_dungeon, graph_of
from ..properties import dungeon_of
from ..root import root_of
from .mesh import read_graph, select_rooms, write_graph
from .model import Connection, Graph, Room


class Selection(NamedTuple):
    """The selected rooms and connections of a graph."""

    graph: Graph
    rooms: list[Room]
    connections: list[Connection]


def owners_by_object(graph: Object) -> dict[Object, tuple[int, ...]]:
    """The room, or the two rooms of the corridor, that each object of a dungeon's level belongs to."""
    return rooms_by_object(dungeon_of(graph)) if root_of(graph) else {}


def shown_owners(graph: Object) -> dict[Object, tuple[int, ...]]:
    """The same, for drawing. Without a window nothing says when to forget it."""
    return state.for_drawing(graph, owners_by_object) if not bpy.app.background else owners_by_object(graph)


def selection_in(context: Context, obj: Object, graph: Graph) -> Selection:
    """What is selected in the level, if anything is; or else in the graph."""
    picked = list(context.view_layer.objects.selected) if obj.mode != "EDIT" and context.view_layer else []
    owners = shown_owners(obj) if picked else {}
    if chosen := {owners[it] for one in picked for it in lineage(one) if it in owners}:
        rooms = [room for room in graph.rooms if (room.number,) in chosen]
        connections = [
            it for it in graph.connections if it.numbers in chosen or (it.a in rooms and it.b in rooms)
        ]
        return Selection(graph, rooms, connections)
    return Selection(
        graph, [it for it in graph.rooms if it.selected], [it for it in graph.connections if it.selected]
    )


def shown_selection(context: Context) -> Selection:
    """The selection in the active dungeon, for drawing."""
    obj = active_dungeon(context)
    return selection_in(context, obj, graph_of(obj)) if obj else Selection(Graph([], []), [], [])


def edit_selection(context: Context, change: Callable[[Selection], None]) -> None:
    """Applies a change to the active dungeon's selection, and stores the graph."""
    if obj := active_dungeon(context):
        selection = selection_in(context, obj, read_graph(obj))
        change(selection)
        write_graph(obj, selection.graph)
        state.forget_drawn()


def choose_rooms(context: Context, obj: Object, names: Collection[str]) -> None:
    """Select these rooms in the graph and, outside Edit Mode, in the level too."""
    graph = read_graph(obj)
    # Which of two copies is the original can rest on the selection, so that is stored first.
    write_graph(obj, graph)
    select_rooms(obj, [room.name in names for room in graph.rooms])
    if obj.mode != "EDIT":
        wanted = {(room.number,) for room in graph.rooms if room.name in names}
        rooms = [
            it
            for it, owner in owners_by_object(obj).items()
            if owner in wanted and it.get("uc_kind") == "room"
        ]
        select_only(context, rooms if len(rooms) == len(wanted) else [obj])
    state.forget_drawn()


def _get_listed_room(_: Any) -> int:
    selection = shown_selection(bpy.context)
    return selection.graph.in_order().index(selection.rooms[0]) if len(selection.rooms) == 1 else -1


def _set_listed_room(_: Any, index: int) -> None:
    obj = active_dungeon(bpy.context)
    if obj and 0 <= index < len(rooms := graph_of(obj).in_order()):
        choose_rooms(bpy.context, obj, [rooms[index].name])


@with_properties
class Row(PropertyGroup):
    """One room in the list of rooms."""

    role: str = props.StringProperty()
    is_locked: bool = props.BoolProperty()


@with_properties
class Interface(PropertyGroup):
    """The sidebar's own state, which is not saved. `rooms` mirrors the active graph for the list widget."""

    rooms: Items[Row] = props.CollectionProperty(type=Row)
    listed_room: int = setting(
        "Int", "Room", "Click a room to select it", get=_get_listed_room, set=_set_listed_room
    )
    show_overlay: bool = setting(
        "Bool", "Overlay", "Draw names, roles, the main path and possible doors in the viewport", default=True
    )


def interface_of(context: Any) -> Interface:
    """The sidebar's own state."""
    interface: Interface = context.window_manager.undercroft
    return interface


_CLASSES = (Row, Interface)
_TYPES: Any = bpy.types


def register() -> None:
    for cls in _CLASSES:
        bpy.utils.register_class(cls)
    _TYPES.WindowManager.undercroft = props.PointerProperty(type=Interface)


def unregister() -> None:
    del _TYPES.WindowManager.undercroft
    for cls in reversed(_CLASSES):
        bpy.utils.unregister_class(cls)
