"""Joins placed pieces into one mesh, with all their attributes."""

from collections.abc import Callable
from typing import Any

import bpy  # Outside Blender, bmesh exists only once bpy is loaded.

from ....generator.common.steps import Steps

# isort: split
import bmesh
import numpy as np
from bpy.types import Object

from ....generator.common.arrays import Floats, moved
from ....generator.common.matrices import translation
from ....generator.scene.nodes import Asset, Joined, Plane
from ...common.evaluation import array_of, local_copy
from ...common.hierarchy import MIRROR
from ...common.source_objects import SourceObject, helper_kind
from ..edits import version_1
from ..edits.fingerprints import has_other_pointers, mesh_fingerprint, pointers_of
from .cutting import cut
from .library import Library

_MEMBERS = "undercroft_members"


def members_of(chunk: Object) -> list[tuple[Object, Floats, int]]:
    """The kit's objects in a chunk that is not edited, each with its place and the number of its parent."""
    note: Any = chunk.get(_MEMBERS)
    if not note or chunk.modifiers or chunk.mode == "EDIT" or not _is_as_noted(chunk, note):
        return []
    sources = [note["sources"].get(str(it)) for it in range(note["count"])]
    if not all(sources):
        return []
    places = np.array(note["places"]).reshape(-1, 4, 4)
    return list(zip((sources[it] for it in note["numbers"]), places, note["parents"], strict=True))


def _is_as_noted(chunk: Any, note: Any) -> bool:
    # Only version 1 has this key.
    if "state" in note:
        return bool(
            note["state"] == str([version_1.mesh_fingerprint(chunk.data), *chunk.material_slots.keys()])
        )
    return (
        note["mesh"] == str(mesh_fingerprint(chunk))
        and not has_other_pointers(chunk.data)
        and not pointers_of(chunk)
    )


