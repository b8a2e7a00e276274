"""What a batch's folder holds. Each level has a record of its own, so that runs can share the folder."""

import hashlib
import json
import secrets
import shutil
from collections.abc import Collection
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

# Among a level's drafts, the plan for the report.
PLAN = ".plan"
_TEXTURES = (".png", ".jpg")


@dataclass
class Record:
    """The outcome of making one level of a batch.

    `digest` sums up what the level is made from, and is empty if trying again may help.

    `files` has the checksum of each, by its path in the folder.
    """

    spec: str
    seed: int
    digest: str = ""
    failure: str = ""
    seconds: float = 0
    measures: dict[str, float] = field(default_factory=dict)
    spawners: dict[str, int] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    files: dict[str, str] = field(default_factory=dict)
    # None if it was not walked.
    is_walkable: bool | None = None

    @property
    def name(self) -> str:
        """The stem of the level's files."""
        return f"{self.spec}_{self.seed}"


def checksum(path: Path) -> str:
    """The SHA-256 of a file, in hexadecimal."""
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


class Ledger:
    """Keeps the records of a batch's folder, and moves finished files into it."""

    def __init__(self, folder: Path) -> None:
        self.folder, self._own = folder, folder / ".undercroft"
        self._own.mkdir(parents=True, exist_ok=True)

    def finished(self, wanted: Record, suffixes: Collection[str], needs_walk: bool) -> Record | None:
        """The record of a wanted level, or None if making it again could give something else."""
        record = self._read(self._own / f"{wanted.name}.json")
        if not record or record.digest != wanted.digest:
            return None
        kinds = {Path(it).suffix for it in record.files}
        # Of its other files, only textures are needed too.
        asked = {it for it in record.files if Path(it).suffix in (*suffixes, *_TEXTURES)}
        is_whole = kinds >= set(suffixes) and asked <= set(self._intact(record))
        is_whole &= not needs_walk or record.is_walkable is not None
        return record if record.failure or is_whole else None

    def records(self) -> list[Record]:
        """Every record in the folder, except those whose files have all been deleted."""
        found = (it for it in map(self._read, self._own.glob("*.json")) if it)
        present = (
            record
            for record in found
            if record.failure or any((self.folder / name).exists() for name in record.files)
        )
        return sorted(present, key=lambda it: (it.spec, it.seed))

    def plan(self, record: Record) -> Path:
        """The file that holds a level's plan for the report."""
        return self._own / f"{record.name}.svg"

    def new_drafts(self, record: Record) -> Path:
        """Make an empty folder for a level's unfinished files.

        A worker left over from a killed run cannot be writing to it.
        """
        self.drop_drafts(record)
        folder = self._drafts(record) / secrets.token_hex(4)
        folder.mkdir(parents=True)
        return folder

    def drop_drafts(self, record: Record) -> None:
        """Delete a level's unfinished files."""
        shutil.rmtree(self._drafts(record), ignore_errors=True)

    def enter(self, record: Record, drafts: Path, suffixes: Collection[str]) -> None:
        """Move a level's files into place, parts first, and store its record.

        They replace its earlier files of the same kinds.
        """
        earlier = self._read(self._own / f"{record.name}.json")
        for name in sorted(record.files, key=lambda it: "/" not in it):
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (drafts / name).replace(self.folder / name)
        if not record.failure:
            (drafts / PLAN).replace(self.plan(record))
        if earlier:
            for name in (it for it in self._intact(earlier) if it not in record.files):
                if not record.failure and Path(name).suffix in suffixes:
                    (self.folder / name).unlink()
                elif record.failure or earlier.digest == record.digest:
                    record.files[name] = earlier.files[name]
        # Storing the record comes last, since a later run clears up only after the levels that it makes.
        self.drop_drafts(record)
        entry = self._own / f"{record.name}.entry"
        entry.write_text(json.dumps(asdict(record)), encoding="utf-8")
        entry.replace(self._own / f"{record.name}.json")

    def _drafts(self, record: Record) -> Path:
        return self._own / f"{record.name}.drafts"

    def _intact(self, record: Record) -> list[str]:
        folder = self.folder.resolve()
        inside = {
            name: path for name in record.files if folder in (path := (folder / name).resolve()).parents
        }
        return [
            name for name, path in inside.items() if path.is_file() and checksum(path) == record.files[name]
        ]

    def _read(self, path: Path) -> Record | None:
        with suppress(OSError, ValueError, TypeError):
            record = Record(**json.loads(path.read_bytes()))
            return record if f"{record.name}.json".casefold() == path.name.casefold() else None
        return None
