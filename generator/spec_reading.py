"""Reads the data of a spec file as a dungeon spec or a grid spec, and gives the JSON Schema of both."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from typing import Any

from .common.diagnostics import Diagnostic, GenerationError, quote, refusal
from .dungeon.spec import Spec
from .grid.spec import GridSpec
from .schema.shared_keys import FORMAT
from .schema.values import MAX_PROBLEMS, Place, Schema, Table, TooManyProblems, either

# By which a JSON file tells an editor of its schema.
_SCHEMA_KEY = "$schema"


def read_data(raw: object, file: str) -> tuple[Spec | GridSpec, list[Diagnostic]]:
    """As much of the spec as can be read, and what is wrong with the rest. Raises if nothing can be."""
    if isinstance(raw, Mapping):
        raw = {name: it for name, it in raw.items() if name != _SCHEMA_KEY}
    keys = {str(name).casefold(): it for name, it in raw.items()} if isinstance(raw, Mapping) else {}
    version = keys.get("format")
    if isinstance(version, int | float) and version > FORMAT:
        message = f"The spec has format {version}, and this release reads up to format {FORMAT}."
        raise refusal(message, "Update Undercroft.", "newer-format", ("format",), file)
    place, kind = Place((), []), GridSpec if _is_grid(keys) else Spec
    try:
        spec = place.read(Table(kind), raw)
    except TooManyProblems:
        message = f"Reading stopped after {MAX_PROBLEMS} problems."
        place.problems.append(Diagnostic("over-limit", (), message, "Fix those, then check again."))
        spec = None
    problems = [replace(_with_right_table(it, kind), file=file) for it in place.problems]
    if spec is None:
        raise GenerationError(problems)
    return replace(spec, file=file), problems


def json_schema() -> Schema:
    """The JSON Schema of a spec file."""
    dungeon, grid = Table(Spec).schema(), Table(GridSpec).schema()
    for table in (dungeon, grid):
        table["properties"][_SCHEMA_KEY] = {"type": "string"}
    head = {_SCHEMA_KEY: "http://json-schema.org/draft-07/schema#", "title": "Undercroft spec"}
    return head | either(dungeon, grid)


def _with_right_table(problem: Diagnostic, kind: type) -> Diagnostic:
    """The problem with a better fix, if it is about a key that belongs to one of the spec's other tables."""
    name = str(problem.subject[-1]).casefold() if problem.code == "unknown-key" else ""
    homes = [it for it in _homes_of_keys(kind).get(name, ()) if it]
    # "template" in a room is likelier a slip for "templates" than a key of another table.
    if not homes or quote(f"{name}s") in problem.fix or quote(name.removesuffix("s")) in problem.fix:
        return problem
    return replace(
        problem, fix=f"It is a key of {' or '.join(f'[{it}]' for it in homes)}. Move it there, or remove it."
    )


@cache
def _homes_of_keys(kind: type) -> dict[str, list[str]]:
    """For each key, the dotted paths of the tables that have it. The top of the file has an empty path."""
    homes, waiting = defaultdict[str, list[str]](list), [(Table(kind).schema(), "")]
    for schema, path in waiting:
        inner: Any
        for name, inner in schema.get("properties", {}).items():
            homes[name] += [path] * (path not in homes[name])
            waiting.append((inner, f"{path}.{name}".lstrip(".")))
        waiting += ((it, path) for it in (*schema.get("anyOf", ()), schema.get("items")) if it)
        if named := schema.get("additionalProperties"):
            waiting.append((named, f"{path}.NAME"))
    return dict(homes)


def _is_grid(keys: Mapping[str, object]) -> bool:
    """Whether these are a grid's keys, even if `grid` itself is forgotten, so that the message says so."""
    return "grid" in keys or (("modules" in keys or "sample" in keys) and "rooms" not in keys)
