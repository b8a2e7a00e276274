"""The kinds of value that only a grid spec holds."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..common.diagnostics import quote
from ..common.lattice import HEX, SQUARE, TRANSFORM_WORDS
from .values import Choice, Kind, ListOf, Name, Place, Rejected, Schema, Whole, array_of, either, expected

# Stands for every wall that is not named.
WALLS = "sides"
SIDE = Choice(tuple(dict.fromkeys((*SQUARE.sides, *HEX.sides, WALLS))))
TRANSFORM = Choice(tuple(dict.fromkeys((*SQUARE.transforms, *HEX.transforms))))
TRANSFORMS = ListOf(Choice((*TRANSFORM_WORDS, *TRANSFORM.words)), 32)

# Where the sockets of one face are shown or typed as text.
BETWEEN_SOCKETS = " | "
_MOST_SOCKETS = 16

# Layers from the bottom, rows from the south, one letter a cell.
Drawing = tuple[tuple[str, ...], ...]


@dataclass(frozen=True)
class Triple(Kind):
    """A list [x, y, z], or [x, y] with `z` understood."""

    item: Kind
    z: int

    def read(self, raw: object, place: Place) -> tuple[Any, ...]:
        if not isinstance(raw, list | tuple) or len(raw) not in (2, 3):
            raise expected("[x, y] or [x, y, z]", raw)
        return tuple(self.item.read(it, place) for it in (*raw, self.z)[:3])

    def write(self, value: tuple[Any, ...]) -> object:
        return list(value)

    def schema(self) -> Schema:
        return array_of(self.item, 2, 3)


@dataclass(frozen=True)
class BySide(Kind):
    """A table by side. A bare value stands for every side, top and bottom included."""

    item: Kind

    def read(self, raw: object, place: Place) -> dict[str, Any]:
        if not isinstance(raw, Mapping):
            return dict.fromkeys((WALLS, "+z", "-z"), self.item.read(raw, place))
        entries = {}
        for raw_side, raw_value in raw.items():
            side = place.read(SIDE, raw_side)
            if side in entries:
                (place / side).report(Rejected("The side is given twice.", "Remove one.", "duplicate"))
            elif side and (value := (place / side).read(self.item, raw_value)) is not None:
                entries[side] = value
        return entries

    def write(self, value: Mapping[str, Any]) -> object:
        return {side: self.item.write(item) for side, item in value.items()}

    def schema(self) -> Schema:
        item = self.item.schema()
        return either({"type": "object", "propertyNames": SIDE.schema(), "additionalProperties": item}, item)


class Socket(NamedTuple):
    """The name of a face's profile, with the way that it lies.

    On a wall, `hand` is 1 or -1 for a lopsided profile. On a top or bottom, `turn` orients the profile.
    A face that has several sockets holds the further ones in `more`.
    """

    name: str
    hand: int = 0
    turn: int | str | None = None
    more: tuple[Any, ...] = ()

    def __str__(self) -> str:
        own = self.name + ("", ">", "<")[self.hand] + ("" if self.turn is None else f"@{self.turn}")
        return BETWEEN_SOCKETS.join((own, *map(str, self.more)))

    @property
    def each(self) -> "tuple[Socket, ...]":
        """The face's sockets, one by one."""
        return self._replace(more=()), *self.more


class SocketKind(Kind):
    """A socket as text, such as "road", "rim>" or "stair@1", or a list of such."""

    def read(self, raw: object, place: Place) -> Socket:
        if not isinstance(raw, list | tuple):
            return self._one(raw, place)
        if not 0 < len(raw) <= _MOST_SOCKETS:
            raise expected(f"a socket, or a list of up to {_MOST_SOCKETS}", raw)
        first, *more = dict.fromkeys(self._one(it, place) for it in raw)
        return first._replace(more=tuple(more))

    def _one(self, raw: object, place: Place) -> Socket:
        text = Name().read(raw, place)
        if text[-1] in "<>":
            return Socket(text[:-1], 1 if text[-1] == ">" else -1)
        name, at, turn = text.rpartition("@")
        if not at:
            return Socket(text)
        return Socket(name, turn=int(turn) if re.fullmatch("[0-5]", turn) else TRANSFORM.read(turn, place))

    def write(self, value: Socket) -> object:
        return list(map(str, value.each)) if value.more else str(value)

    def schema(self) -> Schema:
        return either(Name().schema(), array_of(Name(), 1, _MOST_SOCKETS))


