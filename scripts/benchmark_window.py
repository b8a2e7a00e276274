"""Time the longest stalls of a real window. Run as: python -m scripts.benchmark_window.

It needs a display, and `blender` on the PATH with Undercroft installed.
"""

import argparse
import json
import shutil
import subprocess
import tempfile
from pathlib import Path

from .benchmark_cases import CASES, GRID_CASES, LARGE_CASES, example

_LARGEST = {"loops_1000": LARGE_CASES["loops_1000"], "ruins_64x64x8": example("ruins", 64, 64, 8)}
_CASES = CASES | GRID_CASES | LARGE_CASES | _LARGEST


def time_window(name: str, folder: Path) -> None:
    """Has a window import, reroll, walk and export one case, and prints a line for each."""
    (folder / "case.json").write_text(json.dumps(_CASES[name]))
    script = shutil.copy(Path(__file__).with_name("window_stalls.py"), folder)
    said = subprocess.check_output(
        ["blender", "--window-geometry", "0", "0", "800", "600", "--python", script], cwd=folder, text=True
    )
    for line in said.splitlines():
        if line.startswith("STALLS "):
            title, seconds, wait, busy, long, turns = json.loads(line.removeprefix("STALLS "))
            print(
                f"{name}, {title}: {seconds:.1f} s. Longest wait {wait:.0f} ms, longest work of the main"
                f" thread {busy:.0f} ms, over 100 ms in {long} of {turns} turns"
            )


def main() -> None:
    """Times the cases that are named, or else the two largest."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=list(_LARGEST), help=", ".join(_CASES))
    for name in parser.parse_args().cases:
        with tempfile.TemporaryDirectory() as folder:
            time_window(name, Path(folder))


if __name__ == "__main__":
    main()
