"""Properties that edit all the selected rooms or connections at once.

They hang from the graph's mesh: in Edit Mode, Blender makes an undo step only for such a one.
"""

from collections.abc import Callable, Collection, Sequence
from typing import Any

import bpy
from bpy.types import Context, PropertyGroup

from ....generator.common.palette import ROLES
from ....generator.dungeon import spec as dungeon_spec
from ....generator.schema.values import keys_of
from ...common.fields import props, setting, spec_setting, with_properties
from ...common.names import cleaned, joined_tags, split_tags, unused
from ..active import active_dungeon
from ..building.stored_level import load_dungeon
from ..properties import CLIMBS, STAIRS, STYLES, dungeon_of
from .mesh import MOST_BYTES
from .model import UNIQUE_ROLES, Room
from .selection import Selection, edit_selection, shown_selection

_DOORS = [
    ("open", "Open", "No wall at all, up to the ceiling"),
    ("arch", "Arch", "An arch with nothing in it"),
    ("door", "Door", "A door that can be shut"),
    ("gate", "Gate", "Bars that can be seen through"),
]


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


def _words(text: str) -> tuple[str, ...]:
    words = split_tags(text)
    while len(joined_tags(words).encode()) > MOST_BYTES:
        words = words[:-1]
    return words


def _for_all(
    items: str, name: str, shown: Callable[[Any], Any], stored: Callable[[Any], Any], mixed: Any
) -> dict[str, Any]:
    """The getter and setter of one attribute of the selected "rooms" or "connections"."""

    def read(_: Any) -> Any:
        return _shared(
            {shown(getattr(it, name)) for it in getattr(shown_selection(bpy.context), items)}, mixed
        )

    def write(selection: Selection, value: Any) -> None:
        for item in getattr(selection, items):
            setattr(item, name, stored(value))

    return {"get": read, "set": _setter(write)}


def _floor_setter(name: str, stored: Callable[[Any], Any] = int) -> Callable[[Any, Any], None]:
    def write(selection: Selection, value: Any) -> None:
        for room in selection.rooms:
            setattr(room, name, stored(value))
        for connection in selection.graph.connections:
            connection.pin = (
                None if connection.a in selection.rooms or connection.b in selection.rooms else connection.pin
            )

    return _setter(write)


def _floor_setting(name: str, label: str) -> Any:
    """A property for a floor setting of the selected rooms. Of rooms that differ, it shows the least."""

    def read(_: Any) -> int:
        return min((getattr(it, name) for it in shown_selection(bpy.context).rooms), default=1)

    return spec_setting(dungeon_spec.Room, name, label, get=read, set=_floor_setter(name))


def _height_setting(name: str, label: str, stored: Callable[[float], float | None], **options: Any) -> Any:
    """The same for a height. One that no room states is shown as the level has it."""

    def read(_: Any) -> float:
        obj, rooms = active_dungeon(bpy.context), shown_selection(bpy.context).rooms
        built = load_dungeon(obj) if obj and any(getattr(it, name) is None for it in rooms) else None
        placed = built.by_numbers() if built else {}
        heights = (
            getattr(it if getattr(it, name) is not None else placed.get((it.number,)), name, 0)
            for it in rooms
        )
        return min(heights, default=0)

    setter = _floor_setter(name, stored)
    return spec_setting(dungeon_spec.Room, name, label, subtype="DISTANCE", get=read, set=setter, **options)


def _set_stated_heights(selection: Selection, is_stated: bool) -> None:
    for room in selection.rooms:
        room.elevation, room.ceiling_height = (
            (room.elevation or 0.0, room.ceiling_height) if is_stated else (None, None)
        )


def _choice(
    items: str, name: str, label: str, about: str, choices: Sequence[tuple[str, str, str]], usual: str
) -> Any:
    """A property for a word of the selected "rooms" or "connections", which may be left to the `usual`."""
    words = ["", *(it[0] for it in choices)]
    rows = [("AUTO", "Automatic", usual), *choices]
    return setting(
        "Enum", label, about, items=rows, **_for_all(items, name, words.index, words.__getitem__, 0)
    )