class Joiner:
    """Joins pieces of a library. `mesh_of` gives a source object's mesh, mirrored or not."""

    def __init__(self, library: Library, mesh_of: Callable[[Object, bool], bpy.types.Mesh]) -> None:
        self._library, self._mesh_of = library, mesh_of
        self._materials: dict[bpy.types.Material | None, int] = {}
        self._ready: dict[object, tuple[bpy.types.Mesh, Floats]] = {}
        self._places: dict[str, dict[SourceObject, Floats]] = {}

    def join(self, name: str, joined: Joined) -> Steps[bpy.types.Mesh]:
        """A new mesh of all the members."""
        whole, points = bmesh.new(), [np.empty((0, 3))]
        for member in joined.members:
            surfaces = self._library.families[Asset("piece", member.piece)].surfaces
            for source, own_place in self._places_in(member.piece).items():
                if source in surfaces:
                    place = member.matrix @ own_place
                    is_flipped = bool(np.linalg.det(place) < 0)
                    place = place @ np.array(MIRROR) if is_flipped else place
                    seams = member.bend.seams if member.bend else ()
                    part, own = self._sliced(
                        source.obj, is_flipped, tuple(tuple((it @ place).round(4) + 0) for it in seams)
                    )
                    whole.from_mesh(part, face_normals=False, vertex_normals=False)
                    points.append(joined.warp(moved(own, place), member))
            yield
        mesh: Any = bpy.data.meshes.new(name)
        whole.to_mesh(mesh)
        whole.free()
        yield
        mesh.vertices.foreach_set("co", np.concatenate(points).astype(np.float32).ravel())
        used, slots = np.unique(
            array_of(mesh.polygons, "material_index", np.int32).ravel(), return_inverse=True
        )
        for number in used.tolist():
            mesh.materials.append(list(self._materials)[number])
        mesh.polygons.foreach_set("material_index", slots.astype(np.int32))
        if "UVMap" in mesh.uv_layers:
            mesh.uv_layers["UVMap"].active_render = True
        mesh.update()
        made: bpy.types.Mesh = mesh
        return made

    def note_members(self, chunk: Object, joined: Joined) -> None:
        """Notes on a chunk what it was joined from, so that an export can give each module its collider."""
        if joined.members[0].bend:
            chunk.pop(_MEMBERS, None)
            return
        sources: dict[Object, int] = {}
        numbers, parents, places = list[int](), [], []
        for member in joined.members:
            family, own = self._library.families[Asset("piece", member.piece)], dict[SourceObject, int]()
            first = family.members[0]
            for source, place in self._places_in(member.piece).items():
                if source == first or source in family.surfaces or helper_kind(source.obj):
                    own[source] = len(numbers)
                    numbers.append(sources.setdefault(source.obj, len(sources)))
                    above = SourceObject(source.obj.parent, source.path) if source.obj.parent else first
                    parents.append(-1 if source == first else own.get(above, own[first]))
                    places.append(member.matrix @ place)
        chunk[_MEMBERS] = {
            "mesh": str(mesh_fingerprint(chunk)),
            "count": len(sources),
            "sources": {str(number): obj for obj, number in sources.items()},
            "numbers": numbers,
            "parents": parents,
            "places": (translation(*-joined.origin) @ np.array(places)).ravel().tolist(),
        }

    def made(self) -> list[bpy.types.Mesh]:
        """The meshes that it made along the way."""
        return [mesh for mesh, _ in self._ready.values()]

    def _places_in(self, piece: str) -> dict[SourceObject, Floats]:
        if piece not in self._places:
            asset = Asset("piece", piece)
            members = self._library.families[asset].members
            self._places[piece] = {
                it: np.array(self._library.place_of(asset, it), np.float64) for it in members
            }
        return self._places[piece]

    def _sliced(
        self, obj: Object, is_flipped: bool, seams: tuple[Plane, ...]
    ) -> tuple[bpy.types.Mesh, Floats]:
        """The same as `_prepared` gives, split at some planes."""
        if not seams:
            return self._prepared(obj, is_flipped)
        if (key := (obj, is_flipped, seams)) not in self._ready:
            mesh = cut(self._prepared(obj, is_flipped)[0], seams, keeps_all=True)
            self._ready[key] = mesh, array_of(mesh.vertices, "co", np.float32, 3)
        return self._ready[key]

    def _prepared(self, obj: Object, is_flipped: bool) -> tuple[bpy.types.Mesh, Floats]:
        """A copy of an object's mesh with its materials numbered across the kit, and its vertices."""
        if (obj, is_flipped) not in self._ready:
            mesh: Any = local_copy(self._mesh_of(obj, is_flipped))
            mesh.use_fake_user = False
            # A modifier may have added materials to the mesh.
            materials = mesh.materials[:] or [None]
            for index, slot in enumerate(obj.material_slots[: len(materials)]):
                if slot.link == "OBJECT":
                    materials[index] = slot.material
            numbers = np.array(
                [self._materials.setdefault(it, len(self._materials)) for it in materials], np.int32
            )
            slots = array_of(mesh.polygons, "material_index", np.int32).ravel()
            mesh.polygons.foreach_set("material_index", numbers[slots.clip(0, len(numbers) - 1)])
            # Layers are joined by name.
            _rename(mesh, next((it.name for it in mesh.uv_layers if it.active_render), ""), "UVMap")
            colors = mesh.color_attributes
            _rename(mesh, colors.default_color_name or next(iter(colors.keys()), ""), "Color")
            # Normals that are stored as plain vectors would not turn with their faces.
            if (free := mesh.attributes.get("custom_normal")) and free.data_type == "FLOAT_VECTOR":
                normals = array_of(mesh.corner_normals, "vector", np.float32, 3)
                mesh.attributes.remove(free)
                mesh.normals_split_custom_set(normals.tolist())
            self._ready[obj, is_flipped] = mesh, array_of(mesh.vertices, "co", np.float32, 3)
        return self._ready[obj, is_flipped]


def _rename(mesh: Any, old: str, new: str) -> None:
    """Renames a layer, if the mesh has it. Another that has the new name gives way."""
    if old != new and old in mesh.attributes:
        if new in mesh.attributes:
            mesh.attributes[new].name = f"{new} other"
        mesh.attributes[old].name = new
