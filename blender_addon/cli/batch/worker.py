"""A process that makes a batch's levels. It reads a task from each line, and answers each with a line."""

import json
import os
import select
import signal
import sys
import time
import traceback
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ....generator import GenerationError
from ....generator.export.options import ExportOptions
from ....generator.export.walking import UNWALKABLE
from ...export.failures import why_unwritten
from ..console import DONE
from ..input_file import InputFile
from .ledger import PLAN, Record, checksum

# Tells an answer from what Blender prints.
ANSWER = "undercroft-answer "
_SECONDS_PER_LOOK = 0.2


def serve(stack: ExitStack) -> int:
    """Carries out tasks until the batch closes its input, and returns the exit status."""
    # The batch hears Ctrl-C too, and ends its workers.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    sources: dict[str, InputFile] = {}
    for task in map(json.loads, sys.stdin):
        with _ending_with_the_batch():
            if task["path"] not in sources:
                sources[task["path"]] = InputFile(Path(task["path"]), task["level"], task["overrides"], stack)
            record = _record_of(sources[task["path"]], task)
        print(f"\n{ANSWER}{json.dumps(asdict(record))}", flush=True)
    return DONE


@contextmanager
def _ending_with_the_batch() -> Iterator[None]:
    """A long search must not outlive a batch that was killed. On Windows, the task in hand is finished."""
    if sys.platform == "win32":
        yield
        return

    def look(*_: object) -> None:
        # A batch sends nothing while it waits for an answer, so input that can be read has been closed.
        if select.select([sys.stdin], [], [], 0)[0]:
            os._exit(1)

    signal.signal(signal.SIGALRM, look)
    signal.siginterrupt(signal.SIGALRM, False)
    signal.setitimer(signal.ITIMER_REAL, _SECONDS_PER_LOOK, _SECONDS_PER_LOOK)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


def _record_of(source: InputFile, task: dict[str, Any]) -> Record:
    record, drafts, start = Record(**task["record"]), Path(task["drafts"]), time.perf_counter()
    outputs = [drafts / f"{record.name}{suffix}" for suffix in task["suffixes"]]
    try:
        made = source.make(record.seed, outputs)
        options = ExportOptions(*task["options"])
        warnings = [*made.warnings, *(it for path in outputs for it in source.write(made, path, options))]
        if task["walks"]:
            warnings += source.walk_unless_exported(made, outputs, options.engine)
            record.is_walkable = not any(it.code == UNWALKABLE for it in warnings)
        record.warnings = list(dict.fromkeys(it.message for it in warnings))
        written = sorted(it for it in drafts.rglob("*") if it.is_file())
        (drafts / PLAN).write_text(made.kind.plan_svg(made.level, source.title), encoding="utf-8")
        area, length, dead_ends = made.kind.measures(made.level)
        record.measures = {
            "area": round(area, 1),
            "main_path_length": round(length, 1),
            "dead_ends": dead_ends,
        }
        record.spawners = dict(sum(made.kind.spawners(made.level).values(), Counter[str]()))
        record.files = {it.relative_to(drafts).as_posix(): checksum(it) for it in written}
    except GenerationError as error:
        record.failure = " ".join(
            f"{it.message} {it.fix}" for it in error.diagnostics if it.severity == "error"
        )
        # A search that failed will fail again, but a file that could not be read may be back.
        record.digest *= error.outcome != "invalid"
    except OSError as error:
        record.failure, record.digest = f"Cannot write its files: {why_unwritten(error)}.", ""
    except Exception as error:
        reason = traceback.format_exception_only(error)[-1].strip()
        record.failure, record.digest = f"Undercroft failed with {reason}. Please report this.", ""
    record.seconds = round(time.perf_counter() - start, 3)
    return record