def _theme_setting(items: str, about: str) -> Any:
    def name_of(number: int) -> str:
        obj = active_dungeon(bpy.context)
        return (
            next((it.name for it in dungeon_of(obj).themes if it.number == number), "")
            if obj and number
            else ""
        )

    def number_of(name: str) -> int:
        obj = active_dungeon(bpy.context)
        return dungeon_of(obj).number_of_theme(name) if obj else 0

    return setting(
        "String",
        "Theme",
        about,
        search=_theme_names,
        search_options={"SORT"},
        **_for_all(items, "theme", name_of, number_of, ""),
    )


def _theme_names(_: Any, context: Context, text: str) -> list[str]:
    obj = active_dungeon(context)
    return [it.name for it in dungeon_of(obj).themes] if obj else []


def _set_width(selection: Selection, cells: int) -> None:
    for connection in selection.connections:
        connection.width, connection.pin, connection.doors = cells or None, None, {}


def _set_ledge(selection: Selection, is_ledge: bool) -> None:
    """A ledge is one-way. At first it leads away from the higher room."""
    for connection in selection.connections:
        higher = max(connection.ends, key=lambda it: (it.floor, it.elevation or 0))
        connection.ledge, connection.source = is_ledge, connection.source or (higher if is_ledge else None)


def _stairs_mask(forms: Collection[str]) -> int:
    return sum(bit for form, _, _, bit in STAIRS if form in forms)


def _set_stairs(selection: Selection, mask: int) -> None:
    for connection in selection.connections:
        connection.stairs, connection.pin = tuple(form for form, _, _, bit in STAIRS if mask & bit), None


def _set_one_way(selection: Selection, is_one_way: bool) -> None:
    """Make the selected connections one-way or two-way. At first one leads away from the older room."""
    for connection in selection.connections:
        connection.source = (
            (connection.source or min(connection.ends, key=lambda it: it.number)) if is_one_way else None
        )


def _key_names(_: Any, context: Context, text: str) -> list[str]:
    graph = shown_selection(context).graph
    return sorted(
        {key for it in graph.rooms for key in it.keys}.union(it.lock for it in graph.connections) - {""}
    )


def _roles(_: Any, context: Context, text: str) -> list[str]:
    own = sorted({room.role for room in shown_selection(context).graph.rooms} - {"", *ROLES})
    return [*ROLES, *own]


def _numbers_of_kind(is_corridor: bool) -> frozenset[int]:
    obj = active_dungeon(bpy.context)
    templates = dungeon_of(obj).templates if obj else ()
    return frozenset(it.number for it in templates if it.is_corridor == is_corridor)


def _get_any_template(_: Any) -> bool:
    return all(room.templates is None for room in shown_selection(bpy.context).rooms)


def _set_any_template(selection: Selection, is_any: bool) -> None:
    for room in selection.rooms:
        room.templates = None if is_any else room.templates or _numbers_of_kind(is_corridor=False)


_DEFAULT, _DIRECT, _CORRIDOR, _MIXED, _ROUTED = range(5)


def _get_passage(_: Any) -> int:
    connections = shown_selection(bpy.context).connections
    kinds = {
        _ROUTED
        if it.is_routed
        else _DEFAULT
        if it.corridors is None
        else _CORRIDOR
        if it.corridors
        else _DIRECT
        for it in connections
    }
    kind: int = _shared(kinds, _MIXED)
    return kind


def _set_passage(selection: Selection, kind: int) -> None:
    for connection in selection.connections if kind != _MIXED else ():
        corridors = connection.corridors or _numbers_of_kind(is_corridor=True)
        connection.corridors = {_DIRECT: frozenset[int](), _CORRIDOR: corridors}.get(kind)
        connection.pin, connection.is_routed = None, kind == _ROUTED


