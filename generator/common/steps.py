"""Long work as a generator, which a window can drive in slices."""

from collections.abc import Generator
from typing import TypeAlias, TypeVar

Result = TypeVar("Result")
# It yields after each short step, and returns its result.
Steps: TypeAlias = Generator[None, None, Result]


def finished(steps: Steps[Result]) -> Result:
    """Takes all the steps at once, and returns their result."""
    try:
        while True:
            next(steps)
    except StopIteration as end:
        result: Result = end.value
        return result
