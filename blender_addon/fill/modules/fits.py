"""Lays out what fits beside a module, for the artist to look at."""

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ....generator.common.matrices import translation
from ....generator.grid.cells import kit_frame
from ....generator.grid.description import pose_of
from ....generator.grid.modules.neighbors import fitting
from ....generator.scene.nodes import KIND, Asset, Instance, Key, Node
from ...common.hierarchy import descendants
from ...sync.clearing import remove_objects, remove_unused
from ...sync.objects import add_untracked
from ...sync.wanted import wanted_objects
from ..snapshot import FillSnapshot

_KIND = "sample"


def fits_in(fill: Object) -> list[Object]:
    """The empties that pairs hang from."""
    objects = fill.users_collection[0].objects
    return [it for it in objects if not it.parent and it.get(KIND) == _KIND]


def clear_fits(fill: Object) -> None:
    """Removes the pairs that were laid out for a fill."""
    for root in fits_in(fill):
        own = [it for it in (root, *descendants(root)) if it.get(KIND)]
        data = [it.data for it in own if it.data]
        remove_objects(own, None)
        remove_unused(data)


def lay_out_fits(fill: Object, snapshot: FillSnapshot, module: str) -> tuple[Object, int]:
    """Lays out a row of pairs for each side, south of the fill. Returns their parent, and how many pairs."""
    spec, pieces = snapshot.valid_spec(), snapshot.pieces
    assert snapshot.stated
    frame, rows = kit_frame(snapshot.stated), fitting(spec, module)
    clear_fits(fill)
    root, collection = bpy.data.objects.new(f"Fits Beside {module}", None), fill.users_collection[0]
    widest = max(float(np.ptp(it.bounds[:, :2], axis=0).max()) for it in pieces.shapes.values())
    step = spec.build.cell_size + 2 * widest
    root[KIND], root.location = _KIND, fill.matrix_world @ Matrix.Translation((0, -step, 0)).translation
    root.scale = (1 / pieces.unit,) * 3
    collection.objects.link(root)
    nodes = []
    for row, (side, fits) in enumerate(rows.items()):
        for column, (other, transform, shift) in enumerate(it for it in fits if it[0] in pieces.families):
            spot = np.array((column * step, -row * step, 0))
            for name, turn, at in ((module, "identity", spot), (other, transform, spot + shift)):
                place = translation(*at) @ pose_of(spec, name, turn, frame)
                nodes.append(Node(Key("piece"), name, place, Instance(Asset("piece", name), f"{side} ")))
    library = pieces.library
    add_untracked(wanted_objects(nodes, library), library, root)
    return root, len(nodes) // 2
