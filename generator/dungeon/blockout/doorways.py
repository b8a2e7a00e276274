"""The doorways that a placed room could have used and did not, and what closes a doorway."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from ...common.palette import key_color
from ...common.plane import Segment, length, lies_on, untransformed
from ...scene.mesh import Material, Mesh
from ...scene.meshing.blocks import block, block_mesh
from ...schema.player import Player
from ..level import Door, PlacedRoom
from ..spec import Build

_LEAVES = {
    "door": Material("paint", "Door", (0.55, 0.38, 0.22)),
    "gate": Material("paint", "Gate", (0.2, 0.21, 0.24)),
}
# In meters.
_BAR, _BAR_SPACING = 0.025, 0.22
_ARCH_BLOCKS = 8


def used_spans(room: PlacedRoom, doors: Sequence[Door]) -> list[Segment]:
    """The spans of these doors in the template's coordinates, lesser end first."""
    ends = (untransformed((door.start, door.end), room.transform, room.offset) for door in doors)
    return [(min(pair), max(pair)) for pair in ends]


def free_spans(stretch: Segment, taken: Sequence[Segment], width: int) -> Iterator[Segment]:
    """The rest of the stretch, cut into pieces of this width or less."""
    (x, y), (dx, dy) = stretch[0], (0, 1) if stretch[0][0] == stretch[1][0] else (1, 0)
    points = [(x + step * dx, y + step * dy) for step in range(length(stretch) + 1)]
    start = 0
    for end in range(len(points)):
        is_free = end + 1 < len(points) and not any(
            lies_on((points[end], points[end + 1]), it) for it in taken
        )
        if end > start and (not is_free or end - start == width):
            yield points[start], points[end]
            start = end
        if not is_free:
            start = end + 1


def plug_mesh(width: float, thickness: float, height: float, role: str) -> Mesh:
    """The inner half of a wall, whose outline runs along x through the origin with the room at -y."""
    return block_mesh(
        [block((-width / 2, -thickness / 2, 0), (width / 2, 0, height))], Material("wall", role.casefold())
    )


def leaf_mesh(door: Door, width: float, build: Build, role: str) -> Mesh:
    """A door's slab or a gate's bars, in its key's color if it is locked. A secret one is wall."""
    half, height = build.wall_thickness / (2 if door.secret else 6), door.height or build.door_height
    material = (
        Material("paint", f"Lock {door.lock}", key_color(door.lock)) if door.lock else _LEAVES.get(door.kind)
    )
    material = material if material and not door.secret else Material("wall", role.casefold())
    if door.is_trapdoor:
        return block_mesh([block((-width / 2, -width / 2, -2 * half), (width / 2, width / 2, 0))], material)
    if door.secret or door.kind != "gate":
        return block_mesh([block((-width / 2, -half, 0), (width / 2, half, height))], material)
    xs = np.linspace(-width / 2, width / 2, round(width / _BAR_SPACING) + 2)[1:-1].tolist()
    bars = [block((x - _BAR, -_BAR, 0), (x + _BAR, _BAR, height)) for x in xs]
    rails = [
        block((-width / 2, -half, z - _BAR), (width / 2, half, z + _BAR))
        for z in (0.2 * height, 0.8 * height)
    ]
    return block_mesh(bars + rails, material)


def arch_mesh(width: float, build: Build, player: Player) -> Mesh | None:
    """What rounds the top of an opening, above the player's head. None if that leaves no space."""
    top, half = build.door_height, build.wall_thickness / 2
    if (rise := min(width / 2, top - player.clear_height - 2 * _BAR)) < 2 * _BAR:
        return None
    angles = np.linspace(math.pi, 0, _ARCH_BLOCKS + 1)
    curve = np.column_stack(
        (np.cos(angles) * width / 2, top - _BAR - (1 - np.sin(angles)) * (rise - _BAR))
    ).round(4)
    blocks = []
    for (x0, z0), (x1, z1) in pairwise(curve.tolist()):
        blocks.append(part := block((x0, -half, 0), (x1, half, top)))
        part[:4, 2] = z0, z1, z0, z1
    return block_mesh(blocks, Material("trim"))
