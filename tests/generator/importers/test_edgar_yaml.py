import pytest

from support.commands import undercroft
from support.foreign import EDGAR_MAP, EDGAR_SET
from undercroft.generator import GenerationError, generate, load
from undercroft.generator.importers.edgar_yaml import read_edgar_map


@pytest.fixture
def write(tmp_path):
    def written(text=EDGAR_MAP, encoding="utf-8"):
        for name, content in (("Rooms/any name.yml", EDGAR_SET), ("Maps/map.yml", text)):
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_bytes(content.encode(encoding))
        return tmp_path / "Maps" / "map.yml"

    return written


def test_a_map_becomes_a_spec_that_builds(write, tmp_path):
    assert undercroft("import", write(), "-o", tmp_path / "spec.toml").returncode == 0
    spec = load(tmp_path / "spec.toml")
    assert spec == read_edgar_map(write())
    assert {name: it.templates for name, it in spec.rooms.items()} == {
        "3": ("oblong+",),
        "4": ("square", "oblong"),
        "5": ("square", "oblong"),
        "6": ("oblong+",),
    }
    scaled = spec.templates["oblong+"]
    assert (max(scaled.ring), scaled.weight, scaled.doors[0].corner_distance) == ((12, 9), 6, 2)
    assert spec.templates["link"].transforms == ("identity",)
    assert [it.template for it in generate(spec).rooms[4:]] == ["link"] * 3


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_as_it_is_really_saved_gives_the_same_spec(write, encoding):
    text = (
        EDGAR_MAP.replace("\n", " \r\n")
        .replace("SpecificPositionsMode", "ManualMode")
        .replace("false", "False")
    )
    assert read_edgar_map(write(text, encoding)) == read_edgar_map(write())


def test_corridors_can_be_turned_off(write):
    assert read_edgar_map(write(EDGAR_MAP + "  enable: false\n")).layout.corridors == ()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (
            EDGAR_MAP.replace("- setName: halls", "- setName: hals"),
            'Line 4: There is no room set "hals".\n.*"halls"',
        ),
        (EDGAR_MAP.replace("[5,6]", "[5,7]"), "Line 2: There is no room 7"),
        (EDGAR_MAP.replace("passages", "pasages"), 'Did you mean "passages"'),
        (EDGAR_MAP.replace("to: 6", "to: 99999999999"), "Use 1 to 2,000"),
        (
            EDGAR_MAP.replace("!SpecificPositionsMode", "!!python/object/apply:os.getcwd"),
            "doorMode is unknown",
        ),
        (EDGAR_MAP.replace("[[3,4]", "[[3,4"), "not YAML.*line"),
        ("[" * 600, "nested too deeply"),
        (EDGAR_SET, "not a map"),
        ("", "empty"),
    ],
    ids=lambda it: it[:12],
)
def test_a_bad_map_is_explained(write, text, words):
    with pytest.raises(GenerationError, match=words):
        read_edgar_map(write(text))
