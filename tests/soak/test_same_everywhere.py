"""A seed gives the same level on every Blender, Python and numpy, and under any hash seed.

CI compares two of them with one list. When the search is changed on purpose, write that list anew:
PYTHONPATH=tests python tests/soak/test_same_everywhere.py > tests/soak/checksums.txt
"""

import hashlib
import json
import os
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from support.commands import run
from support.specs import ROOT, random_dungeon, random_tower
from undercroft.blender_addon.cli import exit_at_once
from undercroft.blender_addon.cli.input_file import InputFile
from undercroft.generator import generate, parse


def checksums():
    def line(name, data):
        return f"{name} {hashlib.sha256(json.dumps(data).encode()).hexdigest()[:12]}\n"

    with ExitStack() as stack:
        for path in sorted((ROOT / "examples").glob("*.toml")):
            # Through Blender's meshes and properties, and with the dressing.
            made = InputFile(path, None, [], stack).make(5, [Path("a.blend")])
            pieces = sorted(it.name for it in made.source.obj.users_scene[0].objects if it.get("uc_kind"))
            yield line(path.stem, [made.level.to_dict(), pieces])
    for make in (random_dungeon, random_tower):
        yield line(make.__name__, [generate(parse(make(it)), it).to_dict() for it in range(12)])


@pytest.mark.rounds(1, 8)
def test_the_levels_are_those_on_the_list(seed):
    # Without --soak, the hash seed differs from run to run.
    settings = {"PYTHONPATH": str(ROOT / "tests"), "PYTHONHASHSEED": str(seed or "random")}
    done = run(sys.executable, __file__, env=os.environ | settings, timeout=300)
    assert done.stdout == Path(__file__).with_name("checksums.txt").read_text(), done.stderr


if __name__ == "__main__":
    print(*checksums(), sep="", end="")
    exit_at_once(0)
