"""The command line, as `undercroft ...` and as `blender --background --command undercroft ...`."""

import argparse
import atexit
import gc
import os
import shutil
import sys
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from bpy.types import Object

    from ..generator import Diagnostic, GridSpec, Spec

DONE, NO_SOLUTION, BAD_INPUT, INTERRUPTED = 0, 1, 2, 130

_TEXT_OUTPUTS = (".json", ".svg")
_BLENDER_OUTPUTS = (".blend", ".glb", ".gltf", ".png")


def main() -> int:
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
    sys.stdout.flush()
    os._exit(status)


def run(arguments: Sequence[str]) -> int:
    """Carry out one command and return its exit status."""
    try:
        return _carry_out(_parser().parse_args(arguments))
    except SystemExit as stop:
        return BAD_INPUT if stop.code else DONE
    except KeyboardInterrupt:
        _say("Interrupted. Files that were not finished are unchanged.")
        return INTERRUPTED


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="undercroft", description="Make playable 3D levels from a graph of rooms or a grid of modules."
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    build = commands.add_parser("build", help="lay out a level and write it")
    check = commands.add_parser("check", help="report every problem that can be found without solving")
    for command in (build, check):
        command.add_argument("spec", type=Path, metavar="SPEC", help="a .toml, .json or .blend file")
        command.add_argument(
            "--dungeon", metavar="NAME", help="which dungeon or fill, if a .blend file holds several"
        )
    build.add_argument(
        "-o",
        "--output",
        type=_output_path,
        action="append",
        required=True,
        metavar="OUT",
        help="a file to write; repeat for more. The suffix picks the kind: "
        ".glb or .gltf, .blend, .png (3D view), .svg (plan), .json (level data)",
    )
    build.add_argument("--seed", type=int, metavar="N", help="use this seed, not the one in the spec")
    convert = commands.add_parser("import", help="convert another tool's file to a spec")
    convert.add_argument(
        "source",
        type=Path,
        metavar="FILE",
        help="an Edgar map (.yml) or a WaveFunctionCollapse tile set (.xml)",
    )
    convert.add_argument("--subset", metavar="NAME", help="take only this subset of the tiles")
    convert.add_argument(
        "-o", "--output", type=Path, required=True, metavar="SPEC", help="a .toml or .json file"
    )
    return parser


def _output_path(text: str) -> Path:
    path, known = Path(text), _BLENDER_OUTPUTS + _TEXT_OUTPUTS
    if path.suffix.lower() not in known:
        raise argparse.ArgumentTypeError(f"{text} must end in one of {', '.join(known)}")
    if path.is_dir():
        raise argparse.ArgumentTypeError(f"{text} is a folder; name a file")
    return path


def _carry_out(options: argparse.Namespace) -> int:
    from ..generator import GenerationError

    try:
        with ExitStack() as stack:
            if options.command == "import":
                return _import(options.source, options.subset, options.output)
            if options.command == "check":
                return _check(options.spec, options.dungeon, stack)
            return _build(options.spec, options.dungeon, options.seed, options.output, stack)
    except GenerationError as error:
        _report(error.diagnostics, options.source if options.command == "import" else options.spec)
        return BAD_INPUT if error.outcome == "invalid" else NO_SOLUTION


def _import(source: Path, subset: str | None, output: Path) -> int:
    from ..generator import Spec, check
    from ..generator.diagnostics import refusal
    from ..generator.spec import edgar_yaml
    from ..generator.spec.files import write_file
    from ..generator.spec.tileset_xml import read_tileset

    is_map = source.suffix.lower() in edgar_yaml.SUFFIXES
    if is_map and subset:
        raise refusal("An Edgar map has no subsets.", "Leave --subset out.")
    spec = edgar_yaml.read_edgar_map(source) if is_map else read_tileset(source, subset, output.parent)
    try:
        write_file(spec, output)
    except OSError as error:
        return _cannot_write(output, error)
    if isinstance(spec, Spec):
        _say(f"Wrote {output} ({len(spec.rooms)} rooms, {len(spec.templates)} templates)")
        # They are easiest to mend in the spec, so it is written all the same.
        _report((replace(it, file=str(output), severity="warning") for it in check(spec)), output)
    else:
        _say(f"Wrote {output} ({len(spec.modules)} modules)")
    return DONE


