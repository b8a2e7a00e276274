"""Random work in the add-on, with undo and reloading, raises nothing and loses nothing of the artist's."""

import random
from contextlib import suppress
from itertools import count

import bpy
import numpy as np
import pytest

from support.edits import EDITS
from support.kits import ROADS, road_fill, show
from support.scenes import activate, add, new_object, of_kind, ops, rooms, select, wedge_mesh, world_faces
from undercroft.blender_addon.levels.source import level_sources_in
from undercroft.blender_addon.ui import state, watch

STEPS = 18
# The artist's own steps that may take an earlier edit away.
UNDOING = ("delete", "edit", "rename", "sculpt", "apply_transform")


class Artist:
    """Its methods are steps. It holds no data-block, since undo replaces them."""

    def __init__(self, rng, folder):
        self.rng, self.folder = rng, folder
        # The edits that it has made and not undone itself, by their numbers.
        self.edits = {}
        self._numbers = count(1)

    @property
    def source(self):
        return level_sources_in(bpy.context.scene)[0].obj

    def _pick(self, *kinds):
        found = sorted(of_kind(*kinds), key=lambda it: it.name)
        return self.rng.choice(found) if found else None

    def generate(self):
        ops.generate(
            step=self.rng.choice(["SAME", "NEXT", "PREVIOUS"]), edits=self.rng.choice(["REFUSE", "LOCK"])
        )

    def attach(self):
        new_object("mine", wedge_mesh(), self._pick("room", "door", "anchor", "piece"), (0.3, 0.2, 0))[
            "mine"
        ] = True

    def delete(self):
        if (obj := self._pick("room", "corridor", "door", "piece", "level")) and obj != self.source:
            activate(obj)
            bpy.ops.object.delete()

    def rename(self):
        (self._pick("room", "piece", "level") or self.source).name = self.rng.choice(
            ["Hall", "部屋", "a/b", "x-col"]
        )

    def move(self):
        if obj := self._pick("room", "piece", "level"):
            obj.location.x += self.rng.choice([2, -4, 0.3, 40])

    def duplicate(self):
        if obj := self._pick("room", "piece"):
            activate(obj)
            bpy.ops.object.duplicate()

    def edit(self):
        kinds = ("room", "corridor", "door", "anchor", "ceiling", "prop", "piece", "floor", "chunk")
        for _ in range(3):
            name, number, obj = self.rng.choice(sorted(EDITS)), next(self._numbers), self._pick(*kinds)
            is_mesh = obj and obj.type == "MESH" and obj.data.polygons
            # The pairs that Show Fits lays out are a preview, and no part of the level.
            if (
                obj
                and not (obj.parent and obj.parent.get("uc_kind") == "sample")
                and (is_mesh or not EDITS[name].needs_mesh)
            ):
                print(" ", name, obj.name)
                EDITS[name].make(obj, number)
                self.edits[number] = name

    def apply_transform(self):
        if obj := self._pick("room", "piece", "level"):
            activate(obj)
            bpy.ops.object.transform_apply(isolate_users=True)

    def export(self):
        settings = self.source.undercroft if self.source.type == "MESH" else self.source.undercroft_fill
        settings.export.engine = self.rng.choice(["generic", "godot", "unity", "unreal"])
        settings.export.merge, settings.export.split = (
            self.rng.choice(["none", "room", "chunk"]),
            self.rng.random() < 0.3,
        )
        ops.export_level(
            filepath=str(self.folder / f"level.{self.rng.choice(['glb', 'glb', 'svg', 'json'])}")
        )
        ops.export_spec(filepath=str(self.folder / "spec.toml"))


class DungeonArtist(Artist):
    def begin(self):
        dungeon = add(self.rng.choice(["LINEAR", "HUB", "LOOPS", "FLOORS", "RECIPE"])).undercroft
        dungeon.budget = 1500
        for template in dungeon.templates[:3]:
            crate = new_object("crate", wedge_mesh(), template.floor, (1, 1, 0))
            if self.rng.random() < 0.5:
                crate.modifiers.new("bevel", "BEVEL")
        ops.generate()

    def _select(self, count):
        names = sorted(rooms(self.source))
        return select(self.source, *self.rng.sample(names, min(count, len(names))))

    def edit_graph(self):
        activate(self.source)
        ops.edit_graph()
        self._select(self.rng.randint(1, 2))
        mesh, shift = bpy.ops.mesh, {"TRANSFORM_OT_translate": {"value": (3, 7, 0)}}
        self.rng.choice(
            [
                lambda: mesh.extrude_vertices_move(**shift),
                lambda: mesh.delete(type="VERT"),
                lambda: mesh.merge(type="CENTER"),
                mesh.subdivide,
                mesh.edge_face_add,
            ]
        )()
        if self.rng.random() < 0.5:
            ops.generate(edits="LOCK")

    def set_rooms(self):
        choices = [("role", "goal"), ("room_name", "Hall"), ("passage", "ROUTED"), ("passage", "DIRECT")]
        choices += [("floor", 1), ("floors", 2), ("lock", "red"), ("held_keys", "red"), ("secret", True)]
        setattr(self._select(self.rng.randint(1, 3)), *self.rng.choice(choices))

    def set_dungeon(self):
        choices = [("ceilings", True), ("cell_size", 2.5), ("wall_height", 4), ("route_corridors", True)]
        choices += [
            ("use_corridors", False),
            ("live_update", True),
            ("isolate_floor", True),
            ("follow_sketch", False),
        ]
        setattr(self.source.undercroft, *self.rng.choice(choices))

    def lock(self):
        self._select(2)
        self.rng.choice([ops.lock_rooms, ops.lock_rooms, ops.unlock_rooms])()

    def sculpt(self):
        if (room := self._pick("room")) and room.data and room.data.vertices:
            room.data.vertices[0].co.z = -7

    def change_templates(self):
        dungeon = self.source.undercroft
        dungeon.active_template = self.rng.randrange(len(dungeon.templates) or 1)
        self.rng.choice([ops.add_template, ops.remove_template, ops.add_door_rule, ops.remove_door_rule])()

    def dress(self):
        self.rng.choice([ops.add_starter_kit, ops.remove_theme, ops.keep_graph])()


