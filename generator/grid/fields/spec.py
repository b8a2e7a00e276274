"""The keys of a field. Its points are in cell widths from the grid's corner, or an endless grid's origin."""

from dataclasses import dataclass

from ...schema.grid_values import FileName, Triple
from ...schema.values import (
    Choice,
    Kind,
    ListOf,
    Number,
    Pair,
    Place,
    Rejected,
    Schema,
    array_of,
    either,
    key,
)

MAX_FIELDS, MAX_POINTS, MAX_VALUES = 64, 4096, 2**20
FIELD_KINDS = ("noise", "gradient", "distance", "island", "image", "values")

Point = tuple[float, float, float]
POINTS = ListOf(Triple(Number(-1e7, 1e7), 0), MAX_POINTS)


class _Row(Kind):
    """Numbers from 0 to 1, or a text with a digit for each, where 9 stands for 1."""

    _NUMBERS = ListOf(Number(0, 1, digits=4), MAX_VALUES)

    def read(self, raw: object, place: Place) -> tuple[float, ...]:
        if not isinstance(raw, str):
            return self._NUMBERS.read(raw, place)
        digits = "".join(raw.split()).replace(".", "0")
        if digits.strip("0123456789"):
            raise Rejected("A row of values holds something that is no digit.", "Use 0 to 9, or a dot for 0.")
        return tuple(int(it) / 9 for it in digits)

    def write(self, value: tuple[float, ...]) -> object:
        digits = [round(it * 9) for it in value]
        return "".join(map(str, digits)) if value == tuple(it / 9 for it in digits) else list(value)

    def schema(self) -> Schema:
        return either({"type": "string"}, array_of(Number(0, 1), 0, MAX_VALUES))


@dataclass(frozen=True, kw_only=True)
class Field:
    """A number from 0 to 1 for each column of cells."""

    kind: str = key(Choice(FIELD_KINDS), "Where its numbers come from", FIELD_KINDS[0])
    size: float = key(Number(1, 10_000), "About how many cells across the patches of its noise are", 8.0)
    points: tuple[Point, ...] = key(POINTS, "A gradient's two ends, or the spot or line to measure from", ())
    radius: float = key(Number(0.1, 1e6), "The distance in cells at which it has fallen to 0", 4.0)
    image: str | None = key(FileName(), "A PNG file that is stretched over the grid. White is 1", None)
    values: tuple[tuple[float, ...], ...] = key(
        ListOf(_Row(), MAX_VALUES), "Rows from north to south, which are stretched over the grid", ()
    )
    rough: float = key(Number(0, 1), "How much noise is mixed in, to fray its edges", 0.0)
    range: tuple[float, float] = key(
        Pair(Number(0, 1), "[0.4, 0.6]"),
        "The numbers that become 0 and 1. Swapped, they turn it over",
        (0.0, 1.0),
    )