def _cannot_write(path: Path, error: OSError | RuntimeError) -> int:
    from .export.data import why_unwritten

    reason = why_unwritten(error)
    _say(f"{path}: error: Cannot write the file: {reason}.\n  fix: Check the folder and its space.")
    return BAD_INPUT


def _is_blend(path: Path) -> bool:
    return path.suffix.lower() == ".blend"


def _open(source: Path, dungeon: str | None, stack: ExitStack) -> "Object":
    from . import headless

    stack.enter_context(headless.session())
    return headless.open_maker(source, dungeon)


def _stage(spec: "Spec | GridSpec", title: str, stack: ExitStack) -> "Object":
    from . import headless

    stack.enter_context(headless.session())
    return headless.new_maker(spec, None, title)


def _check(source: Path, dungeon: str | None, stack: ExitStack) -> int:
    from ..generator import GenerationError, Spec, check, load
    from ..generator.diagnostics import errors_in

    spec = None if _is_blend(source) else load(source)
    if not spec or (spec.kit and spec.kit.path):
        maker = _stage(spec, source.stem, stack) if spec else _open(source, dungeon, stack)
        from . import headless

        spec, warnings = headless.checked_spec(maker)
        _report(warnings, source)
    if errors_in(problems := check(spec)):
        raise GenerationError(problems)
    _report(problems, source)
    if isinstance(spec, Spec) and spec.recipe:
        _say(f"{source}: no errors in the recipe, as it comes out for seed {spec.seed}")
    elif isinstance(spec, Spec):
        _say(f"{source}: no errors in {len(spec.rooms)} rooms and {len(spec.connections)} connections")
    else:
        _say(f"{source}: no errors in the grid of {' x '.join(map(str, spec.grid.extent))} cells")
    return DONE


def _build(source: Path, dungeon: str | None, seed: int | None, outputs: list[Path], stack: ExitStack) -> int:
    from ..generator import GridSpec, Search, load
    from .export import glb
    from .export.data import is_large_blockout, write_data

    for path in outputs:
        if path.exists() and source.exists() and path.samefile(source):
            _say(f"{path}: error: This output would replace the spec.\n  fix: Choose another name.")
            return BAD_INPUT
    root, spec, level = None, None if _is_blend(source) else load(source), None
    is_editable = any(map(_is_blend, outputs))
    from_blender = [it for it in outputs if it.suffix.lower() in _BLENDER_OUTPUTS]
    if not spec or (
        isinstance(spec, GridSpec) and (is_editable or (spec.kit and (spec.kit.path or from_blender)))
    ):
        maker = _stage(spec, source.stem, stack) if spec else _open(source, dungeon, stack)
        from . import headless

        spec, level, root, warnings = headless.bring_up_to_date(maker, seed)
        _report(warnings, source)
    else:
        search = Search(spec, seed)
        level = search.run()
        _report(search.warnings, source)
        if is_large_blockout(spec, level) and not is_editable:
            from_blender = [it for it in from_blender if it.suffix.lower() not in glb.SUFFIXES]
        if from_blender:
            from . import headless

            stack.enter_context(headless.session())
            root = headless.new_level(spec, level, source.stem, is_editable)
    # A .blend file is saved first, before a render leaves its result in it.
    for path in sorted(dict.fromkeys(outputs), key=lambda path: not _is_blend(path)):
        try:
            if root and path in from_blender:
                headless.write_output(root, path)
            else:
                write_data(spec, level, dungeon or source.stem, path)
        except (OSError, RuntimeError) as error:
            return _cannot_write(path, error)
        _say(f"Wrote {path} (seed {level.seed})")
    return DONE


def _report(problems: Iterable["Diagnostic"], source: Path) -> None:
    for problem in problems:
        _say(str(replace(problem, file=problem.file or str(source))))


def _say(message: str) -> None:
    print(message, file=sys.stderr)
