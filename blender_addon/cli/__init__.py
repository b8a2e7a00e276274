"""The command line, as `undercroft ...` and as `blender --background --command undercroft ...`."""

import argparse
import atexit
import gc
import os
import shutil
import sys
from collections.abc import Sequence
from contextlib import ExitStack, suppress

from .console import BAD_INPUT, DONE, INTERRUPTED, NO_SOLUTION, report, say


def main() -> int:
    """The `undercroft` program."""
    # Collecting garbage while the libraries load and the exporter runs takes a fifth of a short run.
    gc.set_threshold(200_000)
    # The matrices here are too small to gain from threads, which are slow to start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    status = 1
    try:
        status = run(sys.argv[1:])
    finally:
        atexit.register(exit_at_once, status)
    return status


def exit_at_once(status: int) -> None:
    """Skips Python's teardown, which is slow, and in which bpy 4 hangs if anything still refers to it."""
    if bpy := sys.modules.get("bpy"):
        shutil.rmtree(bpy.app.tempdir, ignore_errors=True)
    with suppress(BrokenPipeError):
        sys.stdout.flush()
    os._exit(status)


def run(arguments: Sequence[str]) -> int:
    """Carry out one command and return its exit status."""
    try:
        from .arguments import parser

        return _carry_out(parser().parse_args(arguments))
    except SystemExit as stop:
        return BAD_INPUT if stop.code else DONE
    except KeyboardInterrupt:
        say("Interrupted. Files that were not finished are unchanged.")
        return INTERRUPTED
    except BrokenPipeError:
        # Whatever reads the output, such as `head`, has seen enough.
        return INTERRUPTED


def _carry_out(options: argparse.Namespace) -> int:
    from ...generator import GenerationError

    try:
        with ExitStack() as stack:
            # Imported late, so that each command loads only what it needs.
            if options.command == "batch":
                from .batch.run import run_batch

                return run_batch(options, stack)
            if options.command == "worker":
                from .batch.worker import serve

                return serve(stack)
            from .commands import COMMANDS

            return COMMANDS[options.command](options, stack)
    except GenerationError as error:
        report(error.diagnostics, getattr(options, "spec", None) or getattr(options, "paths", [""])[0])
        return BAD_INPUT if error.outcome == "invalid" else NO_SOLUTION
