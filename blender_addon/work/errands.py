"""Work as a generator, and the calls that it may hand to the helper process."""

import inspect
from collections.abc import Callable, Generator
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, TypeAlias, TypeVar, overload

Result = TypeVar("Result")


@dataclass
class Errand:
    """A call that needs no Blender. Whoever carries it out sets its `outcome`: a result or an exception."""

    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    outcome: tuple[Any, Exception | None] | None = None

    def result(self) -> Any:
        """What the call returned, once it has been carried out. Raises what it raised."""
        assert self.outcome
        result, error = self.outcome
        if error:
            raise error
        return result


class Signal(Enum):
    """What work can tell whoever drives it."""

    # The window is to be drawn before the work goes on.
    REDRAW = auto()
    # Until now it has only added data-blocks. What follows changes others, and must not stop halfway.
    COMMIT = auto()
    # All is whole again, and stays as it is if the rest is stopped.
    CHECKPOINT = auto()


# It yields after each short step. A text says what it is doing from then on.
Work: TypeAlias = Generator[str | Errand | Signal | None, None, Result]


@overload
def errand(
    about: str, function: Callable[..., Generator[Any, None, Result]], *arguments: Any
) -> Work[Result]: ...
@overload
def errand(about: str, function: Callable[..., Result], *arguments: Any) -> Work[Result]: ...
def errand(about: str, function: Callable[..., Any], *arguments: Any) -> Work[Any]:
    """Calls a function: in the helper process if a window is waiting, and else right here.

    So the caller must not count on changes to the arguments. A generator may yield texts on its progress.
    """
    yield about
    yield (call := Errand(function, arguments))
    if not call.outcome:
        result = function(*arguments)
        return (yield from result) if inspect.isgenerator(result) else result
    return call.result()


def revocable(work: Work[Result]) -> Work[Result]:
    """The same work on data-blocks that have just been added, which can therefore stop at any step."""
    try:
        while True:
            step = next(work)
            yield None if step is Signal.COMMIT else step
    except StopIteration as end:
        result: Result = end.value
        return result
    finally:
        work.close()
