"""Steps to look at, ramps to walk on, ladders and railings."""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import shapely

from ...common.arrays import Floats, moved
from ...common.lattice import SQUARE
from ...common.matrices import transform_matrix, translation
from ...common.plane import Segment, bounds, box_ring, walls
from ...scene.mesh import Material, Mesh
from ...scene.meshing.blocks import block, block_mesh
from ...scene.nodes import Node, NodeKind
from ..level import Flight, PlacedRoom
from ..spec import RAILING_HEIGHT, RAILING_THICKNESS, STEP_HEIGHT, Build, Spec

# In meters.
_LADDER_WIDTH, _RUNG_SPACING, _RAIL, _HANDHOLD = 0.6, 0.3, 0.06, 1.0
# Steps are only looked at, so a player who can take none gets these.
_LOWEST_STEP = 0.1
_UNSEEN = Material("unseen", "Collider")


def flight_meshes(
    room: PlacedRoom, node: Node, spec: Spec, with_meshes: bool, with_steps: bool
) -> Iterator[tuple[NodeKind, int, Mesh]]:
    """The meshes for each floor that stairs leave or reach, in the frame of the room's node."""
    blocks: defaultdict[tuple[NodeKind, int], list[Floats]] = defaultdict(list)
    from_level, build, cell = np.linalg.inv(node.matrix), spec.build, spec.build.cell
    riser = min(max(spec.player.step, _LOWEST_STEP), STEP_HEIGHT)
    for flight in room.flights:
        width, run, rise = flight_size(flight, cell, build)
        x0, y0, x1, y1 = flight.box
        middle = translation((x0 + x1) * cell / 2, (y0 + y1) * cell / 2, flight.bottom * build.floor_height)
        place = from_level @ middle @ transform_matrix(SQUARE, (flight.side - 1) % 4)
        is_grounded, made = flight.bottom == room.floor, dict[NodeKind, list[Floats]]()
        if room.form == "shaft":
            made["ladder"] = _ladder(run, rise)
        else:
            made["collider"] = _run(width, run, rise, 0, is_grounded, build.floor_thickness)
            if with_steps if rise else with_meshes:
                count = math.ceil(round(rise / riser, 6))
                made["stairs"] = _run(width, run, rise, count, is_grounded, build.floor_thickness)
        for kind, own in made.items():
            blocks[kind, math.floor(flight.bottom)] += (moved(it, place) for it in own)
    for floor in room.floors if with_meshes else ():
        for x0, y0, x1, y1 in (np.multiply(bounds(it), cell) for it in railings(room, floor)):
            half, base = RAILING_THICKNESS / 2, floor * build.floor_height
            rail = block((x0 - half, y0 - half, base), (x1 + half, y1 + half, base + RAILING_HEIGHT))
            blocks["railing", floor].append(moved(rail, from_level))
    role = room.shown_role.casefold()
    looks = {
        "collider": [_UNSEEN],
        "ladder": [Material("trim")],
        "railing": [Material("wall", role), Material("trim")],
        "stairs": [Material("wall", role), Material("floor", role)],
    }
    for (kind, floor), own in blocks.items():
        yield kind, floor, block_mesh(own, *looks[kind])


def railings(room: PlacedRoom, floor: int) -> list[Segment]:
    """The edges at which one could fall from a gallery or a landing."""
    flights = [it for it in room.flights if floor in (it.bottom, it.top)]
    if not flights or room.form == "shaft" or floor == room.floor:
        return []
    # The walls of a box run south, east, north and west.
    ends = [list(walls(box_ring(it.box)))[(it.side + (1 if it.top == floor else 3)) % 4] for it in flights]
    edges = shapely.union_all([shapely.box(*it) for it in room.openings_on(floor)]).boundary
    for way in (shapely.MultiLineString(ends), shapely.LinearRing(room.outline)):
        edges = edges.difference(way)
    lines = shapely.get_parts(shapely.line_merge(edges).simplify(0))
    return [pair for it in lines for pair in pairwise([(round(x), round(y)) for x, y in it.coords])]


def flight_size(flight: Flight, cell: float, build: Build) -> tuple[float, float, float]:
    """Width, run and rise in meters."""
    x0, y0, x1, y1 = flight.box
    width, run = (x1 - x0, y1 - y0) if flight.side % 2 else (y1 - y0, x1 - x0)
    return width * cell, run * cell, (flight.top - flight.bottom) * build.floor_height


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


def _ladder(run: float, rise: float) -> list[Floats]:
    back, front, half = run / 2 - 2 * _RAIL, run / 2 - _RAIL, _LADDER_WIDTH / 2
    rails = [block((x, back, 0), (x + _RAIL, front, rise + _HANDHOLD)) for x in (-half - _RAIL, half)]
    heights = np.arange(rise, _RAIL, -_RUNG_SPACING).tolist()
    return rails + [block((-half, back, z - _RAIL), (half, front, z)) for z in heights]
