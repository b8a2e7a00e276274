import png
import pytest

from support.foreign import TILE_SET
from undercroft.blender_addon import cli
from undercroft.generator import GenerationError, generate, load
from undercroft.generator.importers.tileset_xml import read_tileset


def imported(folder, content, *flags):
    (folder / "Pipes.xml").write_bytes(content if isinstance(content, bytes) else content.encode())
    status = cli.run(["import", str(folder / "Pipes.xml"), "-o", str(folder / "out" / "spec.toml"), *flags])
    return load(folder / "out" / "spec.toml") if status == 0 else status


def test_each_line_holds_under_all_eight_operations(tmp_path):
    modules = imported(tmp_path, TILE_SET).modules
    assert len(modules) == 1 + 2 + 4 + 8
    assert [modules[it].weight for it in ("blank_0", "pipe_0", "pipe_1")] == [2, 0.5, 0.5]
    assert modules["pipe_0"].neighbors == {"+x": ("elbow_1", "elbow_2", "pipe_0"), "+y": ("blank_0",)}
    assert modules["pipe_1"].neighbors == {"+x": ("blank_0",), "+y": ("elbow_2", "elbow_3", "pipe_1")}
    assert [it for it in modules["blank_0"].neighbors["+x"] if "flag" in it] == ["flag_1", "flag_7"]
    assert modules["elbow_0"].mirrors == {"x": "elbow_1", "y": "elbow_3"}


def test_a_subset_drops_the_rest_and_images_beside_the_file_reach_the_plan(tmp_path):
    (tmp_path / "Pipes").mkdir()
    png.from_array([[0, 255]], "L").save(tmp_path / "Pipes" / "pipe.png")
    spec = imported(tmp_path, TILE_SET, "--subset", "Plain")
    assert list(spec.modules) == ["blank_0", "pipe_0", "pipe_1"]
    assert (spec.modules["pipe_1"].image, spec.modules["pipe_1"].image_transform) == (
        "../Pipes/pipe.png",
        "rot90",
    )
    seed = next(it for it in range(50) if "pipe" in str(generate(spec, it).to_dict()))
    assert cli.run(["build", spec.file, "--seed", str(seed), "-o", str(tmp_path / "a.svg")]) == 0
    assert (tmp_path / "a.svg").read_text().count("data:image/png") == 1


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_the_file_may_be_saved_by_any_editor(tmp_path, encoding):
    assert imported(tmp_path, TILE_SET.replace("\n", "\r\n").encode(encoding)) == imported(tmp_path, TILE_SET)


@pytest.mark.parametrize(
    ("content", "flags", "words"),
    [
        (TILE_SET[:-9], [], "not a tile set"),
        ('<!DOCTYPE set [<!ENTITY a "b">]>' + TILE_SET, [], "DOCTYPE"),
        ("<samples/>", [], "has 0 tiles"),
        (TILE_SET.replace('"pipe 1"', '"pipes 1"'), [], 'Did you mean "pipe"'),
        (TILE_SET.replace('"L"', '"Q"'), [], 'symmetry "Q"'),
        (TILE_SET.replace("0.5", "half"), [], 'weight "half"'),
        (TILE_SET, ["--subset", "Fancy"], 'subsets are "Plain"'),
    ],
)
def test_a_bad_file_exits_2_with_its_cause(tmp_path, capsys, content, flags, words):
    assert imported(tmp_path, content, *flags) == 2
    assert words in capsys.readouterr().err


@pytest.mark.parametrize(
    ("rules", "words"),
    [
        (
            '<neighbor left="a" right="a"/><neighbor top="a" bottom="a"/>',
            'name "top and bottom" are not read',
        ),
        ('<pair left="a" right="a"/>', 'elements "pair" under <neighbors> are not read'),
        ("</neighbors><rules/><neighbors>", '"rules" is not read'),
    ],
)
def test_rules_that_are_not_read_are_named(tmp_path, rules, words):
    (tmp_path / "set.xml").write_text(
        f'<set><tiles><tile name="a"/></tiles><neighbors>{rules}</neighbors></set>'
    )
    with pytest.raises(GenerationError, match=words):
        read_tileset(tmp_path / "set.xml", None, tmp_path)
