"""Every key of a dungeon spec, with its default and limits. Lengths are cells unless a key says meters."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from shapely.geometry.base import BaseGeometry

from ..common.plane import TRANSFORM_SETS, TRANSFORMS, Box, Point, Segment, is_slanted, tidy_ring, walls
from ..schema.grid_values import Triple
from ..schema.plan_values import ROUTED as ROUTED
from ..schema.plan_values import CorridorName, Rings, Transforms
from ..schema.shared_keys import MAX_SEED, Slabs, SpecFile
from ..schema.values import (
    ByName,
    Choice,
    Flag,
    ListOf,
    Name,
    Number,
    Pair,
    Table,
    TableOrValue,
    Whole,
    key,
)
from .furnishing.spawn_spec import SpawnRule
from .recipes.spec import MAX_KEYS as MAX_KEYS
from .recipes.spec import Recipe
from .theme_spec import FURNITURE, GROUP, Member, Theme

MAX_ROOMS = 2000
MAX_TEMPLATES = 500
MAX_TEMPLATE_SIDE = 256
MAX_CORNERS = 128
MAX_HOLES = 64
MAX_FLOOR = 64
MAX_ROUTE = 1000
MAX_PLATFORMS, MAX_PLATFORM_OUTLINES = 64, 1024
# In meters.
MAX_HEIGHT = 100
# In meters: the highest and the shallowest step. Their ramp is under 35 degrees.
STEP_HEIGHT, STEP_DEPTH = 0.2, 0.3
RAILING_HEIGHT, RAILING_THICKNESS = 1.0, 0.1

TRAPDOOR = "trapdoor"
STAIRS = ("straight", "switchback", "shaft", "spiral", TRAPDOOR)
DOOR_KINDS = ("open", "arch", "door", "gate")
CLIMBS = ("steps", "ramp")
CAVE = "cave"
STYLES = ("built", CAVE)
DOOR_USES = ("any", "entrance", "exit")


_POINT = Pair(Whole(-100_000, 100_000), "[3, 4]")
_SIZE = Pair(Whole(1, MAX_TEMPLATE_SIDE), "[8, 6]")
_TEMPLATE_NAMES = ListOf(Name(), MAX_TEMPLATES)
_CORRIDOR_NAMES = ListOf(CorridorName(), MAX_TEMPLATES)
_TAGS = ListOf(Name(), 16)
_STAIRS = ListOf(Choice(STAIRS), 8)
_HEIGHT, _CEILING = Number(-MAX_HEIGHT, MAX_HEIGHT), Number(0.1, MAX_HEIGHT)


@dataclass(frozen=True, kw_only=True)
class DoorRule:
    """Where a template may have doors, and of what kind."""

    start: Point | None = key(_POINT, "One end of the door, or of the stretch it may lie in", None, "from")
    end: Point | None = key(_POINT, "The other end", None, "to")
    width: int | None = key(Whole(1, MAX_TEMPLATE_SIDE), "Width of the door in cells", None)
    corner_distance: int = key(
        Whole(0, MAX_TEMPLATE_SIDE), "Cells of wall to keep between the door and a corner", 1
    )
    socket: str = key(Name(may_be_empty=True), "The door meets only doors with the same socket", "")
    use: str = key(Choice(DOOR_USES), "Whether the way from the start enters or leaves by the door", "any")
    floor: int | None = key(Whole(0, 7), "The one floor of a tall room that has the door, from 0", None)
    platform: str = key(Name(may_be_empty=True), "The platform that the door opens onto", "")


@dataclass(frozen=True, kw_only=True)
class Platform:
    """A part of a template's floor that lies higher than the rest, or as a pit lower."""

    outline: tuple[tuple[Point, ...], ...] = key(
        Rings(ListOf(_POINT, MAX_CORNERS), MAX_PLATFORM_OUTLINES),
        "Its corners in order, or two opposite ones; or several such outlines",
    )
    height: float = key(_HEIGHT, "Meters above the room's floor, or for a pit below zero")


