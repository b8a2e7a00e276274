"""Hands modules of a level to the artist, which pins them, and takes them back."""

from collections.abc import Sequence

from bpy.types import Object
from mathutils import Matrix, Vector

from ....generator.scene.nodes import KIND
from ...common.evaluation import evaluated
from ...common.hierarchy import children_by_parent, lineage, local_matrix, rehang, world_matrix
from ...kits.pieces import families
from ...sync.clearing import remove_unused
from ...sync.copies import Copier
from ...sync.parts import Part, hang_piece, key_of, store_parts
from ..snapshot import strays_of, take_fill_snapshot, untouched_parts
from .locating import MODULE


def place_copy(fill: Object, module: str, piece: Object, at: Vector) -> Object:
    """A linked copy of a module, which is the artist's from the start."""
    family = families({module: piece})[module]
    with evaluated(it.obj for it in family) as objects:
        copier = Copier(objects)
    first = hang_piece(copier, family, Matrix.Translation(fill.matrix_world.inverted_safe() @ at), fill)
    remove_unused(copier.meshes())
    first[KIND], first[MODULE] = "piece", module
    return first


def pin(fill: Object, selected: Sequence[Object]) -> int:
    """Returns how many modules it pinned."""
    parts, chosen = untouched_parts(fill).values(), set(selected)
    cells = {it.owner for it in parts if it.kind == "piece" and it.obj in chosen}
    store_parts(fill, [it for it in parts if it.kind != "piece" or it.owner not in cells])
    return len(cells)


def unpin(fill: Object, selected: Sequence[Object]) -> int:
    """Returns how many modules the next level may replace. What the artist hung on one is not the fill's."""
    snapshot, children = take_fill_snapshot(fill), children_by_parent()
    chosen = {it for obj in selected for it in lineage(obj)}
    held = (*(it.obj for it in snapshot.pins), *strays_of(fill, snapshot))
    freed, parts = [it for it in held if it in chosen], [*snapshot.parts.values()]
    for top in freed:
        if top.parent != fill:
            rehang(top, None)
            top.parent, top.matrix_parent_inverse = fill, world_matrix(fill).inverted_safe()
        family = [top]
        for obj in family:
            family += (it for it in children.get(obj, ()) if it.get(KIND))
            shared = obj.data if obj.data and obj.data.users > 1 else None
            parts.append(
                Part(key_of("unpinned", (), obj.name), "unpinned", (), obj, local_matrix(obj), shared)
            )
    store_parts(fill, parts)
    return len(freed)
