"""Reads a kit from a collection. Each piece is an object with its children, measured from its origin."""

import json
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import bpy
import numpy as np
from bpy.types import Collection, Object
from mathutils import Matrix
from numpy.typing import NDArray

from ...generator.common.arrays import Floats
from ...generator.common.steps import Steps, Stepwise
from ...generator.kits.module_spec import MODULE, Module
from ...generator.kits.shape import Shape
from ...generator.kits.views import Coat
from ...generator.scene.nodes import Asset
from ...generator.schema.values import Place, keys_of
from ..common.evaluation import WITH_SURFACES, array_of, evaluated, needs_stand_in
from ..common.hierarchy import children_by_parent
from ..common.names import cleaned, meant_name, unused
from ..common.source_objects import SourceObject, helper_kind, sources_in
from ..sync.art.library import Library, family_at_origin
from ..sync.art.sources import SourceState, read_states
from .coats import CoatReader

# A piece keeps its keys as a module in this custom property, as JSON, so that they travel with the kit.
MODULE_KEY = "undercroft_module"
# The path of a kit that is in the open file. Exporting a spec puts the real one in its place.
STAND_IN = "."

_UV_STEPS, _COLOR_STEPS = 256, 32
_PIECES_AT_ONCE = 4
_MIXERS = np.array([0x2545F4914F6CDD1D, 0x369DEA0F31A53F85, 0x1B03738712FAD5C9], np.int64)


@dataclass
class Pieces:
    """A kit's pieces, by name. A family starts with the piece's own object. `digest` changes with any shape.

    `places` are from the piece's origin, and a stance is the rotation and scale of the piece's own object.
    """

    families: dict[str, list[SourceObject]] = field(default_factory=dict)
    shapes: dict[str, Shape] = field(default_factory=dict)
    bounds: dict[SourceObject, Floats] = field(default_factory=dict)
    places: dict[SourceObject, Floats] = field(default_factory=dict)
    stances: dict[str, Matrix] = field(default_factory=dict)
    states: dict[Object, SourceState] = field(default_factory=dict)
    digest: int = 0
    unit: float = 1

    @cached_property
    def library(self) -> Library:
        """The pieces as assets that can be copied into a level."""
        families = {
            Asset("piece", name): family_at_origin(members, self.states, self.unit)._replace(
                surfaces=self.bounds, leaves=self.door_leaves(name)
            )
            for name, members in self.families.items()
        }
        return Library(families, self.states)

    def door_leaves(self, name: str) -> list[SourceObject]:
        """The objects of a doorway that are narrower than it, and stand across the way through its middle."""
        low, high = self.shapes[name].bounds
        axis = int(np.argmax((high - low)[:2]))
        middle, width = (low + high)[axis] / 2, (high - low)[axis]
        boxes = ((it, self.bounds[it]) for it in self.families[name] if it in self.bounds)
        return [
            source
            for source, (start, end) in boxes
            if abs((start + end)[axis] / 2 - middle) < 0.55 * (end - start)[axis] < 0.47 * width
            and (start[2] < 0.5 < 1.2 < end[2] or start[2] - low[2] < 0.5 < 1.2 < end[2] - low[2])
        ]


def pieces_in(kit: Collection | None) -> dict[str, Object]:
    """The kit's pieces by name. What is hidden from renders is no piece, and nor is a parent of all."""
    objects = set(kit.all_objects) if kit else set()
    tops = [it for it in objects if it.parent not in objects and it.type in (*WITH_SURFACES, "EMPTY")]
    if (
        len(tops) == 1
        and tops[0].type == "EMPTY"
        and len(held := [it for it in objects if it.parent == tops[0]]) > 1
    ):
        tops = (
            tops if tops[0].get(MODULE_KEY) else [it for it in held if it.type in (*WITH_SURFACES, "EMPTY")]
        )
    found: dict[str, Object] = {}
    for obj in sorted((it for it in tops if not it.hide_render), key=lambda it: it.name):
        name = cleaned(meant_name(obj))
        found[unused(cleaned(obj.name), found) if name in found else name] = obj
    return found


def families(pieces: Mapping[str, Object]) -> dict[str, list[SourceObject]]:
    """The objects that make up each piece, its own first."""
    children, found = children_by_parent() if pieces else {}, {}
    for name, obj in pieces.items():
        members = [obj]
        for member in members:
            members += children.get(member, ())
        found[name] = sources_in([it for it in members if it == obj or it.users_collection])
    return found


def module_settings(piece: Object) -> Module:
    """What a piece says about itself as a module.

    A value that was spoiled by hand gives way to its default.
    """
    return Place((), []).read(MODULE, _stored(piece)) or Module()


def _stored(piece: Object) -> dict[str, Any]:
    try:
        return dict(json.loads(str(piece.get(MODULE_KEY, "{}"))))
    except (ValueError, TypeError):
        return {}


def store_module_settings(piece: Object, module: Module) -> None:
    """Stores a module's keys on its piece. Keys that a later release has left there stay."""
    later = {key: it for key, it in _stored(piece).items() if key not in keys_of(Module)}
    piece[MODULE_KEY] = json.dumps(MODULE.write(module) | later, ensure_ascii=False)
    piece.update_tag()


