"""The doorways that a placed room could have used and did not, and what closes a doorway."""

from collections.abc import Iterator, Sequence

from ...common.palette import key_color
from ...common.plane import Segment, length, lies_on, untransformed
from ...scene.mesh import Material, Mesh
from ...scene.meshing.blocks import block, block_mesh
from ..level import Door, PlacedRoom
from ..spec import Build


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
    """Closes a locked door with a slab in its key's color, and a secret one with wall."""
    half = build.wall_thickness / (2 if door.secret else 6)
    material = (
        Material("wall", role.casefold())
        if door.secret
        else Material("paint", f"Lock {door.lock}", key_color(door.lock))
    )
    return block_mesh([block((-width / 2, -half, 0), (width / 2, half, build.door_height))], material)
