"""Adds a folder for a release. Run as: PYTHONPATH=tests python tests/released/record.py NUMBER"""

import json
import math
import shutil
import sys
import tomllib
from pathlib import Path

import bpy

from support.grids import ROADS, grid
from support.kits import road_fill
from support.scenes import activate, level, new_object, ops, select
from support.specs import ROOT, TOWER, pinned
from support.surface import PUBLIC_LIST
from undercroft import blender_addon
from undercroft.blender_addon.fill.building.stored_level import load_fill
from undercroft.generator import generate, parse
from undercroft.generator.schema.files import write_file


def write(name, data):
    (folder / name).write_text(json.dumps(data) + "\n", "utf-8")


(folder := Path(__file__).with_name(sys.argv[1]).resolve()).mkdir()
tower = tomllib.loads(TOWER.read_text("utf-8"))
constraints = {"kind": "border", "outside": "grass"}, {"kind": "connected", "min_cells": 9}
keep, island = (
    tomllib.loads((ROOT / "examples" / f"{it}.toml").read_text("utf-8")) for it in ("keep", "island")
)
# A corner of the keep, with heights, a cave, kinds of door, furniture, groups and spawners.
corner = {
    "connections": [
        {"between": ["gate", "shrine"], "door": "gate", "width": 2, "climb": "ramp"},
        {"between": ["shrine", "cave"], "door": "arch"},
    ],
    "rooms": {
        "gate": {"role": "start", "templates": "square", "elevation": 1, "ceiling_height": 5},
        "shrine": {"role": "goal", "templates": "shrine"},
        "cave": {"templates": "cave", "elevation": -1},
    },
    "templates": {it: keep["templates"][it] for it in ("square", "shrine", "cave")},
    "themes": {"keep": keep["themes"]["keep"]},
    "groups": {"card_table": keep["groups"]["card_table"]},
    "player": {"height": 1.8},
}
specs = {
    "furnished": keep | corner,
    "island": island,
    "dungeon": pinned(tower, generate(parse(tower)).to_dict(), ["gate"], doors=True),
    "grid": grid([6, 5], ROADS, *constraints) | {"seed": 4},
}
for name, spec in zip(specs, map(parse, specs.values()), strict=True):
    write_file(spec, folder / f"{name}.toml")
    write(f"{name}.spec.json", spec.to_dict())
    write(f"{name}.level.json", generate(spec).to_dict())

bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
blender_addon.register()
fill = road_fill(generate=False)
fill.name = "grid"
new_object("pin", bpy.data.objects["fork"].data, location=(5, 3, 0)).rotation_euler.z = math.pi / 2
ops.generate()
write("grid.saved.json", load_fill(fill).level.to_dict())
ops.import_spec(filepath=str(folder / "dungeon.toml"))
graph, gate = bpy.context.active_object, bpy.data.objects["gate"]
graph.undercroft.export.engine = "godot"
new_object("Goblin", None, gate)["health"] = 7
gate.data.vertices[0].co.z = -7
select(graph, "gate")
ops.lock_rooms()
ops.generate()
activate()
write("dungeon.saved.json", level(graph).to_dict())
ops.import_spec(filepath=str(folder / "furnished.toml"))
write("furnished.saved.json", level(bpy.context.active_object).to_dict())
activate()
shutil.copyfile(PUBLIC_LIST, folder / "public.txt")
bpy.ops.wm.save_as_mainfile(filepath=str(folder / "work.blend"), compress=True, copy=True)
blender_addon.unregister()
