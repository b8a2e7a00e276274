"""The command line, as `undercroft ...` and as `blender --background --command undercroft ...`."""

import argparse
import gc
import json
import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..generator import Level, Spec

DONE, NO_SOLUTION, BAD_INPUT, INTERRUPTED = 0, 1, 2, 130

_TEXT_OUTPUTS = (".json", ".svg")
_BLENDER_OUTPUTS = (".blend", ".glb", ".gltf", ".png")


def main() -> int:
    # Collecting garbage while the libraries load and the exporter runs takes a fifth of a short run.
    gc.set_threshold(200_000)
    # The matrices here are too small to gain from threads, which are slow to start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    status = run(sys.argv[1:])
    gc.freeze()
    return status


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
        prog="undercroft", description="Make playable 3D levels from a graph of rooms."
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    build = commands.add_parser("build", help="lay out a level and write it")
    check = commands.add_parser("check", help="report every problem that can be found without solving")
    for command in (build, check):
        command.add_argument("spec", type=Path, metavar="SPEC", help="a .toml, .json or .blend file")
        command.add_argument(
            "--dungeon", metavar="NAME", help="which dungeon, if a .blend file holds several"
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
        if options.command == "check":
            return _check(options.spec, options.dungeon)
        return _build(options.spec, options.dungeon, options.seed, list(dict.fromkeys(options.output)))
    except GenerationError as error:
        _say(str(error))
        return BAD_INPUT if error.outcome == "invalid" else NO_SOLUTION


def _is_blend(path: Path) -> bool:
    return path.suffix.lower() == ".blend"


def _read(source: Path, dungeon: str | None) -> "Spec":
    from ..generator import load

    if not _is_blend(source):
        return load(source)
    from .headless import read_blend

    spec, warnings = read_blend(source, dungeon)
    for warning in warnings:
        _say(str(warning))
    return spec


def _check(source: Path, dungeon: str | None) -> int:
    from ..generator import GenerationError, check

    spec = _read(source, dungeon)
    if problems := check(spec):
        raise GenerationError(problems)
    _say(f"{source}: no problems in {len(spec.rooms)} rooms and {len(spec.connections)} connections")
    return DONE


def _build(source: Path, dungeon: str | None, seed: int | None, outputs: list[Path]) -> int:
    from ..generator import generate

    for path in outputs:
        if path.exists() and source.exists() and path.samefile(source):
            _say(f"{path}: error: This output would replace the spec.\n  fix: Choose another name.")
            return BAD_INPUT
    spec = _read(source, dungeon)
    level = generate(spec, seed)
    # A .blend file is saved first, before anything is set up for the other outputs.
    outputs.sort(key=lambda path: (_TEXT_OUTPUTS + _BLENDER_OUTPUTS).index(path.suffix.lower()))
    written = _write(spec, level, source, dungeon, outputs)
    for path in outputs:
        try:
            next(written)
        except (OSError, RuntimeError) as error:  # Blender's operators raise RuntimeError.
            reason = getattr(error, "strerror", None) or str(error).strip().splitlines()[-1]
            _say(
                f"{path}: error: Cannot write the file: {reason}.\n  fix: Check the folder and its free space."
            )
            return BAD_INPUT
        _say(f"Wrote {path} (seed {level.seed})")
    return DONE


def _write(
    spec: "Spec", level: "Level", source: Path, dungeon: str | None, outputs: list[Path]
) -> Iterator[None]:
    """Yields after each output."""
    from ..generator.atomic import write_text
    from ..generator.plan import plan_svg

    for index, path in enumerate(outputs):
        if path.suffix.lower() == ".json":
            write_text(path, json.dumps(level.to_dict(), ensure_ascii=False) + "\n")
        elif path.suffix.lower() == ".svg":
            write_text(path, plan_svg(level, dungeon or source.stem, spec.build.cell_size))
        else:
            from .headless import write_outputs

            yield from write_outputs(spec, level, source, dungeon, outputs[index:])
            return
        yield


def _say(message: str) -> None:
    print(message, file=sys.stderr)
