"""What a .blend file stores about a dungeon, on its graph object. Rooms and connections are in the mesh.

Stored files must keep opening: rename nothing, change no default, and only append to an enum.
"""

import json
from typing import Any, cast

from bpy.types import Collection, Context, Object, PropertyGroup

from ...generator.common.plane import TRANSFORMS
from ...generator.dungeon import spec as dungeon_spec
from ..common.fields import Items, item_at, props, setting, spec_setting, with_properties
from ..common.names import cleaned, unused
from ..levels.properties import LevelSettings
from ..sync.ceilings import are_ceilings_shown, show_ceilings
from .dressing.properties import Theme
from .isolation import isolate
from .recipes.properties import Recipe
from .spawns.properties import SpawnRule

# A floor object keeps a copy of its door rules in this custom property, so that they travel with it.
DOORS_KEY = "undercroft_doors"

STAIRS = [
    ("straight", "Straight", "One long flight", 1),
    ("switchback", "Switchback", "Two flights with a landing between them", 2),
    ("shaft", "Shaft", "A ladder, or space for a lift", 4),
    ("spiral", "Spiral", "Steps that wind around a column", 8),
    (
        "trapdoor",
        "Trapdoor",
        "A ladder from one room into the one over it. Used only if it alone is picked",
        16,
    ),
]
STYLES = [("built", "Built", "Straight walls"), ("cave", "Cave", "Uneven rock")]
CLIMBS = [
    ("steps", "Steps", "Steps, which are short"),
    ("ramp", "Ramp", "A ramp, which takes twice the length"),
]

_DOOR_ABOUT = (
    "Object to put in each used doorway, with its children. "
    "Its origin goes on the middle of the threshold, with X along the wall and Y out of the room"
)
_BLOCKER_ABOUT = (
    "Object to put in each marked doorway that is not used, placed like the door object. "
    "Without one, a template with no blockout gets a plain piece of wall"
)


def _object(label: str, about: str, **options: Any) -> Any:
    return props.PointerProperty(type=Object, name=label, description=about, **options)


def _rule_changed(rule: "DoorRule", _: Context) -> None:
    graph: Any = rule.id_data
    template: Template = graph.path_resolve(rule.path_from_id().rpartition(".")[0])
    template.remember_doors()


@with_properties
class DoorRule(PropertyGroup):
    """Where a template may have doors, and of what kind."""

    # The floor's edge attribute that marks where doors may be. With none, they may be on any wall.
    attribute: str = props.StringProperty()
    width: int = spec_setting(dungeon_spec.DoorRule, "width", "Width", default=1, min=1, update=_rule_changed)
    corner_distance: int = spec_setting(
        dungeon_spec.DoorRule, "corner_distance", "Corner Distance", update=_rule_changed
    )
    socket: str = spec_setting(dungeon_spec.DoorRule, "socket", "Socket", update=_rule_changed)
    use: str = setting(
        "Enum",
        "Use",
        "Whether the way from the start enters or leaves by these doors",
        items=[
            ("any", "Either Way", "An entrance or an exit"),
            ("entrance", "Entrance Only", "Only toward the start"),
            ("exit", "Exit Only", "Only away from the start"),
        ],
        update=_rule_changed,
    )
    floor: int = spec_setting(
        dungeon_spec.DoorRule,
        "floor",
        "On Floor",
        about="The one floor of a tall room that has the door, from 0. -1 is any",
        default=-1,
        min=-1,
        update=_rule_changed,
    )
    platform: float = spec_setting(
        dungeon_spec.Platform,
        "height",
        "On Platform",
        about="The height of the platform that the door opens onto. 0 is the room's own floor",
        default=0,
        subtype="DISTANCE",
        update=_rule_changed,
    )
    door: Object | None = _object("Door", "Door object for these doorways, in place of the dungeon's")
    blocker: Object | None = _object("Blocker", "Blocker for these doorways, in place of the dungeon's")


