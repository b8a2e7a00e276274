"""Why an output could not be written."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ...generator.common.diagnostics import refusal


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turns a failure to write into a `GenerationError`."""
    try:
        yield
    except (OSError, RuntimeError) as error:
        message, fix = f"Cannot write the file: {why_unwritten(error)}.", "Check the folder and its space."
        raise refusal(message, fix, "unwritable", file=path) from error


def why_unwritten(error: OSError | RuntimeError) -> str:
    """The reason in a few words.

    Blender's operators raise RuntimeError, whose text may be a whole traceback.
    """
    reasons = re.findall(r"^\w*Error: (?:\[Errno \d+\] )?(.+)", str(error), re.MULTILINE)
    return getattr(error, "strerror", None) or (reasons[-1] if reasons else str(error)).strip()