@with_properties
class Selected(PropertyGroup):
    """The settings of the selected rooms and connections, which are stored in the graph's mesh."""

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
        keys_of(dungeon_spec.Room)["role"].about,
        get=_room_text(lambda it: it.role),
        set=_setter(_set_role),
        search=_roles,
        search_options={"SUGGESTION"},
    )
    tags: str = setting(
        "String",
        "Tags",
        "Words, between commas. The room uses the templates that have one of them, and those ticked below",
        **_for_all("rooms", "tags", joined_tags, _words, ""),
    )
    floor: int = _floor_setting("floor", "Floor")
    floors: int = _floor_setting("floors", "Height")
    elevation: float = _height_setting("elevation", "Elevation", lambda it: round(it, 3))
    ceiling_height: float = _height_setting(
        "ceiling_height",
        "Ceiling",
        lambda it: max(round(it, 3), 0.1) if it else None,
        min=0,
        about="From the room's own floor to its ceiling. 0 is the usual height",
    )
    has_own_heights: bool = setting(
        "Bool",
        "Own Heights",
        "The room states its heights. Turn this off to leave them to its template or to the seed",
        get=lambda _: any(
            it.elevation is not None or it.ceiling_height for it in shown_selection(bpy.context).rooms
        ),
        set=_setter(_set_stated_heights),
    )
    style: str = _choice(
        "rooms", "style", "Style", "Whether the room is built or a cave", STYLES, "As its template says"
    )
    theme: str = _theme_setting("rooms", "The theme that dresses the room, whatever its role")
    supports: bool = spec_setting(
        dungeon_spec.Room, "supports", "Supports", **_for_all("rooms", "supports", bool, bool, False)
    )
    door: str = _choice(
        "connections", "door", "Door", "What stands in the opening", _DOORS, "A plain doorway"
    )
    width: int = spec_setting(
        dungeon_spec.Connection,
        "width",
        "Width",
        about="Width in cells. At 0 the door rules decide",
        get=lambda _: min((it.width or 0 for it in shown_selection(bpy.context).connections), default=0),
        set=_setter(_set_width),
    )
    climb: str = _choice(
        "connections", "climb", "Climb", "What leads between the rooms' heights", CLIMBS, "Whichever suits"
    )
    corridor_style: str = _choice(
        "connections", "style", "Style", "The corridor's style", STYLES, "A tunnel if either room is a cave"
    )
    corridor_theme: str = _theme_setting("connections", "The theme that dresses the corridor")
    ledge: bool = spec_setting(
        dungeon_spec.Connection,
        "ledge",
        "Ledge",
        get=lambda _: all(it.ledge and it.source for it in shown_selection(bpy.context).connections),
        set=_setter(_set_ledge),
    )
    held_keys: str = setting(
        "String",
        "Keys",
        "Names of the keys that lie in the room, between commas",
        search=_key_names,
        search_options={"SUGGESTION"},
        **_for_all("rooms", "keys", joined_tags, _words, ""),
    )
    lock: str = setting(
        "String",
        "Needs Key",
        "Locks the connection: the name of the key that opens it",
        search=_key_names,
        search_options={"SUGGESTION"},
        **_for_all("connections", "lock", str, lambda text: cleaned(text).strip(), ""),
    )
    one_way: bool = setting(
        "Bool",
        "One-Way",
        "The connection leads only the way that its arrow points",
        get=lambda _: all(it.source for it in shown_selection(bpy.context).connections),
        set=_setter(_set_one_way),
    )
    secret: bool = spec_setting(
        dungeon_spec.Connection, "secret", "Secret", **_for_all("connections", "is_secret", bool, bool, False)
    )
    stairs: set[str] = setting(
        "Enum",
        "Stairs",
        "What may join the rooms. With none, the Stairs setting under Generate decides",
        items=STAIRS,
        options={"ENUM_FLAG"},
        get=lambda _: _shared(
            {_stairs_mask(it.stairs) for it in shown_selection(bpy.context).connections}, 0
        ),
        set=_setter(_set_stairs),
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
            ("ROUTED", "Routed", "A corridor that finds its own path", _ROUTED),
        ],
        get=_get_passage,
        set=_setter(_set_passage),
    )


_MESH: Any = bpy.types.Mesh


def register() -> None:
    bpy.utils.register_class(Selected)
    _MESH.undercroft = props.PointerProperty(type=Selected)


def unregister() -> None:
    del _MESH.undercroft
    bpy.utils.unregister_class(Selected)
