"""The spec that a dungeon in the scene stands for. Taking it changes nothing in the scene."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any

from bpy.types import Object
from mathutils import Vector

from ...generator import Diagnostic, GenerationError, Spec, check
from ...generator.common.diagnostics import errors_in, quote
from ...generator.common.plane import length
from ...generator.common.steps import Steps, Stepwise
from ...generator.dungeon.dressing.themes import theme_problems
from ...generator.dungeon.props_and_fixtures import Fixtures
from ...generator.dungeon.recipes.graphs import with_graph
from ...generator.dungeon.recipes.spec import SMALL_KEY
from ...generator.dungeon.spec import ROUTED, STAIRS, Build, Caves
from ...generator.dungeon.stretching import size_of
from ...generator.schema.values import Rejected
from ..common.evaluation import evaluated
from ..common.names import split_tags
from ..kits.loading import kit_warnings
from ..kits.pieces import Pieces, read_pieces
from ..levels.properties import unit_of, unit_warnings
from ..sync.art.library import Library
from .assets import read_assets
from .dressing.themes import stray_pieces, themes_data, used_pieces
from .graph.from_spec import follows_recipe, graph_from
from .graph.mesh import read_graph
from .graph.model import CONNECTION_LOOKS, FORM_NUMBERS, ROOM_HEIGHTS, Connection, Graph, Pin, Room
from .parsing import parsed
from .properties import Dungeon, Template, dungeon_of
from .spawns.data import spawn_entries, spawns_data
from .templates.floor_meshes import FloorMesh, platform_name, platforms_of, read_floor_mesh
from .templates.obstacles import with_obstacles

Data = dict[str, Any]


@dataclass
class DungeonSnapshot:
    """A dungeon as it was read from the scene. With an error among its `problems` there is no spec."""

    graph: Graph
    floors: dict[str, FloorMesh] = field(default_factory=dict)
    problems: list[Diagnostic] = field(default_factory=list)
    spec: Spec | None = None
    pieces: Pieces = field(default_factory=Pieces)
    library: Library = field(default_factory=lambda: Library({}, {}))
    fixtures: Fixtures = field(default_factory=Fixtures)

    def valid_spec(self) -> Spec:
        """Its spec. Raises `GenerationError` if it has none."""
        if not self.spec:
            raise GenerationError(self.problems)
        return self.spec


@Stepwise
def take_snapshot(
    obj: Object,
    graph: Graph | None = None,
    seed: int | None = None,
    dressing_seed: int | None = None,
    as_drawn: bool = False,
) -> Steps[DungeonSnapshot]:
    """Reads a dungeon. The graph and the seeds that are given take the place of its own.

    `as_drawn` takes a recipe's graph for the artist's own.
    """
    dungeon = dungeon_of(obj)
    snapshot = DungeonSnapshot(
        graph or read_graph(obj), problems=unit_warnings(obj) + kit_warnings(dungeon.kit)
    )
    yield
    _read_floors(dungeon, snapshot)
    yield
    has_recipe = not as_drawn and follows_recipe(obj, snapshot.graph)
    data = _spec_data(obj, snapshot, has_recipe) | {"seed": dungeon.seed if seed is None else seed}
    data["dressing_seed"] = dungeon.dressing_seed if dressing_seed is None else dressing_seed
    if dungeon.themes or any(it.piece for it in spawn_entries(dungeon)):
        snapshot.pieces = yield from read_pieces.steps(used_pieces(dungeon), unit_of(obj))
        data |= themes_data(dungeon, snapshot.pieces)
    snapshot.library, snapshot.fixtures = read_assets(dungeon, snapshot.floors, snapshot.pieces)
    yield
    try:
        data["spawns"] = spawns_data(dungeon, snapshot.pieces)
        spec = with_obstacles(parsed(data), snapshot.library)
        yield
        if spec.recipe:
            snapshot.graph = graph_from(with_graph(spec, spec.seed), None, dungeon)
        snapshot.problems += (
            *stray_pieces(dungeon, snapshot.pieces),
            *theme_problems(spec, snapshot.pieces.shapes),
        )
        if errors_in(snapshot.problems):
            raise GenerationError(check(spec))
        snapshot.spec = spec
    except GenerationError as error:
        snapshot.problems += [it for it in error.diagnostics if it.code != "no-outline"]
    return snapshot


def with_edited_graph(obj: Object, snapshot: DungeonSnapshot) -> DungeonSnapshot:
    """A snapshot whose spec follows its graph again. Nothing else of the scene is read."""
    data = _spec_data(obj, snapshot, has_recipe=False)
    spec = parsed({key: data[key] for key in ("rooms", "connections")})
    return replace(
        snapshot, spec=replace(snapshot.valid_spec(), rooms=spec.rooms, connections=spec.connections)
    )


def _read_floors(dungeon: Dungeon, snapshot: DungeonSnapshot) -> None:
    with evaluated(it.floor for it in dungeon.templates if it.floor) as objects:
        for template in dungeon.templates:
            try:
                if not template.floor:
                    raise Rejected("The template has no floor.", "Pick a floor mesh, or remove the template.")
                floor = read_floor_mesh(
                    template, objects[template.floor], round(dungeon.cell_size, 3), unit_of(dungeon.id_data)
                )
                snapshot.floors[template.name] = floor
                snapshot.problems += _floor_warnings(template, floor)
            except Rejected as fault:
                name = template.name
                snapshot.problems.append(
                    Diagnostic("bad-floor", ("templates", name), fault.message, fault.fix, (), (name,))
                )


def _floor_warnings(template: Template, floor: FloorMesh) -> Iterator[Diagnostic]:
    def warning(code: str, message: str, fix: str) -> Diagnostic:
        return Diagnostic(code, ("templates", template.name), message, fix, (), (template.name,), "warning")

    # A deleted object lingers while something points to it.
    if template.floor and not (template.floor.users_collection or template.floor.library):
        message = f"The floor of {quote(template.name)} was deleted, but rooms are still made from it."
        yield warning("deleted-floor", message, "Remove the template from the list, or pick another floor.")
    if floor.strays:
        message = f"The floor of {quote(template.name)} is up to {floor.footprint.worst_miss:.2f} m off the "
        message += f"grid at {len(floor.strays)} of its corners, which were snapped."
        yield warning("off-grid", message, "Make its walls whole cells long, or change the cell size.")
    if floor.footprint.has_unusable_holes:
        message = f"The floor of {quote(template.name)} has a hole too small or too near its edge."
        yield warning(
            "floor-hole", message, "It is left out. Make it whole cells and a cell clear of the edge."
        )
    if template.blockout and (
        floor.footprint.is_uneven or (template.is_corridor and floor.footprint.platforms)
    ):
        message = f"The floor of {quote(template.name)} has heights that are not built as they are modeled."
        fix = "Make each cell level, and a corridor level throughout. Steps and ramps are made for you."
        yield warning("floor-height", message, fix)
    for rule, stretches in zip(template.doors, floor.marked, strict=True):
        if rule.attribute and not any(length(it) >= rule.width for it in stretches):
            message = (
                f"{quote(template.name)} has no marked wall edge with room for a door {rule.width} wide."
            )
            yield warning("no-doorway", message, "Mark edges on the outline, or remove that door rule.")


def _spec_data(obj: Object, snapshot: DungeonSnapshot, has_recipe: bool) -> Data:
    dungeon, graph = dungeon_of(obj), snapshot.graph
    names = {it.number: it.name for it in dungeon.templates}
    is_routed = dungeon.use_corridors and dungeon.route_corridors
    corridors = [it.name for it in dungeon.templates if it.is_corridor and it.by_default]
    corridors = corridors if dungeon.use_corridors and not is_routed else []
    connections = sorted(graph.connections, key=lambda connection: connection.numbers)
    themes = {it.number: it.name for it in dungeon.themes if it.number}
    connection_data = [
        _connection_data(it, names, is_routed) | {"theme": themes.get(it.theme)} for it in connections
    ]
    # A spec takes every template for a room that no connection uses, so it must be told of other corridors.
    in_use = set(corridors).union(*(it["corridors"] or () for it in connection_data)) - {ROUTED}
    is_implied = in_use == {it.name for it in dungeon.templates if it.is_corridor}
    any_room = None if is_implied else [it.name for it in dungeon.templates if not it.is_corridor]
    as_seen = obj.matrix_world.to_3x3() * unit_of(obj)
    rooms: dict[str, Data] = {
        room.name: _room_data(room, names, any_room)
        | {"sketch": (as_seen @ Vector(room.position))[:2], "theme": themes.get(room.theme)}
        for room in graph.in_order()
    }
    for connection in connections:
        for end, other in ((connection.a, connection.b), (connection.b, connection.a)):
            if (pin := rooms[end.name]["pin"]) and end.number in connection.doors:
                pin.setdefault("doors", {})[other.name] = connection.doors[end.number]
    # A recipe's rooms take every template that is in the spec and not in use as a corridor.
    templates = [it for it in dungeon.templates if not (has_recipe and it.is_corridor) or it.name in in_use]
    used_up = split_tags(dungeon.used_up)
    # A graph that a recipe drew keeps its small keys when the artist takes it over.
    has_grown = not has_recipe and (dungeon.recipe.small_keys or dungeon.recipe.most_small_keys)
    if has_grown and SMALL_KEY not in used_up and any(it.lock == SMALL_KEY for it in connections):
        used_up += (SMALL_KEY,)
    return {
        "layout": {
            "corridors": [ROUTED] if is_routed else corridors,
            "stairs": [it for it in STAIRS if it in dungeon.stairs] or None,
            "route_length": (dungeon.shortest_route, dungeon.longest_route),
            "bounds": dungeon.bounds[:] if dungeon.use_bounds else None,
            "compactness": dungeon.compactness,
            "min_room_distance": dungeon.min_room_distance,
            "solver": dungeon.solver,
            "follow_sketch": dungeon.follow_sketch,
            "budget": dungeon.budget or None,
            "bridges": dungeon.bridges,
            "height_variation": dungeon.height_variation,
        },
        "caves": {key.name: getattr(dungeon.caves, key.name) for key in fields(Caves)},
        "build": {key.name: getattr(dungeon, key.name) for key in fields(Build)},
        "used_up": used_up,
        "player": dungeon.player.data(),
        "templates": {it.name: _template_data(it, snapshot.floors.get(it.name)) for it in templates},
        **(
            {"recipe": dungeon.recipe.data()}
            if has_recipe
            else {"rooms": rooms, "connections": connection_data}
        ),
    }


def _template_data(template: Template, floor: FloorMesh | None) -> Data:
    doors: list[Data] = []
    for rule, stretches in zip(template.doors, floor.marked if floor else (), strict=False):
        kind = {"socket": rule.socket, "use": rule.use, "floor": rule.floor if rule.floor >= 0 else None}
        kind["platform"] = platform_name(rule.platform) if rule.platform and not rule.attribute else None
        if not rule.attribute:
            width = rule.width if rule.width > 1 else None
            doors.append({"width": width, "corner_distance": rule.corner_distance, **kind})
        for low, high in (it for it in stretches if length(it) >= rule.width):
            width = rule.width if rule.width < length((low, high)) else None
            doors.append({"from": low, "to": high, "width": width, **kind})
    return {
        "outline": floor.footprint.ring if floor else None,
        "holes": floor.footprint.holes if floor else None,
        "max_size": _max_size(template, floor),
        "transforms": list(template.chosen_transforms)
        if template.transforms == "chosen"
        else template.transforms,
        "weight": template.weight,
        "max_count": template.max_count or None,
        "beside_itself": template.beside_itself,
        "tags": split_tags(template.tags),
        "blockout": template.blockout,
        "doors": doors,
        "elevation": template.elevation if template.use_elevation else None,
        "ceiling_height": template.ceiling_height or None,
        "platforms": {name: asdict(it) for name, it in platforms_of(template, floor).items()}
        if floor
        else None,
        **{key: getattr(template, key) for key in ("style", "climb", "railings", "min_count", "furnish")},
    }


def _max_size(template: Template, floor: FloorMesh | None) -> tuple[int, ...] | None:
    """Along an axis on which the setting is 0, the floor keeps its size."""
    if not (any(template.max_size) and floor and floor.footprint.ring):
        return None
    return tuple(
        most or own for most, own in zip(template.max_size, size_of(floor.footprint.ring), strict=True)
    )


def _listed(numbers: frozenset[int] | None, names: Mapping[int, str]) -> list[str] | None:
    return None if numbers is None else [name for number, name in names.items() if number in numbers]


def _pin_data(pin: Pin | None, names: Mapping[int, str]) -> Data | None:
    if not pin or pin.template not in names:
        return None
    stated = {
        key: it for key, it in pin._asdict().items() if it not in ((), None) and key not in ("size", "yields")
    }
    return stated | {"template": names[pin.template], "stretched_to": pin.size}


def _room_data(room: Room, names: Mapping[int, str], any_room: list[str] | None) -> Data:
    templates = any_room if room.templates is None and not room.tags else _listed(room.templates, names)
    own = {
        key: getattr(room, key)
        for key in ("role", "tags", "floor", "floors", "keys", "outline", "dressing_variant")
    }
    own |= {key: it for key in ROOM_HEIGHTS if (it := getattr(room, key)) != ""}
    return own | {"templates": templates, "pin": _pin_data(room.pin, names)}


def _connection_data(connection: Connection, names: Mapping[int, str], routes_by_default: bool) -> Data:
    """A corridor's pin counts only while the connection is of the kind that was locked."""
    is_routed = connection.is_routed or (routes_by_default and connection.corridors is None)
    forms = STAIRS if connection.has_stairs else (ROUTED,) if is_routed else ()
    return {
        "between": [it.name for it in connection.ends],
        "corridors": [ROUTED] if connection.is_routed else _listed(connection.corridors, names),
        "pin": _pin_data(connection.pin, {FORM_NUMBERS[it]: it for it in forms} or names),
        "stairs": connection.stairs if connection.has_stairs else (),
        "lock": connection.lock,
        "one_way": bool(connection.source),
        "secret": connection.is_secret,
        **{key: it for key in CONNECTION_LOOKS if (it := getattr(connection, key))},
        "ledge": connection.ledge and bool(connection.source),
    }
