"""Makes the meshes of generated objects: from a description, or from the artist's own."""

from collections.abc import Iterable
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ....generator.common.steps import Steps, finished
from ....generator.scene.mesh import Mesh
from ....generator.scene.nodes import Asset, Joined
from ...common.evaluation import array_of, evaluated, local_copy
from ...common.hierarchy import MIRROR
from ...common.names import NAME, without_number
from ..edits.fingerprints import note_pointers
from ..edits.pivots import note_landmarks
from ..records import RecordKey
from ..wanted import Derived, Wanted
from .cutting import cut
from .joining import Joiner
from .library import Library
from .materials import Materials


class MeshMaker:
    """Makes the meshes that these objects want. Modifiers are applied at once, before the scene changes."""

    def __init__(self, wanted: Iterable[Wanted], library: Library, materials: Materials) -> None:
        sources, pieces = dict[Object, None](), set[str]()
        for mesh in (it.mesh for it in wanted):
            if isinstance(mesh, Derived):
                sources[mesh.source] = None
            elif isinstance(mesh, Joined):
                pieces.update(member.piece for member in mesh.members)
        for piece in sorted(pieces):
            sources |= dict.fromkeys(it.obj for it in library.families[Asset("piece", piece)].members)
        self._derived: dict[Derived, bpy.types.Mesh] = {}
        if baked := [obj for obj in sources if library.states[obj].is_baked]:
            with evaluated(baked, with_instances=True) as results:
                self._derived = {
                    Derived(obj): bpy.data.meshes.new_from_object(it) for obj, it in results.items()
                }
        for (obj, *_), made in self._derived.items():
            # A curve's copy is a new object, which has no slots of its own.
            for index, slot in enumerate(obj.material_slots[: len(made.materials)]):
                if obj.type != "MESH" and slot.link == "OBJECT":
                    made.materials[index] = slot.material
        self._materials = materials
        self._joined: dict[RecordKey, bpy.types.Mesh] = {}
        self.joiner = Joiner(library, lambda obj, is_flipped: self._derive(Derived(obj, is_flipped)))

    def prepare(self, wanted: Wanted) -> Steps[None]:
        """Does the long part of `make` ahead of it."""
        if isinstance(wanted.mesh, Joined) and wanted.key not in self._joined:
            self._joined[wanted.key] = yield from self.joiner.join(wanted.extras[NAME], wanted.mesh)

    def make(self, wanted: Wanted) -> bpy.types.Mesh:
        """The mesh for an object. Those that are derived alike from one source are the same."""
        assert wanted.mesh
        mesh: bpy.types.Mesh
        if isinstance(wanted.mesh, Mesh):
            return new_mesh(wanted.extras[NAME], wanted.mesh, self._materials)
        if isinstance(wanted.mesh, Joined):
            finished(self.prepare(wanted))
            mesh = self._joined.pop(wanted.key)
        else:
            mesh = self._derive(wanted.mesh)
        mesh[NAME] = without_number(mesh.name)
        note_pointers(mesh)
        note_landmarks(mesh)
        return mesh

    def made(self) -> list[bpy.types.Mesh]:
        """The meshes that it derived along the way, used or not."""
        return [*self.joiner.made(), *self._derived.values(), *self._joined.values()]

    def _derive(self, wanted: Derived) -> bpy.types.Mesh:
        source, is_flipped, cuts = wanted
        if wanted not in self._derived:
            if cuts:
                self._derived[wanted] = cut(self._derive(Derived(source, is_flipped)), cuts)
            elif is_flipped:
                self._derived[wanted] = _flipped(self._derive(Derived(source)))
            else:
                assert isinstance(source.data, bpy.types.Mesh)
                return source.data
        return self._derived[wanted]


def new_mesh(name: str, description: Mesh, materials: Materials) -> bpy.types.Mesh:
    """A Blender mesh as it is described."""
    mesh = bpy.data.meshes.new(name)
    mesh[NAME] = name
    for material in description.materials if len(description.vertices) else ():
        mesh.materials.append(materials.get(material))
    refill_mesh(mesh, description)
    return mesh


def refill_mesh(mesh: Any, description: Mesh) -> None:
    """Gives a mesh the faces that are described, in place of its own. It keeps its materials."""
    mesh.clear_geometry()
    if not len(description.vertices):
        return
    mesh.vertices.add(len(description.vertices))
    mesh.loops.add(len(description.corners))
    mesh.polygons.add(len(description.face_starts))
    attributes: Any = mesh.attributes
    attributes["position"].data.foreach_set("vector", description.vertices.ravel())
    attributes[".corner_vert"].data.foreach_set("value", description.corners)
    mesh.polygons.foreach_set("loop_start", description.face_starts)
    attributes.new("material_index", "INT", "FACE").data.foreach_set("value", description.face_materials)
    mesh.uv_layers.new(name="UVMap", do_init=False).uv.foreach_set("vector", description.uvs.ravel())
    # Blender's `shade_flat` loops over the faces in Python.
    attributes.new("sharp_face", "BOOLEAN", "FACE").data.foreach_set(
        "value", np.ones(len(mesh.polygons), bool)
    )
    mesh.update(calc_edges=True)


def _flipped(source: bpy.types.Mesh) -> bpy.types.Mesh:
    """A copy of the mesh that is mirrored in X, with its faces and normals still pointing outward."""
    mesh: Any = local_copy(source)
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
