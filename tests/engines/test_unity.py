from pathlib import Path

from support.commands import run
from support.specs import ROOT


def test_the_scripts_compile(program, tmp_path):
    scripts = list((ROOT / "blender_addon" / "engine_scripts" / "unity").rglob("*.cs"))
    options = "-target:library", "-warnaserror", f"-out:{tmp_path / 'scripts.dll'}"
    done = run(program("mcs"), *options, Path(__file__).with_name("UnityStandIns.cs"), *scripts)
    assert (len(scripts), done.returncode) == (2, 0), done.stderr