class LegendEntry(NamedTuple):
    """What a letter or a color stands for. Without a transform it has no direction."""

    module: str
    transform: str | None = None


class LegendEntryKind(Kind):
    """A module's name, or a pair of that and a transform."""

    def read(self, raw: object, place: Place) -> LegendEntry:
        if not isinstance(raw, list | tuple):
            return LegendEntry(Name().read(raw, place))
        if len(raw) != 2:
            raise expected('a module, or a pair such as ["stair", "rot90"]', raw)
        return LegendEntry(Name().read(raw[0], place), TRANSFORM.read(raw[1], place))

    def write(self, value: LegendEntry) -> object:
        return list(value) if value.transform else value.module

    def schema(self) -> Schema:
        return either(Name().schema(), array_of(Name(), 2, 2))


class HexColor(Kind):
    """A color such as "#c8641e"."""

    def read(self, raw: object, place: Place) -> str:
        if not isinstance(raw, str) or not re.fullmatch(r"#[0-9a-f]{6}", color := raw.strip().lower()):
            raise expected('a color such as "#c8641e"', raw)
        return color

    def schema(self) -> Schema:
        return {"type": "string", "pattern": "^#[0-9a-fA-F]{6}$"}


class FileName(Kind):
    """The path of a file. Backslashes are read as slashes."""

    def read(self, raw: object, place: Place) -> str:
        if not isinstance(raw, str) or not raw or not raw.isprintable():
            raise expected("the path of a file, in quotes", raw)
        return raw.replace("\\", "/")

    def schema(self) -> Schema:
        return {"type": "string", "minLength": 1}


class DrawingKind(Kind):
    """A drawing as text, with north at the top.

    Spaces do not count, and an empty line starts the next layer up.
    """

    def read(self, raw: object, place: Place) -> Drawing:
        lines = raw.splitlines() if isinstance(raw, str) else raw
        if not isinstance(lines, list | tuple) or not all(isinstance(line, str) for line in lines):
            raise expected("text, or a list of rows", raw)
        rows = ("".join(unicodedata.normalize("NFC", line).split()) for line in lines)
        layers = [block.split() for block in re.split(r"\n{2,}", "\n".join(rows).strip())]
        if not layers[0]:
            raise Rejected("The drawing is empty.", "Draw one letter for each cell.")
        for number, layer in enumerate(layers, 1):
            if len(layer) != len(layers[0]):
                message = f"Layer {number} has {len(layer)} rows, and the first has {len(layers[0])}."
                raise Rejected(message, "Give all layers as many rows. An empty line starts a layer.")
            for row in layer:
                if not row.isprintable():
                    raise Rejected(f"The row {row[:40]!a} holds a control character.", "Remove it.")
                if len(row) != len(layers[0][0]):
                    message = f"The row {quote(row)} has {len(row)} cells, and the first {len(layers[0][0])}."
                    raise Rejected(message, "Make all rows as long. Spaces do not count.")
        return tuple(tuple(reversed(layer)) for layer in layers)

    def write(self, value: Drawing) -> object:
        return "\n\n".join("\n".join(reversed(layer)) for layer in value).split("\n")

    def schema(self) -> Schema:
        return {"type": ["string", "array"], "items": {"type": "string"}}


class Axes(Kind):
    """A list of axes. True stands for x and y."""

    _NAMES = ListOf(Choice(("x", "y", "z")), 8)

    def read(self, raw: object, place: Place) -> tuple[str, ...]:
        if isinstance(raw, bool):
            return ("x", "y") if raw else ()
        return tuple(sorted(set(self._NAMES.read(raw, place))))

    def write(self, value: tuple[str, ...]) -> object:
        return list(value)

    def schema(self) -> Schema:
        return either({"type": "boolean"}, self._NAMES.schema())


@dataclass(frozen=True)
class WholeOrWord(Whole):
    """A whole number within limits, or one special word."""

    word: str = ""

    def read(self, raw: object, place: Place) -> Any:
        return Choice((self.word,)).read(raw, place) if isinstance(raw, str) else super().read(raw, place)

    def schema(self) -> Schema:
        return either(super().schema(), {"const": self.word})


MAX_VARIANTS = 10_000
MODULES = ListOf(Name(), MAX_VARIANTS)
