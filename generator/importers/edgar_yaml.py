"""Reads a map of Ondrej Nepozitek's Edgar, with the room sets that it names.

The YAML is only composed into nodes, so no tag in a file can make anything run.
"""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from ..common.diagnostics import GenerationError, listed, nearest, quote, refusal
from ..common.plane import ROTATIONS, Point, bounds, transformed
from ..dungeon.spec import MAX_ROOMS, MAX_TEMPLATES, Spec
from ..schema.files import read_bytes
from ..spec_reading import read_data

SUFFIXES = (".yml", ".yaml")

_MAP_KEYS = ("roomsRange", "rooms", "passages", "defaultRoomShapes", "customRoomDescriptionsSet", "corridors")
_SELECTOR_KEYS = (
    "setName",
    "roomDescriptionName",
    "scale",
    "rotate",
    "probability",
    "normalizeProbabilities",
)
_ANYWHERE, _EXACT = ("!OverlapMode", "!SimpleMode"), ("!SpecificPositionsMode", "!ManualMode")
_MOST_ITEMS, _MOST_SET_FILES = 3 * MAX_ROOMS, 200
# Parsing in Python takes about a second for this.
_MOST_BYTES = 2**18


class _Value(NamedTuple):
    """A YAML node that knows its file, for messages.

    Reading it as the wrong type raises `GenerationError`.
    """

    node: yaml.Node
    file: Path

    def refusal(self, message: str, fix: str) -> GenerationError:
        """An error that names this node's file and line."""
        return _refusal(self.file, f"Line {self.node.start_mark.line + 1}: {message}", fix)

    def pairs(self) -> list[tuple["_Value", "_Value"]]:
        """The keys and values of a mapping. A key with nothing after it counts as left out."""
        if not isinstance(self.node, yaml.MappingNode):
            raise self.refusal("Keys with values should stand here.", "Write each as key: value.")
        return [
            (_Value(key, self.file), _Value(it, self.file))
            for key, it in self.node.value
            if it.tag != "tag:yaml.org,2002:null"
        ]

    def table(self, *known: str, needed: tuple[str, ...] = ()) -> dict[str, "_Value"]:
        """The values of a mapping by key, ignoring letter case. With no `known` keys, any are taken."""
        found: dict[str, _Value] = {}
        spellings = {it.casefold(): it for it in (*known, *needed)}
        for key, value in self.pairs():
            if (name := spellings.get(key.text().casefold(), key.text())) in found:
                raise key.refusal(f"The key {quote(name)} stands twice.", "Remove one.")
            if known and name not in known:
                raise key.refusal(f"There is no key {quote(name)}.", _choices(name, known))
            found[name] = value
        for name in (it for it in needed if it not in found):
            raise self.refusal(f"The key {quote(name)} is missing.", "Add it.")
        return found

    def items(self, count: int | None = None) -> list["_Value"]:
        """The items of a list, which must have `count` of them if that is given."""
        if not isinstance(self.node, yaml.SequenceNode) or count not in (None, len(self.node.value)):
            raise self.refusal(f"A {'pair' if count else 'list'} should stand here.", "Write it like [0, 1].")
        if len(self.node.value) > _MOST_ITEMS:
            raise self.refusal(
                f"The list has {len(self.node.value):,} items.", f"Use at most {_MOST_ITEMS:,}."
            )
        return [_Value(it, self.file) for it in self.node.value]

    def text(self) -> str:
        """The node as text, without spaces at its ends."""
        if not isinstance(self.node, yaml.ScalarNode):
            raise self.refusal("A single word or number should stand here.", "Remove the brackets.")
        return str(self.node.value).strip()

    def whole(self) -> int:
        """The node as a whole number."""
        if not re.fullmatch(r"[-+]?\d{1,15}(\.0*)?", self.text()):
            raise self.refusal(f"{quote(self.text())} is not a whole number.", "Write one, like 4.")
        return int(self.number())

    def number(self) -> float:
        """The node as a number."""
        try:
            return float(self.text())
        except ValueError as error:
            raise self.refusal(f"{quote(self.text())} is not a number.", "Write one, like 0.5.") from error

    def flag(self) -> bool:
        """The node as true or false."""
        if (found := yaml.SafeLoader.bool_values.get(self.text().casefold())) is None:
            raise self.refusal(f"{quote(self.text())} is neither true nor false.", "Write one of those.")
        return bool(found)

    def point(self) -> Point:
        """The node as a pair of whole numbers."""
        x, y = self.items(2)
        return x.whole(), y.whole()


