"""Worker processes. They are whole programs, since a forked or spawned child cannot use Blender."""

import asyncio
import json
import signal
import sys
from asyncio.subprocess import PIPE, STDOUT, Process
from collections import deque
from contextlib import suppress
from typing import Any

from .worker import ANSWER

_LONGEST_LINE = 2**24


class WorkerLost(Exception):
    """A worker process ended before it answered."""


class Worker:
    """A worker process, which starts when it is first asked and again after a crash."""

    def __init__(self) -> None:
        self._process: Process | None = None

    async def ask(self, task: dict[str, Any]) -> Any:
        """Send a task to the process and return its answer. Raises `WorkerLost`."""
        if not self._process or self._process.returncode is not None:
            self._process = await asyncio.create_subprocess_exec(
                *_command(), stdin=PIPE, stdout=PIPE, stderr=STDOUT, limit=_LONGEST_LINE
            )
        process, last_words = self._process, deque[str](maxlen=1)
        assert process.stdin and process.stdout
        process.stdin.write(json.dumps(task).encode() + b"\n")
        async for content in process.stdout:
            line = content.decode(errors="replace").strip()
            if line.startswith(ANSWER) and content.endswith(b"\n"):
                return json.loads(line.removeprefix(ANSWER))
            last_words.extend(filter(None, [line[:200]]))
        status = await process.wait()
        cause = signal.strsignal(-status) if status < 0 else f"exit status {status}"
        raise WorkerLost(" ".join((f"Its worker crashed ({cause}).", *last_words)))

    async def close(self, at_once: bool) -> None:
        """End the process. With `at_once`, do not wait for its task."""
        if process := self._process:
            assert process.stdin
            process.stdin.close()
            if at_once:
                with suppress(ProcessLookupError):
                    process.kill()
            await process.communicate()


def _command() -> list[str]:
    if program := "bpy" in sys.modules and sys.modules["bpy"].app.binary_path:
        return [program, "--background", "--command", "undercroft", "worker"]
    # With -P, a folder beside the spec cannot pass for a package.
    return [sys.executable, "-P", "-m", str(__package__).removesuffix(".batch"), "worker"]
