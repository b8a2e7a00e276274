"""What an export cannot keep is named, and the rest is kept."""

import bpy
import numpy as np
import pytest

from support.commands import undercroft
from support.gltf import Glb
from support.kits import add_posts, new_collection, road_fill
from support.scenes import activate, add, box_mesh, census, import_data, new_object, of_kind, ops, wedge_mesh
from support.specs import dungeon
from undercroft.blender_addon.export.gltf import export_objects
from undercroft.blender_addon.levels.source import level_source_of
from undercroft.blender_addon.sync.art.materials import node_tree_of
from undercroft.generator.export.options import ExportOptions


def warnings_of(owner, folder):
    return [
        it.message for it in export_objects(level_source_of(owner), ExportOptions(), folder / "level.glb")
    ]


@pytest.mark.parametrize("chunk", [0, 2])
def test_what_geometry_nodes_instance_on_a_piece_is_kept(chunk, tmp_path):
    fill = road_fill((2, 2, 1))
    warnings_of(fill, tmp_path)
    bare, fill.undercroft_fill.chunk = len(Glb(tmp_path / "level.glb").triangles()), chunk
    for piece in fill.undercroft_fill.kit.objects:
        add_posts(piece)
    groups = len(bpy.data.node_groups)
    ops.generate()
    assert warnings_of(fill, tmp_path) == []
    # Two posts of twelve triangles on each of four modules.
    assert (len(Glb(tmp_path / "level.glb").triangles()), len(bpy.data.node_groups)) == (bare + 96, groups)


def test_what_geometry_nodes_instance_on_a_prop_is_kept():
    add_posts(new_object("fence", wedge_mesh(), add().undercroft.templates[0].floor, (1, 1, 0)))
    ops.generate()
    assert {len(it.data.polygons) for it in of_kind("prop")} == {4 + 2 * 6}


@pytest.mark.parametrize(
    ("kind", "content", "is_linked", "words"),
    [
        ("Noise", None, True, '"Slate" loses its "Noise Texture"'),
        ("Noise", None, False, None),
        ("Image", None, True, "which is missing"),
        ("Image", b"no picture", True, "which cannot be read"),
    ],
)
def test_a_texture_that_gltf_cannot_hold_is_named(tmp_path, kind, content, is_linked, words):
    graph = add()
    bpy.data.objects["Hall"].data.materials[0] = slate = bpy.data.materials.new("Slate")
    tree = node_tree_of(slate)
    texture = tree.nodes.new(f"ShaderNodeTex{kind}")
    if kind == "Image":
        texture.image = bpy.data.images.new("slate", 1, 1)
        if content:
            (tmp_path / "slate.png").write_bytes(content)
        texture.image.source, texture.image.filepath = "FILE", str(tmp_path / "slate.png")
    if is_linked:
        tree.links.new(texture.outputs["Color"], tree.nodes["Principled BSDF"].inputs["Base Color"])
    assert [words in it for it in warnings_of(graph, tmp_path)] == ([True] if words else [])


def test_a_script_that_exports_an_outdated_level_is_warned(tmp_path, capfd):
    add().undercroft.wall_height = 5
    ops.export_level(filepath=str(tmp_path / "level.glb"))
    assert "out of date" in capfd.readouterr().out


def test_a_rigged_piece_gains_no_sphere(tmp_path):
    bpy.ops.object.armature_add()
    rig, lid = bpy.context.active_object, new_object("lid", wedge_mesh())
    activate(lid, rig)
    bpy.ops.object.parent_set(type="ARMATURE_NAME")
    lid.vertex_groups[0].add(range(4), 1, "REPLACE")
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "chest.glb"))
    graph = add()
    ops.load_kit(filepath=str(tmp_path))
    assert [len(it.data.polygons) for it in graph.undercroft.kit.all_objects if it.type == "MESH"] == [4]


def repeat_on(holder, way):
    """Has an object show a wedge of 4 triangles several times. Returns how many."""
    if way == "PARTICLES":
        holder.modifiers.new("Pebbles", "PARTICLE_SYSTEM")
        settings = holder.particle_systems[0].settings
        settings.type, settings.count, settings.hair_length, settings.particle_size = "HAIR", 7, 1, 0.1
        settings.render_type, settings.instance_object = "OBJECT", new_object("pebble", wedge_mesh())
        return 7
    holder.instance_type = way
    new_object("pebble", wedge_mesh(), holder, collection=holder.users_collection[0]).scale = (0.05,) * 3
    return len(holder.data.vertices if way == "VERTS" else holder.data.polygons)


@pytest.mark.parametrize("way", ["PARTICLES", "VERTS", "FACES"])
@pytest.mark.parametrize("where", ["piece", "chunk", "prop", "level"])
def test_what_an_object_repeats_is_kept_with_its_material(tmp_path, way, where):
    if where in ("piece", "chunk"):
        ops.add_fill(preset="EMPTY")
        owner, kit = bpy.context.active_object, new_collection("Kit")
        holder, fill = new_object("slab", box_mesh((2, 2, 0.2)), collection=kit), owner.undercroft_fill
        fill.kit, fill.size, fill.chunk = kit, (1, 1, 1), 2 * (where == "chunk")
    else:
        owner = import_data(dungeon([], {"t": {"size": [6, 6]}}, {"a": {}}), tmp_path)
        ops.generate()
        parent = owner.undercroft.templates[0].floor if where == "prop" else of_kind("room")[0]
        holder = new_object("slab", box_mesh((0.5, 0.5, 0.2)), parent, (1, 1, 0))
    ops.generate()
    warnings_of(owner, tmp_path)
    bare, count = len(Glb(tmp_path / "level.glb").triangles()), repeat_on(holder, way)
    bpy.data.objects["pebble"].data.materials.append(bpy.data.materials.new("Flint"))
    ops.generate()
    before = census()
    assert (warnings_of(owner, tmp_path), census()) == ([], before)
    level = Glb(tmp_path / "level.glb")
    assert len(level.triangles()) == bare + 4 * count
    assert "Flint" in [it["name"] for it in level.document["materials"]]