@dataclass(frozen=True, kw_only=True)
class Template:
    """A shape that rooms or corridors can take."""

    outline: tuple[Point, ...] | None = key(ListOf(_POINT, 4096), "Corners of the floor, in order", None)
    size: Point | None = key(_SIZE, "Width and depth of a rectangular floor", None)
    max_size: Point | None = key(_SIZE, "The floor may be stretched up to this width and depth", None)
    holes: tuple[tuple[Point, ...], ...] = key(
        Rings(ListOf(_POINT, 4096), MAX_HOLES), "Outlines of courtyards and pillars within the floor", ()
    )
    transforms: tuple[str, ...] = key(
        Transforms(), "How the template may be turned and mirrored", TRANSFORM_SETS["rotate"]
    )
    weight: float = key(
        Number(0, 10_000),
        "How often the template is chosen, relative to the others. "
        "At 0 it is used only where nothing with a weight is allowed",
        1.0,
    )
    min_count: int = key(Whole(0, MAX_ROOMS), "Fewest rooms that must use it in one level", 0)
    max_count: int | None = key(Whole(1, 3 * MAX_ROOMS), "Most times that one level may use it", None)
    beside_itself: bool = key(Flag(), "Two connected rooms may both use this template", True)
    tags: tuple[str, ...] = key(_TAGS, "Words by which rooms can ask for the template", ())
    blockout: bool = key(Flag(), "Build a floor and walls for rooms that use this template", True)
    doors: tuple[DoorRule, ...] = key(ListOf(Table(DoorRule), 256), "Where doors may be", (DoorRule(),))
    elevation: float | None = key(_HEIGHT, "The elevation of rooms that state none, in meters", None)
    ceiling_height: float | None = key(_CEILING, "The same for their ceilings' height", None)
    style: str = key(Choice(STYLES), "The style of rooms that state none", STYLES[0])
    platforms: Mapping[str, Platform] = key(
        ByName(Table(Platform), MAX_PLATFORMS), "Daises, balconies and pits. Later ones cover earlier", {}
    )
    climb: str = key(Choice(CLIMBS), "What leads from one height to another inside the room", CLIMBS[0])
    railings: bool = key(Flag(), "Put railings where one could fall from a platform or into a pit", True)
    furnish: bool = key(
        Flag(), "The theme furnishes and lights its rooms around the template's own props", False
    )
    # Only a scene has props, so these are no keys: the floor that they take from the player, and the floor
    # under each with its bottom and top in meters.
    obstacles: BaseGeometry | None = field(default=None, compare=False)
    props: tuple[tuple[BaseGeometry, float, float], ...] = field(default=(), compare=False)

    @cached_property
    def ring(self) -> tuple[Point, ...]:
        """The corners, counterclockwise."""
        if self.size:
            width, depth = self.size
            return (0, 0), (width, 0), (width, depth), (0, depth)
        return tidy_ring(self.outline or ())

    @cached_property
    def hole_rings(self) -> tuple[tuple[Point, ...], ...]:
        """The corners of each hole, counterclockwise. Their order does not depend on how they were listed."""
        return tuple(sorted(map(tidy_ring, self.holes)))

    @cached_property
    def is_irregular(self) -> bool:
        """Whether props or slanted walls take a part of some cell."""
        rings = (self.ring, *self.hole_rings)
        return bool(self.obstacles) or any(any(map(is_slanted, walls(ring))) for ring in rings)


@dataclass(frozen=True, kw_only=True)
class Pin:
    """A template and a position that stay the same for every seed."""

    template: str = key(Name(), "The template to use")
    transform: str = key(Choice(TRANSFORMS), "How the template is turned and mirrored", "identity")
    offset: Point = key(_POINT, "Where the template's origin lies in the level", (0, 0))
    size: Point | None = key(
        _SIZE, "Its width and depth before it is turned, if it has a range", None, "stretched_to"
    )
    dressing_seed: int | None = key(Whole(0, MAX_SEED), "Takes the place of the spec's, for this room", None)


@dataclass(frozen=True, kw_only=True)
class CorridorPin(Pin):
    """The pin of a corridor or of stairs."""

    template: str = key(CorridorName(), "The template to use, or the form of a route or of stairs")
    path: tuple[Point, ...] = key(ListOf(_POINT, MAX_ROUTE), "The ends and bends of a routed corridor", ())
    climbs: tuple[tuple[float, float, float], ...] = key(
        ListOf(Triple(Number(-MAX_ROUTE, MAX_ROUTE), 0), 64),
        "The flights of a corridor that crosses others: from and to which cell along it, and meters of rise",
        (),
    )


