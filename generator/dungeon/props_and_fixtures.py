"""Places what an artist has given to templates and doorways: props, door objects and blockers."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ..common.arrays import Floats
from ..common.lattice import SQUARE
from ..common.matrices import transform_matrix, translation
from ..common.plane import Segment, beyond, bounds, is_mirrored, length, lies_on, side_of
from ..scene.nodes import Asset, Instance, Key, Node
from .anchor import origin_of
from .blockout.doorways import free_spans, plug_mesh, used_spans
from .dressing.draws import local_doors, stream_for
from .heights.platforms import heights_by_cell
from .level import Door, PlacedRoom
from .spec import Spec
from .stretching import matched, moved_span, template_of

_MIRROR = np.diag((-1.0, 1, 1, 1))


class DoorFixtures(NamedTuple):
    """One door rule of a template, with the names of its door object and its blocker, if it has them.

    `stretches` are its marked edges, in the template's cells. None allows doors on any wall.
    """

    width: int
    socket: str
    stretches: Sequence[Segment] | None
    door: str = ""
    blocker: str = ""


class Fixtures(NamedTuple):
    """What a dungeon has besides its spec. `door` and `blocker` serve the rules that have none."""

    rules_by_template: Mapping[str, Sequence[DoorFixtures]] = {}
    templates_with_props: frozenset[str] = frozenset()
    door: str = ""
    blocker: str = ""


NO_FIXTURES = Fixtures()


def props_in(spec: Spec, room: PlacedRoom, doors: Sequence[Door], fixtures: Fixtures) -> Iterator[Node]:
    """The node for the props of a room's template, if it has any."""
    if not room.form and room.template in fixtures.templates_with_props:
        draw = stream_for(spec, room, local_doors(room, doors, room.floor), "props").below(2**31)
        props = Instance(Asset("props", room.template), f"{room.id}_", draw=str(draw))
        yield Node(Key("prop", room.connects or (room.id,)), room.id, from_template(spec, room), props)


def blockers_in(spec: Spec, room: PlacedRoom, doors: Sequence[Door], fixtures: Fixtures) -> Iterator[Node]:
    """What stands in a room's unused doorways.

    A blockout's wall is whole, so only an exact doorway gets a blocker. An artist's mesh has gaps to fill.
    """
    if room.form:
        return
    has_blockout, build = spec.templates[room.template].blockout, spec.build
    rules = fixtures.rules_by_template.get(room.template, ())
    if has_blockout and not (fixtures.blocker or any(it.blocker for it in rules)):
        return
    taken = used_spans(room, [door for door in doors if door.floor == room.floor and not door.is_trapdoor])
    for rule in _rules_of(spec, room, fixtures):
        blocker, stretches = rule.blocker or fixtures.blocker, rule.stretches or ()
        if has_blockout:
            stretches = [it for it in stretches if blocker and length(it) == rule.width]
        for span in [span for stretch in stretches for span in free_spans(stretch, taken, rule.width)]:
            key = Key("blocker", room.connects or (room.id,), at=(*span[0], *span[1]))
            node = Node(key, f"{room.id}_blocker_{len(taken)}", _threshold(spec, room, span))
            if blocker and length(span) == rule.width:
                node.content = Instance(Asset("fixture", blocker), f"{node.name}_")
            elif not has_blockout:
                width = length(span) * build.cell
                node.content = plug_mesh(width, build.wall_thickness, build.wall_height, room.role)
            if node.content:
                yield node
            taken.append(span)


def hang_door(spec: Spec, marker: Node, door: Door, rooms: Sequence[PlacedRoom], fixtures: Fixtures) -> None:
    """Gives a door's marker its door object. The first of the two rooms that has one for it decides.

    The object takes the place of a lock's plain leaf, but would give a secret door away.
    """
    chosen = (name for room in rooms for name in _door_objects(spec, room, door, fixtures))
    is_open = door.is_trapdoor or (door.kind and not door.has_leaf)
    if not door.secret and not is_open and (name := next(chosen, fixtures.door)):
        leaf = Instance(Asset("fixture", name), f"{marker.name}_")
        marker.children = [it for it in marker.children if it.kind != "door_leaf"]
        marker.children += [Node(marker.key._replace(kind="door_leaf"), marker.name, content=leaf)]


def _rules_of(spec: Spec, room: PlacedRoom, fixtures: Fixtures) -> Iterator[DoorFixtures]:
    """The door rules of a room's template, whose marked edges follow their walls if the room is stretched."""
    ring = spec.templates[room.template].ring
    for rule in fixtures.rules_by_template.get(room.template, ()):
        if rule.stretches and (own := matched(ring, template_of(spec, room).ring)) and own != ring:
            moved = (moved_span(it, rule.width, ring, own) for it in rule.stretches)
            yield rule._replace(stretches=list(filter(None, moved)))
        else:
            yield rule


def _door_objects(spec: Spec, room: PlacedRoom, door: Door, fixtures: Fixtures) -> Iterator[str]:
    if room.form or not any(it.door for it in fixtures.rules_by_template.get(room.template, ())):
        return
    for rule in _rules_of(spec, room, fixtures):
        if rule.door and (rule.width, rule.socket) == (length((door.start, door.end)), door.socket):
            (span,) = used_spans(room, [door])
            if rule.stretches is None or any(lies_on(span, stretch) for stretch in rule.stretches):
                yield rule.door


def from_template(spec: Spec, room: PlacedRoom) -> Floats:
    """The matrix from the template's meters to the frame of the room's node."""
    x, y = origin_of(spec, room)
    centering = translation(-x * spec.build.cell, -y * spec.build.cell, 0)
    return _MIRROR @ centering if is_mirrored(room.transform) else centering


def _threshold(spec: Spec, room: PlacedRoom, span: Segment) -> Floats:
    """The frame at the middle of a span of the template's wall, with +y out of the room."""
    template = template_of(spec, room)
    side, (x, y) = side_of(template.ring, span), np.add(*span) * spec.build.cell / 2
    height = heights_by_cell(template).get(beyond(bounds(span), side ^ 2, 1)[:2], 0)
    place = from_template(spec, room) @ translation(x, y, height) @ transform_matrix(SQUARE, (side - 1) % 4)
    return place @ _MIRROR if is_mirrored(room.transform) else place
