"""Files that carry Python's objects to the helper process and back. Both ends work in short steps."""

import pickle
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...generator.common.steps import Steps


def pack(contents: tuple[Any, ...], path: Path) -> Steps[None]:
    """Writes a parcel, which appears under its name only once it is whole."""
    with (draft := path.with_suffix(".draft")).open("wb") as stream:
        # It remembers what it has written, so a tree takes little more once its branches are done.
        pickler = pickle.Pickler(stream, pickle.HIGHEST_PROTOCOL)
        for node in _nodes_in(contents):
            pickler.dump(node)
            yield
        pickler.dump(contents)
    draft.replace(path)


def unpack(path: Path) -> Steps[tuple[Any, ...]]:
    """Reads a parcel, and deletes it."""
    with path.open("rb") as stream:
        unpickler = pickle.Unpickler(stream)
        while not isinstance(contents := unpickler.load(), tuple):
            yield
    path.unlink()
    return contents


def _nodes_in(value: Any) -> Iterator[Any]:
    """The nodes of any trees among some values, children first."""
    is_node = hasattr(value, "children")
    for inner in value.children if is_node else value if type(value) in (list, tuple) else ():
        yield from _nodes_in(inner)
    if is_node:
        yield value
