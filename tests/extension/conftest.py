"""The extension's zip, installed in a real Blender with a fresh profile and no network."""

import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support.commands import run
from support.specs import ROOT

HERE = Path(__file__).parent
PLATFORMS = {"Linux": "linux_x64", "Windows": "windows_x64", "Darwin": "macos_x64"}


@pytest.fixture(scope="session")
def blender(program, tmp_path_factory):
    executable, folder = program("blender"), tmp_path_factory.mktemp("extension")
    environment = os.environ | {"BLENDER_USER_RESOURCES": str(folder / "profile")}

    def call(*arguments, cwd=folder, display="", **options):
        return run(
            executable,
            "--offline-mode",
            *arguments,
            env=environment | {"DISPLAY": display},
            cwd=cwd,
            **options,
        )

    asked = call("--background", "--python-expr", "import sys; print('=py%d%d=' % sys.version_info[:2])")
    python = asked.stdout.split("=")[1]
    system = "macos_arm64" if platform.machine() == "arm64" else PLATFORMS[platform.system()]
    script = ROOT / "scripts" / "build_extension.py"
    built = run(
        sys.executable, script, "--platform", system, "--python", python, "--output", folder, check=True
    )
    call(
        "--command",
        "extension",
        "install-file",
        "-r",
        "user_default",
        "--enable",
        built.stdout.strip(),
        check=True,
    )
    return call


@pytest.fixture
def window(blender, program, tmp_path, request):
    """Runs a function of one of the modules here in a Blender window on a virtual screen."""
    screen = [program("Xvfb"), "-displayfd", "1", "-screen", "0", "1600x1000x24", "-fbdir", tmp_path]

    def play(scenario, module="scenarios"):
        for name in ("hands.py", "scenarios.py", "shaping.py", "rules.py", "stopping.py"):
            shutil.copy(HERE / name, tmp_path)
        start = f"import sys; sys.path.append('.'); import hands, {module}; hands.play({module}.{scenario})"
        with subprocess.Popen(screen, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
            try:
                options = [
                    "--enable-event-simulate",
                    "--window-geometry",
                    0,
                    0,
                    1600,
                    1000,
                    "--python-expr",
                    start,
                ]
                done = blender(
                    *options, cwd=tmp_path, display=f":{server.stdout.readline().strip()}", timeout=400
                )
            finally:
                server.terminate()
        if pictures := request.config.getoption("--pictures"):
            for shot in tmp_path.glob("*.xwd"):
                run("convert", shot, "-strip", f"PNG24:{Path(pictures, shot.stem)}.png", check=True)
        said = done.stdout + done.stderr
        print(said)
        # Blender prints an exception in a panel, overlay or timer, and goes on.
        assert "Traceback" not in said
        assert "SCENARIO FINISHED" in said

    return play
