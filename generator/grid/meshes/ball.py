"""A sphere made of quads."""

import math
from itertools import product


def ball_of_quads(radius: float, cuts: int) -> dict[str, list[list[float]] | list[list[int]]]:
    """Make a sphere as the data of a `grid.mesh` table.

    It is a cube with `cuts` by `cuts` faces on each side, blown up.
    """
    numbers: dict[tuple[int, ...], int] = {}
    faces = []
    for axis, level, u, v in product(range(3), (0, cuts), range(cuts), range(cuts)):
        ring = [(level, u + du, v + dv) for du, dv in ((0, 0), (1, 0), (1, 1), (0, 1))]
        face = [numbers.setdefault(it[axis:] + it[:axis], len(numbers)) for it in ring]
        faces.append(face if level else face[::-1])
    # Equal angles give faces of nearly equal size.
    points = [[math.tan((step / cuts - 0.5) * math.pi / 2) for step in point] for point in numbers]
    vertices = [
        [round(coordinate * radius / math.hypot(*point), 3) for coordinate in point] for point in points
    ]
    return {"vertices": vertices, "faces": faces}
