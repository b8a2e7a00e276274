"""Loads a whole kit as it ships, and reads what a guess at it needs."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from bpy.types import Collection

from ...generator import Diagnostic, Spec
from ...generator.common.steps import Stepwise
from ...generator.guessing.guess import Guess
from ...generator.guessing.kits import guess_for
from ...generator.kits.files import kit_files
from ...generator.schema.shared_keys import KitSource
from ..work.errands import Work, errand
from .importing import FOLDER_KEY
from .loading import kit_warnings, load_kit
from .pieces import Pieces, pieces_in, read_pieces


class WholeKit(NamedTuple):
    """A kit in the file, at its own scale. `paths` are what a spec must name to get it."""

    collection: Collection
    pieces: Pieces
    paths: list[Path]
    warnings: list[Diagnostic]

    def guess(self, use: str) -> Work[Guess]:
        """A dungeon or a fill for it. Raises `GenerationError`."""
        folders = {name: it.get(FOLDER_KEY, "") for name, it in pieces_in(self.collection).items()}
        return errand("Sorting the kit's pieces", guess_for, use, self.pieces.shapes, folders)


@Stepwise
def whole_kit(
    paths: Sequence[Path], only: Sequence[str], skip: Sequence[str], parent: Collection, unit: float
) -> Work[WholeKit]:
    """Loads a kit. If that raises `GenerationError`, the file is left as it was."""
    paths = list(map(_file_or_folder, paths))
    source = KitSource(paths=tuple(map(str, paths)), only=tuple(only) or ("*",), skip=tuple(skip))
    kit = yield from load_kit.steps(Spec(kit=source), parent, unit)
    yield "Measuring the kit"
    pieces = yield from read_pieces.steps(pieces_in(kit), unit, with_coats=True)
    return WholeKit(kit, pieces, paths, kit_warnings(kit))


def _file_or_folder(path: Path) -> Path:
    """A folder with one model stands for that file, which then holds the pieces."""
    try:
        files = list(kit_files([path]).pieces.values()) if path.is_dir() else []
    except (OSError, OverflowError):
        # Loading it says why.
        return path
    return files[0].path if len(files) == 1 else path