def _template_renamed(template: "Template", _: Context) -> None:
    others = {it.name for it in dungeon_of(template.id_data).templates if it != template}
    if (name := unused(cleaned(template.name) or "Template", others)) != template.name:
        template.name = name


def _transform_label(name: str) -> str:
    turn = name.partition("rot")[2] or "0"
    return f"Mirror {turn}°" if name.startswith("mirror") else f"{turn}°"


@with_properties
class Template(PropertyGroup):
    """A shape that rooms or corridors can take, with its floor mesh and props."""

    # Rooms refer to the template by this, so it can be renamed.
    number: int = props.IntProperty()
    name: str = setting("String", "Name", "Name of the template", update=_template_renamed)
    floor: Object | None = _object(
        "Floor", "Mesh whose outline, seen from above, is the room's", poll=lambda _, it: it.type == "MESH"
    )
    collection: Collection | None = props.PointerProperty(
        type=Collection,
        name="Props",
        description="Objects that come along to each room, where they stand on the floor. "
        "So do the floor's children",
    )
    is_corridor: bool = setting("Bool", "Corridor", "Use the template between rooms, not as a room")
    by_default: bool = setting(
        "Bool", "Any Connection", "Connections that name no corridor may use this one", default=True
    )
    weight: float = spec_setting(dungeon_spec.Template, "weight", "Weight", soft_max=10)
    min_count: int = spec_setting(dungeon_spec.Template, "min_count", "Min Count")
    max_count: int = spec_setting(
        dungeon_spec.Template,
        "max_count",
        "Max Count",
        about="Most times that one level may use it. 0 is no limit",
    )
    max_size: tuple[int, int] = setting(
        "IntVector",
        "Stretch To",
        "Rooms may stretch the floor up to this width and depth, in cells. At 0 it keeps its own",
        size=2,
        min=0,
        max=dungeon_spec.MAX_TEMPLATE_SIDE,
    )
    beside_itself: bool = spec_setting(dungeon_spec.Template, "beside_itself", "Beside Itself")
    blockout: bool = spec_setting(
        dungeon_spec.Template,
        "blockout",
        "Blockout",
        about="Build a floor and walls. When off, the template's own meshes are the room",
    )
    tags: str = setting("String", "Tags", "Words, between commas, by which rooms can ask for the template")
    transforms: str = setting(
        "Enum",
        "Transforms",
        "How the template may be turned and mirrored",
        items=[
            ("none", "As Drawn", "Never turn or mirror it"),
            ("rotate", "Rotate", "Turn it in steps of 90 degrees"),
            ("all", "Rotate and Mirror", "Turn it in steps of 90 degrees, and mirror it"),
            ("chosen", "Chosen", "Pick each allowed turn and mirror"),
        ],
        default="rotate",
    )
    chosen_transforms: set[str] = setting(
        "Enum",
        "Allowed",
        "Turns and mirrors that the template may get. Shift-click to pick several",
        items=[(it, _transform_label(it), "Counterclockwise; a mirror flips X first") for it in TRANSFORMS],
        default={"identity"},
        options={"ENUM_FLAG"},
    )
    use_elevation: bool = setting("Bool", "Elevation", "Give an elevation to the rooms that state none")
    elevation: float = spec_setting(dungeon_spec.Template, "elevation", "Elevation", subtype="DISTANCE")
    ceiling_height: float = spec_setting(
        dungeon_spec.Template,
        "ceiling_height",
        "Ceiling",
        about="The height of the ceiling in rooms that state none. 0 is the Wall Height",
        min=0,
        subtype="DISTANCE",
    )
    style: str = setting("Enum", "Style", "The style of rooms that state none", items=STYLES)
    climb: str = setting(
        "Enum", "Climb", "What leads from one height to another inside the room", items=CLIMBS
    )
    railings: bool = spec_setting(dungeon_spec.Template, "railings", "Railings")
    furnish: bool = spec_setting(dungeon_spec.Template, "furnish", "Furnish Around Props")
    doors: Items[DoorRule] = props.CollectionProperty(type=DoorRule)
    active_door: int = setting("Int", "Door Rule", "Door rule to edit", min=0)

    def remember_doors(self) -> None:
        """Copy the door rules onto the floor object, so that they travel with it."""
        if self.floor and not self.floor.library:
            keys = ("attribute", "width", "corner_distance", "socket", "use", "floor", "platform")
            self.floor[DOORS_KEY] = json.dumps([{key: getattr(it, key) for key in keys} for it in self.doors])


