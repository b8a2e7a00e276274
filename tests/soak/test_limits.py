"""Input past a limit is refused with its cause, within 2 GB."""

import io
import json
import sys
import zlib

import png
import pytest

from support.commands import undercroft
from support.foreign import EDGAR_MAP
from support.grids import grid
from support.specs import dungeon

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on memory")

CAP = "import resource; resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30)); "
ALIASES = "\n".join(f"  - &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]" for n in range(30))
ENTITIES = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 9}">' for n in range(30))
TURNED = {"sockets": {"+x": "a>", "+y": "b>", "-x": "c", "-y": "d"}, "transforms": "all"}


def many(count, value):
    return dict.fromkeys(map(str, range(count)), value)


def huge_image():
    """A header for 3.6 billion pixels."""
    stream = io.BytesIO()
    header = (60_000).to_bytes(4) * 2 + bytes((8, 0, 0, 0, 0))
    png.write_chunks(stream, [(b"IHDR", header), (b"IDAT", zlib.compress(bytes(10**7))), (b"IEND", b"")])
    return stream.getvalue()


CASES = {
    "file size": ("a.toml", "#" * 5_000_000, "over 4 MB"),
    "JSON nesting": ("a.json", "[" * 10**6, "nested too deeply"),
    "TOML nesting": ("a.toml", "a = " + "[" * 10**6, "nested too deeply"),
    "TOML dots": ("a.toml", "a." * 10**6 + "a = 1", "nested too deeply"),
    "TOML tables": ("a.toml", "[" + "rooms." * 900 + "a]", "nested too deeply"),
    "digits": ("a.json", '{"seed": ' + "9" * 10**6 + "}", "digits"),
    "YAML size": ("a.yml", "#" * 300_000, "over 256 KB"),
    "YAML nesting": ("a.yml", "[" * 200_000, "nested too deeply"),
    "YAML aliases": (
        "a.yml",
        f"roomsRange: {{from: 0, to: 1}}\ndefaultRoomShapes:\n  - &a0 [0]\n{ALIASES}",
        "Keys with",
    ),
    "YAML rooms": ("a.yml", EDGAR_MAP.replace("to: 6", "to: 10000000000"), "2,000 rooms"),
    "XML entities": ("a.xml", f'<!DOCTYPE set [<!ENTITY e0 "x">{ENTITIES}]><set>&e30;</set>', "DOCTYPE"),
    "XML nesting": ("a.xml", "<a>" * 500_000 + "</a>" * 500_000, "0 tiles"),
    "XML variants": (
        "a.xml",
        "<set><tiles>" + "".join(f'<tile name="t{n}" symmetry="F"/>' for n in range(9000)) + "</tiles></set>",
        "10,000",
    ),
    "rooms": ("a.json", dungeon("a-b", None, many(100_000, {})), "at most 2,000"),
    "connections": ("a.json", dungeon([["a", "b"]] * 100_000), "at most 6,000"),
    "templates": ("a.json", dungeon("a-b", many(501, {"size": [3, 3]})), "at most 500"),
    "template size": (
        "a.json",
        dungeon("a-b", {"t": {"outline": [[0, 0], [99_999, 0], [0, 99_999]]}}),
        "256",
    ),
    "cells": ("a.json", grid([2**20, 2**20, 2**20], {"a": {}}), "1,048,576"),
    "variants": ("a.json", grid([2, 2], many(2000, TURNED)), "10,000"),
    "large modules": ("a.json", grid([9, 9, 9], many(5000, TURNED | {"size": [8, 8, 8]})), "10,000"),
    "cells times variants": ("a.json", grid([1000, 1000], many(9000, {})), "2,000,000,000"),
    "sample": ("a.json", {"grid": {"size": [4, 4]}, "sample": {"drawing": ["ab" * 500] * 1000}}, "65,536"),
    "image": ("a.json", {"grid": {"size": [4, 4]}, "sample": {"image": "huge.png"}}, "65,536"),
    "constraints": ("a.json", grid([2, 2], {"a": {}}, *[{"kind": "mirror"}] * 1001), "at most 1,000"),
}


@pytest.mark.parametrize("case", CASES)
def test_refusal(tmp_path, case):
    name, content, words = CASES[case]
    (tmp_path / name).write_text(content if isinstance(content, str) else json.dumps(content))
    (tmp_path / "huge.png").write_bytes(huge_image())
    command = "import" if name.endswith("ml") and name != "a.toml" else "build"
    done = undercroft(command, name, "-o", "out.json", before=CAP, cwd=tmp_path, timeout=60)
    assert (done.returncode, words in done.stderr) == (2, True), done.stderr[-600:]