def slab_fill(*materials):
    ops.add_fill(preset="EMPTY")
    fill, kit = bpy.context.active_object, new_collection("Kit")
    mesh = new_object("slab", box_mesh((2, 2, 0.2)), collection=kit).data
    for material in materials:
        mesh.materials.append(material)
    for face in mesh.polygons:
        face.material_index = 0 if face.normal.z > 0.5 else len(materials) - 1
    fill.undercroft_fill.kit, fill.undercroft_fill.size = kit, (2, 1, 1)
    ops.generate()
    return fill


def checkered(shader):
    """Red and blue squares of a meter, by the object's coordinates."""
    tree = node_tree_of(material := bpy.data.materials.new("Checks"))
    checks, place, surface = (tree.nodes.new(f"ShaderNode{it}") for it in ("TexChecker", "TexCoord", shader))
    for name, value in {"Color1": (1, 0, 0, 1), "Color2": (0, 0, 1, 1), "Scale": 1}.items():
        checks.inputs[name].default_value = value
    tree.links.new(place.outputs["Object"], checks.inputs["Vector"])
    tree.links.new(checks.outputs["Color"], surface.inputs[0])
    tree.links.new(surface.outputs[0], tree.nodes["Material Output"].inputs["Surface"])
    return material


@pytest.mark.parametrize("shader", ["BsdfPrincipled", "BsdfDiffuse"])
def test_a_procedural_material_is_baked_on_request(tmp_path, shader):
    fill, before = slab_fill(checkered(shader), bpy.data.materials.new("Plain")), census()
    assert export_objects(level_source_of(fill), ExportOptions(bake=True), tmp_path / "level.glb") == []
    assert census() == before
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=str(tmp_path / "level.glb"))
    mesh = bpy.data.objects["slab_0_0_0"].data
    assert (mesh == bpy.data.objects["slab_1_0_0"].data, "Plain" in mesh.materials) == (True, True)
    top = [it for it in mesh.polygons if it.normal.z > 0.5]
    color = node_tree_of(mesh.materials[top[0].material_index]).nodes["Principled BSDF"].inputs["Base Color"]
    image = color.links[0].from_node.image
    pixels = np.reshape(image.pixels[:], (*image.size, 4))
    corners = [(*mesh.vertices[mesh.loops[it].vertex_index].co.xy, 1) for it in top[0].loop_indices]
    to_uv = np.linalg.solve(corners, [mesh.uv_layers[0].uv[it].vector for it in top[0].loop_indices])
    for x, y in ((0.5, 0.5), (-0.5, 0.5), (-0.5, -0.5), (0.5, -0.5)):
        column, row = ((x, y, 1) @ to_uv * image.size[0]).astype(int)
        assert pixels[row, column, :3] == pytest.approx((0, 0, 1) if x * y > 0 else (1, 0, 0), abs=0.02)


@pytest.mark.parametrize(
    ("node", "socket", "words", "can_bake"),
    [
        ("ValToRGB", "Roughness", "Color Ramp", True),
        ("Bump", "Normal", "Bump", True),
        ("TexNoise", "IOR", "Noise Texture", False),
        ("Displacement", "Displacement", "Displacement", False),
    ],
)
def test_other_nodes_that_gltf_cannot_hold_are_named_unless_baked(tmp_path, node, socket, words, can_bake):
    tree = node_tree_of(material := bpy.data.materials.new("Slate"))
    (target,) = (it.inputs[socket] for it in tree.nodes if socket in it.inputs)
    tree.links.new(tree.nodes.new(f"ShaderNode{node}").outputs[0], target)
    source = level_source_of(slab_fill(material))
    for bake in (False, True):
        found = export_objects(source, ExportOptions(bake=bake), tmp_path / "level.glb")
        assert [words in it.message for it in found] == ([] if bake and can_bake else [True])


def test_what_an_object_cannot_keep_is_named(tmp_path):
    graph = add()
    floor = graph.undercroft.templates[0].floor
    new_object("fan", wedge_mesh(), floor, (0.5, 0.5, 1.5)).keyframe_insert("color")
    new_object("mist", bpy.data.volumes.new("mist"), floor)
    ops.generate()
    flag = new_object("flag", wedge_mesh(), of_kind("room")[0], (0, 0, 3))
    for name in ("Basis", "Wave"):
        flag.shape_key_add(name=name)
    found = warnings_of(graph, tmp_path)
    assert [it.partition(" of ")[0].rpartition("the ")[2] for it in found] == [
        "animation",
        "shape keys",
        "volume",
    ]
    assert all(name in it for it, name in zip(found, ('"fan"', '"flag"', '"mist"'), strict=True))


def test_the_command_bakes_when_asked(tmp_path):
    slab_fill(checkered("BsdfPrincipled"))
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "slabs.blend"))
    for flags in ([], ["--bake"]):
        done = undercroft("build", "slabs.blend", "-o", "level.glb", *flags, cwd=tmp_path)
        assert (done.returncode, "Checker Texture" in done.stderr) == (0, not flags)
        assert bool(Glb(tmp_path / "level.glb").document.get("images")) == bool(flags)
