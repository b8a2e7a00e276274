"""A well-formed spec, compiled for the solvers. Rooms and connections are numbered."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from ...common.plane import Point, Segment, length, lies_on, transformed
from ..checks.templates import holes_fault
from ..clearance import opening_of, passable_stretches
from ..door_rules import Stretch, stretches_of
from ..flow import Flow
from ..heights.corridors import most_rise_in
from ..heights.sills import Heights
from ..level import Climbs
from ..spec import DOOR_USES, Connection, Pin, Room, Spec, Template
from ..stretching import Ring, outline_at, size_of, sizes_of, stretched
from .shapes import Shape, TemplateShapes, Way, door_kinds, shapes_of, sorts_for
from .spaces import Passage, Spaces, direct
from .stairs import Climb, flight_cells, galleries, lane_cells, stairwell

_PassageKey = tuple[tuple[TemplateShapes, ...], Way, bool]
_ANY_WAY = Way()


class Pinned(NamedTuple):
    """A shape that a pin holds, with its bounds starting at (x, y)."""

    shape: Shape
    x: int
    y: int


@dataclass(eq=False, slots=True)
class Edge:
    """A connection between rooms `a` and `b`; `index` is its place in the spec.

    `passages` and `floors` are by room: the way from it, and the floor of its door. `pinned_doors` holds,
    for an end whose door is pinned, that room's shape with no other door. `sills` are the heights of its
    corridor's two ends in meters, and `mask` has the slices of height that this takes up.
    """

    index: int
    a: int
    b: int
    passages: dict[int, Passage]
    floors: dict[int, int]
    is_routed: bool
    pinned_doors: dict[int, Shape]
    sills: tuple[float, float]
    mask: int
    pinned_corridor: Pinned | None = None
    pinned_path: tuple[Point, ...] = ()
    pinned_climbs: Climbs = ()

    @property
    def passage(self) -> Passage:
        """The way from room `a` to room `b`."""
        return self.passages[self.a]

    @property
    def rise(self) -> float:
        """By how many meters its corridor rises from room `a` to room `b`."""
        return round(self.sills[1] - self.sills[0], 3)


class Problem:
    """A spec as the solvers read it: the templates that each room may use, and the edges between rooms.

    `links` leaves out the routed connections, which do not limit where a room lies. `all_links` has them.
    If it `minds_player`, a template that has any door that the player can use gets no other, galleries
    are wide, and narrow switchbacks are avoided. A part of a dungeon is given the `flow` of the whole.
    """

    def __init__(self, spec: Spec, minds_player: bool = True, flow: Flow | None = None) -> None:
        self.spec, self.box, self._minds_player = spec, spec.layout.box, minds_player
        self.lane = lane_cells(spec, minds_player)
        self.names, self.rooms = list(spec.rooms), list(spec.rooms.values())
        self.flow = flow or Flow(spec.rooms, spec.connections)
        self.templates: dict[str, TemplateShapes] = {}
        self._template_order = {name: index for index, name in enumerate(spec.templates)}
        self._passages = dict[_PassageKey, Passage]()
        self.heights = Heights(spec)
        self._widths = sorted({it.width for it in spec.connections if it.width})
        self._rises: dict[tuple[TemplateShapes, str], float] = {}
        self._lists: dict[tuple[str, ...], tuple[TemplateShapes, ...]] = {}
        self._stretched: dict[tuple[str, Ring], TemplateShapes | None] = {}
        self._stairs: dict[object, TemplateShapes] = {}
        # The switchbacks that are too narrow for an engine's navigation mesh, with their width in meters.
        self.tight_stairs: dict[TemplateShapes, float] = {}
        self._climbs: dict[object, Climb | None] = {}
        self._is_directed = any(
            rule.use != "any" for template in spec.templates.values() for rule in template.doors
        )
        self._has_door_floors = any(
            rule.floor is not None for template in spec.templates.values() for rule in template.doors
        )
        self._has_sorts = bool(self._widths or self._has_door_floors or spec.states_heights)
        self.masks = [self.heights.mask(self.heights.spans[name]) for name in self.names]
        # What each room asks for, and of those what has enough doors and space for its stairs.
        self.wanted = list(map(self._wanted, self.rooms))
        self.pins = {
            index: _pinned(self.wanted[index][0], room.pin)
            for index, room in enumerate(self.rooms)
            if room.pin
        }
        number = {name: index for index, name in enumerate(self.names)}
        edges = (self._edge(index, it, number) for index, it in enumerate(spec.connections))
        # Sorted by room, so that the order in which connections are listed does not change the level.
        self.edges = sorted(edges, key=lambda edge: (edge.a, edge.b))
        self.routed = [edge for edge in self.edges if edge.is_routed]
        self.all_links: list[list[tuple[int, Edge]]] = [[] for _ in self.rooms]
        for edge in self.edges:
            self.all_links[edge.a].append((edge.b, edge))
            self.all_links[edge.b].append((edge.a, edge))
        self.links = [[link for link in links if not link[1].is_routed] for links in self.all_links]
        self.neighbors = [[other for other, _ in links] for links in self.all_links]
        self._usable: dict[object, list[TemplateShapes]] = {}
        self.choices = list(map(self._choices, range(len(self.rooms))))
        self.weights = [[template.weight for template in templates] for templates in self.choices]
        # The template that a room cannot do without, whatever its size.
        self.needed = [it[0].family if it and it[0].family is it[-1].family else None for it in self.choices]
        corridors = [template for templates, *_ in self._passages for template in templates]
        self.longest_side = _longest_side(
            [*self.templates.values(), *filter(None, self._stretched.values()), *corridors]
        )
        gap = spec.layout.min_room_distance
        # Between a room that is placed freely and all others.
        self.clearance = max(gap, (spec.layout.route_length[0] + 1) // 2) if self.routed else gap
        self.spaces = Spaces(self.longest_side, max(_longest_side(corridors), self.clearance), gap)

    @property
    def is_narrowed(self) -> bool:
        """Whether minding the player rules anything out."""
        is_wider = bool(self._climbs) and self.lane != lane_cells(self.spec, is_ample=False)
        templates = *self.templates.values(), *filter(None, self._stretched.values())
        has_fewer_doors = any(it.stretches != stretches_of(it.stated) for it in templates)
        return is_wider or has_fewer_doors or bool(self.tight_stairs)

    @cached_property
    def must_cross(self) -> bool:
        """Whether some floor cannot be laid out without a bridge."""
        if not self.spec.layout.bridges:
            return False
        import networkx as nx

        floors = {it.floors[it.a] for it in self.routed}
        flat = ([(it.a, it.b) for it in self.edges if set(it.floors.values()) == {own}] for own in floors)
        return not all(nx.is_planar(nx.Graph(it)) for it in flat)

    def passage(self, corridors: Sequence[TemplateShapes], way: Way, may_overlap: bool = False) -> Passage:
        """The passage with these corridors. Equal ones are shared, since boards are cached by passage."""
        if not corridors:
            return direct(way)
        if (key := (tuple(corridors), way, may_overlap)) not in self._passages:
            self._passages[key] = Passage(*key)
        return self._passages[key]

    def most_rise(self, corridor: TemplateShapes, climb: str) -> float:
        """How many meters a corridor can climb."""
        if (corridor, climb) not in self._rises:
            self._rises[corridor, climb] = most_rise_in(self.spec, corridor.stated, climb)
        return self._rises[corridor, climb]

    def template_at(self, name: str, size: Point | None) -> TemplateShapes:
        """A template at a size, or at its own."""
        family = self._template(name)
        if not size or size == size_of(family.stated.ring):
            return family
        return self._with_outline(name, outline_at(family.stated, size)) or family

    def door_needs(self, room: int) -> dict[str, int]:
        """The most doors that a room has on one floor: of any use, and of those entrances and exits."""
        links = self.all_links[room]
        if not self._is_directed and self.rooms[room].floors == 1:
            return {"any": len(links)}
        needs = dict.fromkeys(DOOR_USES, 0)
        for floor in {edge.floors[room] for _, edge in links}:
            ways = [edge.passages[room].way.direction for _, edge in links if edge.floors[room] == floor]
            here = {"any": len(ways), "entrance": ways.count(-1), "exit": ways.count(1)}
            needs = {use: max(needs[use], here[use]) for use in needs}
        return needs

    def lacks(self, room: int, template: TemplateShapes) -> str:
        """Why the room cannot use the template: the use of which it has too few doors, or "stairs".

        It is "sort" if no door has the width, floor or platform that one of its connections asks for.
        """
        for use, count in self.door_needs(room).items():
            if template.capacity_for(use) < count:
                return use
        for _, edge in self.all_links[room] if self._has_sorts else ():
            if not door_kinds(template.shapes[:1], edge.passages[room].way):
                return "sort"
        return "stairs" if self.rooms[room].floors > 1 and self.climb(room, template) is None else ""

    def climb(self, room: int, template: TemplateShapes) -> Climb | None:
        """The galleries and stairs of a tall room."""
        own = self.rooms[room]
        walked = (edge for _, edge in self.all_links[room] if not self._is_dropped_into(room, edge))
        count = max((edge.floors[room] - own.floor for edge in walked), default=0)
        if (key := (template, count, own.floors)) not in self._climbs:
            self._climbs[key] = galleries(
                template.stated,
                template.boxes,
                count,
                own.floors,
                self.lane,
                flight_cells(self.spec, self.spec.build.floor_height),
            )
        return self._climbs[key]

    def _choices(self, room: int) -> list[TemplateShapes]:
        """The templates that a room wants and can use. Rooms that ask the same of them share the list."""
        wanted, is_special = self.wanted[room], self._has_sorts or self.rooms[room].floors > 1
        if (key := room if is_special else (wanted, *self.door_needs(room).values())) not in self._usable:
            self._usable[key] = _with_weight([it for it in wanted if not self.lacks(room, it)])
        return self._usable[key]

    def _is_dropped_into(self, room: int, edge: Edge) -> bool:
        connection = self.spec.connections[edge.index]
        return connection.ledge and connection.between[1] == self.names[room] and not edge.passage.stacked

    def _edge(self, index: int, connection: Connection, number: Mapping[str, int]) -> Edge:
        spec, pin = self.spec, connection.pin
        ends = [number[name] for name in connection.between]
        (a, b), floors = sorted(ends), dict(zip(ends, spec.door_floors(connection), strict=True))
        sills = self.heights.sills(connection)
        sills = sills if a == ends[0] else sills[::-1]
        doors = self._pinned_doors(a, b, connection.width or 0) if self.pins else {}
        rise, way = floors[b] - floors[a], self._way(connection, ends, floors[a] != floors[b])
        if rise and not way.is_trapdoor:
            shapes = ([doors[it]] if it in doors else shapes_of(self.wanted[it]) for it in (a, b))
            kinds = set.intersection(*map(door_kinds, shapes, (way, way.back)))
            # Stairs that would not rise are refused by a check.
            story = round(max((sills[1] - sills[0]) / rise, 0.01), 6)
            corridors = [
                self._stairwell(form, width, socket, abs(rise), story, rise * way.direction > 0)
                for form in spec.stairs_of(connection, story)
                for width, socket in sorted(kinds) or [(way.width or 1, "")]
            ]
            if self._minds_player and not pin:
                corridors = [it for it in corridors if it not in self.tight_stairs] or corridors
        else:
            corridors = list(self._templates(spec.corridors_of(connection)))
            if climbed := round(abs(sills[1] - sills[0]), 3):
                corridors = [
                    it for it in corridors if self.most_rise(it, connection.climb) >= climbed
                ] or corridors
        chosen = [template for template in corridors if template.name == pin.template][:1] if pin else []
        if chosen and pin and pin.size and not rise:
            chosen = [self.template_at(pin.template, pin.size)]
        if corridors:
            corridors = chosen or _with_weight([it for it in corridors if it.capacity >= 2] or corridors)
        may_overlap = bool(rise) and not self.masks[a] & self.masks[b]
        there = self.passage(corridors, way, may_overlap)
        passages = {a: there, b: there if way is _ANY_WAY else self.passage(corridors, way.back, may_overlap)}
        mask = self.heights.mask(self.heights.span_of(connection))
        edge = Edge(index, a, b, passages, floors, spec.is_routed(connection), doors, sills, mask)
        if pin:
            edge.pinned_corridor = _pinned(chosen[0], pin) if chosen else None
            edge.pinned_path = pin.path if edge.is_routed else ()
            edge.pinned_climbs = tuple((round(start), round(stop), rise) for start, stop, rise in pin.climbs)
        return edge

    def _pinned_doors(self, a: int, b: int, width: int) -> dict[int, Shape]:
        return {
            end: _with_one_door(self.wanted[end][0], held, door, width)
            for end, other in ((a, b), (b, a))
            if (held := self.rooms[end].pin) and (door := held.doors.get(self.names[other]))
        }

    def _way(self, connection: Connection, ends: list[int], has_stairs: bool) -> Way:
        """What a connection asks of its doors, seen from the room with the lesser number."""
        if not (self._is_directed or has_stairs or self._has_sorts):
            return _ANY_WAY
        direction = 0
        if self._is_directed or has_stairs:
            direction = 1 if self.flow.direction(connection)[0] == connection.between[0] else -1
        way = Way(direction, is_trapdoor=has_stairs and self.spec.has_trapdoor(connection))
        if self._has_sorts:
            width = connection.width or 0
            here, there = (
                sorts_for(
                    end.floor - self.rooms[room].floor if self._has_door_floors else -1, end.platform, width
                )
                for room, end in zip(ends, self.heights.ends(connection), strict=True)
            )
            way = way._replace(width=width, here=here, there=there)
        return way if ends[0] < ends[1] else way.back

    def _stairwell(
        self, form: str, width: int, socket: str, rise: int, story: float, leads_up: bool
    ) -> TemplateShapes:
        if (key := (form, width, socket, rise, story, leads_up)) not in self._stairs:
            self._stairs[key] = TemplateShapes(form, *stairwell(*key, self.spec))
            opening = opening_of(self.spec, width)
            if form == "switchback" and opening < self.spec.player.ample_winding_width:
                self.tight_stairs[self._stairs[key]] = opening
        return self._stairs[key]

    def _template(self, name: str) -> TemplateShapes:
        if name not in self.templates:
            stated = self.spec.templates[name]
            template = self.templates[name] = self._shapes_of(name, stated)
            if stated.max_size:
                template.weight = max(template.weight // len(sizes_of(stated)), 1)
        return self.templates[name]

    def _shapes_of(self, name: str, stated: Template) -> TemplateShapes:
        def passable(width: int) -> list[Stretch]:
            return passable_stretches(self.spec, stated, width) if self._minds_player else []

        widened = [it for width in self._widths for it in passable(width) or stretches_of(stated, width)]
        return TemplateShapes(name, stated, None, passable(0), [it for it in widened if it.is_widened])

    def _templates(self, names: tuple[str, ...]) -> tuple[TemplateShapes, ...]:
        """These templates, each at all the sizes that are drawn from."""
        if names not in self._lists:
            ordered = map(self._template, sorted(set(names), key=self._template_order.__getitem__))
            self._lists[names] = tuple(sized for it in ordered for sized in self._at_all_sizes(it))
        return self._lists[names]

    def _at_all_sizes(self, family: TemplateShapes) -> list[TemplateShapes]:
        if not family.stated.max_size:
            return [family]
        return [self.template_at(family.name, size) for size in sizes_of(family.stated)]

    def _wanted(self, room: Room) -> tuple[TemplateShapes, ...]:
        names = (room.pin.template,) if room.pin else self.spec.templates_of(room)
        if room.outline:
            own = (
                self._with_outline(it.name, room.outline) for it in self._templates(names) if it.family is it
            )
            return tuple(filter(None, own))
        if room.pin:
            return (self.template_at(room.pin.template, room.pin.size),)
        return self._templates(names)

    def _with_outline(self, name: str, outline: Ring) -> TemplateShapes | None:
        family = self._template(name)
        if (name, outline) not in self._stretched:
            stated, found = stretched(family.stated, outline), None
            if stated is family.stated:
                found = family
            elif stated and stated.blockout and not holes_fault(stated):
                found = self._shapes_of(name, stated)
                found.family, found.weight = family, family.weight
            self._stretched[name, outline] = found
        return self._stretched[name, outline]


def _with_one_door(template: TemplateShapes, pin: Pin, door: Segment, width: int) -> Shape:
    """The pinned shape with this door alone, or with none if the template allows no door there."""
    stretches = []
    for stretch in stretches_of(template.stated, width):
        low, high = transformed((stretch.low, stretch.high), pin.transform, pin.offset)
        if stretch.width == length(door) and lies_on(door, (low, high)):
            # A transform keeps distances, so measure along the stretch from its first end.
            steps = sorted(length((low, end)) for end in door)
            (x, y), upright = stretch.low, stretch.side % 2 == 0
            ends = [(x, y + step) if upright else (x + step, y) for step in steps]
            stretches.append(stretch._replace(low=ends[0], high=ends[1]))
    return template.posed(pin.transform, stretches)


def _pinned(template: TemplateShapes, pin: Pin) -> Pinned:
    shape = template.posed(pin.transform, (*template.stretches, *template.widened))
    origin: Point = shape.poses[0][1]
    return Pinned(shape, pin.offset[0] - origin[0], pin.offset[1] - origin[1])


def _with_weight(templates: list[TemplateShapes]) -> list[TemplateShapes]:
    return [template for template in templates if template.stated.weight > 0] or templates


def _longest_side(templates: Iterable[TemplateShapes]) -> int:
    return max((template.longest_side for template in templates), default=0)
