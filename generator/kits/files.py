"""Finds the files of a kit in the folders of a download, each piece once."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

# Best first: glTF keeps materials whole, and an old .blend file often has none that it can export.
SUFFIXES = (".glb", ".gltf", ".fbx", ".obj", ".blend")
GLTF = SUFFIXES[:2]
# Entries of folders, of any kind. More means that the folder is no kit but, say, a whole drive.
MAX_ENTRIES = 100_000

_SUFFIX = re.compile(r"(\.gltf|\.glb)+$|\.(fbx|obj|blend)$", re.IGNORECASE)


class PieceFile(NamedTuple):
    """The file of one piece. `folder` is where it lies within the kit, and `copies` are in lesser formats."""

    path: Path
    folder: str
    copies: tuple[Path, ...] = ()


class KitFiles(NamedTuple):
    """A kit's files by the names of their pieces.

    `spares` lie among the copies in another format, and are copies of none. As a rule they are parts.
    """

    pieces: dict[str, PieceFile]
    spares: dict[str, PieceFile]


def name_of(path: Path) -> str:
    """The name of the piece in a file."""
    return unicodedata.normalize(
        "NFC", "".join(it if it.isprintable() else " " for it in _SUFFIX.sub("", path.name))
    )


def kit_files(folders: Sequence[Path]) -> KitFiles:
    """The models in these folders and below them. Raises `OverflowError` past `MAX_ENTRIES`."""
    namesakes = defaultdict[str, list[PieceFile]](list)
    for file in {it.path.resolve(): it for folder in folders for it in _files_in(folder)}.values():
        namesakes[name_of(file.path).casefold()].append(file)
    kept = [it for files in namesakes.values() for it in _in_best_format(files)]
    all_of, kept_of = (
        Counter(map(_batch, it)) for it in ([it for own in namesakes.values() for it in own], kept)
    )
    found = KitFiles({}, {})
    for file in sorted(kept, key=lambda it: (len(it.path.parts), it.path)):
        name = name_of(file.path)
        longer = (
            "/".join((*file.path.parent.parts[-depth:], name)) for depth in range(1, len(file.path.parts))
        )
        name = next(it for it in (name, *longer) if it not in found.pieces and it not in found.spares)
        is_spare = file.path.suffix.lower() not in GLTF and 2 * kept_of[_batch(file)] < all_of[_batch(file)]
        found[is_spare][name] = file
    return KitFiles(*(dict(sorted(it.items())) for it in found))


def _files_in(top: Path) -> Iterator[PieceFile]:
    folders, seen, entries = [top], {top.resolve()}, 0
    for folder in folders:
        for path in sorted(it for it in folder.iterdir() if not it.name.startswith((".", "__MACOSX"))):
            if (entries := entries + 1) > MAX_ENTRIES:
                raise OverflowError
            if path.is_dir() and path.resolve() not in seen:
                seen.add(path.resolve())
                folders.append(path)
            elif path.suffix.lower() in SUFFIXES and path.is_file():
                yield PieceFile(path, "/".join(folder.relative_to(top).parts))


def _in_best_format(files: list[PieceFile]) -> list[PieceFile]:
    """Files of one name and format in several folders are different pieces."""
    files = sorted(files, key=lambda it: SUFFIXES.index(it.path.suffix.lower()))
    best = [it for it in files if it.path.suffix.lower() == files[0].path.suffix.lower()]
    return best if len(best) > 1 else [best[0]._replace(copies=tuple(it.path for it in files[1:]))]


def _batch(file: PieceFile) -> tuple[Path, str]:
    return file.path.parent, file.path.suffix.lower()
