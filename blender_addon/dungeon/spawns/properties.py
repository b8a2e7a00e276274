"""What a .blend file stores about a dungeon's spawn rules.

Stored files must keep opening: rename nothing, change no default, and only append to an enum.
"""

from typing import Any

from bpy.types import Object, PropertyGroup

from ....generator.dungeon.furnishing import spawn_spec
from ....generator.schema.values import keys_of
from ...common.fields import Items, props, setting, spec_setting, with_properties
from ..dressing.properties import is_in_kit


def _piece(about: str) -> Any:
    return props.PointerProperty(type=Object, name="Piece", description=about, poll=is_in_kit)


def _properties() -> Any:
    return setting(
        "String", "Properties", 'Your own properties for each marker, such as hp = 10, clan = "orc"'
    )


def _pair(kind: str, label: str, key: str, default: tuple[int, int], most: int) -> Any:
    about = keys_of(spawn_spec.SpawnRule)[key].about
    return setting(f"{kind}Vector", label, about, size=2, default=default, min=0, max=most)


@with_properties
class SpawnVariant(PropertyGroup):
    """One kind of enemy or loot that a spawner may stand for."""

    name: str = setting("String", "Name", "What its markers carry as uc_variant")
    piece: Object | None = _piece("The piece of the kit to show, in place of the rule's")
    weight: float = spec_setting(spawn_spec.Variant, "weight", "Weight", soft_max=10)
    cost: float = spec_setting(spawn_spec.Variant, "cost", "Cost", soft_max=20)
    properties: str = _properties()


@with_properties
class SpawnRule(PropertyGroup):
    """Which rooms get spawners, and how many."""

    name: str = setting("String", "Name", "What its markers carry as uc_spawn")
    use_count: bool = setting("Bool", "Count", "Give each room from so many to so many")
    count: tuple[int, int] = _pair("Int", "Count", "count", (1, 1), spawn_spec.MAX_SPAWNERS)
    use_budget: bool = setting(
        "Bool", "Budget", "Give each room as many as a budget buys, which grows with depth"
    )
    budget: tuple[float, float] = _pair("Float", "Budget", "budget", (1, 8), 10_000)
    curve: float = spec_setting(spawn_spec.SpawnRule, "curve", "Curve")
    roles: str = setting("String", "Roles", "Only rooms with one of these roles, between commas, get any")
    tags: str = setting("String", "Tags", "Only rooms or templates with one of these tags get any")
    use_depth: bool = setting("Bool", "Depth", "Only rooms within some depths from the start get any")
    depth: tuple[int, int] = _pair("Int", "Depth", "depth", (1, 10), 2000)
    path: str = setting(
        "Enum",
        "Path",
        "Which rooms get any",
        items=[
            ("any", "Any", "Rooms on and off the main path"),
            ("main", "Main Path", "Rooms on the way from the start to the goal"),
            ("side", "Side Branches", "All other rooms"),
        ],
    )
    place: str = setting(
        "Enum",
        "Place",
        "Where in a room they stand",
        items=[("open", "In the Open", "Wherever the player can walk"), ("wall", "By a Wall", "Near a wall")],
    )
    piece: Object | None = _piece("A piece of the kit to show at each marker")
    properties: str = _properties()
    variants: Items[SpawnVariant] = props.CollectionProperty(type=SpawnVariant)
    active_variant: int = setting("Int", "Variant", "Variant to edit", min=0)


CLASSES = (SpawnVariant, SpawnRule)
