"""The selected rooms and connections, and properties that edit them all at once.

The properties hang from the graph's mesh: in Edit Mode, Blender makes an undo step only for such a one.
"""

from collections.abc import Callable, Collection
from typing import Any, NamedTuple

import bpy
from bpy.types import Context, Object, PropertyGroup

from ...generator.palette import ROLES
from ...generator.spec import model
from ...generator.spec.kinds import keys_of
from ..authoring.dungeons import lineage
from ..authoring.fields import Items, props, setting, with_properties
from ..authoring.graph import UNIQUE_ROLES, Graph, Link, Room
from ..authoring.graph_mesh import MOST_BYTES, read_graph, select_rooms, write_graph
from ..authoring.names import cleaned, joined_tags, split_tags, unused
from ..authoring.properties import settings_of
from ..building.parts import owners_by_object
from . import state
from .view import select_only


class Selection(NamedTuple):
    graph: Graph
    rooms: list[Room]
    links: list[Link]


def selection_in(context: Context, obj: Object, graph: Graph) -> Selection:
    """What is selected in the level, if anything is; or else in the graph."""
    picked = list(context.view_layer.objects.selected) if obj.mode != "EDIT" and context.view_layer else []
    owners = owners_by_object(obj) if picked else {}
    if chosen := {owners[it] for one in picked for it in lineage(one) if it in owners}:
        rooms = [room for room in graph.rooms if (room.number,) in chosen]
        links = [it for it in graph.links if it.numbers in chosen or (it.a in rooms and it.b in rooms)]
        return Selection(graph, rooms, links)
    return Selection(
        graph, [it for it in graph.rooms if it.selected], [it for it in graph.links if it.selected]
    )


def shown_selection(context: Context) -> Selection:
    obj = state.active_dungeon(context)
    return selection_in(context, obj, state.graph_of(obj)) if obj else Selection(Graph([], []), [], [])


def edit_selection(context: Context, change: Callable[[Selection], None]) -> None:
    if obj := state.active_dungeon(context):
        selection = selection_in(context, obj, read_graph(obj))
        change(selection)
        write_graph(obj, selection.graph)
        state.forget_graphs()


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
    state.forget_graphs()


def _shared(values: Collection[Any], mixed: Any) -> Any:
    return next(iter(values)) if len(values) == 1 else mixed


def _room_text(read: Callable[[Room], str]) -> Callable[[Any], str]:
    return lambda _: _shared({read(room) for room in shown_selection(bpy.context).rooms}, "")


def _setter(change: Callable[[Selection, Any], None]) -> Callable[[Any, Any], None]:
    return lambda _, value: edit_selection(bpy.context, lambda selection: change(selection, value))


def _rename(selection: Selection, text: str) -> None:
    if name := cleaned(text):
        taken = {room.name for room in selection.graph.rooms if room not in selection.rooms}
        for room in sorted(selection.rooms, key=lambda room: room.number):
            room.name = unused(name, taken)
            taken.add(room.name)


def _set_role(selection: Selection, text: str) -> None:
    role = cleaned(text).strip()
    for room in selection.graph.rooms:
        if room in selection.rooms:
            room.role = role
        elif role.casefold() in UNIQUE_ROLES and room.role.casefold() == role.casefold() and selection.rooms:
            room.role = ""


def _set_tags(selection: Selection, text: str) -> None:
    tags = split_tags(text)
    while len(joined_tags(tags).encode()) > MOST_BYTES:
        tags = tags[:-1]
    for room in selection.rooms:
        room.tags = tags


def _roles(_: Any, context: Context, text: str) -> list[str]:
    own = sorted({room.role for room in shown_selection(context).graph.rooms} - {"", *ROLES})
    return [*ROLES, *own]


def _numbers_of_kind(is_corridor: bool) -> frozenset[int]:
    obj = state.active_dungeon(bpy.context)
    templates = settings_of(obj).templates if obj else ()
    return frozenset(it.number for it in templates if it.is_corridor == is_corridor)


def _get_any_template(_: Any) -> bool:
    return all(room.templates is None for room in shown_selection(bpy.context).rooms)


