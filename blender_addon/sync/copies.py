"""Copies of the artist's objects. They share their data, and none has a negative scale."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import bpy  # Outside Blender, bmesh exists only once bpy is loaded.

# isort: split
import bmesh
import numpy as np
from bpy.types import Object
from mathutils import Matrix, Vector

from ..common.evaluation import WITH_SURFACES, array_of
from ..common.hierarchy import lineage
from ..common.names import NAME
from ..common.source_objects import SourceObject

MIRROR = Matrix.Diagonal((-1, 1, 1, 1))
# Marks a copy that stands for its mirror image.
FLIPPED = "undercroft_flipped"

Plane = tuple[float, ...]


class Copy(NamedTuple):
    """`matrix` is relative to the copy of `parent`, or with none to whatever holds the copies."""

    source: SourceObject
    parent: SourceObject | None
    matrix: Matrix
    is_flipped: bool
    # What it is exported as, if that differs from the rest of its group.
    kind: str = ""
    # Planes in its own frame, beyond which its mesh is cut off.
    cuts: tuple[Plane, ...] = ()


class Copier:
    """Takes what it needs from the evaluated objects at once, since building changes the scene."""

    def __init__(self, evaluated: Mapping[Object, Object]) -> None:
        self.worlds = {obj: it.matrix_world.copy() for obj, it in evaluated.items()}
        self._baked = {
            obj: bpy.data.meshes.new_from_object(it)
            for obj, it in evaluated.items()
            if obj.type in WITH_SURFACES and (obj.type != "MESH" or obj.modifiers or _has_shape_keys(obj))
        }
        self._flipped: dict[bpy.types.Mesh, bpy.types.Mesh] = {}
        self._cut: dict[tuple[bpy.types.Mesh, tuple[Plane, ...]], bpy.types.Mesh] = {}

    def arrange(
        self, sources: Sequence[SourceObject], holder_from_world: Matrix, cuts: Sequence[Plane] = ()
    ) -> Iterator[Copy]:
        """Parents first. An object that would be mirrored is turned instead, and gets a mirrored mesh."""
        places: dict[SourceObject, Matrix] = {}
        for source in sorted(dict.fromkeys(sources), key=_depth):
            place = holder_from_world @ source.world(self.worlds)
            places[source] = place @ MIRROR if place.is_negative else place
            parent = SourceObject(source.obj.parent, source.path) if source.obj.parent else None
            if parent not in places:
                parent = SourceObject(source.path[-1], source.path[:-1]) if source.path else None
            local = places[parent].inverted_safe() @ places[source] if parent else places[source]
            own_cuts = tuple(tuple(round(it, 4) for it in (Vector(cut) @ places[source])[:]) for cut in cuts)
            yield Copy(source, parent, local, place.is_negative, cuts=own_cuts)

    def piece(self, family: Sequence[SourceObject], place: Matrix, cuts: Sequence[Plane] = ()) -> list[Copy]:
        """With its own rotation and scale, and the origin of its first object at the place."""
        return list(
            self.arrange(family, place @ Matrix.Translation(-self.worlds[family[0].obj].translation), cuts)
        )

    def data_of(self, source: Object, is_flipped: bool) -> bpy.types.ID | None:
        data = self._baked.get(source, source.data)
        if is_flipped and isinstance(data, bpy.types.Mesh):
            if data not in self._flipped:
                self._flipped[data] = _flipped(data)
            return self._flipped[data]
        return data

    def make(self, copy: Copy, name: str) -> Object:
        source = copy.source.obj
        data: Any = self.data_of(source, copy.is_flipped)
        if copy.cuts and isinstance(data, bpy.types.Mesh):
            if (data, copy.cuts) not in self._cut:
                self._cut[data, copy.cuts] = _cut(data, copy.cuts)
            data = self._cut[data, copy.cuts]
        if source.type in WITH_SURFACES[1:]:
            obj = bpy.data.objects.new(name, data)
            for key, value in source.items():
                obj[key] = value
        else:
            obj = source.copy()
            obj.name = name
            if obj.type == "MESH":
                obj.data = data
                obj.modifiers.clear()
        for key in [it for it in obj.keys() if it.startswith("undercroft_")]:  # noqa: SIM118
            del obj[key]
        obj[NAME] = name
        if copy.is_flipped:
            obj[FLIPPED] = True
        obj.constraints.clear()
        obj.animation_data_clear()
        if obj.instance_collection:
            obj.instance_type, obj.instance_collection = "NONE", None
        obj.parent_type, obj.hide_viewport = "OBJECT", False
        obj.delta_location, obj.delta_scale = (0, 0, 0), (1, 1, 1)
        obj.delta_rotation_euler, obj.delta_rotation_quaternion = (0, 0, 0), (1, 0, 0, 0)
        return obj

    def meshes(self) -> list[bpy.types.Mesh]:
        """Those that it made, used or not."""
        return [*self._baked.values(), *self._flipped.values(), *self._cut.values()]


def _has_shape_keys(obj: Object) -> bool:
    return isinstance(obj.data, bpy.types.Mesh) and obj.data.shape_keys is not None


def _depth(source: SourceObject) -> tuple[int, int]:
    return len(source.path), len(list(lineage(source.obj)))


def _cut(source: bpy.types.Mesh, cuts: Sequence[Plane]) -> bpy.types.Mesh:
    """The cut is left open, since it lies inside a wall."""
    mesh: Any = source.copy()
    mesh.name, mesh.use_fake_user = f"{source.name} cut", False
    editable: Any = bmesh.new()
    editable.from_mesh(mesh)
    for *direction, offset in cuts:
        normal = Vector(direction)
        whole = [*editable.verts, *editable.edges, *editable.faces]
        on_plane = normal * (-offset / normal.length_squared)
        bmesh.ops.bisect_plane(
            editable, geom=whole, dist=1e-4, plane_co=on_plane, plane_no=normal.normalized(), clear_outer=True
        )
    editable.to_mesh(mesh)
    editable.free()
    cut: bpy.types.Mesh = mesh
    return cut


def _flipped(source: bpy.types.Mesh) -> bpy.types.Mesh:
    """Mirrored in X, with its faces and normals still pointing outward."""
    mesh: Any = source.copy()
    mesh.name, mesh.use_fake_user = f"{source.name} mirrored", False
    normals = array_of(source.corner_normals, "vector", np.float32, 3) * (-1, 1, 1)
    mesh.transform(MIRROR)
    mesh.flip_normals()
    if source.has_custom_normals:
        # Flipping keeps each face's first corner and reverses the rest.
        starts, sizes = (array_of(mesh.polygons, it, np.int32).ravel() for it in ("loop_start", "loop_total"))
        first, size = np.repeat(starts, sizes), np.repeat(sizes, sizes)
        mesh.normals_split_custom_set(normals[first + (first - np.arange(len(first))) % size].tolist())
    flipped: bpy.types.Mesh = mesh
    return flipped
