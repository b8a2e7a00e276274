"""Steps to look at, ramps to walk on, and ladders."""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from ..lattice import SQUARE
from ..level import Flight, PlacedRoom
from ..palette import CORRIDOR
from ..scene import Material, Mesh, Node, NodeKind
from ..spec.model import STEP_HEIGHT, Build
from .blocks import block, block_mesh
from .cells import transform_matrix, translation
from .meshes import Floats

# In meters.
_LADDER_WIDTH, _RUNG_SPACING, _RAIL, _HANDHOLD = 0.6, 0.3, 0.06, 1.0
_UNSEEN = Material("unseen", "Collider")


def flight_meshes(
    room: PlacedRoom, node: Node, cell: float, build: Build, with_landings: bool, with_steps: bool
) -> Iterator[tuple[NodeKind, int, Mesh]]:
    """For each floor that stairs leave, in the frame of the room's node."""
    blocks: defaultdict[tuple[NodeKind, int], list[Floats]] = defaultdict(list)
    from_level = transform_matrix(SQUARE, -node.turns % 4) @ translation(*np.negative(node.position))
    for flight in room.flights:
        width, run, rise = flight_size(flight, cell, build)
        x0, y0, x1, y1 = flight.box
        middle = translation((x0 + x1) * cell / 2, (y0 + y1) * cell / 2, flight.bottom * build.storey)
        place = from_level @ middle @ transform_matrix(SQUARE, (flight.side - 1) % 4)
        is_grounded, made = flight.bottom == room.floor, dict[NodeKind, list[Floats]]()
        if room.form == "shaft":
            made["ladder"] = _ladder(run, rise)
        else:
            made["collider"] = _run(width, run, rise, 0, is_grounded, build.floor_thickness)
            if with_steps if rise else with_landings:
                count = math.ceil(round(rise / STEP_HEIGHT, 6))
                made["stairs"] = _run(width, run, rise, count, is_grounded, build.floor_thickness)
        for kind, own in made.items():
            blocks[kind, math.floor(flight.bottom)] += (it @ place[:3, :3].T + place[:3, 3] for it in own)
    role = CORRIDOR if room.connects else room.role.casefold()
    looks = {
        "collider": [_UNSEEN],
        "ladder": [Material("trim")],
        "stairs": [Material("wall", role), Material("floor", role)],
    }
    for (kind, floor), own in blocks.items():
        yield kind, floor, block_mesh(own, *looks[kind])


def flight_size(flight: Flight, cell: float, build: Build) -> tuple[float, float, float]:
    """Width, run and rise in meters."""
    x0, y0, x1, y1 = flight.box
    width, run = (x1 - x0, y1 - y0) if flight.side % 2 else (y1 - y0, x1 - x0)
    return width * cell, run * cell, (flight.top - flight.bottom) * build.storey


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
