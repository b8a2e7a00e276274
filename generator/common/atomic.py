"""Writing a file so that a failure leaves the earlier one whole."""

import secrets
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_DRAFT = ".undercroft-"


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Yield a path to write to, which takes the target's place if the block ends well."""
    target = target.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    # Beside the target, so that it can be renamed. On Windows, `tempfile` would retry without end in a folder
    # that denies writing, and would give the file to its owner alone.
    draft = target.with_name(f"{_draft_prefix(target)}{secrets.token_hex(4)}{target.suffix.lower()}")
    draft.touch(exist_ok=False)
    try:
        yield draft
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def remove_drafts(target: Path) -> None:
    """Remove what a killed process has left of a file, or of any file in a folder."""
    target = target.resolve()
    folder, prefix = (target, _DRAFT) if target.is_dir() else (target.parent, _draft_prefix(target))
    for draft in folder.glob(f"{prefix}*"):
        with suppress(OSError):
            # Version 1 kept each draft in a folder.
            shutil.rmtree(draft) if draft.is_dir() else draft.unlink()


def _draft_prefix(target: Path) -> str:
    return f"{_DRAFT}{zlib.crc32(bytes(Path(target.name))):08x}-"


def write_text(target: Path, text: str) -> None:
    """Write a UTF-8 file, and leave the earlier one whole if that fails."""
    with replacing(target) as draft:
        draft.write_text(text, encoding="utf-8", newline="\n")
