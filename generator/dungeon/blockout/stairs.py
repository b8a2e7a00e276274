"""Steps to look at, ramps to walk on, ladders and railings."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np
import shapely

from ...common.arrays import Floats, moved
from ...common.lattice import SQUARE
from ...common.matrices import transform_matrix, translation
from ...common.plane import Box, Segment, beyond, bounds, box_ring, lies_on, walls
from ...scene.mesh import UNSEEN, Material, Mesh
from ...scene.meshing.blocks import Prism, block, block_mesh, prism_mesh
from ...scene.nodes import Node, NodeKind
from ..heights.relief import Relief, has_railings
from ..level import Flight, PlacedRoom, Slope
from ..spec import RAILING_HEIGHT, RAILING_THICKNESS, STEP_HEIGHT, Spec
from .spirals import newel_prism, ramp_prisms, step_prisms

# In meters.
_LADDER_WIDTH, _RUNG_SPACING, _RAIL, _HANDHOLD = 0.6, 0.3, 0.06, 1.0
# Steps are only looked at, so a player who can take none gets these.
_LOWEST_STEP = 0.1

_Part = tuple[NodeKind, int, list[Floats]]


def flight_meshes(
    room: PlacedRoom, node: Node, spec: Spec, with_meshes: bool, with_steps: bool
) -> Iterator[tuple[NodeKind, int, Mesh]]:
    """The meshes for each floor that stairs leave or reach, in the frame of the room's node."""
    role, from_level = room.shown_role.casefold(), np.linalg.inv(node.matrix)
    looks = {
        "collider": [UNSEEN],
        "ladder": [Material("trim")],
        "railing": [Material("wall", role), Material("trim")],
        "stairs": [Material("wall", role), Material("floor", role)],
    }
    blocks: defaultdict[tuple[NodeKind, int], list[Floats]] = defaultdict(list)
    for kind, floor, own in (
        *(_flights(room, spec, with_meshes, with_steps) if room.form != "spiral" else ()),
        *_slopes(room, spec, with_meshes, with_steps),
        *(_railings(room, spec) if with_meshes else ()),
    ):
        blocks[kind, floor] += (moved(it, from_level) for it in own)
    for (kind, floor), own in blocks.items():
        yield kind, floor, block_mesh(own, *looks[kind])
    for floor in room.floors if room.form == "spiral" else ():
        flights = [it for it in room.flights if math.floor(it.bottom) == floor]
        parts: dict[NodeKind, list[Prism]] = {
            "collider": [own for it in flights for own in ramp_prisms(spec, room, it)]
        }
        if with_meshes:
            parts["stairs"] = [own for it in flights for own in step_prisms(spec, room, it, riser_of(spec))]
        for kind, prisms in parts.items():
            mesh = prism_mesh([*prisms, newel_prism(spec, room, floor)], *looks[kind])
            yield kind, floor, replace(mesh, vertices=moved(mesh.vertices, from_level).astype(np.float32))


def riser_of(spec: Spec) -> float:
    """The height of a step, in meters."""
    return min(max(spec.player.step, _LOWEST_STEP), STEP_HEIGHT)


def _flights(room: PlacedRoom, spec: Spec, with_meshes: bool, with_steps: bool) -> Iterator[_Part]:
    build, story = spec.build, room.story or spec.build.floor_height
    for flight in room.flights:
        (width, run), rise = flight_size(flight, build.cell), (flight.top - flight.bottom) * story
        place = _place_of(spec, flight, room.base(build.floor_height) + room.rise_to(flight.bottom, story))
        is_grounded, made = flight.bottom == room.floor, dict[NodeKind, list[Floats]]()
        if room.form == "shaft":
            made["ladder"] = ladder_blocks(run, rise)
        else:
            made["collider"] = _run(width, run, rise, 0, is_grounded, build.floor_thickness)
            if with_steps if rise else with_meshes:
                count = math.ceil(round(rise / riser_of(spec), 6))
                made["stairs"] = _run(width, run, rise, count, is_grounded, build.floor_thickness)
        for kind, own in made.items():
            yield kind, math.floor(flight.bottom), [moved(it, place) for it in own]


