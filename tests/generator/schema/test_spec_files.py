import json
import tomllib
import unicodedata

import pytest
from jsonschema import Draft7Validator

from support.specs import CRYPT, ROOT, dungeon, pinned, random_dungeon
from undercroft.generator import GenerationError, generate, load, parse
from undercroft.generator.schema.files import MAX_FILE_BYTES, write_file
from undercroft.generator.spec_reading import json_schema


def test_toml_and_json_give_the_same_spec(tmp_path):
    as_json = tmp_path / "crypt.json"
    as_json.write_text(json.dumps(tomllib.loads(CRYPT.read_text())))
    assert load(as_json) == load(CRYPT)


@pytest.mark.parametrize("suffix", [".toml", ".json"])
@pytest.mark.parametrize("seed", range(6))
def test_a_written_spec_reads_back_the_same(tmp_path, suffix, seed):
    data = random_dungeon(seed)
    spec = parse(pinned(data, generate(parse(data)).to_dict(), ["r0"], doors=True))
    write_file(spec, tmp_path / f"spec{suffix}")
    again = load(tmp_path / f"spec{suffix}")
    assert again == spec
    assert (list(again.rooms), list(again.templates)) == (list(spec.rooms), list(spec.templates))


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    saved = tmp_path / "My Crypt.TOML"
    saved.write_text(CRYPT.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert load(saved) == load(CRYPT)


def test_loose_typing_gives_the_same_level():
    clean = dungeon("1-é", {"hall": {"outline": [[0, 0], [6, 0], [6, 4], [0, 4]], "transforms": "all"}})
    outline = [[6.0, 4], [6, 0], [3, 0], [0, 0], [0, 0], [0, 4], [6, 4]]
    loose = {
        "Templates": {"hall": {"Outline": outline, "transforms": "ALL"}},
        "rooms": {"1": {"templates": "hall"}, "é": {}},
        "connections": [[1, unicodedata.normalize("NFD", "é")]],
    }
    assert generate(parse(loose)) == generate(parse(clean))


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("a.toml", b"[rooms\n", "line 1"),
        ("a.json", b'{"rooms": }', "column 11"),
        ("a.json", b'{"rooms": {"a": {}, "a": {}}}', '"a" stands twice'),
        ("a.json", b"[1]", "not a table"),
        ("a.json", b"[" * 100_000, "nested too deeply"),
        ("a.toml", "seed = 1".encode("utf-16"), "Save it as UTF-8"),
        ("a.toml", b" " * (MAX_FILE_BYTES + 1), "over 4 MB"),
        ("a.toml", b"format = 2\nnew_key = 1", "Update Undercroft"),
        ("a.yaml", b"", "Use a .toml or .json"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unreadable_file_gets_one_message_that_names_it(tmp_path, name, content, words):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(GenerationError) as caught:
        load(tmp_path / name)
    (problem,) = caught.value.diagnostics
    assert name in str(problem)
    assert words in str(problem)


def test_keywords_take_any_case_and_numbers_serve_as_names():
    def data(word, four, one):
        rooms = {"4": {"role": "start", "templates": one}, "部屋": {"keys": four}}
        return dungeon([[four, "部屋"]], {"1": {"size": [5, 5]}}, layout={"corridors": word}) | {
            "rooms": rooms
        }

    assert parse(data("Routed", 4.0, 1) | {"$schema": "spec.schema.json"}) == parse(data("routed", "4", "1"))


def test_the_published_schema_is_current_and_agrees_with_the_reader():
    schema = json.loads((ROOT / "docs" / "spec.schema.json").read_text("utf-8"))
    assert schema == json.loads(json.dumps(json_schema())), "Run scripts/write_schema.py"
    Draft7Validator.check_schema(schema)
    is_valid = Draft7Validator(schema).is_valid
    for path in (ROOT / "examples").glob("*.toml"):
        assert is_valid(tomllib.loads(path.read_text("utf-8")))
        assert is_valid(json.loads(json.dumps(load(path).to_dict())))
    for fault in ({"sead": 1}, {"seed": -1}, {"layout": {"solver": "fast"}}, {"connections": [["a"]]}):
        assert not is_valid(dungeon("a-b") | fault)
