import pytest

from support.commands import undercroft
from undercroft.generator import GenerationError, generate, load
from undercroft.generator.spec.edgar_yaml import read_edgar_map

SET = """\
name: halls
default:
  doorMode: !OverlapMode
    doorLength: 1
    cornerDistance: 2
roomDescriptions:
  square: {shape: [[0,0], [0,7], [7,7], [7,0]]}
  oblong: {shape: [[0,0], [0,9], [6,9], [6,0]]}
"""
MAP = """\
roomsRange: {from: 3, to: 6}
passages: [[3,4], [4,5], [5,6]]
defaultRoomShapes:
  - setName: halls
rooms:
  [3, 6]:
    roomShapes:
      - {setName: halls, roomDescriptionName: oblong, scale: [2,1],
         probability: 3, normalizeProbabilities: false}
customRoomDescriptionsSet:
  roomDescriptions:
    link:
      shape: [[0,0], [0,2], [1,2], [1,0]]
      doorMode: !SpecificPositionsMode
        doorPositions: [[[0,0], [1,0]], [[0,2], [1,2]]]
corridors:
  offsets: [2]
  corridorShapes:
    - rotate: false
"""


@pytest.fixture
def write(tmp_path):
    def written(text=MAP, encoding="utf-8"):
        for name, content in (("Rooms/any name.yml", SET), ("Maps/map.yml", text)):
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
    text = MAP.replace("\n", " \r\n").replace("SpecificPositionsMode", "ManualMode").replace("false", "False")
    assert read_edgar_map(write(text, encoding)) == read_edgar_map(write())


def test_corridors_can_be_turned_off(write):
    assert read_edgar_map(write(MAP + "  enable: false\n")).layout.corridors == ()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (
            MAP.replace("- setName: halls", "- setName: hals"),
            'Line 4: There is no room set "hals".\n.*"halls"',
        ),
        (MAP.replace("[5,6]", "[5,7]"), "Line 2: There is no room 7"),
        (MAP.replace("passages", "pasages"), 'Did you mean "passages"'),
        (MAP.replace("to: 6", "to: 99999999999"), "Use 1 to 2,000"),
        (MAP.replace("!SpecificPositionsMode", "!!python/object/apply:os.getcwd"), "doorMode is unknown"),
        (MAP.replace("[[3,4]", "[[3,4"), "not YAML.*line"),
        ("[" * 600, "nested too deeply"),
        (SET, "not a map"),
        ("", "empty"),
    ],
    ids=lambda it: it[:12],
)
def test_a_bad_map_is_explained(write, text, words):
    with pytest.raises(GenerationError, match=words):
        read_edgar_map(write(text))
