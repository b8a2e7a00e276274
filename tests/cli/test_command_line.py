import json
import os
import signal
import subprocess
import sys

import pytest

from support.commands import MAIN, run, undercroft
from support.specs import CRYPT, HOPELESS, ROOT, dungeon
from undercroft.blender_addon import cli
from undercroft.generator import generate, load
from undercroft.generator.common.release import VERSION

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")


def saved(folder, data):
    (folder / "spec.json").write_text(json.dumps(data))
    return str(folder / "spec.json")


def test_json_and_svg_are_written_without_blender_and_the_seed_flag_wins(tmp_path):
    outputs = ["-o", tmp_path / "new folder" / "a.JSON", "-o", tmp_path / "a.svg"]
    done = undercroft(
        "build", CRYPT, *outputs, "--seed", "3", before="import sys; sys.modules['bpy'] = None; "
    )
    assert (done.returncode, done.stdout) == (0, "")
    assert json.loads(outputs[1].read_text()) == generate(load(CRYPT), 3).to_dict()
    assert "seed 3" in outputs[3].read_text()


def test_blender_outputs_are_quiet_and_the_same_every_time(tmp_path):
    for name in ("a.glb", "b.glb"):
        done = undercroft("build", CRYPT, "-o", name, cwd=tmp_path)
        assert (done.returncode, done.stdout, done.stderr) == (0, "", f"Wrote {name} (seed 7)\n")
    assert (tmp_path / "a.glb").read_bytes() == (tmp_path / "b.glb").read_bytes()
    assert len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize("command", [["check"], ["build", "-o", "out.json"]])
def test_bad_input_exits_2_with_every_problem_its_file_and_a_fix(tmp_path, capsys, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    spec = saved(tmp_path, dungeon("a-b x-y", None, {"a": {"rol": "start"}}))
    assert cli.run([*command, spec]) == 2
    said = capsys.readouterr().err
    assert said.count(f"{spec}: error: ") == said.count("  fix: ") == 2
    assert not (tmp_path / "out.json").exists()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["build", "missing.toml", "-o", "a.json"], "No such file"),
        (["build", str(CRYPT), "-o", "a.fbx"], "must end in one of"),
        (["build", str(CRYPT)], "required"),
        (["build", str(CRYPT), "-o", "a.json", "--seed", "-1"], "out of range"),
        (["build", str(CRYPT), "-o", str(CRYPT / "a.json")], "Cannot write"),
    ],
)
def test_bad_usage_exits_2(capsys, arguments, words):
    assert cli.run(arguments) == 2
    assert words in capsys.readouterr().err


def test_an_output_never_replaces_the_spec(tmp_path):
    spec = saved(tmp_path, dungeon("a-b"))
    assert cli.run(["build", spec, "-o", spec]) == 2
    assert load(spec).rooms


def test_an_output_never_replaces_a_sample_or_a_piece_of_the_kit(tmp_path, capsys):
    spec = saved(tmp_path, {"grid": {"size": [2, 2]}, "kit": {"path": "."}, "sample": {"image": "a.png"}})
    for path in (tmp_path / "a.png", tmp_path / "wall.glb"):
        path.write_text("mine")
        assert (cli.run(["build", spec, "-o", str(path)]), path.read_text()) == (2, "mine")
        assert "would replace" in capsys.readouterr().err


def test_giving_up_exits_1_and_leaves_the_earlier_file(tmp_path, capsys):
    (tmp_path / "a.svg").write_text("earlier")
    spec = saved(tmp_path, HOPELESS | {"layout": {"budget": 500}})
    assert cli.run(["build", spec, "-o", str(tmp_path / "a.svg")]) == 1
    assert "loop through" in capsys.readouterr().err
    assert (tmp_path / "a.svg").read_text() == "earlier"


@posix_only
@pytest.mark.parametrize("name", ["a.svg", "a.glb", "a.blend"])
def test_a_write_that_fails_halfway_leaves_the_earlier_file(tmp_path, name):
    (tmp_path / name).write_text("earlier")
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000)); "
    done = undercroft("build", CRYPT, "-o", name, before=limit, cwd=tmp_path)
    assert done.returncode == 2
    assert "Cannot write the file" in done.stderr
    assert ("could not write all" if name == "a.blend" else "File too large") in done.stderr
    assert "Traceback" not in done.stderr
    assert [(it.name, it.read_text()) for it in tmp_path.iterdir()] == [(name, "earlier")]


