"""The commands and their flags."""

import argparse
import os
import re
from functools import partial
from pathlib import Path

from ...generator.common.plane import Box
from ...generator.common.release import VERSION
from ...generator.export.options import CHUNK_SIZES, ENGINES, MERGES, ExportOptions
from ...generator.grid.wfc.kernel.library import kernel_status
from ...generator.schema.overrides import read_override
from ...generator.schema.shared_keys import MAX_SEED
from ..export.engines.playtest import GODOT_VERSIONS

_OUTPUTS = (".blend", ".glb", ".gltf", ".png", ".json", ".svg")
_MOST_SEEDS, _MOST_JOBS = 100_000, 256
_LARGEST_CHUNK = 1024


def parser() -> argparse.ArgumentParser:
    """Build the parser of every command and flag."""
    whole = argparse.ArgumentParser(
        prog="undercroft",
        description="Make playable 3D levels from a graph of rooms or a grid of modules.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    whole.add_argument("--version", action="version", version=f"Undercroft {VERSION}\n{kernel_status()}")
    commands = whole.add_subparsers(dest="command", required=True, metavar="COMMAND")
    build = commands.add_parser("build", help="lay out a level and write it")
    check = commands.add_parser("check", help="report every problem that can be found without solving")
    batch = commands.add_parser("batch", help="write a level for each of many seeds, and a report")
    stats = commands.add_parser("stats", help="try many seeds, and tell how the search fares")
    convert = commands.add_parser("import", help="convert another tool's file to a spec")
    _add_kit_flags(commands.add_parser("kit", help="read a kit as it ships, and write a spec for it"))
    # With no help it is not listed.
    commands.add_parser("worker")

    about = "a .toml, .json or .blend file"
    batch.add_argument("specs", type=Path, nargs="+", metavar="SPEC", help=f"{about}, or several")
    for command in (build, check, stats):
        command.add_argument("spec", type=Path, metavar="SPEC", help=about)
    about = (
        "a file to write; repeat for more. The suffix picks the kind: "
        ".glb or .gltf, .blend, .png (3D view), .svg (plan), .json (level data)"
    )
    build.add_argument("-o", "--output", type=_output, action="append", default=[], metavar="OUT", help=about)
    about = "write a small Godot project in which to play the level into this folder"
    build.add_argument("--play", type=Path, metavar="DIR", help=about)
    about = "which Godot will open that project (default: %(default)s)"
    build.add_argument("--godot", choices=GODOT_VERSIONS, default=GODOT_VERSIONS[0], help=about)
    build.add_argument("--seed", type=int, metavar="N", help="use this seed, not the one in the spec")
    about = "a level's .json file, which is changed as little as the spec allows"
    build.add_argument("--keep", type=Path, metavar="LEVEL", help=about)
    about = "the window of an endless grid to build, by its first and its last cell. Write it with an ="
    build.add_argument("--region", type=_region, metavar="X0,Y0,X1,Y1", help=about)
    about = "write an endless grid's window as files of so many cells a side, named after their first cells"
    build.add_argument("--chunks", type=_chunks, metavar="CELLS", help=about)
    about = "how many processes may export a large dressed dungeon (default: one for each core, up to 8)"
    build.add_argument("--jobs", type=_jobs, default=min(os.cpu_count() or 1, 8), metavar="N", help=about)
    views = build.add_mutually_exclusive_group()
    about = "make the .png show this room from the player's eye, by the level's own lights"
    views.add_argument("--view", metavar="ROOM", help=about)
    views.add_argument("--views", action="store_true", help="make the .png a sheet of every room's view")
    for command in (batch, stats):
        about = "numbers and ranges, such as 1-100 or 3,8,20-29"
        command.add_argument("--seeds", type=_seeds, required=True, metavar="SEEDS", help=about)
    batch.add_argument("-o", "--output", type=Path, required=True, metavar="DIR", help="the folder to fill")
    batch.add_argument("--jobs", type=_jobs, default=1, metavar="N", help="how many levels to make at once")
    batch.add_argument(
        "--format",
        type=str.lower,
        choices=("glb", "gltf", "json", "svg"),
        action="append",
        help="what to write for each seed; repeat for more (default: glb)",
    )
    for command in (build, check, batch, stats):
        _add_source_flags(command)
    for command in (build, batch):
        _add_export_flags(command)

    about = "an Edgar map (.yml) or a WaveFunctionCollapse tile set (.xml)"
    convert.add_argument("spec", type=Path, metavar="FILE", help=about)
    convert.add_argument("--subset", metavar="NAME", help="take only this subset of the tiles")
    convert.add_argument(
        "-o", "--output", type=Path, required=True, metavar="SPEC", help="a .toml or .json file"
    )
    return whole


def export_options(options: argparse.Namespace) -> ExportOptions:
    """The glTF options that the parsed flags ask for."""
    return ExportOptions(*(getattr(options, name) for name in ExportOptions._fields))


def _add_kit_flags(command: argparse.ArgumentParser) -> None:
    about = "a folder of glTF, FBX, OBJ or .blend files, or one such file of many pieces; or several"
    command.add_argument("paths", type=Path, nargs="+", metavar="PATH", help=about)
    about = "a dungeon needs floors and walls, and a fill needs tiles"
    command.add_argument(
        "--for", dest="use", type=str.lower, choices=("dungeon", "fill"), required=True, help=about
    )
    about = (
        "a file to write; repeat for more. A .toml or .json file is the spec, and a .png shows every piece"
    )
    output = partial(_output, suffixes=(".toml", ".json", ".png"))
    command.add_argument(
        "-o", "--output", type=output, action="append", required=True, metavar="OUT", help=about
    )
    for flag, verb in (("--only", "take only"), ("--skip", "leave out")):
        about = f"{verb} the pieces that fit a pattern, such as wall_* or tiles/*; repeat for more"
        command.add_argument(flag, action="append", default=[], metavar="PATTERN", help=about)


def _add_source_flags(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--level", metavar="NAME", help="which dungeon or fill, if a .blend file holds several"
    )
    about = "change a key of the spec, such as build.ceilings=true; repeat for more"
    command.add_argument(
        "--set", type=_override, action="append", default=[], metavar="KEY=VALUE", help=about
    )


def _add_export_flags(command: argparse.ArgumentParser) -> None:
    group, usual = command.add_argument_group("glTF"), ExportOptions()
    about = "whose conventions to follow (default: %(default)s)"
    group.add_argument("--engine", type=str.lower, choices=ENGINES, default=usual.engine, help=about)
    about = "join the meshes of each room or chunk (default: %(default)s)"
    group.add_argument("--merge", type=str.lower, choices=MERGES, default=usual.merge, help=about)
    about = "side of a chunk (default: %(default)g)"
    group.add_argument(
        "--chunk-size", type=_chunk_size, default=usual.chunk_size, metavar="METERS", help=about
    )
    group.add_argument(
        "--split", action="store_true", help="write a file for each room or chunk, for streaming"
    )
    group.add_argument("--bake", action="store_true", help="turn procedural materials into images")
    group.add_argument("--lightmap", action="store_true", help="give meshes a second UV set for baked light")
    about = "write images into this folder, from that of the level's file, and not into each file"
    group.add_argument("--textures", default=usual.textures, metavar="DIR", help=about)
    command.add_argument("--strict", action="store_true", help="exit with 1 if a level cannot be walked")


def _output(text: str, suffixes: tuple[str, ...] = _OUTPUTS) -> Path:
    path = Path(text)
    if path.suffix.lower() not in suffixes:
        raise argparse.ArgumentTypeError(f"{text} must end in one of {', '.join(suffixes)}")
    if path.is_dir():
        raise argparse.ArgumentTypeError(f"{text} is a folder; name a file")
    return path


def _seeds(text: str) -> list[int]:
    spans = []
    for part in text.strip(", ").split(","):
        if not (match := re.fullmatch(r"\s*(\d{1,20})\s*(?:[-\u2013]\s*(\d{1,20})\s*)?", part)):
            raise argparse.ArgumentTypeError(f"{part!r} is neither a seed nor a range such as 1-100")
        first, last = int(match[1]), int(match[2] or match[1])
        if not first <= last <= MAX_SEED:
            raise argparse.ArgumentTypeError(f"{part.strip()} must run upward, and end by {MAX_SEED}")
        spans.append(range(first, last + 1))
    if sum(map(len, spans)) > _MOST_SEEDS:
        raise argparse.ArgumentTypeError(f"one run takes at most {_MOST_SEEDS:,} seeds")
    return sorted({seed for span in spans for seed in span})


def _region(text: str) -> Box:
    if not (match := re.fullmatch(",".join([r"\s*(-?\d{1,7})\s*"] * 4), text)):
        raise argparse.ArgumentTypeError(f"{text!r} is not four whole numbers, such as --region=-32,0,31,63")
    x0, y0, x1, y1 = map(int, match.groups())
    return min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)


def _chunks(text: str) -> int:
    if not (text.isdecimal() and 1 <= int(text) <= _LARGEST_CHUNK):
        raise argparse.ArgumentTypeError(f"{text} is not a whole number from 1 to {_LARGEST_CHUNK}")
    return int(text)


def _jobs(text: str) -> int:
    if not (text.isdecimal() and 1 <= int(text) <= _MOST_JOBS):
        raise argparse.ArgumentTypeError(f"{text} is not a whole number from 1 to {_MOST_JOBS}")
    return int(text)


def _chunk_size(text: str) -> float:
    least, most = CHUNK_SIZES
    if not (re.fullmatch(r"\d+(\.\d*)?", text) and least <= float(text) <= most):
        raise argparse.ArgumentTypeError(f"{text} is not a number from {least:g} to {most:g}")
    return float(text)


def _override(text: str) -> str:
    try:
        read_override(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from error
    return text
