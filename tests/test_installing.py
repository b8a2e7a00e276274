"""The package installs, and runs outside the checkout."""

import os
import shutil
import sys
import tomllib
import zipfile

import pytest

from support.commands import run
from support.specs import CRYPT, ROOT
from undercroft.generator.common.release import VERSION


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sources")
    for package in ("generator", "blender_addon"):
        shutil.copytree(
            ROOT / package, folder / package, ignore=shutil.ignore_patterns("__pycache__", "compiled.*")
        )
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, folder)
    return folder


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_the_installed_package_builds_a_level(program, sources, tmp_path, way):
    uv = program("uv")
    if way == "wheel":
        run(uv, "build", "--wheel", "--out-dir", tmp_path, cwd=sources, check=True)
        (requirement,) = tmp_path.glob("*.whl")
    else:
        author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        for step in (["init"], ["add", "."], [*author, "commit", "--no-gpg-sign", "-m", "test"]):
            run(program("git"), *step, cwd=sources, check=True)
        requirement = f"git+{sources.as_uri()}"
    run(uv, "venv", "--python", sys.executable, tmp_path / "env", check=True)
    # Compiling all of Blender's scripts would take longer than the rest.
    quickly = os.environ | {"UV_COMPILE_BYTECODE": "0"}
    run(uv, "pip", "install", "--python", tmp_path / "env", requirement, env=quickly, check=True, timeout=500)
    shutil.copy(CRYPT, tmp_path)
    command = tmp_path / "env" / ("Scripts" if os.name == "nt" else "bin") / "undercroft"
    done = run(command, "build", "crypt.toml", "-o", "a.blend", "-o", "a.glb", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert (tmp_path / "a.glb").read_bytes().startswith(b"glTF")
    assert ("by the compiled kernel" in run(command, "--version").stdout) == bool(shutil.which("cc"))


@pytest.mark.skipif(os.name == "nt", reason="CC names the compiler only on POSIX")
def test_a_wheel_is_built_without_a_compiler(program, sources, tmp_path):
    shutil.copytree(sources, own := tmp_path / "sources", ignore=shutil.ignore_patterns("build", ".git"))
    environment = os.environ | {"CC": str(tmp_path / "no_compiler")}
    run(program("uv"), "build", "--wheel", "--out-dir", tmp_path, cwd=own, env=environment, check=True)
    with zipfile.ZipFile(*tmp_path.glob("*.whl")) as wheel:
        names = [it.rpartition("/")[2] for it in wheel.namelist() if "/kernel/" in it]
    assert "library.py" in names
    assert not any(it.startswith("compiled.") for it in names)


def test_the_package_and_the_extension_have_one_version():
    project, manifest = (
        tomllib.loads((ROOT / it).read_text()) for it in ("pyproject.toml", "blender_manifest.toml")
    )
    assert manifest["version"] == project["project"]["version"] == VERSION