def _slopes(room: PlacedRoom, spec: Spec, with_meshes: bool, with_steps: bool) -> Iterator[_Part]:
    build = spec.build
    for slope in room.slopes:
        (width, run), rise = flight_size(slope, build.cell), slope.top - slope.bottom
        place = _place_of(spec, slope, room.base(build.floor_height) + slope.bottom)
        # Within the slab, which may be half as thick as it says.
        depth = build.floor_thickness / 2
        # A threshold is level, so a slope that begins or ends at a door leaves that much of its box.
        ends = (_side_of_box(slope.box, it) for it in (slope.side ^ 2, slope.side))
        foot, head = (
            build.wall_thickness / 2 * any(lies_on(end, it) for it in walls(room.outline)) for end in ends
        )
        shifted = place @ translation(0, (foot - head) / 2, 0)
        sill = [
            moved(block((-width / 2, run / 2 - head, -depth / 2), (width / 2, run / 2, rise - 1e-3)), place)
        ]
        counts: dict[NodeKind, int] = {"collider": 0}
        if with_meshes if slope.is_ramp else with_steps:
            counts["stairs"] = 0 if slope.is_ramp else math.ceil(round(rise / riser_of(spec), 6))
        for kind, count in counts.items():
            blocks = _run(width, run - foot - head, rise, count, True, depth)
            yield kind, room.floor, [moved(it, shifted) for it in blocks] + sill * bool(head)


def _railings(room: PlacedRoom, spec: Spec) -> Iterator[_Part]:
    story, half = spec.build.floor_height, RAILING_THICKNESS / 2
    edges = [(it, floor, room.rise_to(floor, story)) for floor in room.floors for it in railings(room, floor)]
    edges += ((it, room.floor, z) for it, z in Relief(room).railings() if has_railings(spec, room))
    for edge, floor, height in edges:
        (x0, y0, x1, y1), base = np.multiply(bounds(edge), spec.build.cell), room.base(story) + height
        yield (
            "railing",
            floor,
            [block((x0 - half, y0 - half, base), (x1 + half, y1 + half, base + RAILING_HEIGHT))],
        )


def _place_of(spec: Spec, flight: Flight | Slope, height: float) -> Floats:
    (x0, y0, x1, y1), cell = flight.box, spec.build.cell
    middle = translation((x0 + x1) * cell / 2, (y0 + y1) * cell / 2, height)
    return middle @ transform_matrix(SQUARE, (flight.side - 1) % 4)


def railings(room: PlacedRoom, floor: int) -> list[Segment]:
    """The edges at which one could fall from a gallery or a landing."""
    flights = [it for it in room.flights if floor in (it.bottom, it.top)]
    if not flights or room.form == "shaft" or floor == room.floor:
        return []
    ends = [_side_of_box(it.box, it.side if it.top == floor else it.side ^ 2) for it in flights]
    if room.form == "spiral":
        ends += (edge for it in flights if it.bottom == floor for edge in walls(box_ring(it.box)))
    edges = shapely.union_all([shapely.box(*it) for it in room.openings_on(floor)]).boundary
    for way in (shapely.MultiLineString(ends), shapely.LinearRing(room.outline)):
        edges = edges.difference(way)
    lines = shapely.get_parts(shapely.line_merge(edges).simplify(0))
    return [pair for it in lines for pair in pairwise([(round(x), round(y)) for x, y in it.coords])]


def _side_of_box(box: Box, side: int) -> Segment:
    x0, y0, x1, y1 = beyond(box, side, 0)
    return (x0, y0), (x1, y1)


def flight_size(flight: Flight | Slope, cell: float) -> tuple[float, float]:
    """Width and run in meters."""
    x0, y0, x1, y1 = flight.box
    width, run = (x1 - x0, y1 - y0) if flight.side % 2 else (y1 - y0, x1 - x0)
    return width * cell, run * cell


def _run(
    width: float, run: float, rise: float, steps: int, is_grounded: bool, thickness: float
) -> list[Floats]:
    """Climbs along y through the origin, as a ramp if it has no steps. The ramp halves each step."""
    shares, blocks = [0, *((it + 0.5) / steps for it in range(steps)), 1], []
    for index, ends in enumerate(pairwise(shares)):
        part = block((-width / 2, (ends[0] - 0.5) * run, 0), (width / 2, (ends[1] - 0.5) * run, 0))
        slope = np.repeat(ends, 2) * rise
        part[:4, 2] = -thickness / 2 if is_grounded else slope - thickness - STEP_HEIGHT / 2 * bool(steps)
        part[4:, 2] = rise * index / steps if steps else slope
        # The first half tread of a flight on the ground is the floor itself.
        blocks += [] if steps and is_grounded and not index else [part]
    return blocks


def ladder_blocks(run: float, rise: float) -> list[Floats]:
    """A ladder at the +y end of a box that is `run` long around the origin."""
    back, front, half = run / 2 - 2 * _RAIL, run / 2 - _RAIL, _LADDER_WIDTH / 2
    rails = [block((x, back, 0), (x + _RAIL, front, rise + _HANDHOLD)) for x in (-half - _RAIL, half)]
    heights = np.arange(rise, _RAIL, -_RUNG_SPACING).tolist()
    return rails + [block((-half, back, z - _RAIL), (half, front, z)) for z in heights]
