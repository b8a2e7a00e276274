"""The helper process. Each line of its input says that an errand lies in its folder."""

import inspect
import sys
import time
import traceback
from collections.abc import Generator
from pathlib import Path
from typing import Any

from ...generator import GenerationError
from ...generator.common.garbage import without_garbage_collection
from ...generator.common.steps import finished
from .parcels import pack, unpack

ERRAND, OUTCOME, PROGRESS = "errand", "outcome", "progress"

_SECONDS_PER_NOTE = 0.1
# With so many notes unread, Blender has gone. A clock would also run while the computer sleeps.
_MOST_UNREAD = 1200


def serve(folder: Path) -> None:
    """Carries out errands until its input is closed."""
    for _ in sys.stdin:
        function, *arguments = finished(unpack(folder / ERRAND))
        with without_garbage_collection():
            finished(pack(_outcome_of(function, arguments, folder), folder / OUTCOME))


def _outcome_of(function: Any, arguments: list[Any], folder: Path) -> tuple[Any, Exception | None]:
    try:
        result = function(*arguments)
        return finished(_noting(result, folder)) if inspect.isgenerator(result) else result, None
    except (GenerationError, OSError) as error:
        return None, error
    except Exception:
        return None, RuntimeError(traceback.format_exc())


def _noting(steps: Generator[Any, Any, Any], folder: Path) -> Generator[None, None, Any]:
    """Takes the steps, and leaves a note of the latest whenever the last note has been taken."""
    due, unread, note = 0.0, 0, folder / PROGRESS
    try:
        while True:
            progress = next(steps)
            if (now := time.monotonic()) > due:
                due, unread = now + _SECONDS_PER_NOTE, unread + 1 if note.exists() else 0
                if unread > _MOST_UNREAD:
                    sys.exit(1)
                if not unread:
                    (draft := note.with_suffix(".draft")).write_text(progress or "", encoding="utf-8")
                    draft.replace(note)
            yield
    except StopIteration as end:
        return end.value
