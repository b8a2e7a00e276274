"""What a .blend file stores about a dungeon's recipe, from and to spec data.

Stored files must keep opening: rename nothing, change no default, and only append to an enum.
"""

from typing import Any

from bpy.types import PropertyGroup

from ....generator.dungeon.recipes import spec as recipe_spec
from ....generator.schema.values import keys_of
from ...common.fields import Items, props, setting, spec_setting, with_properties
from ...common.names import cleaned, joined_tags, split_tags, unused

_UP_TO = "If this is more, each seed draws a number between the two"


def _least(name: str, label: str, **options: Any) -> Any:
    return spec_setting(recipe_spec.Recipe, name, label, **options)


def _most(name: str, table: type = recipe_spec.Recipe) -> Any:
    span: Any = keys_of(table)[name].kind
    return setting("Int", "Up To", _UP_TO, min=0, max=int(span.item.high))


def _range(owner: Any, name: str) -> tuple[int, int]:
    least = getattr(owner, name)
    return least, max(least, getattr(owner, f"most_{name}"))


def _set_range(owner: Any, name: str, least: int, most: int) -> None:
    setattr(owner, name, least)
    setattr(owner, f"most_{name}", most if most > least else 0)


@with_properties
class SpecialRoom(PropertyGroup):
    """Rooms of one role that each graph must have."""

    name: str = setting("String", "Role", "The role of these rooms, by which they get templates and a theme")
    count: int = spec_setting(recipe_spec.SpecialRoom, "count", "Count")
    most_count: int = _most("count", recipe_spec.SpecialRoom)
    place: str = setting(
        "Enum",
        "Place",
        "Where in the graph they are",
        items=[
            ("branch", "Side Room", "A dead end of its own"),
            ("main", "Main Path", "Anywhere between the start and the goal"),
            ("before_goal", "Before the Goal", "The last room on the way to the goal"),
            ("secret", "Secret", "A dead end behind a secret door"),
        ],
    )


@with_properties
class Recipe(PropertyGroup):
    """The numbers from which a new graph of rooms grows for each seed."""

    main_path: int = _least("main_path", "Main Path", soft_max=40)
    branches: int = _least("branches", "Branches", soft_max=20)
    branch_length: int = _least("branch_length", "Branch Length")
    loops: int = _least("loops", "Loops", soft_max=10)
    shortcuts: int = _least("shortcuts", "Shortcuts", soft_max=5)
    locks: int = _least("locks", "Locks", soft_max=8)
    small_keys: int = _least("small_keys", "Small Keys")
    floors: int = _least("floors", "Floors", soft_max=6)
    most_main_path: int = _most("main_path")
    most_branches: int = _most("branches")
    most_branch_length: int = _most("branch_length")
    most_loops: int = _most("loops")
    most_shortcuts: int = _most("shortcuts")
    most_locks: int = _most("locks")
    most_small_keys: int = _most("small_keys")
    most_floors: int = _most("floors")
    rooms: Items[SpecialRoom] = props.CollectionProperty(type=SpecialRoom)
    active_room: int = setting("Int", "Special Room", "Special room to edit", min=0)
    themes: str = setting("String", "Themes", "Names of themes between commas, from the start to the goal")

    def data(self) -> dict[str, Any]:
        """The recipe as spec data."""
        rooms: dict[str, Any] = {}
        for room in self.rooms:
            role = unused(cleaned(room.name).strip() or "special", rooms)
            rooms[role] = {"count": _range(room, "count"), "place": room.place}
        numbers = {name: _range(self, name) for name in recipe_spec.NUMBERS}
        return numbers | {"rooms": rooms, "themes": split_tags(self.themes, may_repeat=True)}

    def take(self, source: recipe_spec.Recipe) -> None:
        """Takes over a spec's recipe."""
        for name in recipe_spec.NUMBERS:
            _set_range(self, name, *getattr(source, name))
        self.themes = joined_tags(source.themes)
        self.rooms.clear()
        for role, stated in source.rooms.items():
            room = self.rooms.add()
            room.name, room.place = role, stated.place
            _set_range(room, "count", *stated.count)


CLASSES = (SpecialRoom, Recipe)
