"""A kit with damaged files gets a level or a clear refusal, and a refusal adds nothing to the scene."""

import json
import random
import struct

import bpy
import pytest

from support.box_kits import CASTLE, COUNTRY, save_kit
from support.mutants import mutant_text
from support.scenes import add, census, ops
from undercroft.blender_addon.kits.loading import kit_warnings
from undercroft.blender_addon.kits.pieces import pieces_in
from undercroft.generator.export.gltf.container import pack, unpack

ODD_VALUES = [0, -1, 1e-9, 1e9, 2**31, "", "x" * 300, None, [], {}, [0, 0, 0], [1e7, 1e7, 1e7], [-1, 1, 0]]


def damaged(content, rng):
    """A .glb file that is cut short, scrambled, or has odd values in its document."""
    document, binary = unpack(content)
    if (way := rng.randrange(4)) == 0:
        return content[: rng.randrange(len(content))]
    if way == 1:
        text = mutant_text(json.dumps(document), rng)
        return content[:12] + len(text).to_bytes(4, "little") + b"JSON" + text + content[-len(binary) - 8 :]
    if way == 2:
        start = rng.randrange(0, len(binary) - 16, 4)
        return pack(
            document, binary[:start] + rng.choice([b"\xff" * 16, rng.randbytes(16)]) + binary[start + 16 :]
        )
    entry = rng.choice(document[rng.choice(["nodes", "accessors", "meshes", "materials"])])
    entry[rng.choice([*entry, "scale", "translation", "name"])] = rng.choice(ODD_VALUES)
    return pack(document, binary)


def test_a_piece_with_a_vertex_that_is_nowhere_is_named_and_left_out(addon, tmp_path):
    file = save_kit({it: CASTLE[it] for it in ("floor", "crate")}, tmp_path) / "crate.glb"
    document, binary = unpack(file.read_bytes())
    file.write_bytes(pack(document, struct.pack("<f", 1e30) + binary[4:]))
    dungeon = add().undercroft
    ops.load_kit(filepath=str(tmp_path))
    assert list(pieces_in(dungeon.kit)) == ["floor"]
    assert "crate.glb" in kit_warnings(dungeon.kit)[0].message


@pytest.mark.rounds(2, 120)
def test_damaged_kits(addon, tmp_path, seed):
    rng, (kit, use) = random.Random(seed), [(CASTLE, "dungeon"), (COUNTRY, "fill")][seed % 2]
    save_kit(kit, tmp_path)
    for file in rng.sample(sorted(tmp_path.rglob("*.glb")), 3):
        file.write_bytes(damaged(file.read_bytes(), rng))
    before = census()
    try:
        ops.level_from_kit(use=use, filepath=str(tmp_path))
    except RuntimeError as error:
        assert "Traceback" not in str(error)
        assert census() == before
    else:
        assert bpy.context.active_object