@Stepwise
def read_pieces(objects: Mapping[str, Object], unit: float, with_coats: bool = False) -> Steps[Pieces]:
    """Measures these pieces as they are evaluated. `unit` is the meters in one of Blender's units."""
    pieces = Pieces(families(objects), unit=unit)
    reader, names = CoatReader() if with_coats else None, list(objects)
    # Blender evaluates the whole scene again for each batch of stand-ins.
    has_stand_ins = any(needs_stand_in(it.obj, True) for own in pieces.families.values() for it in own)
    size = len(names) if has_stand_ins else _PIECES_AT_ONCE
    for start in range(0, len(names), size):
        _measure(pieces, {it: objects[it] for it in names[start : start + size]}, reader)
        yield
    return pieces


def _measure(pieces: Pieces, objects: Mapping[str, Object], reader: CoatReader | None) -> None:
    """Adds what is read of some pieces, whose families are known."""
    own_families = {name: pieces.families[name] for name in objects}
    sources = (it.obj for family in own_families.values() for it in family)
    with evaluated(sources, with_instances=True) as states:
        pieces.states |= read_states(states)
        worlds = {obj: it.matrix_world for obj, it in states.items()}
        for name, family in own_families.items():
            to_origin = Matrix.Scale(pieces.unit, 4) @ Matrix.Translation(-worlds[family[0].obj].translation)
            pieces.stances[name] = to_origin @ worlds[family[0].obj]
            pieces.places |= {it: np.array(to_origin @ it.world(worlds), np.float64) for it in family}
            triangles, paints = [np.empty((0, 3, 3))], [np.empty((0, 3), np.int64)]
            spans, count, coats = dict[SourceObject, range](), 0, list[Coat]()
            for source in (it for it in family if it.obj.type in WITH_SURFACES and not helper_kind(it.obj)):
                own, paint, coat = _surface(states[source.obj], to_origin @ source.world(worlds), reader)
                if len(own):
                    pieces.bounds[source] = Shape(own, paint).bounds
                    triangles.append(own)
                    paints.append(paint)
                    coats += [coat] if coat else []
                    spans[source] = range(count, count := count + len(own))
            shape = Shape(np.concatenate(triangles), np.concatenate(paints), module_settings(objects[name]))
            shape = replace(shape, has_lamp=any(it.obj.type == "LIGHT" for it in family))
            if reader and coats:
                shape = replace(shape, objects=tuple(spans.values()), coat=reader.joined(coats))
            pieces.shapes[name] = shape
            shape = replace(shape, leaves=tuple(spans[it] for it in pieces.door_leaves(name)))
            pieces.shapes[name] = shape if reader else shape.as_met_before()
            # Rounded, since moving a piece about changes the last digits.
            steps = np.rint(shape.triangles * 1e4).astype(np.int64)
            for data in (name.encode(), steps.tobytes(), shape.paints.tobytes()):
                pieces.digest = zlib.crc32(data, pieces.digest)


def _surface(
    obj: Object, place: Matrix, reader: CoatReader | None
) -> tuple[Floats, NDArray[np.int64], Coat | None]:
    """Triangles that face outward, and for each of their corners a number for how it looks."""
    mesh: Any = obj.to_mesh()
    try:
        if not mesh or not mesh.polygons:
            return np.empty((0, 3, 3)), np.empty((0, 3), np.int64), None
        corners = array_of(mesh.loop_triangles, "loops", np.int32, 3)[:, :: -1 if place.is_negative else 1]
        vertices = array_of(mesh.attributes[".corner_vert"].data, "value", np.int32).ravel()[corners]
        matrix = np.array(place, np.float64)
        points = (
            array_of(mesh.attributes["position"].data, "vector", np.float32, 3) @ matrix[:3, :3].T
            + matrix[:3, 3]
        )
        materials = [it.material for it in obj.material_slots] or [None]
        slots = array_of(mesh.loop_triangles, "material_index", np.int32).clip(0, len(materials) - 1)
        paints = np.array([zlib.crc32(it.name.encode()) if it else 0 for it in materials])[slots].repeat(
            3, axis=1
        )
        is_textured = np.array([_is_textured(it) for it in materials])
        if mesh.uv_layers and is_textured.any():
            uvs = np.rint(array_of(mesh.uv_layers[0].uv, "vector", np.float32, 2) * _UV_STEPS).astype(
                np.int64
            )
            paints += (uvs @ _MIXERS[:2])[corners] * is_textured[slots]
        for layer in mesh.color_attributes[:1]:
            colors = np.rint(array_of(layer.data, "color", np.float32, 4)[:, :3] * _COLOR_STEPS).astype(
                np.int64
            )
            paints += (colors @ _MIXERS)[vertices if layer.domain == "POINT" else corners]
        return (
            points[vertices],
            paints,
            reader.read(mesh, materials, slots.ravel(), corners) if reader else None,
        )
    finally:
        obj.to_mesh_clear()


def _is_textured(material: bpy.types.Material | None) -> bool:
    return bool(
        material and material.node_tree and any(it.type == "TEX_IMAGE" for it in material.node_tree.nodes)
    )
