"""Write the extension's zips to dist/, one for each platform and Python version, and validate them."""

import argparse
import importlib.metadata
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

import tomlkit

ROOT = Path(__file__).parents[1]

# Blender's name for each platform, and the newest wheel tags that every Blender from 4.2 on can load there.
PLATFORMS = {
    "linux_x64": ("manylinux_2_28_x86_64", "manylinux2014_x86_64"),
    "windows_x64": ("win_amd64",),
    "macos_x64": ("macosx_11_0_x86_64",),
    "macos_arm64": ("macosx_11_0_arm64",),
}
# Blender 5.1 moved to Python 3.13. Linux distributions build older Blenders with it too.
PYTHONS = {"py311": ("3.11", {"blender_version_max": "5.1.0"}), "py313": ("3.13", {})}
# Blender brings its own numpy.
BUNDLED = ("networkx", "pypng", "pyyaml", "shapely", "tomlkit", "xatlas")

KERNEL = Path("generator", "grid", "wfc", "kernel")
# For each platform: Zig's name for it, and how a library's name ends there.
KERNEL_TARGETS = {
    "linux_x64": ("x86_64-linux-gnu", ".so"),
    "windows_x64": ("x86_64-windows-gnu", ".dll"),
    "macos_x64": ("x86_64-macos.11.0", ".dylib"),
    "macos_arm64": ("aarch64-macos.11.0", ".dylib"),
}
# A compiler for all four. It is large, so uv fetches it only for this.
ZIG = ("uv", "run", "--quiet", "--no-project", "--with", "ziglang==0.15.2", "python", "-m", "ziglang")


def compile_kernel(platform: str, folder: Path) -> Path:
    """Compiles the kernel of the grid search for a platform, and returns the library."""
    target, suffix = KERNEL_TARGETS[platform]
    library = folder / platform / f"compiled{suffix}"
    library.parent.mkdir()
    command = [
        *ZIG,
        "build-lib",
        "-dynamic",
        "-O",
        "ReleaseFast",
        "-fstrip",
        "-DNO_C_LIBRARY",
        "-target",
        target,
    ]
    subprocess.run([*command, f"-femit-bin={library}", ROOT / KERNEL / "search.c"], check=True, cwd=folder)
    return library


def build(platform: str, python: str, folder: Path, kernel: Path | None) -> Path:
    """Writes the zip for one platform and one Python, and returns its path."""
    manifest = tomllib.loads((ROOT / "blender_manifest.toml").read_text(encoding="utf-8"))
    version, limits = PYTHONS[python]
    ending = "" if kernel else "-no-kernel"
    target = folder.resolve() / f"undercroft-{manifest['version']}-{platform}-{python}{ending}.zip"
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as temporary:
        stage = Path(temporary, "undercroft")
        for package in ("generator", "blender_addon"):
            shutil.copytree(
                ROOT / package, stage / package, ignore=shutil.ignore_patterns("__pycache__", "compiled.*")
            )
        if kernel:
            shutil.copy(kernel, stage / KERNEL)
        shutil.copy(ROOT / "LICENSE", stage)
        (stage / "__init__.py").write_text("from .blender_addon import register, unregister\n")
        _download_wheels(platform, version, stage / "wheels")
        wheels = sorted(f"./wheels/{wheel.name}" for wheel in (stage / "wheels").iterdir())
        manifest |= {"platforms": [platform.replace("_", "-")], "wheels": wheels, **limits}
        (stage / "blender_manifest.toml").write_text(tomlkit.dumps(manifest), encoding="utf-8")
        draft = Path(temporary, target.name)
        _blender_extension("build", "--source-dir", stage, "--output-filepath", draft)
        # Building succeeds even on a broken folder.
        _blender_extension("validate", draft)
        shutil.move(draft, target)
    return target


def _download_wheels(platform: str, python_version: str, folder: Path) -> None:
    locked = {
        it["name"]: it["version"] for it in tomllib.loads((ROOT / "uv.lock").read_text("utf-8"))["package"]
    }
    command = [sys.executable, "-m", "pip", "download", "--quiet", "--disable-pip-version-check", "--no-deps"]
    command += ["--only-binary=:all:", f"--python-version={python_version}", f"--dest={folder}"]
    command += [f"--platform={tag}" for tag in PLATFORMS[platform]]
    subprocess.run([*command, *(f"{name}=={locked[name]}" for name in BUNDLED)], check=True)


def _blender_extension(*arguments: str | Path) -> None:
    """Blender's own `--command extension`, which the bpy package holds as a plain script."""
    script = next(it for it in importlib.metadata.files("bpy") or () if it.name == "blender_ext.py")
    done = subprocess.run([sys.executable, str(script.locate()), *arguments], capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stdout + done.stderr)


def main() -> None:
    """Builds the zips that the arguments ask for."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--platform", choices=PLATFORMS, action="append", help="default: all")
    parser.add_argument("--python", choices=PYTHONS, action="append", help="default: all")
    parser.add_argument("--output", type=Path, default=ROOT / "dist", help="default: dist")
    parser.add_argument(
        "--no-kernel",
        action="store_true",
        help="leave out compiled code, as Blender's extensions platform asks",
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        for platform in dict.fromkeys(options.platform or PLATFORMS):
            kernel = None if options.no_kernel else compile_kernel(platform, Path(temporary))
            for python in options.python or PYTHONS:
                print(build(platform, python, options.output, kernel))


if __name__ == "__main__":
    main()
