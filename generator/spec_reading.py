"""Reads the data of a spec file as a dungeon spec or a grid spec, and gives the JSON Schema of both."""

from collections.abc import Mapping
from dataclasses import replace

from .common.diagnostics import Diagnostic, GenerationError, refusal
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
    place = Place((), [])
    try:
        spec = place.read(Table(GridSpec if _is_grid(keys) else Spec), raw)
    except TooManyProblems:
        message = f"Reading stopped after {MAX_PROBLEMS} problems."
        place.problems.append(Diagnostic("over-limit", (), message, "Fix those, then check again."))
        spec = None
    problems = [replace(problem, file=file) for problem in place.problems]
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


def _is_grid(keys: Mapping[str, object]) -> bool:
    """Whether these are a grid's keys, even if `grid` itself is forgotten, so that the message says so."""
    return "grid" in keys or (("modules" in keys or "sample" in keys) and "rooms" not in keys)
