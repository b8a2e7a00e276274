import json
import shutil
import sys
import tomllib
import zipfile

from support.box_kits import CASTLE, COUNTRY, save_kit
from support.commands import run
from support.specs import CRYPT, ROOT
from undercroft.generator import generate, load
from undercroft.generator.export.gltf.container import unpack

# The formats ELF, PE, and Mach-O with its kind of processor.
STARTS_OF_LIBRARIES = {
    "linux_x64": b"\x7fELF",
    "windows_x64": b"MZ",
    "macos_x64": bytes.fromhex("cffaedfe07000001"),
    "macos_arm64": bytes.fromhex("cffaedfe0c000001"),
}


def test_there_is_a_zip_with_the_right_wheels_for_each_platform_and_python(tmp_path):
    run(
        sys.executable, ROOT / "scripts" / "build_extension.py", "--output", tmp_path, check=True, timeout=400
    )
    tags = {"linux_x64": "x86_64", "windows_x64": "amd64", "macos_x64": "x86_64", "macos_arm64": "arm64"}
    for platform, tag in tags.items():
        for python in ("311", "313"):
            (path,) = tmp_path.glob(f"undercroft-*-{platform}-py{python}.zip")
            with zipfile.ZipFile(path) as archive:
                manifest = tomllib.loads(archive.read("blender_manifest.toml").decode())
                assert {wheel[2:] for wheel in manifest["wheels"]} < set(archive.namelist())
                (kernel,) = (it for it in archive.namelist() if "/compiled." in it)
                assert archive.read(kernel).startswith(STARTS_OF_LIBRARIES[platform])
            networkx, pypng, pyyaml, shapely, tomlkit, xatlas = manifest["wheels"]
            for name, wheel in (("shapely", shapely), ("xatlas", xatlas)):
                assert all(word in wheel for word in (name, f"cp{python}", platform[:3], tag))
            assert [it.partition("-")[0].rpartition("/")[2] for it in (networkx, pypng, pyyaml, tomlkit)] == [
                "networkx",
                "pypng",
                "pyyaml",
                "tomlkit",
            ]
            assert manifest["platforms"] == [platform.replace("_", "-")]


def test_a_zip_can_be_built_without_compiled_code(tmp_path):
    choices = "--platform", "linux_x64", "--python", "py311", "--no-kernel", "--output", tmp_path
    built = run(sys.executable, ROOT / "scripts" / "build_extension.py", *choices, check=True)
    with zipfile.ZipFile(built.stdout.strip()) as archive:
        assert [it for it in archive.namelist() if "/compiled." in it or it.endswith(".so")] == []


def test_the_kernel_of_the_zip_gives_the_same_fill(blender, tmp_path):
    start = "--background", "--command", "undercroft"
    assert "by the compiled kernel" in blender(*start, "--version").stdout
    shutil.copy(ruins := ROOT / "examples" / "ruins.toml", tmp_path)
    blender(*start, "build", "ruins.toml", "-o", "a.json", cwd=tmp_path, check=True)
    assert json.loads((tmp_path / "a.json").read_text()) == generate(load(ruins)).to_dict()


def test_blender_runs_the_command_line(blender, tmp_path):
    def command(*arguments):
        return blender("--background", "--command", "undercroft", *arguments, cwd=tmp_path).returncode

    (tmp_path / "crypt.toml").write_text(CRYPT.read_text())
    assert command("build", "crypt.toml", "-o", "a.glb", "-o", "a.blend") == 0
    assert "throne" in [node["name"] for node in unpack((tmp_path / "a.glb").read_bytes())[0]["nodes"]]
    assert command("build", "a.blend", "-o", "a.json", "--seed", "4") == 0
    assert json.loads((tmp_path / "a.json").read_text()) == generate(load(CRYPT), 4).to_dict()
    assert command("check", "missing.toml") == 2
    assert command("batch", "a.blend", "--seeds", "1-3", "--jobs", "2", "-o", "levels") == 0
    assert len(list(tmp_path.glob("levels/a_?.glb"))) == 3


def test_the_tutorial_in_a_real_window(window, tmp_path):
    window("tutorial")
    names = [node["name"] for node in unpack((tmp_path / "Dungeon.glb").read_bytes())[0]["nodes"]]
    assert {"Armory", "Lair", "door_Gallery_to_Armory"} < set(names)


def test_undo_live_update_and_a_long_search_in_a_real_window(window):
    window("searching")


def test_esc_takes_back_a_reroll_that_has_begun_to_build_and_ends_a_render(window, tmp_path):
    window("late_and_rendering", "stopping")
    assert [it.name for it in tmp_path.glob("*.png")] == ["level.png"]
    assert (tmp_path / "level.png").stat().st_size > 100_000


def test_a_fill_in_a_real_window(window):
    window("kits")


def test_floors_and_a_recipe_in_a_real_window(window):
    window("floors")


def test_engine_scripts_and_statistics_in_a_real_window(window):
    window("engines")


def test_a_walk_in_a_real_window(window):
    window("walking")


def test_a_kit_from_its_folder_in_a_real_window(window, tmp_path):
    save_kit(CASTLE, tmp_path / "castle")
    save_kit(COUNTRY, tmp_path / "country")
    window("own_kit")


def test_shaping_a_blockout_in_a_real_window(window):
    window("blockout", "shaping")


def test_shaping_a_dressed_level_and_walking_into_it_in_a_real_window(window):
    window("dressed", "shaping")


def test_raising_a_room_and_its_ceiling_in_a_real_window(window):
    window("heights", "shaping")


def test_painting_a_fill_in_a_real_window(window):
    window("painting", "rules")


def test_groups_spawners_and_special_rooms_in_a_real_window(window):
    window("furnishing", "rules")


def test_every_panel_draws(window):
    window("panels")
