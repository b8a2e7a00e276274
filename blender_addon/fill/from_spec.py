"""Turns a grid spec into a fill in the scene, which gives the same level for every seed."""

import json
from typing import Any

import bpy
from bpy.types import Collection, Object
from mathutils import Vector

from ...generator import GridSpec
from ...generator.common.steps import Stepwise
from ...generator.grid.modules.deriving import overridden
from ...generator.grid.spec import QuadMesh
from ...generator.schema.shared_keys import KitSource
from ..common.units import scene_unit
from ..kits.loading import is_new, lay_out_kit, load_kit
from ..kits.pieces import module_settings, pieces_in, store_module_settings
from ..levels.properties import VERSION
from ..sync.objects import new_root
from ..work.errands import Work
from .constraints import add_constraint
from .fields.data import add_fields
from .properties import Fill, fill_of
from .scatter import add_scatter_rule

Data = dict[str, Any]

_MOST_STEPS = 2**31 - 1


def new_fill(title: str, parent: Collection, corner: Vector) -> Object:
    """Adds a fill with no kit, in a collection of its own."""
    collection = bpy.data.collections.new(title)
    parent.children.link(collection)
    obj = new_root(collection.name, collection)
    obj.location, obj.empty_display_type = corner, "ARROWS"
    fill_of(obj).version, fill_of(obj).unit, obj.scale = VERSION, scene_unit(), (1 / scene_unit(),) * 3
    return obj


@Stepwise
def add_fill(spec: GridSpec, title: str, parent: Collection, corner: Vector) -> Work[Object]:
    """Adds the fill of a spec, with no level yet. Raises `GenerationError` if its kit cannot be loaded."""
    kit = (yield from load_kit.steps(spec, parent, scene_unit())) if spec.kit else None
    obj, data = new_fill(title, parent, corner), spec.to_dict()
    fill, grid = fill_of(obj), spec.grid
    fill.kit = kit
    copy_grid_settings(spec, fill)
    fill.volume = "surface" if grid.mesh else "hex" if grid.shape == "hex" else "box"
    if grid.mesh:
        fill.target, fill.size = _surface(obj, grid.mesh), (10, 10, grid.mesh.layers)
    for constraint in data.get("constraints", ()):
        add_constraint(fill, constraint)
    add_fields(fill, spec, data.get("fields", {}))
    for name, rule in spec.scatter.items():
        add_scatter_rule(fill, name, rule)
    if kit:
        _move_to_pieces(spec, data.get("modules", {}), fill, kit)
        yield from lay_out_kit(kit, obj, corner)
    fill.extra = json.dumps(_without_widgets(spec, data))
    return obj


def copy_grid_settings(spec: GridSpec, fill: Fill) -> None:
    """Gives a fill those keys of a spec that it holds as plain settings."""
    grid, source = spec.grid, spec.kit or KitSource()
    fill.seed, fill.origin, fill.tolerance = spec.seed, source.origin, source.tolerance
    fill.cell_size, fill.cell_height = spec.build.cell_size, spec.build.cell_height or 0
    fill.cell_depth, fill.overhang, fill.hollow = spec.build.cell_depth or 0, source.overhang, source.hollow
    fill.size, fill.wrap, fill.order = grid.extent, set(grid.wrap), grid.order
    fill.endless, fill.window_origin = grid.endless, grid.origin
    fill.budget = _MOST_STEPS if grid.budget == "unlimited" else min(grid.budget or 0, _MOST_STEPS)
    fill.player.take(spec.player)


def _move_to_pieces(spec: GridSpec, modules: Data, fill: Fill, kit: Collection) -> None:
    """A kit that was in the file before is left alone."""
    pieces = pieces_in(kit)
    for name, piece in pieces.items() if is_new(kit) else ():
        if name in modules:
            del modules[name]
            store_module_settings(piece, overridden(module_settings(piece), spec.module(name)))
    if modules.get("air", {}).keys() == {"weight"} and "air" not in pieces and spec.grid.extent[2] > 1:
        fill.air_weight = modules.pop("air")["weight"]


def _without_widgets(spec: GridSpec, data: Data) -> Data:
    """Files are named in full, since the .blend file may be saved anywhere."""
    for module in (it for it in data.get("modules", {}).values() if "image" in it):
        module["image"] = str(spec.path(module["image"]).resolve())
    if "image" in data.get("sample", ()):
        data["sample"]["image"] = [str(spec.path(it).resolve()) for it in data["sample"]["image"]]
    data["mask"] = data["grid"].get("mask")
    return {
        key: data[key] for key in ("build", "modules", "sockets", "legend", "sample", "mask") if data.get(key)
    }


def _surface(fill: Object, source: QuadMesh) -> Object:
    mesh = bpy.data.meshes.new(f"{fill.name} Surface")
    mesh.from_pydata(source.vertices, [], source.faces)
    obj = bpy.data.objects.new(mesh.name, mesh)
    obj.location, obj.scale, obj.display_type, obj.hide_render = fill.location, fill.scale, "WIRE", True
    fill.users_collection[0].objects.link(obj)
    return obj
