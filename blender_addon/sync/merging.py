"""Joins placed modules into one mesh, with all their attributes."""

from collections.abc import Callable, Iterable
from typing import Any

import bpy  # Outside Blender, bmesh exists only once bpy is loaded.

# isort: split
import bmesh
import numpy as np

from ...generator.common.arrays import Floats, moved
from ...generator.common.matrices import translation
from ...generator.scene.nodes import Placement
from ..common.evaluation import array_of
from ..common.source_objects import SourceObject, is_collider
from ..kits.pieces import Pieces
from .copies import MIRROR, Copier
from .fingerprints import mesh_fingerprint

# Takes points from where a placement's matrix puts them to where they belong in the joined mesh.
Warp = Callable[[Floats, Placement], Floats]

_MEMBERS = "undercroft_members"


def members_of(chunk: bpy.types.Object) -> list[tuple[bpy.types.Object, Floats, int]]:
    """The kit's objects in a chunk that is not edited, each with its place and the number of its parent."""
    record: Any = chunk.get(_MEMBERS)
    if not record or chunk.modifiers or chunk.mode == "EDIT" or record["state"] != _state_of(chunk):
        return []
    sources = [record["sources"].get(str(it)) for it in range(record["count"])]
    if not all(sources):
        return []
    places = np.array(record["places"]).reshape(-1, 4, 4)
    return list(zip((sources[it] for it in record["numbers"]), places, record["parents"], strict=True))


def _state_of(chunk: bpy.types.Object) -> str:
    return str([mesh_fingerprint(chunk.data), *(it.name for it in chunk.material_slots)])


class Merger:
    def __init__(self, pieces: Pieces, copier: Copier) -> None:
        self._pieces, self._copier = pieces, copier
        self._materials: dict[bpy.types.Material | None, int] = {}
        self._ready: dict[tuple[bpy.types.Object, bool], tuple[bpy.types.Mesh, Floats]] = {}

    def joined(self, name: str, placements: Iterable[Placement], warp: Warp) -> bpy.types.Mesh:
        whole, points = bmesh.new(), [np.empty((0, 3))]
        for placement in placements:
            for source in (it for it in self._pieces.families[placement.piece] if it in self._pieces.bounds):
                place = placement.matrix @ self._pieces.places[source]
                is_flipped = bool(np.linalg.det(place) < 0)
                part, own = self._part(source.obj, is_flipped)
                place = place @ np.array(MIRROR) if is_flipped else place
                whole.from_mesh(part, face_normals=False, vertex_normals=False)
                points.append(warp(moved(own, place), placement))
        mesh: Any = bpy.data.meshes.new(name)
        whole.to_mesh(mesh)
        whole.free()
        mesh.vertices.foreach_set("co", np.concatenate(points).astype(np.float32).ravel())
        used, slots = np.unique(
            array_of(mesh.polygons, "material_index", np.int32).ravel(), return_inverse=True
        )
        for number in used.tolist():
            mesh.materials.append(list(self._materials)[number])
        mesh.polygons.foreach_set("material_index", slots.astype(np.int32))
        mesh.update()
        joined: bpy.types.Mesh = mesh
        return joined

    def note_members(self, chunk: bpy.types.Object, placements: Iterable[Placement], origin: Floats) -> None:
        """So that an export can give each module its collider."""
        sources: dict[bpy.types.Object, int] = {}
        numbers, parents, places = list[int](), [], []
        for placement in placements:
            family, own = self._pieces.families[placement.piece], dict[SourceObject, int]()
            for source in (
                it for it in family if it == family[0] or it in self._pieces.bounds or is_collider(it.obj)
            ):
                own[source] = len(numbers)
                numbers.append(sources.setdefault(source.obj, len(sources)))
                above = SourceObject(source.obj.parent, source.path) if source.obj.parent else family[0]
                parents.append(-1 if source == family[0] else own.get(above, own[family[0]]))
                places.append(placement.matrix @ self._pieces.places[source])
        chunk[_MEMBERS] = {
            "state": _state_of(chunk),
            "count": len(sources),
            "sources": {str(number): obj for obj, number in sources.items()},
            "numbers": numbers,
            "parents": parents,
            "places": (translation(*-origin) @ np.array(places)).ravel().tolist(),
        }

    def meshes(self) -> list[bpy.types.Mesh]:
        """Those that it made along the way."""
        return [mesh for mesh, _ in self._ready.values()]

    def _part(self, obj: bpy.types.Object, is_flipped: bool) -> tuple[bpy.types.Mesh, Floats]:
        """With its materials numbered across the kit."""
        if (obj, is_flipped) not in self._ready:
            data = self._copier.data_of(obj, is_flipped)
            assert data
            mesh: Any = data.copy()
            mesh.use_fake_user = False
            materials = [it.material for it in obj.material_slots] or [None]
            numbers = np.array(
                [self._materials.setdefault(it, len(self._materials)) for it in materials], np.int32
            )
            slots = array_of(mesh.polygons, "material_index", np.int32).ravel()
            mesh.polygons.foreach_set("material_index", numbers[slots.clip(0, len(numbers) - 1)])
            # Layers are joined by name.
            for layers, name in ((mesh.uv_layers, "UVMap"), (mesh.color_attributes, "Color")):
                for layer in layers[:1]:
                    layer.name = name
            # Normals that are stored as plain vectors would not turn with their faces.
            if (free := mesh.attributes.get("custom_normal")) and free.data_type == "FLOAT_VECTOR":
                normals = array_of(mesh.corner_normals, "vector", np.float32, 3)
                mesh.attributes.remove(free)
                mesh.normals_split_custom_set(normals.tolist())
            self._ready[obj, is_flipped] = mesh, array_of(mesh.vertices, "co", np.float32, 3)
        return self._ready[obj, is_flipped]
