"""Long work as a generator, which a window can drive in slices."""

from collections.abc import Callable, Generator
from functools import update_wrapper
from typing import Any, Generic, ParamSpec, TypeAlias, TypeVar

from .garbage import without_garbage_collection

Arguments = ParamSpec("Arguments")
Key = TypeVar("Key")
Result = TypeVar("Result")
# It yields after each short step, and returns its result.
Steps: TypeAlias = Generator[None, None, Result]
# It starts a call of a function with some arguments elsewhere. What it returns waits for the result.
Delegate: TypeAlias = Callable[..., Callable[[], Any]]


def finished(steps: Generator[object, None, Result]) -> Result:
    """Takes all the steps at once, and returns their result."""
    try:
        while True:
            next(steps)
    except StopIteration as end:
        result: Result = end.value
        return result


class Stepwise(Generic[Arguments, Result]):
    """Decorates a generator, so that a call takes all its steps at once. `steps` takes them one by one."""

    def __init__(self, steps: Callable[Arguments, Generator[Any, None, Result]]) -> None:
        self.steps = steps
        update_wrapper(self, steps)

    def __call__(self, *arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        with without_garbage_collection():
            return finished(self.steps(*arguments, **keywords))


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
