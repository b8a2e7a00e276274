"""Follows Apply Transforms and Set Origin, which change an object's matrix and move nothing that is seen.

A pivot is the matrix that such a step has put into the object's mesh and children. So the object's matrix
times its pivot is where it really stands.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import Any

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ....generator.common.arrays import coarse, moved
from ...common.evaluation import array_of
from ...common.hierarchy import differ, local_matrix
from ..records import Record

_LANDMARKS = 16
_NOTED = "undercroft_landmarks"
# In meters.
_TOLERANCE = 2e-3


def landmarks_of(mesh: object) -> list[list[float]]:
    """The index and the position of a few vertices from all over a mesh."""
    if not (isinstance(mesh, bpy.types.Mesh) and (count := len(mesh.vertices))):
        return []
    indices = list(dict.fromkeys(step * count // _LANDMARKS for step in range(_LANDMARKS)))
    positions: Any = mesh.attributes["position"]
    spots = array_of(positions.data, "vector", np.float32, 3)[indices].astype(float).round(4).tolist()
    return [[index, *spot] for index, spot in zip(indices, spots, strict=True)]


def note_landmarks(mesh: bpy.types.Mesh) -> None:
    """Notes a copy's landmarks on its mesh, so that they also reach a duplicate of that."""
    mesh[_NOTED] = json.dumps(landmarks_of(mesh))


def landmarks_of_copy(copy: Object, shared_data: object) -> list[list[float]]:
    """The landmarks that a copy's mesh had when it was made, from its own mesh or from the one it shared."""
    noted = copy.data and copy.data.get(_NOTED)
    return list(json.loads(noted)) if noted else landmarks_of(shared_data)


def pivot_of_mesh(
    mesh: object, landmarks: Sequence[Sequence[float]], guesses: Iterable[Matrix]
) -> Matrix | None:
    """The matrix that has moved a mesh since its landmarks were taken, if one has. It may be edited too.

    Once its vertices are numbered anew, the matrix can only be one of the guesses.
    """
    if not (isinstance(mesh, bpy.types.Mesh) and mesh.vertices and landmarks):
        return None
    if fitted := _fitted_by_index(mesh, landmarks):
        return fitted
    points, vertices = np.array(landmarks)[:, 1:], array_of(mesh.vertices, "co", np.float32, 3)

    def miss(matrix: Matrix) -> float:
        """How far a typical landmark is from the nearest vertex, once it is moved."""
        nearest = [np.linalg.norm(vertices - it, axis=1).min() for it in moved(points, np.array(matrix))]
        return float(np.median(nearest))

    best = min(guesses, key=miss, default=None)
    return best if best and miss(best) + _TOLERANCE < miss(Matrix()) / 2 else None


def _fitted_by_index(mesh: bpy.types.Mesh, landmarks: Sequence[Sequence[float]]) -> Matrix | None:
    """The one matrix that has moved most of the landmarks' vertices, if there is one."""
    rows = [(*at, *mesh.vertices[int(index)].co[:]) for index, *at in landmarks if index < len(mesh.vertices)]
    before, after = np.hsplit(np.reshape(rows, (-1, 6)), 2)
    if 4 * (np.linalg.norm(after - before, axis=1) < _TOLERANCE).sum() >= len(rows):
        return None
    while len(before) >= max(0.6 * len(landmarks), 3):
        middle, shift = before.mean(axis=0), (after - before).mean(axis=0)
        # Fitting the change leaves alone any direction in which the landmarks do not spread.
        change = np.linalg.lstsq(before - middle, after - before - shift, rcond=1e-3)[0]
        misses = np.linalg.norm((before - middle) @ change + shift + before - after, axis=1)
        if misses.max() < _TOLERANCE:
            pivot = np.eye(4)
            pivot[:3, :3] += change.T.round(4)
            pivot[:3, 3] = (after - before @ pivot[:3, :3].T).mean(axis=0)
            return Matrix(pivot.tolist()) if abs(np.linalg.det(pivot)) > 1e-9 else None
        before, after = (np.delete(it, misses.argmax(), axis=0) for it in (before, after))
    return None


