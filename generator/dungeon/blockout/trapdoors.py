"""The hole, the lining and the ladder of a trapdoor, in meters and in the level's frame."""

from ...common.arrays import Floats, moved
from ...common.lattice import SQUARE
from ...common.matrices import transform_matrix, translation
from ...common.plane import NORMALS, side_of
from ...scene.meshing.blocks import block
from ..clearance import clearance_of
from ..heights.relief import Relief, front_in
from ..level import Door, PlacedRoom
from ..spec import Spec
from .stairs import ladder_blocks

# In meters: how far the lining reaches under the floor around the hole, into the hole, and over the floor.
_UNDER, _INTO, _PROUD = 0.1, 0.02, 0.015


def hatch_of(spec: Spec, room: PlacedRoom, door: Door) -> tuple[float, float, float, float]:
    """The square hole of a trapdoor, which lies against the wall of either of its rooms."""
    (x, y), half = hatch_frame(spec, room, door)[:2, 3].tolist(), hatch_width(spec) / 2
    return x - half, y - half, x + half, y + half


def hatch_width(spec: Spec) -> float:
    """How wide the hole of a trapdoor is."""
    return round(spec.player.ample_width, 2)


def hatch_frame(spec: Spec, room: PlacedRoom, door: Door) -> Floats:
    """The frame at the middle of a trapdoor's hole, with +y toward its wall."""
    side, cell = side_of(room.outline, (door.start, door.end)), spec.build.cell
    depth = clearance_of(spec).wall * cell + hatch_width(spec) / 2 + _INTO
    x, y = (
        (a + b) / 2 * cell - way * depth
        for a, b, way in zip(door.start, door.end, NORMALS[side], strict=True)
    )
    return translation(x, y, door.sill(spec.build.floor_height)) @ transform_matrix(SQUARE, (side - 1) % 4)


def trapdoor_blocks(spec: Spec, lower: PlacedRoom, door: Door) -> tuple[list[Floats], list[Floats]]:
    """The lining, from the lower room's ceiling to the floor above, and the ladder, which a ledge lacks."""
    frame, half, story = hatch_frame(spec, lower, door), hatch_width(spec) / 2, spec.build.floor_height
    base = lower.base(story) - door.sill(story)
    inner, outer, bottom = half - _INTO, half + _UNDER, min(base + lower.ceiling_height, 0) - 2 * _UNDER
    sides = [((-outer, y), (outer, y + outer - inner)) for y in (-outer, inner)]
    sides += [((x, -inner), (x + outer - inner, inner)) for x in (-outer, inner)]
    lining = [moved(block((*low, bottom), (*high, _PROUD)), frame) for low, high in sides]
    foot = base + Relief(lower).floor_of(front_in(lower, door)[:2])
    ladder = [] if door.drop else ladder_blocks(2 * inner, -foot)
    return lining, [moved(it, frame @ translation(0, 0, foot)) for it in ladder]
