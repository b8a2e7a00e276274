"""The kinds of value that a spec key can hold. Each reads raw TOML or JSON data and writes it back."""

import dataclasses
import re
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import MISSING, dataclass
from functools import cache
from typing import Any

from ..common.diagnostics import Diagnostic, KeyPath, listed, nearest, quote

# Blender keeps a room's name in a mesh attribute of at most 255 bytes.
MAX_NAME_BYTES = 200
MAX_PROBLEMS = 200

Schema = dict[str, Any]

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


class Rejected(Exception):
    """A value that cannot be used."""

    def __init__(self, message: str, fix: str, code: str = "bad-value") -> None:
        super().__init__(message)
        self.message, self.fix, self.code = message, fix, code


class TooManyProblems(Exception):
    """Reading stopped, since nobody would read more messages."""


@dataclass(frozen=True)
class Place:
    """Where in the spec a value stands, and the list that collects the problems."""

    path: KeyPath
    problems: list[Diagnostic]

    def __truediv__(self, key: str | int) -> "Place":
        return Place((*self.path, key), self.problems)

    def report(self, fault: Rejected) -> None:
        """Note a problem with the value at this place. Raises `TooManyProblems` at the limit."""
        section, *entry = self.path[:2] or ("",)
        names = tuple(map(str, entry))
        rooms, templates = (names if section == "rooms" else ()), (names if section == "templates" else ())
        self.problems.append(Diagnostic(fault.code, self.path, fault.message, fault.fix, rooms, templates))
        if len(self.problems) >= MAX_PROBLEMS:
            raise TooManyProblems

    def read(self, kind: "Kind", raw: object) -> Any:
        """Read the value at this place. If it is rejected, report that and return None."""
        try:
            return kind.read(raw, self)
        except Rejected as fault:
            self.report(fault)
            return None


class Kind(ABC):
    """A kind of value that a key can hold."""

    @abstractmethod
    def read(self, raw: object, place: Place) -> Any:
        """The value that `raw` stands for. Raises `Rejected`."""

    def write(self, value: Any) -> object:
        """The value as TOML or JSON data."""
        return value

    @abstractmethod
    def schema(self) -> Schema:
        """The JSON Schema of its usual spelling."""


def array_of(item: Kind, least: int, most: int) -> Schema:
    """The JSON Schema of a list of this kind of item, with limits on its length."""
    return {"type": "array", "items": item.schema(), "minItems": least, "maxItems": most}


def either(*schemas: Schema) -> Schema:
    """The JSON Schema that allows what any of these does."""
    return {"anyOf": list(schemas)}


def expected(what: str, raw: object) -> Rejected:
    """The rejection of a value that is not `what` it should be."""
    return Rejected(f"{quote(raw)} is not {what}.", f"Write {what}.")


@dataclass(frozen=True)
class Number(Kind):
    """A number within limits, rounded to so many significant digits."""

    low: float
    high: float
    digits: int = 6  # Six digits survive Blender's single-precision properties.

    def read(self, raw: object, place: Place) -> float:
        if isinstance(raw, bool) or not isinstance(raw, int | float):
            raise expected("a number", raw)
        value = float(f"{raw:.{self.digits}g}") if isinstance(raw, float) else raw
        if not self.low <= value <= self.high:
            span = f"from {self.low:,.10g} to {self.high:,.10g}"
            raise Rejected(f"{quote(raw)} is out of range.", f"Use a value {span}.", "out-of-range")
        return float(value)

    def schema(self) -> Schema:
        return {"type": "number", "minimum": self.low, "maximum": self.high}


@dataclass(frozen=True)
class Whole(Number):
    """A whole number within limits."""

    digits: int = 17

    def read(self, raw: object, place: Place) -> int:
        value = super().read(raw, place)
        if not value.is_integer():
            raise expected("a whole number", raw)
        return int(value)

    def schema(self) -> Schema:
        return super().schema() | {"type": "integer"}


class Flag(Kind):
    """True or false."""

    def read(self, raw: object, place: Place) -> bool:
        if not isinstance(raw, bool):
            raise expected("true or false, without quotes", raw)
        return raw

    def schema(self) -> Schema:
        return {"type": "boolean"}