def find_pivots(records: Iterable[Record], root: Object) -> Matrix | None:
    """Takes new pivots into these located records, so that they do not count as moves. Returns the root's."""
    present = [it for it in records if it.obj and it.place]
    if not (displaced := [it for it in present if it.is_moved]):
        return None
    held: defaultdict[Object | None, list[Record]] = defaultdict(list)
    for record in present:
        held[record.holder].append(record)
    is_applied = False
    for record in displaced:
        if pivot := _new_pivot(record, held[record.obj]):
            _take_in(record, pivot, held[record.obj])
            is_applied = True
    root_pivot = None
    tops = [it for it in held[root] if not _is_zeroed(it)]
    if len(tops) > 1 and all(it.is_moved for it in tops) and (root_pivot := _common_move(tops)):
        _shift(held[root], root_pivot)
    if is_applied or root_pivot:
        # Applying an empty's transform just loses it.
        for record in (it for it in present if it.is_moved and _is_zeroed(it)):
            _take_in(record, _back_to_its_place(record), held[record.obj])
    return root_pivot


def _new_pivot(record: Record, children: Sequence[Record]) -> Matrix | None:
    assert record.obj
    data = record.obj.data
    if record.shared_data and data == record.shared_data:
        return None
    are_all_moved = children and all(it.is_moved for it in children)
    of_children = _common_move(children) if are_all_moved else None
    if landmarks := record.landmarks or landmarks_of_copy(record.obj, record.shared_data):
        return pivot_of_mesh(data, landmarks, filter(None, (of_children, _back_to_its_place(record))))
    return of_children or (_back_to_its_place(record) if are_all_moved and _is_zeroed(record) else None)


def _is_zeroed(record: Record) -> bool:
    assert record.obj
    return not getattr(record.obj.data, "vertices", None) and record.obj.matrix_basis == Matrix()


def _back_to_its_place(record: Record) -> Matrix:
    assert record.place
    return record.place.inverted_safe() @ record.placed


def _common_move(records: Sequence[Record]) -> Matrix | None:
    """The move that more than half of these objects have made, if there is one."""
    moves = np.array([it.place @ it.placed.inverted_safe() for it in records if it.place])
    rough = [it.tobytes() for it in coarse(moves, 20)]
    commonest, count = Counter(rough).most_common(1)[0]
    return (
        Matrix(np.median(moves[[it == commonest for it in rough]], axis=0).tolist())
        if 2 * count > len(moves)
        else None
    )


def _take_in(record: Record, pivot: Matrix, children: Iterable[Record]) -> None:
    assert record.obj and record.place
    record.pivot = pivot @ record.pivot if record.pivot else pivot
    record.placed = record.placed @ pivot.inverted_safe()
    record.landmarks = landmarks_of(record.obj.data)
    # A fitted pivot is less exact than a stored matrix.
    record.is_moved = differ(record.place, record.placed, 0.02)
    if not record.is_moved:
        record.pivot = record.place.inverted_safe() @ record.placed @ record.pivot
        record.placed = record.place
    _shift(children, pivot)


def _shift(records: Iterable[Record], move: Matrix) -> None:
    for record in records:
        assert record.place
        record.placed = move @ record.placed
        record.is_moved = differ(record.place, record.placed, 0.02)
        record.placed = record.placed if record.is_moved else record.place


def take_out_pivot(
    obj: Object, pivot: Matrix, records: Collection[Record], children: Iterable[Object]
) -> None:
    """Gives an object whose mesh does not matter its old frame back, and moves none of its children."""
    obj.matrix_basis, back = obj.matrix_basis @ pivot, pivot.inverted_safe()
    held = {it.obj: it for it in records if it.holder == obj and it.place}
    for child in children:
        if child in held and not child.animation_data:
            child.matrix_parent_inverse, child.matrix_basis = Matrix(), back @ local_matrix(child)
        else:
            child.matrix_parent_inverse = back @ child.matrix_parent_inverse
    for record in held.values():
        record.placed, record.place = back @ record.placed, record.place and back @ record.place
