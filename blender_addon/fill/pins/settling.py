"""Makes each pin a part of its fill's level, and snaps it to its cell."""

import math
from dataclasses import replace

import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ....generator.grid.cells import centers_of, corners_of, kit_frame
from ....generator.grid.description import cell_suffix
from ....generator.scene.nodes import CELL, KIND, MODULE, TRANSFORM
from ...common.hierarchy import lineage, rehang
from ...sync.objects import give_name, hang, move
from ...sync.wanted import BENT, shape_of_cell
from ..building.stored_level import StoredFill
from ..properties import fill_of
from ..snapshot import FillSnapshot
from .locating import Locator, PlacedModule

_MARKER = "undercroft_marker"


def markers_among_pins(
    fill: Object, snapshot: FillSnapshot, before: StoredFill | None, filled: StoredFill
) -> set[Object]:
    """The pins that only mark their cells. On a mesh, a copy that is not bent to its cell does."""
    if not snapshot.valid_spec().grid.mesh:
        return set()
    has_same_cells = bool(before and before.digests.cells == filled.digests.cells)
    return {
        pin.obj
        for pin in snapshot.pins
        if not (
            _is_settled(pin, fill) and pin.obj.get(BENT) and (has_same_cells or _fits_its_cell(pin, snapshot))
        )
    }


def _is_settled(pin: PlacedModule, fill: Object) -> bool:
    return fill in lineage(pin.obj) and pin.is_as_labeled()


def settle_pins(
    fill: Object, snapshot: FillSnapshot, before: StoredFill | None, filled: StoredFill
) -> list[Object]:
    """Labels the pins, and moves those that are new or have left their cell. A nudge within it is kept.

    Returns the bent modules that no longer fit their cells, which are taken out of the level.
    """
    set_aside, is_resized = [], bool(before and before.level.form != filled.level.form)
    markers = markers_among_pins(fill, snapshot, before, filled)
    for pin in snapshot.pins:
        obj, is_in_level, is_settled = pin.obj, fill in lineage(pin.obj), _is_settled(pin, fill)
        if not pin.is_as_labeled() or obj.get(KIND) != "piece":
            obj[KIND], obj[MODULE], obj[CELL], obj[TRANSFORM] = "piece", pin.module, pin.cell, pin.transform
        if not is_in_level:
            _take_out_of_kit(obj, fill)
        if not snapshot.valid_spec().grid.mesh:
            if not is_settled:
                _put(pin, _snapped(pin, snapshot), fill, snapshot)
            elif before and is_resized:
                _put(pin, _resized(pin, snapshot, before), fill, snapshot)
        elif obj in markers:
            set_aside += [obj] if is_in_level and obj.get(BENT) else []
            _make_marker(obj)
    return set_aside


def _put(pin: PlacedModule, place: Matrix, fill: Object, snapshot: FillSnapshot) -> None:
    obj = pin.obj
    if obj.pop(_MARKER, None):
        obj.display_type = "TEXTURED"
    place = (snapshot.survey.root_pivot or Matrix()) @ snapshot.corner @ place
    (move if fill in lineage(obj) else hang)(obj, fill, place)
    give_name(obj, pin.module + cell_suffix(pin.cell))


def _fits_its_cell(pin: PlacedModule, snapshot: FillSnapshot) -> bool:
    return bool(pin.obj[BENT] == shape_of_cell(corners_of(snapshot.valid_spec(), np.array([pin.cell]))[0]))


def _make_marker(obj: Object) -> None:
    """Takes a pin out of the level, so that it is not exported."""
    if obj.parent or not obj.get(_MARKER):
        rehang(obj, None)
        obj.display_type, obj[_MARKER] = "WIRE", True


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


def _resized(pin: PlacedModule, snapshot: FillSnapshot, before: StoredFill) -> Matrix:
    """The pin's place in a grid whose cells, and perhaps whose kit, have a new size. Its nudge stays."""
    assert snapshot.stated and snapshot.locator
    _, size, height, depth = before.level.form
    spec, stated = (
        replace(it, build=replace(it.build, cell_size=size, cell_height=height, cell_depth=depth))
        for it in (snapshot.valid_spec(), snapshot.stated)
    )
    stances = snapshot.pieces.stances | {name: Matrix(it) for name, it in before.stances.items()}
    earlier = Locator(spec, replace(snapshot.pieces, stances=stances), kit_frame(stated), Matrix())
    nudge = earlier.place_in_cell(pin).inverted_safe() @ snapshot.locator.in_grid_frame(pin.obj)
    return snapshot.locator.place_in_cell(pin) @ nudge


def _to_cell(pin: PlacedModule, snapshot: FillSnapshot) -> Matrix:
    return Matrix.Translation(centers_of(snapshot.valid_spec(), np.array([pin.cell]))[0])