@dataclass(frozen=True)
class Name(Kind):
    """A name of the user's. A whole number is read as its digits."""

    may_be_empty: bool = False

    def read(self, raw: object, place: Place) -> str:
        raw = int(raw) if isinstance(raw, float) and raw.is_integer() else raw
        if isinstance(raw, bool) or not isinstance(raw, str | int):
            raise expected("a name in quotes", raw)
        name = unicodedata.normalize("NFC", str(raw))
        if not name and not self.may_be_empty:
            raise Rejected("The name is empty.", "Give it a name.")
        if _CONTROL.search(name):
            raise Rejected(f"The name {name[:40]!a} holds a control character.", "Remove that character.")
        if len(name.encode()) > MAX_NAME_BYTES:
            raise Rejected(f"The name is over {MAX_NAME_BYTES} bytes long.", "Shorten it.", "over-limit")
        return name

    def schema(self) -> Schema:
        return {"type": ["string", "integer"]}


@dataclass(frozen=True)
class Choice(Kind):
    """One of a few words, in any letter case."""

    words: tuple[str, ...]

    def read(self, raw: object, place: Place) -> str:
        word = str(raw).strip().casefold()
        if word not in self.words:
            close = nearest(word, self.words)
            fix = f"Did you mean {quote(close)}?" if close else f"The choices are {listed(self.words)}."
            raise Rejected(f"{quote(raw)} is not one of the choices.", fix)
        return word

    def schema(self) -> Schema:
        return {"enum": list(self.words)}


@dataclass(frozen=True)
class Pair(Kind):
    """A list of two values of one kind. `example` shows one in messages."""

    item: Kind
    example: str

    def read(self, raw: object, place: Place) -> tuple[Any, Any]:
        if not isinstance(raw, list | tuple) or len(raw) != 2:
            raise expected(f"a pair such as {self.example}", raw)
        return self.item.read(raw[0], place), self.item.read(raw[1], place)

    def write(self, value: tuple[Any, Any]) -> object:
        return [self.item.write(half) for half in value]

    def schema(self) -> Schema:
        return array_of(self.item, 2, 2)


@dataclass(frozen=True)
class Span(Kind):
    """The least and the most of something. One number stands for both."""

    item: Whole

    def read(self, raw: object, place: Place) -> tuple[int, int]:
        least, most = Pair(self.item, "[2, 5]").read(
            raw if isinstance(raw, list | tuple) else (raw, raw), place
        )
        if least > most:
            raise Rejected(f"{quote(raw)} runs downward.", f"Write [{most}, {least}].")
        return least, most

    def write(self, value: tuple[int, int]) -> object:
        return value[0] if value[0] == value[1] else list(value)

    def schema(self) -> Schema:
        return either(self.item.schema(), array_of(self.item, 2, 2))


def _refuse_past(limit: int, count: int) -> None:
    if count > limit:
        raise Rejected(f"There are {count:,} entries.", f"Use at most {limit:,}.", "over-limit")


@dataclass(frozen=True)
class ListOf(Kind):
    """A list that leaves out its rejected items. A lone name or table stands for a list of one."""

    item: Kind
    limit: int

    def read(self, raw: object, place: Place) -> tuple[Any, ...]:
        is_number_as_name = isinstance(raw, int | float) and isinstance(self.item, Name)
        items = [raw] if isinstance(raw, str | Mapping) or is_number_as_name else raw
        if not isinstance(items, list | tuple):
            raise expected("a list in square brackets", raw)
        _refuse_past(self.limit, len(items))
        values = [(place / index).read(self.item, item) for index, item in enumerate(items)]
        return tuple(value for value in values if value is not None)

    def write(self, value: tuple[Any, ...]) -> object:
        return [self.item.write(item) for item in value]

    def schema(self) -> Schema:
        items = array_of(self.item, 0, self.limit)
        return items if items["items"].get("type") == "array" else either(items, items["items"])


class OneOrMore(ListOf):
    """A list that as a rule has one item, and is then read and written as that item."""

    def read(self, raw: object, place: Place) -> tuple[Any, ...]:
        return super().read(raw, place) if isinstance(raw, list | tuple) else (self.item.read(raw, place),)

    def write(self, value: tuple[Any, ...]) -> object:
        return self.item.write(value[0]) if len(value) == 1 else super().write(value)


