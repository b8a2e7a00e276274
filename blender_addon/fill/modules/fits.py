"""Lays out what fits beside a module, for the artist to look at."""

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ....generator.grid.cells import kit_frame
from ....generator.grid.description import pose_of
from ....generator.grid.modules.fitting import fitting
from ....generator.scene.nodes import KIND
from ...common.evaluation import evaluated
from ...common.hierarchy import children_by_parent, descendants
from ...sync.clearing import remove_parts, remove_unused
from ...sync.copies import Copier
from ...sync.parts import Part, hang_piece
from ..snapshot import FillSnapshot

_KIND = "sample"


def fits_in(fill: Object) -> list[Object]:
    """The empties that pairs hang from."""
    objects = fill.users_collection[0].objects
    return [it for it in objects if not it.parent and it.get(KIND) == _KIND]


def clear_fits(fill: Object) -> None:
    for root in fits_in(fill):
        own = [it for it in (root, *descendants(root)) if it.get(KIND)]
        holder = bpy.data.objects.new("", None)
        root.parent = holder
        _, data = remove_parts(
            [Part("", _KIND, (), it, Matrix()) for it in own], holder, children_by_parent()
        )
        remove_unused([holder, *data])


def lay_out_fits(fill: Object, snapshot: FillSnapshot, module: str) -> tuple[Object, int]:
    """A row for each side, south of the fill. Returns the empty that they hang from, and how many pairs."""
    spec, pieces = snapshot.valid_spec(), snapshot.pieces
    assert snapshot.stated
    frame, rows = kit_frame(snapshot.stated), fitting(spec, module)
    clear_fits(fill)
    with evaluated(it.obj for family in pieces.families.values() for it in family) as objects:
        copier = Copier(objects)
    root, collection = bpy.data.objects.new(f"Fits Beside {module}", None), fill.users_collection[0]
    widest = max(float(np.ptp(it.bounds[:, :2], axis=0).max()) for it in pieces.shapes.values())
    step = spec.build.cell_size + 2 * widest
    root[KIND], root.location = _KIND, fill.matrix_world @ Matrix.Translation((0, -step, 0)).translation
    collection.objects.link(root)
    pairs = 0
    for row, (side, fits) in enumerate(rows.items()):
        for column, (other, transform, shift) in enumerate(it for it in fits if it[0] in pieces.families):
            spot, pairs = np.array((column * step, -row * step, 0)), pairs + 1
            for name, turn, at in ((module, "identity", spot), (other, transform, spot + shift)):
                place = Matrix.Translation(at.tolist()) @ Matrix(pose_of(spec, name, turn, frame).tolist())
                hang_piece(copier, pieces.families[name], place, root, f"{side} ")
    remove_unused(copier.meshes())
    return root, pairs