def read_edgar_map(path: Path) -> Spec:
    """Read an Edgar map as a dungeon spec. Raises `GenerationError`."""
    root = _composed(path)
    if any(key.node.value == "roomDescriptions" for key, _ in root.pairs()):
        raise _refusal(path, "This is a set of rooms, not a map.", "Import a map that uses it.")
    spec, problems = read_data(_Map(root).data(), str(path))
    if problems:
        raise GenerationError(problems)
    assert isinstance(spec, Spec)
    return spec


def _refusal(file: Path, message: str, fix: str) -> GenerationError:
    return refusal(message, fix, "bad-map", file=file)


def _choices(name: str, known: tuple[str, ...]) -> str:
    close = nearest(name, known)
    return f"Did you mean {quote(close)}?" if close else f"The choices are {listed(known) or 'none'}."


def _composed(path: Path) -> _Value:
    if len(content := read_bytes(path)) > _MOST_BYTES:
        raise _refusal(path, f"The file is over {_MOST_BYTES >> 10} KB.", "Keep it under that.")
    try:
        node = yaml.compose(content, yaml.SafeLoader)
    except RecursionError as error:
        raise _refusal(path, "Brackets are nested too deeply.", "Flatten them.") from error
    except yaml.YAMLError as error:
        reason = " ".join(line.strip() for line in str(error).splitlines() if not line.startswith("    "))
        reason = reason.replace('in "<byte string>", ', "at ").rstrip(":")
        raise _refusal(path, f"The file is not YAML: {reason}.", "Correct it there.") from error
    if not node:
        raise _refusal(path, "The file is empty.", "Pick a map with roomsRange and passages.")
    return _Value(node, path)


class _Map:
    """Converts one map, and collects the templates that it uses."""

    def __init__(self, root: _Value) -> None:
        self._root, self._keys = root, root.table(*_MAP_KEYS, needed=("roomsRange",))
        self._templates: dict[str, dict[str, Any]] = {}
        self._selected: dict[int, list[str]] = {}
        self._unread: list[Path] = []

    def data(self) -> dict[str, Any]:
        """The map as spec data."""
        keys = self._keys
        span = keys["roomsRange"].table("from", "to", needed=("from", "to"))
        first, last = span["from"].whole(), span["to"].whole()
        if not 0 <= last - first < MAX_ROOMS:
            raise span["to"].refusal(
                f"The rooms run from {first} to {last}.", f"Use 1 to {MAX_ROOMS:,} rooms."
            )

        def room(value: _Value) -> str:
            if not first <= value.whole() <= last:
                raise value.refusal(
                    f"There is no room {value.whole()}.", f"Use {first} to {last}, or widen roomsRange."
                )
            return str(value.whole())

        default = self._select(keys.get("defaultRoomShapes"))
        own: dict[str, dict[str, None]] = {str(number): {} for number in range(first, last + 1)}
        if "rooms" in keys:
            for numbers, value in keys["rooms"].pairs():
                names = dict.fromkeys(self._select(value.table("roomShapes").get("roomShapes")))
                for number in numbers.items() if isinstance(numbers.node, yaml.SequenceNode) else [numbers]:
                    own[room(number)] |= names
        for name in (name for name, names in own.items() if not names and not default):
            raise self._root.refusal(
                f"Room {name} has no shape.", "Add defaultRoomShapes, or roomShapes for it."
            )
        corridors = (
            keys["corridors"].table("enable", "offsets", "corridorShapes") if "corridors" in keys else {}
        )
        is_enabled = "enable" not in corridors or corridors["enable"].flag()
        passages = keys["passages"].items() if "passages" in keys else []
        return {
            "layout": {"corridors": self._select(corridors.get("corridorShapes")) if is_enabled else []},
            "templates": self._templates,
            "rooms": {name: {"templates": list(names) or default} for name, names in own.items()},
            "connections": [list(map(room, it.items(2))) for it in passages],
        }

    def _select(self, selectors: _Value | None) -> list[str]:
        """The names of the templates that a list of selectors stands for."""
        for selector in (chosen := selectors.items() if selectors else []):
            # By node, since an alias can repeat one thousands of times.
            if id(selector.node) not in self._selected:
                self._selected[id(selector.node)] = list(self._named(selector))
        return list(dict.fromkeys(name for selector in chosen for name in self._selected[id(selector.node)]))

    def _named(self, selector: _Value) -> Iterator[str]:
        keys = selector.table(*_SELECTOR_KEYS)
        set_name = keys["setName"].text() if "setName" in keys else "custom"
        room_set = self._set(set_name, selector).table(
            "name", "default", "roomDescriptions", needed=("roomDescriptions",)
        )
        default = room_set["default"].table("shape", "doorMode") if "default" in room_set else {}
        descriptions = room_set["roomDescriptions"].table()
        if wanted := keys.get("roomDescriptionName"):
            if (name := wanted.text()) not in descriptions:
                raise wanted.refusal(
                    f"The set {quote(set_name)} has no {quote(name)}.", _choices(name, tuple(descriptions))
                )
            descriptions = {name: descriptions[name]}
        for name, description in descriptions.items():
            own = default | description.table(
                "shape", "doorMode", needed=tuple({"shape", "doorMode"} - default.keys())
            )
            template = _template(own["shape"], own["doorMode"], keys)
            # One shape may be selected with another scale or probability.
            while self._templates.setdefault(name, template) != template:
                name += "+"
            if len(self._templates) > MAX_TEMPLATES:
                raise selector.refusal("There are too many shapes.", f"Use at most {MAX_TEMPLATES}.")
            yield name

    def _set(self, name: str, selector: _Value) -> _Value:
        if name == "custom":
            if "customRoomDescriptionsSet" not in self._keys:
                raise selector.refusal(
                    "The map has no customRoomDescriptionsSet.", "Add one, or give a setName."
                )
            return self._keys["customRoomDescriptionsSet"]
        if name not in self._sets:
            fix = "Put its file in a folder Rooms beside the map, or beside a folder that holds the map."
            fix = f"Correct the YAML of {listed([it.name for it in self._unread])}." if self._unread else fix
            close = nearest(name, self._sets)
            raise selector.refusal(
                f"There is no room set {quote(name)}.",
                f"Did you mean {quote(close)}?" if close and not self._unread else fix,
            )
        return self._sets[name]

    @cached_property
    def _sets(self) -> dict[str, _Value]:
        """The room sets near the map, by their name key. Of two with one name, the nearer counts."""
        folders = (it / "Rooms" for it in islice(self._root.file.resolve().parents, 3))
        files = (
            file for folder in folders for file in sorted(folder.glob("*")) if file.suffix.lower() in SUFFIXES
        )
        sets: dict[str, _Value] = {}
        for file in islice(files, _MOST_SET_FILES):
            try:
                room_set = _composed(file)
                sets.setdefault(room_set.table(needed=("name",))["name"].text(), room_set)
            except GenerationError:
                self._unread.append(file)
        return sets


