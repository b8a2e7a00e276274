"""Runs errands in a process of Blender's own Python, which can be ended at any moment."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ...generator.common.diagnostics import refusal
from ...generator.common.steps import finished
from .errands import Errand, Work
from .parcels import pack, unpack
from .serving import ERRAND, OUTCOME, PROGRESS

# An extension's package is in no folder that Python searches, so the helper is told where it is.
_PROGRAM = """
import importlib, pathlib, signal, sys, types
signal.signal(signal.SIGINT, signal.SIG_IGN)
package, home, folder = sys.argv[-3:]
names = package.split(".")
for count in range(1, len(names) + 1):
    module = sys.modules[".".join(names[:count])] = types.ModuleType(".".join(names[:count]))
    module.__path__ = [home]
importlib.import_module(f"{package}.blender_addon.work.serving").serve(pathlib.Path(folder))
"""
_SECONDS_PER_LOOK = 0.001


class Helper:
    """The helper process. It starts with its first errand, and keeps its caches until it is closed.

    One that `is_blender` is a whole Blender without a window, for errands that use `bpy`.
    """

    def __init__(self, is_blender: bool = False) -> None:
        self._is_blender = is_blender
        self._process: subprocess.Popen[bytes] | None = None
        self._folder: tempfile.TemporaryDirectory[str] | None = None

    def carry_out(self, errand: Errand) -> Work[None]:
        """Gives the errand its outcome. If that is stopped halfway, the process is ended."""
        try:
            process, folder = self._running()
            yield from pack((errand.function, *errand.arguments), folder / ERRAND)
            assert process.stdin
            process.stdin.write(b"\n")
            while not (folder / OUTCOME).exists():
                if (status := process.poll()) is not None:
                    raise ChildProcessError(f"It ended with status {status}")
                yield _taken(folder / PROGRESS)
                time.sleep(_SECONDS_PER_LOOK)
            _taken(folder / PROGRESS)
            result, error = yield from unpack(folder / OUTCOME)
            errand.outcome = result, error
        except OSError as error:
            message = f"Undercroft's helper process failed. {error.strerror or error}."
            fix = "Check that memory and the folder for temporary files have space, and try again."
            errand.outcome = None, refusal(message, fix, "internal")
            self.close()
        except BaseException:
            self.close()
            raise

    def delegate(self, function: Callable[..., Any], *arguments: Any) -> Callable[[], Any]:
        """Starts a call, whose arguments hold no nodes. What it returns waits for the result."""
        steps = self.carry_out(errand := Errand(function, arguments))
        # Without nodes to pack, the first step hands the errand over.
        next(steps, None)

        def result() -> Any:
            finished(steps)
            return errand.result()

        return result

    def close(self) -> None:
        """Ends the process, whatever it is doing."""
        if self._process:
            with self._process:
                self._process.kill()
        if self._folder:
            self._folder.cleanup()
        self._process = self._folder = None

    def _running(self) -> tuple["subprocess.Popen[bytes]", Path]:
        if not (self._process and self._folder and self._process.poll() is None):
            self.close()
            self._folder = tempfile.TemporaryDirectory(prefix="undercroft-", ignore_cleanup_errors=True)
            package, home = __name__.removesuffix(".blender_addon.work.helper"), Path(__file__).parents[2]
            self._process = subprocess.Popen(
                [*self._command(), package, str(home), self._folder.name],
                stdin=subprocess.PIPE,
                # Blender prints every sample that it renders.
                stdout=subprocess.DEVNULL if self._is_blender else None,
                bufsize=0,
                env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        return self._process, Path(self._folder.name)

    def _command(self) -> list[str]:
        if not self._is_blender:
            return [sys.executable, "-P", "-c", _PROGRAM]
        options = "--background", "--factory-startup", "--python-use-system-env"
        return [sys.modules["bpy"].app.binary_path, *options, "--python-expr", _PROGRAM, "--"]


def _taken(note: Path) -> str | None:
    if not note.exists():
        return None
    text = note.read_text(encoding="utf-8")
    note.unlink()
    return text or None
