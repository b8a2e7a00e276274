"""Makes each pin a part of its fill's level, and snaps it to its cell."""

import math

import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ....generator.grid.cells import centers_of, kit_frame
from ....generator.grid.description import cell_suffix, pose_of
from ....generator.scene.nodes import CELL, KIND, MODULE, TRANSFORM
from ...common.hierarchy import MIRROR, lineage, rehang
from ...sync.objects import give_name, hang, move
from ...sync.wanted import BENT, FLIPPED
from ..building.stored_level import StoredFill
from ..properties import fill_of
from ..snapshot import FillSnapshot
from .locating import PlacedModule

_MARKER = "undercroft_marker"


def is_marker(pin: Object) -> bool:
    """Whether a pin only marks its cell. On a mesh, a copy that is not bent to it does."""
    return bool(pin.get(_MARKER))


def settle_pins(fill: Object, snapshot: FillSnapshot, before: StoredFill | None, filled: StoredFill) -> None:
    """Labels the pins, and moves those that are new or have left their cell. A nudge within it is kept."""
    has_same_cells = bool(before and before.digests.cells == filled.digests.cells)
    is_resized = bool(before and before.level.form != filled.level.form)
    for pin in snapshot.pins:
        obj, is_in_level = pin.obj, fill in lineage(pin.obj)
        is_settled = is_in_level and pin.is_as_labeled() and not is_resized
        if not pin.is_as_labeled() or obj.get(KIND) != "piece":
            obj[KIND], obj[MODULE], obj[CELL], obj[TRANSFORM] = "piece", pin.module, pin.cell, pin.transform
        if not is_in_level:
            _take_out_of_kit(obj, fill)
        if snapshot.valid_spec().grid.mesh:
            if not (obj.get(BENT) and is_settled and has_same_cells) and (obj.parent or not is_marker(obj)):
                # Out of the level, so that it is not exported.
                rehang(obj, None)
                obj.display_type, obj[_MARKER] = "WIRE", True
        elif not is_settled:
            if obj.pop(_MARKER, None):
                obj.display_type = "TEXTURED"
            place = _place_for_new_cells(pin, snapshot) if is_resized else _snapped(pin, snapshot)
            (move if is_in_level else hang)(
                obj, fill, (snapshot.survey.root_pivot or Matrix()) @ snapshot.corner @ place
            )
            give_name(obj, pin.module + cell_suffix(pin.cell))


def _take_out_of_kit(pin: Object, fill: Object) -> None:
    """Blender puts a duplicate of a piece into the kit's collections."""
    kit = fill_of(fill).kit
    for obj in (pin, *pin.children_recursive):
        if kit and obj in kit.all_objects[:]:
            for collection in obj.users_collection:
                collection.objects.unlink(obj)
        if not obj.users_collection:
            fill.users_collection[0].objects.link(obj)


def _snapped(pin: PlacedModule, snapshot: FillSnapshot) -> Matrix:
    """The pin's place in the grid, once it is moved and turned into its cell. Its tilt and scale stay."""
    assert snapshot.locator
    pose = snapshot.locator.pose(pin.obj, pin.module)
    askew = pose[:2, :2] @ snapshot.locator.turn_of(pin.transform).T
    angle = math.atan2(askew[1, 0] - askew[0, 1], askew[0, 0] + askew[1, 1])
    correction = (
        _to_cell(pin, snapshot)
        @ Matrix.Rotation(-angle, 4, "Z")
        @ Matrix.Translation((-pose[:3, 3]).tolist())
    )
    return correction @ snapshot.locator.in_grid_frame(pin.obj)


def _place_for_new_cells(pin: PlacedModule, snapshot: FillSnapshot) -> Matrix:
    """The place of a generated module in the pin's cell, which also has the size of the kit as it is now."""
    assert snapshot.stated and snapshot.locator
    pose = pose_of(snapshot.valid_spec(), pin.module, pin.transform, kit_frame(snapshot.stated))
    place = _to_cell(pin, snapshot) @ Matrix(pose.tolist()) @ snapshot.pieces.stances[pin.module]
    return (place @ MIRROR if pin.obj.get(FLIPPED) else place) @ snapshot.locator.pivot_of(
        pin.obj
    ).inverted_safe()


def _to_cell(pin: PlacedModule, snapshot: FillSnapshot) -> Matrix:
    return Matrix.Translation(centers_of(snapshot.valid_spec(), np.array([pin.cell]))[0])