def _template(shape: _Value, mode: _Value, selector: dict[str, _Value]) -> dict[str, Any]:
    """A room description as a template's data. A scale leaves the doors where they are, as in Edgar."""
    scale_x, scale_y = selector["scale"].point() if "scale" in selector else (1, 1)
    outline = [(x * scale_x, y * scale_y) for x, y in (corner.point() for corner in shape.items())]
    turns, is_shared = (
        key not in selector or selector[key].flag() for key in ("rotate", "normalizeProbabilities")
    )
    weight = selector["probability"].number() if "probability" in selector else 1.0
    doors: list[dict[str, Any]]
    if mode.node.tag.casefold() in map(str.casefold, _ANYWHERE):
        keys = mode.table("doorLength", "cornerDistance", needed=("doorLength",))
        distance = keys["cornerDistance"].whole() if "cornerDistance" in keys else 0
        doors = [{"width": keys["doorLength"].whole(), "corner_distance": distance}]
    elif mode.node.tag.casefold() in map(str.casefold, _EXACT):
        spans = mode.table("doorPositions", needed=("doorPositions",))["doorPositions"].items()
        doors = [{"from": a.point(), "to": b.point()} for a, b in (span.items(2) for span in spans)]
    else:
        raise mode.refusal("The kind of doorMode is unknown.", f"Tag it {_ANYWHERE[0]} or {_EXACT[0]}.")
    if turns and not is_shared and outline:
        # Each distinct turn then has the whole probability.
        turned = (transformed(outline, it) for it in ROTATIONS)
        weight *= len(
            {
                frozenset((x - box[0], y - box[1]) for x, y in ring)
                for ring in turned
                for box in [bounds(ring)]
            }
        )
    return {"outline": outline, "doors": doors, "transforms": "rotate" if turns else "none", "weight": weight}
