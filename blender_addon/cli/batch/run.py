"""Makes a level for each spec and seed that its folder lacks."""

import asyncio
import hashlib
import json
import signal
import sys
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import asdict, replace
from pathlib import Path

from ....generator.common.diagnostics import quote, refusal
from ....generator.common.release import VERSION
from ....generator.export.gltf.container import SUFFIXES as GLTF_SUFFIXES
from ...export.failures import why_unwritten, writing
from ..arguments import export_options
from ..console import DONE, NO_SOLUTION, Progress, report, say
from ..input_file import InputFile
from .ledger import Ledger, Record, checksum
from .pool import Worker, WorkerLost
from .report import write_report

Task = tuple[InputFile, Record]


def run_batch(options: Namespace, stack: ExitStack) -> int:
    """Make the levels that the folder lacks and write the report. Returns the exit status."""
    paths = {it.resolve(): it for it in options.specs}.values()
    sources = [InputFile(it, options.level, options.set, stack) for it in paths]
    suffixes = sorted({f".{it}" for it in options.format or ["glb"]})
    _refuse_clashes(sources, options.output, options.seeds, suffixes)
    if Path(options.textures).anchor or ".." in Path(options.textures).parts:
        raise refusal(
            "A batch keeps its textures within its own folder.", "Give a name such as --textures images."
        )
    digests = [_digest(it, options) for it in sources]
    with writing(options.output):
        ledger = Ledger(options.output)
    tasks, failures, unwalkable = [], 0, 0
    for source, digest in zip(sources, digests, strict=True):
        for record in (Record(source.stem, seed, digest) for seed in options.seeds):
            if not (earlier := ledger.finished(record, suffixes, options.strict)):
                tasks.append((source, record))
            elif earlier.failure:
                say(f"{earlier.name}: failed before: {earlier.failure}")
                failures += 1
            elif earlier.is_walkable is False:
                say(f"{earlier.name}: was unwalkable before")
                unwalkable += 1
    run, kept = (
        _Run(options, suffixes, ledger, tasks),
        len(sources) * len(options.seeds) - len(tasks) - failures,
    )
    if "bpy" in sys.modules:
        # Blender has taken Ctrl-C for itself.
        signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        asyncio.run(run.all())
    except KeyboardInterrupt:
        with suppress(OSError):
            write_report(ledger)
        raise
    failures, unwalkable = failures + run.failures, unwalkable + run.unwalkable
    tally = f"{len(tasks) - run.failures:,} made, {kept:,} up to date, {failures:,} failed"
    say(tally + f", {unwalkable:,} unwalkable" * bool(unwalkable))
    with writing(options.output / "report.html"):
        write_report(ledger)
    say(f"Wrote {options.output / 'report.html'}")
    return NO_SOLUTION if failures or (options.strict and unwalkable) else DONE


def _refuse_clashes(
    sources: Sequence[InputFile], folder: Path, seeds: Sequence[int], suffixes: list[str]
) -> None:
    for stem, count in Counter(it.stem.casefold() for it in sources).items():
        if count > 1:
            message = f"{count} specs are called {quote(stem)}, so their levels would replace each other."
            raise refusal(message, "Rename one, or give each a batch and a folder of its own.")
    beside = {it.path.name.casefold() for it in sources if it.path.resolve().parent == folder.resolve()}
    outputs = (f"{source.stem}_{seed}{suffix}" for source in sources for seed in seeds for suffix in suffixes)
    for name in (it for it in ("report.json", *(outputs if beside else ())) if it.casefold() in beside):
        raise refusal(f"The batch would replace the spec {quote(name)}.", "Choose another folder.")


def _digest(source: InputFile, options: Namespace) -> str:
    """Sum up all that a source's levels are made from.

    It also checks the source, so that a batch with bad input does not start.
    """
    report(source.checked()[1], source.path)
    keys = source.stated and replace(source.stated, seed=0).to_dict()
    # By content alone, since another machine may see the files under other paths.
    contents = [checksum(file) for path in source.files() for file in _files_in(path, options.output)]
    flags = options.level, options.set * (not keys), export_options(options)
    summary = VERSION, keys, contents, flags
    return hashlib.sha256(json.dumps(summary).encode()).hexdigest()


def _files_in(path: Path, output: Path) -> Iterator[Path]:
    if path.is_file():
        yield path
    elif path.is_dir():
        for entry in sorted(path.iterdir()):
            if not entry.name.startswith(".") and entry.resolve() != output.resolve():
                yield from _files_in(entry, output)


class _Run:
    """Hands a batch's tasks to the workers, and counts the levels that fail or cannot be walked."""

    def __init__(
        self, options: Namespace, suffixes: list[str], ledger: Ledger, tasks: Sequence[Task]
    ) -> None:
        self._options, self._suffixes, self._ledger = options, suffixes, ledger
        self._waiting, self._progress = iter(tasks), Progress(len(tasks))
        self._warned: set[str] = set()
        self.failures = self.unwalkable = 0

    async def all(self) -> None:
        """Carry out every task."""
        async with asyncio.TaskGroup() as group:
            for _ in range(self._options.jobs):
                group.create_task(self._keep_busy(Worker()))

    async def _keep_busy(self, worker: Worker) -> None:
        record = None
        try:
            for source, record in self._waiting:
                self._tell(await self._made(worker, source, record))
                self._ledger.drop_drafts(record)
            record = None
        finally:
            await worker.close(at_once=bool(record))
            if record:
                self._ledger.drop_drafts(record)

    async def _made(self, worker: Worker, source: InputFile, record: Record) -> Record:
        options = self._options
        try:
            drafts = self._ledger.new_drafts(record)
            task = {"path": str(source.path), "level": options.level, "overrides": options.set}
            task |= {"options": export_options(options), "suffixes": self._suffixes}
            task["walks"] = options.strict or any(it in GLTF_SUFFIXES for it in self._suffixes)
            try:
                record = Record(**await worker.ask(task | {"record": asdict(record), "drafts": str(drafts)}))
            except WorkerLost as error:
                record = replace(record, digest="", failure=str(error))
            self._ledger.enter(record, drafts, self._suffixes)
        except OSError as error:
            record.failure = record.failure or f"Cannot write its files: {why_unwritten(error)}."
        return record

    def _tell(self, record: Record) -> None:
        for warning in (it for it in record.warnings if it not in self._warned):
            self._warned.add(warning)
            self._progress.note(f"{record.name}: warning: {warning}")
        if record.failure:
            self.failures += 1
            self._progress.note(f"{record.name}: failed: {record.failure}")
        self.unwalkable += record.is_walkable is False
        self._progress.advance(bool(record.failure))