@dataclass(frozen=True, kw_only=True)
class RoomPin(Pin):
    """The pin of a room, which may hold its doors too."""

    doors: Mapping[str, Segment] = key(
        ByName(Pair(_POINT, "[[3, 6], [3, 7]]"), MAX_ROOMS),
        "For a connected room, the ends of the door that leads to it, in level coordinates",
        {},
    )
    elevation: float | None = key(_HEIGHT, "The elevation that the seed gave it, in meters", None)
    ceiling_height: float | None = key(_CEILING, "The same for its ceiling's height", None)


@dataclass(frozen=True, kw_only=True)
class Room:
    """A room of the graph."""

    role: str = key(
        Name(may_be_empty=True),
        "What the room is for. It sets the color; start and goal end the main path",
        "",
    )
    templates: tuple[str, ...] | None = key(_TEMPLATE_NAMES, "Templates that the room may use", None)
    tags: tuple[str, ...] = key(_TAGS, "The room may use every template that has one of these tags", ())
    sketch: tuple[float, float] | None = key(
        Pair(Number(-1e6, 1e6, digits=17), "[1.5, -2]"), "Where the room is drawn, in any unit", None
    )
    pin: RoomPin | None = key(Table(RoomPin), "Keeps the room in one place for every seed", None)
    floor: int = key(Whole(-MAX_FLOOR, MAX_FLOOR), "The floor that the room stands on", 0)
    floors: int = key(Whole(1, 8), "How many floors tall the room is", 1)
    keys: tuple[str, ...] = key(ListOf(Name(), MAX_KEYS), "Keys that lie in the room", ())
    outline: tuple[Point, ...] | None = key(
        ListOf(_POINT, MAX_CORNERS), "Where its template's corners lie, for this room alone", None
    )
    dressing_variant: int = key(Whole(0, MAX_SEED), "Another number dresses this room alone anew", 0)
    elevation: float | None = key(_HEIGHT, "Meters above the height of its floor number", None)
    ceiling_height: float | None = key(_CEILING, "Meters from its own floor to its ceiling", None)
    style: str = key(Choice(STYLES), "Whether it is built or a cave; else as its template says", "")
    theme: str = key(Name(may_be_empty=True), "The theme that dresses it, whatever its role", "")
    supports: bool = key(Flag(), "Stand it on columns where nothing lies under it", False)

    @property
    def top(self) -> int:
        """The highest floor that the room takes up."""
        return self.floor + self.floors - 1


_UNKNOWN = Room()


@dataclass(frozen=True, kw_only=True)
class Connection:
    """A way between two rooms."""

    between: tuple[str, str] = key(Pair(Name(), '["gate", "vault"]'), "The two rooms to connect")
    corridors: tuple[str, ...] | None = key(
        _CORRIDOR_NAMES, "Corridor templates for this connection; an empty list is a direct door", None
    )
    pin: CorridorPin | None = key(
        Table(CorridorPin), "Keeps the corridor between two pinned rooms in one place", None
    )
    stairs: tuple[str, ...] = key(_STAIRS, "What may join the rooms, if they are on different floors", ())
    lock: str = key(Name(may_be_empty=True), "The key that opens the connection", "")
    one_way: bool = key(Flag(), "The connection leads only from its first room to its second", False)
    secret: bool = key(Flag(), "The connection is hidden", False)
    door: str = key(Choice(DOOR_KINDS), "What stands in the opening; else a plain doorway", "")
    width: int | None = key(Whole(1, 16), "Width in cells, in place of the door rules' own", None)
    theme: str = key(Name(may_be_empty=True), "The theme that dresses its corridor", "")
    style: str = key(Choice(STYLES), "Its corridor's style; else a tunnel if either room is a cave", "")
    climb: str = key(Choice(CLIMBS), "What leads between its rooms' heights; else whichever suits", "")
    ledge: bool = key(Flag(), "A one-way drop into the second room, with no way up", False)

    def __post_init__(self) -> None:
        if self.ledge:
            object.__setattr__(self, "one_way", True)


