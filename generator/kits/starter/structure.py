"""Floors, walls, doorways, doors, pillars, stairs, a railing and a ceiling for cells of 2 m."""

from collections.abc import Iterator

import shapely

from .modeler import PAVING, STONES, UPRIGHT, StarterPiece, arch

HEIGHT = 3.0
_HALF, _BRICK = 0.15, (2 / 3, 0.4)
_CELL = shapely.box(-1, -1, 1, 1)


def pieces() -> Iterator[StarterPiece]:
    """Build the structure pieces of the Dungeon set."""
    for name, size, paints in (
        ("floor", (1, 1), PAVING),
        ("floor_cobbled", (2 / 3, 0.5), PAVING),
        ("floor_mossy", (1, 2 / 3), (*PAVING, "Moss")),
        ("floor_marble", (1, 1), ("Trim", "Stone Light")),
        ("floor_boards", (2, 1 / 3), ("Wood", "Wood", "Wood Dark")),
    ):
        floor = StarterPiece(name)
        floor.block(1, (-0.3, -0.03), "Mortar")
        floor.clad(_CELL, -0.03, size, paints, relief=0.03)
        yield floor
    yield _wall("wall")
    yield _wall("wall_mossy", paints=(*STONES, "Moss", "Moss"))
    yield (niche := _wall("wall_niche", arch(0.36, 1.2, 1.8, 0.36)))
    niche.box((-0.4, 0.4), (-0.03, 0.03), (1.2, 2.2), "Depths")
    niche.box((-0.45, 0.45), (-0.2, 0.2), (1.1, 1.22), "Trim")
    for name, half in (("doorway", 1), ("doorway_wide", 2)):
        opening = arch(half - 0.24, -1, 2.05, 0.5)
        yield (doorway := _wall(name, opening, half))
        frame = opening.buffer(0.18).difference(opening.buffer(-0.005)).intersection(shapely.box(-2, 0, 2, 3))
        with doorway.within(UPRIGHT):
            doorway.prism(frame, (-0.22, 0.22), "Trim")
    yield _door("door_wooden", "Wood", "Iron")
    yield (locked := _door("door_locked", "Wood Dark", "Gold"))
    locked.box((0.3, 0.62), (-0.09, 0.09), (0.9, 1.3), "Gold")
    locked.box((0.43, 0.49), (-0.1, 0.1), (1.0, 1.16), "Depths")
    yield (gate := StarterPiece("portcullis"))
    for bar in range(7):
        gate.lathe([(0.005, 0), (0.03, 0.15), (0.03, 2.55)], "Iron", (bar * 0.225 - 0.675, 0), 4)
    for height in (0.45, 1.25, 2.05):
        gate.box((-0.79, 0.79), (-0.04, 0.04), (height, height + 0.07), "Iron")
    yield (railing := StarterPiece("balustrade"))
    railing.box((-1, 1), (-0.1, 0.1), (0, 0.12), "Stone Dark")
    railing.box((-1, 1), (-0.11, 0.11), (0.88, 1), "Trim")
    for post in range(5):
        railing.lathe(
            [(0.05, 0.12), (0.095, 0.35), (0.045, 0.7), (0.06, 0.88)], "Stone Light", (post * 0.4 - 0.8, 0), 6
        )
    yield (pillar := StarterPiece("pillar"))
    pillar.block(0.25, (-0.3, HEIGHT + 0.05), "Stone Light")
    pillar.block(0.31, (HEIGHT + 0.05, HEIGHT + 0.2), "Trim")
    pillar.block(0.31, (HEIGHT + 0.2, HEIGHT + 0.32), "Trim", taper=0.4)
    yield (stairs := StarterPiece("stairs"))
    for step in range(12):
        front, top = step / 3 - 2, (step + 1) * 0.2
        stairs.box(
            (-1, 1), (front, front + 0.4 if step < 11 else 2), (max(top - 0.6, 0), top - 0.06), "Stone Dark"
        )
        stairs.box(
            (-1, 1), (front, front + 1 / 3), (top - 0.06, top), STONES[step % len(STONES)], "Stone Light"
        )
    yield (ceiling := StarterPiece("ceiling"))
    ceiling.block(1, (0, 0.35), "Stone Dark")
    ceiling.box((-1, 1), (-0.12, 0.12), (-0.2, 0), "Wood Dark")


def _door(name: str, wood: str, metal: str) -> StarterPiece:
    door = StarterPiece(name)
    door.box((-0.79, 0.79), (-0.03, 0.03), (0, 2.55), "Depths")
    for plank in range(5):
        door.box((plank * 0.316 - 0.782, plank * 0.316 - 0.482), (-0.05, 0.05), (0, 2.55), wood)
    for height in (0.45, 1.85):
        door.box((-0.79, 0.79), (-0.065, 0.065), (height, height + 0.12), metal)
    door.box((0.64, 0.69), (-0.11, 0.11), (1.0, 1.25), metal)
    return door


def _wall(
    name: str, hole: shapely.Polygon | None = None, half: float = 1, paints: tuple[str, ...] = STONES
) -> StarterPiece:
    wall, outline = StarterPiece(name), shapely.box(-half, 0, half, HEIGHT - 0.2)
    wall.masonry(outline.difference(hole) if hole else outline, _HALF, _BRICK, paints)
    wall.box((-half, half), (-_HALF, _HALF), (-0.3, -0.04), "Mortar")
    wall.box((-half, half), (-0.21, 0.21), (HEIGHT - 0.2, HEIGHT), "Stone Dark", "Stone Light")
    return wall
