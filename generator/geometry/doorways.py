"""The doorways that a placed room could have used and did not, and the piece of wall that closes one."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..level import Door, PlacedRoom
from ..plane import Segment, length, lies_on, untransformed
from ..scene import Material, Mesh
from .meshes import world_uvs

# Corners of a box are numbered by bits: 1 is east, 2 is north and 4 is up.
_BOX_FACES = ((0, 2, 3, 1), (4, 5, 7, 6), (0, 1, 5, 4), (2, 6, 7, 3), (0, 4, 6, 2), (1, 3, 7, 5))


def used_spans(room: PlacedRoom, doors: Sequence[Door]) -> list[Segment]:
    """In the template's coordinates, lesser end first."""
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
    corners = [(x, y, z) for z in (0, height) for y in (-thickness / 2, 0) for x in (-width / 2, width / 2)]
    vertices, faces = np.array(corners), np.array(_BOX_FACES, np.int32)
    return Mesh(
        vertices.astype(np.float32),
        faces.ravel(),
        np.arange(0, faces.size, 4, dtype=np.int32),
        world_uvs(vertices[faces]).reshape(-1, 2).astype(np.float32),
        np.zeros(len(faces), np.int32),
        (Material("wall", role.casefold()),),
    )