@dataclass(frozen=True)
class ByName(Kind):
    """A table whose keys are the user's names."""

    item: Kind
    limit: int

    def read(self, raw: object, place: Place) -> dict[str, Any]:
        if not isinstance(raw, Mapping):
            raise expected("a table of named entries", raw)
        _refuse_past(self.limit, len(raw))
        entries: dict[str, Any] = {}
        for raw_name, raw_value in raw.items():
            name = place.read(Name(), raw_name)
            if name in entries:
                (place / name).report(Rejected("The name is used twice.", "Rename one.", "duplicate"))
            elif name is not None and (value := (place / name).read(self.item, raw_value)) is not None:
                entries[name] = value
        return entries

    def write(self, value: Mapping[str, Any]) -> object:
        return {name: self.item.write(item) for name, item in value.items()}

    def schema(self) -> Schema:
        return {"type": "object", "additionalProperties": self.item.schema(), "maxProperties": self.limit}


@dataclass(frozen=True)
class Key:
    """One key of a table: the only place that states its kind, default and meaning."""

    attribute: str
    kind: Kind
    about: str
    default: Any


def key(kind: Kind, about: str, default: Any = MISSING, name: str | None = None) -> Any:
    """Declare a dataclass field as a spec key, called `name` in files if that differs."""
    metadata = {"kind": kind, "about": about, "name": name, "default": default}
    if default is MISSING:
        return dataclasses.field(metadata=metadata)
    return dataclasses.field(default_factory=lambda: default, metadata=metadata)


@cache
def keys_of(table: type) -> dict[str, Key]:
    """The keys of a dataclass, by their names in files."""
    return {
        meta["name"] or field.name: Key(field.name, meta["kind"], meta["about"], meta["default"])
        for field in dataclasses.fields(table)
        if (meta := field.metadata)
    }


@dataclass(frozen=True)
class Table(Kind):
    """A dataclass of `key` fields. A rejected value gives way to its default, so that reading goes on."""

    model: type

    def read(self, raw: object, place: Place) -> Any:
        if not isinstance(raw, Mapping):
            raise expected("a table of keys", raw)
        keys, values, given = keys_of(self.model), {}, set()
        for raw_name, raw_value in raw.items():
            name = str(raw_name).casefold()
            if name not in keys:
                (place / str(raw_name)).report(_unknown_key(name, keys))
            elif name in given:
                (place / name).report(Rejected("The key is given twice.", "Remove one.", "duplicate"))
            elif raw_value is not None:
                given.add(name)
                if (value := (place / name).read(keys[name].kind, raw_value)) is not None:
                    values[keys[name].attribute] = value
        lacking = [name for name, it in keys.items() if it.default is MISSING and it.attribute not in values]
        for name in lacking:
            if name not in given:
                fix = f"Add it: {keys[name].about[0].lower()}{keys[name].about[1:]}."
                (place / name).report(Rejected("The key is missing.", fix, "missing-key"))
        return None if lacking else self.model(**values)

    def write(self, value: Any) -> dict[str, object]:
        return {
            name: it.kind.write(held)
            for name, it in keys_of(self.model).items()
            if (held := getattr(value, it.attribute)) != it.default
        }

    def schema(self) -> Schema:
        keys, properties = keys_of(self.model), {}
        for name, it in keys.items():
            properties[name] = {"description": it.about, **it.kind.schema()}
            if it.default is not MISSING and it.default and not isinstance(it.kind, Table):
                properties[name]["default"] = it.kind.write(it.default)
        required = [name for name, it in keys.items() if it.default is MISSING]
        return {
            "type": "object",
            "properties": properties,
            "required": required,
            "additionalProperties": False,
        }


@dataclass(frozen=True)
class TableOrValue(Table):
    """A bare value stands for a table of the key `bare` alone."""

    bare: str

    def read(self, raw: object, place: Place) -> Any:
        return super().read(raw if isinstance(raw, Mapping) else {self.bare: raw}, place)

    def schema(self) -> Schema:
        return either(super().schema(), keys_of(self.model)[self.bare].kind.schema())


def _unknown_key(name: str, keys: Mapping[str, Key]) -> Rejected:
    # A key that means the opposite is no misspelling.
    opposites = name.replace("min", "max"), name.replace("max", "min")
    if close := nearest(name, (it for it in keys if it not in opposites)):
        fix = f"Did you mean {quote(close)}?"
    elif name in ("connections", "seed", "format", "used_up", "dressing_seed", "extends"):
        fix = "In TOML, move it above the first [table] line."
    else:
        fix = f"Remove it. The keys here are {listed(list(keys))}."
    return Rejected("There is no such key.", fix, "unknown-key")
