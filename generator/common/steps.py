"""Long work as a generator, which a window can drive in slices."""

from collections.abc import Generator
from typing import TypeAlias, TypeVar

Key = TypeVar("Key")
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


def remembered(results: dict[Key, Result], key: Key, steps: Steps[Result], most: int = 0) -> Steps[Result]:
    """The result for a key, for which the steps are taken only once.

    With `most`, the oldest are forgotten.
    """
    if key not in results:
        result = yield from steps
        if most and len(results) >= most:
            del results[next(iter(results))]
        results[key] = result
    return results[key]