@dataclass(frozen=True, kw_only=True)
class Layout:
    """The settings of the search for a layout."""

    corridors: tuple[str, ...] = key(
        _CORRIDOR_NAMES, "Corridor templates for every connection that names none of its own", ()
    )
    min_room_distance: int = key(Whole(0, 64), "Least gap in cells between rooms with no direct door", 0)
    solver: str = key(Choice(("auto", "anneal")), "How to search for a layout", "auto")
    follow_sketch: bool = key(Flag(), "Lay the rooms out as they are drawn in the graph", False)
    budget: int | None = key(Whole(1, 10**9), "Search steps to take before giving up", None)
    stairs: tuple[str, ...] = key(_STAIRS, "What may join rooms on different floors", STAIRS[:2])
    route_length: tuple[int, int] = key(
        Pair(Whole(1, MAX_ROUTE), "[2, 30]"), "Least and most cells along a routed corridor", (1, MAX_ROUTE)
    )
    bounds: Point | None = key(
        Pair(Whole(1, 100_000), "[60, 40]"), "Width and depth that the level must stay within", None
    )
    compactness: float = key(Number(0, 1), "How strongly the rooms are drawn together", 0.0)
    bridges: bool = key(Flag(), "Routed corridors may cross above and below each other", False)
    height_variation: float = key(
        Number(0, 20), "Meters by which each seed may raise or sink a room, and raise its ceiling", 0.0
    )

    @property
    def box(self) -> Box | None:
        """The bounds, which are centered on the origin."""
        if not self.bounds:
            return None
        width, depth = self.bounds
        return -(width // 2), -(depth // 2), width - width // 2, depth - depth // 2


@dataclass(frozen=True, kw_only=True)
class Build(Slabs):
    """The sizes of a dungeon's blockout."""

    door_height: float = key(Number(0.1, 100), "From the floor to the lintel, in meters", 2.6)
    lights: bool = key(Flag(), "Hang plain lamps in the rooms that no theme lights", False)

    @property
    def floor_height(self) -> float:
        """The height from one floor to the next, in meters."""
        return self.wall_height + self.floor_thickness


@dataclass(frozen=True, kw_only=True)
class Caves:
    """The look of caves and tunnels."""

    roughness: float = key(Number(0, 1), "How uneven the rock is", 0.6)
    resolution: float = key(Number(0.1, 10), "About how long the edges of its faces are, in meters", 0.7)
    triangles: int = key(Whole(500, 200_000), "Most triangles in one cave or tunnel", 6000)


@dataclass(frozen=True, kw_only=True)
class Spec(SpecFile):
    """A dungeon as the artist describes it. Get one from `load` or `parse`; its attributes are private."""

    layout: Layout = key(Table(Layout), "How rooms are laid out", Layout())
    build: Build = key(Table(Build), "Sizes of the blockout", Build())
    caves: Caves = key(Table(Caves), "The look of caves", Caves())
    templates: Mapping[str, Template] = key(ByName(Table(Template), MAX_TEMPLATES), "Room shapes", {})
    rooms: Mapping[str, Room] = key(ByName(Table(Room), MAX_ROOMS), "The rooms of the level", {})
    connections: tuple[Connection, ...] = key(
        ListOf(TableOrValue(Connection, "between"), 3 * MAX_ROOMS),
        "Pairs of rooms with a way between them",
        (),
    )
    used_up: tuple[str, ...] = key(ListOf(Name(), MAX_KEYS), "Keys of which each opens just one lock", ())
    recipe: Recipe | None = key(Table(Recipe), "Makes a new graph of rooms for each seed", None)
    themes: Mapping[str, Theme] = key(ByName(Table(Theme), 64), "Pieces of the kit to dress rooms with", {})
    groups: Mapping[str, tuple[Member, ...]] = key(ByName(GROUP, 256), "Pieces that are placed together", {})
    spawns: Mapping[str, SpawnRule] = key(ByName(Table(SpawnRule), 64), "Rules for enemies and loot", {})
    dressing_seed: int = key(Whole(0, MAX_SEED), "Picks the variants and interiors, and leaves the layout", 0)
    # No key: the themes of the recipe from which its graph has grown. Some may have got no room.
    grown_themes: tuple[str, ...] = field(default=(), compare=False)

    def corridors_of(self, connection: Connection) -> tuple[str, ...]:
        """The corridor templates that a connection may use. Stairs and routed corridors have none."""
        names = self._asked_for(connection)
        return () if not names or ROUTED in names or self.stairs_of(connection) else names

    def is_routed(self, connection: Connection) -> bool:
        """Whether a connection gets a routed corridor."""
        return ROUTED in self._asked_for(connection) and not self.stairs_of(connection)

    def stairs_of(self, connection: Connection, story: float | None = None) -> tuple[str, ...]:
        """The kinds of stairs that a connection may use. There are none if its rooms share a floor.

        A trapdoor takes no space between the rooms, so it serves only where nothing else is allowed. Given
        the meters from floor to floor, stairs that would pass too low over themselves are left out if others
        remain.
        """
        first, second = self.door_floors(connection)
        if first == second:
            return ()
        allowed = connection.stairs or self.layout.stairs or STAIRS[:2]
        if story is not None and story < self.least_story and "straight" in allowed:
            return ("straight",)
        return tuple(it for it in STAIRS if it in allowed and it != TRAPDOOR) or (TRAPDOOR,)

    @property
    def least_story(self) -> float:
        """The least height from floor to floor in stairs that pass over themselves, in meters."""
        least = (
            max(self.build.door_height, self.player.clear_height) + self.build.floor_thickness + STEP_HEIGHT
        )
        return min(least, self.build.floor_height) - 1e-4

    def has_trapdoor(self, connection: Connection) -> bool:
        """Whether a connection is a hole in the floor of its upper room."""
        return TRAPDOOR in self.stairs_of(connection)

    def door_floors(self, connection: Connection) -> tuple[int, int]:
        """The floor of the door at each end of a connection.

        That is the lowest floor that the rooms share, or else each room's nearest to the other.
        """
        if (ends := connection.between) not in self._door_floors:
            a, b = self.rooms.get(ends[0], _UNKNOWN), self.rooms.get(ends[1], _UNKNOWN)
            lowest = max(a.floor, b.floor)
            self._door_floors[ends] = min(lowest, a.top), min(lowest, b.top)
        return self._door_floors[ends]

    @cached_property
    def _door_floors(self) -> dict[tuple[str, str], tuple[int, int]]:
        return {}

    def _asked_for(self, connection: Connection) -> tuple[str, ...]:
        return self.layout.corridors if connection.corridors is None else connection.corridors

    def templates_of(self, room: Room) -> tuple[str, ...]:
        """The templates that a room asks for, by list or by tag, or else all that are not corridors."""
        if not room.tags:
            return self._room_templates if room.templates is None else room.templates
        tagged = [name for name, it in self.templates.items() if set(it.tags) & set(room.tags)]
        return (*(room.templates or ()), *tagged)

    @cached_property
    def ways(self) -> dict[frozenset[str], Connection]:
        """The connections, by the rooms that they join."""
        return {frozenset(it.between): it for it in self.connections}

    @property
    def pieces(self) -> set[str]:
        """The pieces of the kit that it names."""
        used = (
            name
            for theme in self.themes.values()
            for slot, entry in theme.entries()
            for name in self.pieces_behind(slot, entry.piece)
        )
        return {*used, *(name for rule in self.spawns.values() for name in rule.pieces)}

    def pieces_behind(self, slot: str, name: str) -> list[str]:
        """The kit's pieces that a name in a theme's slot stands for: a group's members, or else itself."""
        return [it.piece for it in self.groups[name]] if slot in FURNITURE and name in self.groups else [name]

    @cached_property
    def named_themes(self) -> set[str]:
        """The themes that rooms, connections and a recipe ask for by name."""
        named = {it.theme for it in self.rooms.values()}.union(it.theme for it in self.connections)
        return named.union(self.recipe.themes if self.recipe else self.grown_themes) - {""}

    @cached_property
    def states_heights(self) -> bool:
        """Whether any room may have another height than its floor number gives it."""
        shapes: list[Room | Template | RoomPin] = [*self.rooms.values(), *self.templates.values()]
        shapes += (it.pin for it in self.rooms.values() if it.pin)
        return bool(
            self.layout.height_variation
            or any(it.elevation or it.ceiling_height for it in shapes)
            or any(it.platforms for it in self.templates.values())
        )

    @cached_property
    def _room_templates(self) -> tuple[str, ...]:
        corridors = set(self.layout.corridors).union(*(it.corridors or () for it in self.connections))
        return tuple(name for name in self.templates if name not in corridors)