class FillArtist(Artist):
    def begin(self):
        road_fill((4, 3, 1))

    def pin(self):
        activate(*filter(None, [self._pick("piece")]))
        self.rng.choice([ops.pin_modules, ops.solve_region])()

    def unpin(self):
        activate(*filter(None, [self._pick("piece")]))
        ops.unpin_modules()
        ops.generate()

    def set_fill(self):
        choices = [
            ("size", (3, 3, 1)),
            ("size", (5, 4, 1)),
            ("chunk", 2),
            ("chunk", 0),
            ("live_update", True),
        ]
        setattr(self.source.undercroft_fill, *self.rng.choice(choices))

    def change_kit(self):
        show(self.rng.choice(list(ROADS))).weight = self.rng.choice([0, 5])
        self.rng.choice([ops.place_module, ops.show_fits, ops.clear_fits, ops.measure_cell])()

    def constrain(self):
        kind = self.rng.choice(["count", "border", "mirror", "connected", "separation", "ban", "layers"])
        ops.add_constraint(kind=kind) if self.rng.random() < 0.7 else ops.remove_constraint()


def own_work():
    """How many objects the artist has made, and which rooms they have sculpted."""
    objects = bpy.context.scene.objects
    dents = {
        it.data.name
        for it in objects
        if it.type == "MESH" and any(v.co.z == -7 for v in it.data.vertices[:1])
    }
    return sum("mine" in it for it in objects), dents


def edits_present(edits):
    """Those of the artist's edits that can be found in the file."""
    return {number: name for number, name in edits.items() if EDITS[name].holders(number)}


def all_of_it():
    activate()
    shapes = {it.name: world_faces(it) if it.type == "MESH" else [] for it in bpy.context.scene.objects}
    return {name: np.concatenate([np.empty((0, 3)), *it]).round(3).tolist() for name, it in shapes.items()}


def settle():
    bpy.context.view_layer.update()
    while watch.tick():
        pass


@pytest.mark.rounds(4, 250)
@pytest.mark.parametrize("kind", [DungeonArtist, FillArtist])
def test_a_random_session(addon, tmp_path, capfd, kind, seed):
    rng = random.Random(seed)
    artist = kind(rng, tmp_path)
    steps = [it for it in dir(kind) if it[0] != "_" and it not in ("begin", "source")]
    artist.begin()
    for step in rng.choices([*steps, *["generate"] * 4, *["edit"] * 3, "undo", "undo", "reload"], k=STEPS):
        print(step)
        objects, dents = own_work()
        if step in ("undo", "reload"):
            before = all_of_it()
            if step == "undo":
                bpy.ops.ed.undo_push()
                with suppress(RuntimeError):
                    ops.generate(step="NEXT", edits="DISCARD")
                bpy.ops.ed.undo_push()
                bpy.ops.ed.undo()
            else:
                bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "work.blend"))
                bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "work.blend"))
            assert all_of_it() == before
        else:
            if step == "unpin":
                # The next level that succeeds replaces the module.
                artist.edits = {}
            if step != "generate":
                activate(artist.source)
            try:
                getattr(artist, step)()
            except RuntimeError as refusal:
                assert "Traceback" not in str(refusal)
        if step in UNDOING:
            artist.edits = edits_present(artist.edits)
        state.forget_drawn()
        settle()
        assert edits_present(artist.edits) == artist.edits
        assert own_work()[0] >= objects
        # Those take the room itself away, or move its vertices.
        assert step in ("delete", "edit_graph", "apply_transform") or len(own_work()[1]) >= len(dents)
    assert "Traceback" not in "".join(capfd.readouterr())
