import json
import tomllib
import unicodedata

import pytest

from support.specs import CRYPT, dungeon, pinned, random_dungeon
from undercroft.generator import GenerationError, generate, load, parse
from undercroft.generator.spec.files import MAX_FILE_BYTES, write_file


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