def _cell_resized(dungeon: "Dungeon", _: Context) -> None:
    # Imported late, since it needs these settings.
    from .rescaling import follow_cell_size

    follow_cell_size(cast(Object, dungeon.id_data))


def _length(name: str, label: str, **options: Any) -> Any:
    return spec_setting(dungeon_spec.Build, name, label, subtype="DISTANCE", **options)


def _isolation_changed(dungeon: "Dungeon", _: Context) -> None:
    if dungeon.root and dungeon_of(dungeon.root).built_by == dungeon.id_data:
        isolate(dungeon.root, dungeon.shown_floor if dungeon.isolate_floor else None)


def _route_limit(label: str, about: str, default: int) -> Any:
    return setting("Int", label, about, default=default, min=1, max=dungeon_spec.MAX_ROUTE)


@with_properties
class Caves(PropertyGroup):
    """The look of caves and tunnels."""

    roughness: float = spec_setting(dungeon_spec.Caves, "roughness", "Roughness", subtype="FACTOR")
    resolution: float = spec_setting(dungeon_spec.Caves, "resolution", "Resolution", subtype="DISTANCE")
    triangles: int = spec_setting(dungeon_spec.Caves, "triangles", "Triangles")


@with_properties
class Dungeon(LevelSettings, PropertyGroup):
    """The settings, templates and themes of a dungeon."""

    use_corridors: bool = setting(
        "Bool", "Corridors", "Join rooms with corridors, where a connection does not say otherwise"
    )
    route_corridors: bool = setting(
        "Bool", "Routed", "Find a path for each corridor, in place of the corridor templates"
    )
    shortest_route: int = _route_limit("Shortest", "Least cells along a routed corridor", 1)
    longest_route: int = _route_limit("Longest", "Most cells along a routed corridor", dungeon_spec.MAX_ROUTE)
    stairs: set[str] = setting(
        "Enum",
        "Stairs",
        "What may join rooms on different floors. Shift-click to pick several",
        items=STAIRS,
        default=set(dungeon_spec.Layout().stairs),
        options={"ENUM_FLAG"},
    )
    use_bounds: bool = setting("Bool", "Bounds", "Keep the level within a rectangle around its origin")
    bounds: tuple[int, int] = setting(
        "IntVector",
        "Size",
        "Width and depth of the bounds, in cells",
        size=2,
        default=(60, 60),
        min=1,
        max=100_000,
    )
    compactness: float = spec_setting(dungeon_spec.Layout, "compactness", "Compactness", subtype="FACTOR")
    bridges: bool = spec_setting(dungeon_spec.Layout, "bridges", "Bridges")
    height_variation: float = spec_setting(
        dungeon_spec.Layout, "height_variation", "Vary Heights", subtype="DISTANCE"
    )
    caves: Caves = props.PointerProperty(
        type=Caves, name="Caves", description="The look of caves and tunnels"
    )
    recipe: Recipe = props.PointerProperty(type=Recipe)
    # The checksum of the graph as the recipe last drew it. Empty once the graph is the artist's own.
    recipe_graph: str = props.StringProperty()
    isolate_floor: bool = setting(
        "Bool",
        "Isolate Floor",
        "Show one floor alone. Exports still have them all",
        update=_isolation_changed,
    )
    shown_floor: int = spec_setting(
        dungeon_spec.Room, "floor", "Floor", about="The floor to show", update=_isolation_changed
    )
    min_room_distance: int = spec_setting(dungeon_spec.Layout, "min_room_distance", "Room Distance")
    follow_sketch: bool = spec_setting(dungeon_spec.Layout, "follow_sketch", "Follow Sketch")
    solver: str = setting(
        "Enum",
        "Solver",
        "How to search for a layout",
        items=[
            ("auto", "Automatic", "Place rooms directly, and anneal only if that stalls"),
            ("anneal", "Annealing", "Use simulated annealing alone, which is slower"),
        ],
    )
    budget: int = spec_setting(
        dungeon_spec.Layout,
        "budget",
        "Search Budget",
        about="Steps to take before giving up. 0 suits the dungeon's size",
    )
    cell_size: float = _length("cell_size", "Cell Size", update=_cell_resized)
    wall_height: float = _length("wall_height", "Wall Height")
    wall_thickness: float = _length("wall_thickness", "Wall Thickness")
    door_height: float = _length("door_height", "Door Height")
    floor_thickness: float = _length("floor_thickness", "Floor Thickness")
    ceilings: bool = spec_setting(dungeon_spec.Build, "ceilings", "Ceilings")
    lights: bool = spec_setting(dungeon_spec.Build, "lights", "Plain Lights")
    show_ceilings: bool = setting(
        "Bool",
        "Show Ceilings",
        "Show the ceilings in the viewport. Exports and renders have them either way",
        get=are_ceilings_shown,
        set=show_ceilings,
    )
    door: Object | None = _object("Door", _DOOR_ABOUT)
    blocker: Object | None = _object("Blocker", _BLOCKER_ABOUT)

    templates: Items[Template] = props.CollectionProperty(type=Template)
    active_template: int = setting("Int", "Template", "Template to edit", min=0)
    last_template_number: int = props.IntProperty()
    last_room_number: int = props.IntProperty()
    # The parent of the floors that the add-on made. They are modeled in cells, and it scales them.
    shelf: Object | None = props.PointerProperty(type=Object)

    themes: Items[Theme] = props.CollectionProperty(type=Theme)
    active_theme: int = setting("Int", "Theme", "Theme to edit", min=0)
    last_theme_number: int = props.IntProperty()
    dressing_seed: int = spec_setting(dungeon_spec.Spec, "dressing_seed", "Dressing Seed")
    spawns: Items[SpawnRule] = props.CollectionProperty(type=SpawnRule)
    active_spawn: int = setting("Int", "Rule", "Rule to edit", min=0)
    used_up: str = setting("String", "Used Up", "Keys of which each opens just one lock, between commas")

    collection: Collection | None = props.PointerProperty(type=Collection)
    root: Object | None = props.PointerProperty(type=Object)
    # Set on a root, not on a graph: tells the graph that built it from a duplicate of that graph.
    built_by: Object | None = props.PointerProperty(type=Object)

    def fixtures(self) -> list[Object | None]:
        """The door and blocker of the dungeon, and of each door rule."""
        rules = [rule for template in self.templates for rule in template.doors]
        return [self.door, self.blocker, *(obj for rule in rules for obj in (rule.door, rule.blocker))]

    def number_of_theme(self, name: str) -> int:
        """The number by which rooms refer to a theme, or 0 if there is none such. It gets one if need be."""
        for theme in (it for it in self.themes if it.name == name):
            if not theme.number:
                theme.number = self.last_theme_number = self.last_theme_number + 1
            return theme.number
        return 0

    def shown_template(self) -> Template | None:
        """The template that is chosen in the list, if there is one."""
        return item_at(self.templates, self.active_template)

    def shown_theme(self) -> Theme | None:
        """The theme that is chosen in the list, if there is one."""
        return item_at(self.themes, self.active_theme)


def dungeon_of(graph: Any) -> Dungeon:
    """The dungeon settings of a graph object."""
    settings: Dungeon = graph.undercroft
    return settings


CLASSES = (DoorRule, Template, Caves, Dungeon)
