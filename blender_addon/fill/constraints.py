"""A fill's constraints, from and to spec data."""

import json
from typing import Any

from ...generator.grid.constraint_spec import MAX_CELLS, RULES
from ...generator.schema.values import keys_of
from ..common.names import joined_tags, split_tags
from .fields.data import Ruler, text_of
from .properties import Fill, FillConstraint

Data = dict[str, Any]

_PROPERTIES = {"from": "start", "to": "end"}
_WORDS = ("modules", "others", "outside", "sockets", "on")
_FLAGS = ("sides", "borders")


def enabled_constraints(fill: Fill) -> list[FillConstraint]:
    """The constraints that reach the spec. A message's number is a place in this list."""
    return [it for it in fill.constraints if it.enabled]


def _keys(constraint: FillConstraint) -> list[str]:
    table: type = RULES[constraint.kind]
    return list(keys_of(table))


def widgets_of(constraint: FillConstraint) -> dict[str, str]:
    """The name of the property for each of a constraint's keys that has one."""
    hidden = {"block"} if "cells" in json.loads(constraint.extra) else set()
    names = {key: _PROPERTIES.get(key, key) for key in _keys(constraint) if key not in hidden}
    return {key: name for key, name in names.items() if hasattr(constraint, name)}


def constraint_data(constraint: FillConstraint, ruler: Ruler) -> Data:
    """A constraint as spec data."""
    known = _keys(constraint)
    data: Data = {key: value for key, value in json.loads(constraint.extra).items() if key in known}
    for key, name in widgets_of(constraint).items():
        value = getattr(constraint, name)
        if key in _WORDS:
            value = split_tags(value)
        elif key == "ends":
            value = [[_number(word) for word in cell.split()] for cell in split_tags(value)]
        elif key == "points":
            value = ruler.points_of(constraint.curve, value)
        elif key == "max" and constraint.kind == "count" and value < 0:
            value = MAX_CELLS
        data[key] = (
            value if isinstance(value, int | float | str) else sorted(value) if key in _FLAGS else list(value)
        )
    return {"kind": constraint.kind, **data}


def _number(word: str) -> int | str:
    """A word as a whole number if it is one. Anything else is left for the spec's reader to name."""
    return int(word) if word.removeprefix("-").isdecimal() else word


def add_constraint(fill: Fill, data: Data) -> None:
    """Add a constraint to a fill from spec data. Keys that have no widget are kept as JSON."""
    constraint, data = fill.constraints.add(), dict(data)
    constraint.kind = data.pop("kind")
    if "at" in data:
        data["from"] = data["to"] = data.pop("at")
    for key, name in widgets_of(constraint).items():
        if (value := data.pop(key, None)) is None:
            continue
        if key in _WORDS:
            value = joined_tags(value)
        elif key == "ends":
            value = ", ".join(" ".join(map(str, cell)) for cell in value)
        elif key == "points":
            value = text_of(value)
        setattr(constraint, name, set(value) if key in _FLAGS else value)
    constraint.extra = json.dumps(data)
