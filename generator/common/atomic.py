"""Writing a file so that a failure leaves the earlier one whole."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Yield a path to write to, which takes the target's place if the block ends well."""
    target = target.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    # A folder, so that side files of Blender's writers go away too; beside the target, so that it renames.
    with tempfile.TemporaryDirectory(prefix=".undercroft-", dir=target.parent) as folder:
        draft = Path(folder, "draft" + target.suffix.lower())
        yield draft
        draft.replace(target)


def write_text(target: Path, text: str) -> None:
    """Write a UTF-8 file, and leave the earlier one whole if that fails."""
    with replacing(target) as draft:
        draft.write_text(text, encoding="utf-8", newline="\n")
