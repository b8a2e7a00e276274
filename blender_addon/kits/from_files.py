"""Picks the files of a spec's kit, and imports them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import bpy
from bpy.types import Collection

from ...generator import Diagnostic, GenerationError, GridSpec, Spec
from ...generator.api import kind_of
from ...generator.common.diagnostics import listed, refusal
from ...generator.kits.files import GLTF, MAX_ENTRIES, SUFFIXES, PieceFile, kit_files, name_of
from ...generator.kits.patterns import is_pattern, matches
from ...generator.kits.shape import unknown_pieces
from ...generator.schema.shared_keys import MAX_PIECES, KitSource
from ..work.errands import Work
from .importing import FOLDER_KEY, importing
from .pieces import pieces_in

_FORMATS = "glTF, FBX, OBJ or .blend"


def bad_kit(spec: Spec | GridSpec, key: str, message: str, fix: str) -> GenerationError:
    """The error for a key of a spec's kit."""
    return refusal(message, fix, "bad-kit", ("kit", key), spec.file)


def from_files(
    spec: Spec | GridSpec, source: KitSource, paths: Sequence[Path]
) -> Work[tuple[Collection, list[Diagnostic]]]:
    """A new kit from folders of pieces and files of many, with warnings. Raises `GenerationError`."""
    folders, singles = [it for it in paths if it.is_dir()], [it for it in paths if not it.is_dir()]
    files, warnings = _piece_files(spec, source, folders)
    for path in singles or ([] if files else paths[:1]):
        if path.suffix.lower() not in SUFFIXES or path.is_dir():
            raise bad_kit(
                spec, "path", f"{path} holds no kit.", f"Name a folder of {_FORMATS} files, or one such file."
            )
    known, wanted = {name: it.folder for name, it in files.items()}, kind_of(spec).wanted_pieces()
    if not singles:
        refuse_unknown(spec, source, known)
    # A bought kit has hundreds of pieces, and a spec names few. With `only`, the rest are at hand as well.
    asked = replace(source, listed=False)
    chosen = {
        name: it
        for name, it in files.items()
        if not is_left_out(spec, asked, name, it.folder)
        and (source.only or not wanted or matches(wanted, name))
    }
    if len(chosen) > MAX_PIECES:
        raise bad_kit(
            spec, "path", f"{paths[0]} holds {len(chosen):,} pieces.", f"Use at most {MAX_PIECES:,}."
        )
    kit = bpy.data.collections.new(f"{name_of(paths[0].resolve())} Kit")
    with importing(kit, [*folders, *(it.parent for it in singles)]) as importer:
        for number, (name, file) in enumerate(chosen.items(), 1):
            yield f"Reading the kit: file {number} of {len(chosen)}"
            importer.add_piece(name, file)
        for path in singles:
            yield f"Reading the kit: {path.name}"
            importer.add_pieces(path)
    pieces, warnings = pieces_in(kit), warnings + importer.warnings
    # A piece that is asked for by name cannot be done without.
    if importer.warnings and (not pieces or (wanted or set()) & chosen.keys() - pieces.keys()):
        raise GenerationError(replace(it, severity="error", file=spec.file) for it in importer.warnings)
    if singles:
        refuse_unknown(spec, source, known | {name: it.get(FOLDER_KEY, "") for name, it in pieces.items()})
    return kit, warnings


def is_left_out(spec: Spec | GridSpec, source: KitSource, name: str, folder: str) -> bool:
    """Whether `only`, `skip` or `listed` rule a piece out."""
    is_unlisted = source.listed and not matches(kind_of(spec).wanted_pieces() or (), name)
    return is_unlisted or matches(source.skip, name, folder) or not matches(source.only or "*", name, folder)


def refuse_unknown(spec: Spec | GridSpec, source: KitSource, folders: Mapping[str, str]) -> None:
    """Refuses, with `GenerationError`, what the spec names and the kit lacks. `folders` are by piece."""
    problems = list[Diagnostic]()
    wanted = kind_of(spec).wanted_pieces() if isinstance(spec, Spec) and source.paths else None
    for words, subject in (
        (source.only, ("kit", "only")),
        (source.skip, ("kit", "skip")),
        (wanted, ("themes",)),
    ):
        lost = [it for it in sorted(words or ()) if not any(matches([it], *pair) for pair in folders.items())]
        # A pattern to skip may be meant for pieces that are yet to come.
        problems += unknown_pieces(
            [it for it in lost if words is not source.skip or not is_pattern(it)], folders, subject
        )
    if problems:
        raise GenerationError(replace(it, file=spec.file) for it in problems)


def _piece_files(
    spec: Spec | GridSpec, source: KitSource, folders: Sequence[Path]
) -> tuple[dict[str, PieceFile], list[Diagnostic]]:
    try:
        files, spares = kit_files(folders)
    except OverflowError as error:
        message = f"{folders[0]} holds over {MAX_ENTRIES:,} files and folders."
        raise bad_kit(spec, "path", message, "Name the kit's own folder.") from error
    except OSError as error:
        raise bad_kit(spec, "path", f"{error.filename} cannot be read.", f"{error.strerror}.") from error
    wanted = kind_of(spec).wanted_pieces()
    files |= {name: it for name, it in spares.items() if name in (*source.only, *(wanted or ()))}
    if wanted:
        return files, []
    left_out, fix = (
        spares.keys() - files.keys(),
        "They lie among copies in another format. Name them in kit.only.",
    )
    at_top = {name: it for name, it in files.items() if not it.folder and it.path.suffix.lower() in GLTF}
    if at_top and len(at_top) < len(files) and len(folders) == 1 and not source.only:
        # The first release read no other file, and a grid would take every one for a module.
        files, left_out, fix = at_top, files.keys() - at_top.keys(), 'Set kit.only = "*" to take them too.'
    left_out = {it for it in left_out if not matches(source.skip, it)}
    message = f"The kit does without {listed(sorted(left_out))}." if left_out else ""
    return files, [Diagnostic("bad-kit", ("kit", "path"), message, fix, severity="warning")] * bool(left_out)