@posix_only
def test_an_interrupt_exits_130_without_a_traceback(tmp_path):
    spec = saved(tmp_path, HOPELESS | {"layout": {"budget": 10**9}})
    announce = "from undercroft.generator.level_kind import Run; real = Run.finish; "
    announce += "Run.finish = lambda *it: (print(flush=True), real(*it)); "
    announce += "import signal; signal.signal(signal.SIGINT, signal.default_int_handler); "
    command = [sys.executable, "-c", announce + MAIN, "build", spec, "-o", tmp_path / "a.json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 130
        assert "Traceback" not in process.stderr.read()


@posix_only
@pytest.mark.slow
def test_a_picture_that_is_cut_short_leaves_the_earlier_one(tmp_path):
    (tmp_path / "a.png").write_text("earlier")
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000)); "
    limit += "from undercroft.blender_addon.export.pictures import preview; "
    limit += "preview._WIDTH = preview._HEIGHT = 300; "
    done = undercroft("build", saved(tmp_path, dungeon("a-b")), "-o", "a.png", before=limit, cwd=tmp_path)
    assert (done.returncode, "Cannot write the file" in done.stderr) == (2, True)
    assert ((tmp_path / "a.png").read_text(), len(list(tmp_path.iterdir()))) == ("earlier", 2)


def test_the_next_export_removes_the_drafts_of_a_killed_one(tmp_path):
    die = "import os, pathlib; pathlib.Path.replace = lambda *_: os._exit(9); "
    arguments = "build", CRYPT, "-o", "a.glb", "--split"
    assert undercroft(*arguments, before=die, cwd=tmp_path).returncode == 9
    assert len(list(tmp_path.rglob(".*"))) > 20
    (other := tmp_path / ".undercroft-of-another-file").touch()
    assert undercroft(*arguments, cwd=tmp_path).returncode == 0
    assert list(tmp_path.rglob(".*")) == [other]


def test_statistics_print_any_name_into_a_pipe(tmp_path):
    spec = saved(tmp_path, dungeon("a-b") | {"templates": {"部屋": {"size": [5, 5]}}})
    done = undercroft(
        "stats", spec, "--seeds", "1", env=os.environ | {"PYTHONIOENCODING": "cp1252"}, encoding="utf-8"
    )
    assert (done.returncode, "部屋" in done.stdout) == (0, True)


def test_import_names_the_formats_that_it_reads(tmp_path, capsys):
    (tmp_path / "level.dot").write_text("digraph { a -> b }")
    assert cli.run(["import", str(tmp_path / "level.dot"), "-o", str(tmp_path / "a.toml")]) == 2
    assert "(.yml or .yaml) and tile sets of WaveFunctionCollapse (.xml)" in capsys.readouterr().err


@pytest.mark.slow
@pytest.mark.parametrize(
    "example",
    [
        pytest.param(it, id=it.stem, marks=[pytest.mark.soak] * (it.stem in ("keep", "ruins")))
        for it in sorted((ROOT / "examples").glob("*.toml"))
    ],
)
def test_every_example_gives_every_output(example, tmp_path, monkeypatch):
    # A small picture takes the same way as a large one.
    monkeypatch.setattr("undercroft.blender_addon.export.pictures.preview._WIDTH", 160)
    monkeypatch.setattr("undercroft.blender_addon.export.pictures.preview._HEIGHT", 110)
    outputs = [tmp_path / f"level.{it}" for it in ("json", "svg", "gltf", "png", "blend")]
    assert cli.run(["build", str(example), *(word for it in outputs for word in ("-o", str(it)))]) == 0
    assert sorted(it for it in tmp_path.iterdir() if it.stat().st_size > 500) == sorted(outputs)


def test_a_script_that_uses_the_addon_can_exit():
    script = "import bpy; from undercroft import blender_addon as addon; addon.register(); "
    script += "bpy.ops.undercroft.add_dungeon(); bpy.ops.undercroft.generate(); addon.unregister()"
    assert run(sys.executable, "-c", script).returncode == 0


@pytest.mark.parametrize("output", ["level.glb", "level.json"])
@pytest.mark.parametrize(("door_height", "status"), [(2.6, 0), (1.5, 1)])
def test_strict_exits_1_for_an_unwalkable_level_and_still_writes_it(
    tmp_path, capsys, output, door_height, status
):
    command = ["build", saved(tmp_path, dungeon("a-b", build={"door_height": door_height}))]
    assert cli.run([*command, "-o", str(tmp_path / output), "--strict"]) == status
    assert (tmp_path / output).is_file()
    assert capsys.readouterr().err.count("is 1.5 m high; the player needs 2 m") == status
    assert cli.run([*command, "-o", str(tmp_path / output)]) == 0


def test_a_reader_that_leaves_early_causes_no_traceback():
    command = [sys.executable, "-u", "-c", MAIN, "stats", str(CRYPT), "--seeds", "1-2"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        process.stdout.close()
        assert "Traceback" not in process.stderr.read()


def test_the_version_says_what_searches_grids(capsys, monkeypatch):
    monkeypatch.setenv("UNDERCROFT_KERNEL", "off")
    assert cli.run(["--version"]) == 0
    assert capsys.readouterr().out.splitlines() == [
        f"Undercroft {VERSION}",
        "Grids are searched in Python, since UNDERCROFT_KERNEL is off.",
    ]