def _set_any_template(selection: Selection, is_any: bool) -> None:
    for room in selection.rooms:
        room.templates = None if is_any else room.templates or _numbers_of_kind(is_corridor=False)


_DEFAULT, _DIRECT, _CORRIDOR, _MIXED = range(4)


def _get_passage(_: Any) -> int:
    links = shown_selection(bpy.context).links
    kinds = {_DEFAULT if it.corridors is None else _CORRIDOR if it.corridors else _DIRECT for it in links}
    kind: int = _shared(kinds, _MIXED)
    return kind


def _set_passage(selection: Selection, kind: int) -> None:
    for link in selection.links if kind != _MIXED else ():
        corridors = link.corridors or _numbers_of_kind(is_corridor=True)
        link.corridors = {_DEFAULT: None, _DIRECT: frozenset[int](), _CORRIDOR: corridors}[kind]
        link.pin = None


@with_properties
class Selected(PropertyGroup):
    room_name: str = setting(
        "String",
        "Name",
        "Name of the room. Several get numbers",
        get=_room_text(lambda it: it.name),
        set=_setter(_rename),
    )
    role: str = setting(
        "String",
        "Role",
        keys_of(model.Room)["role"].about,
        get=_room_text(lambda it: it.role),
        set=_setter(_set_role),
        search=_roles,
        search_options={"SUGGESTION"},
    )
    tags: str = setting(
        "String",
        "Tags",
        "Words, between commas. The room uses the templates that have one of them, and those ticked below",
        get=_room_text(lambda it: joined_tags(it.tags)),
        set=_setter(_set_tags),
    )
    any_template: bool = setting(
        "Bool",
        "Any Template",
        "Use any room template, or any with one of the room's tags. Turn this off to tick templates",
        get=_get_any_template,
        set=_setter(_set_any_template),
    )
    passage: str = setting(
        "Enum",
        "Passage",
        "How the rooms are joined",
        items=[
            ("DEFAULT", "Default", "Follow the Corridors setting under Generate", _DEFAULT),
            ("DIRECT", "Door", "A door in a wall that the rooms share", _DIRECT),
            ("CORRIDOR", "Corridor", "One of the corridors ticked below", _CORRIDOR),
            ("MIXED", "Mixed", "The selected connections differ", _MIXED),
        ],
        get=_get_passage,
        set=_setter(_set_passage),
    )


def _get_listed_room(_: Any) -> int:
    selection = shown_selection(bpy.context)
    return selection.graph.in_order().index(selection.rooms[0]) if len(selection.rooms) == 1 else -1


def _set_listed_room(_: Any, index: int) -> None:
    obj = state.active_dungeon(bpy.context)
    if obj and 0 <= index < len(rooms := state.graph_of(obj).in_order()):
        choose_rooms(bpy.context, obj, [rooms[index].name])


@with_properties
class Row(PropertyGroup):
    role: str = props.StringProperty()
    is_locked: bool = props.BoolProperty()


@with_properties
class Interface(PropertyGroup):
    """A list widget needs a collection, so `rooms` mirrors the active graph. It is not saved."""

    rooms: Items[Row] = props.CollectionProperty(type=Row)
    listed_room: int = setting(
        "Int", "Room", "Click a room to select it", get=_get_listed_room, set=_set_listed_room
    )
    show_overlay: bool = setting(
        "Bool", "Overlay", "Draw names, roles, the main path and possible doors in the viewport", default=True
    )


def interface_of(context: Any) -> Interface:
    interface: Interface = context.window_manager.undercroft
    return interface


_CLASSES = (Selected, Row, Interface)
_TYPES: Any = bpy.types


def register() -> None:
    for cls in _CLASSES:
        bpy.utils.register_class(cls)
    _TYPES.Mesh.undercroft = props.PointerProperty(type=Selected)
    _TYPES.WindowManager.undercroft = props.PointerProperty(type=Interface)


def unregister() -> None:
    del _TYPES.Mesh.undercroft, _TYPES.WindowManager.undercroft
    for cls in reversed(_CLASSES):
        bpy.utils.unregister_class(cls)
