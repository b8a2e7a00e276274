"""The commands that run in this process."""

import codecs
import io
import sys
from argparse import Namespace
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from ...generator import Diagnostic, Level, Spec, check
from ...generator.api import kind_of
from ...generator.common.diagnostics import refusal
from ...generator.dungeon.level import room_called
from ...generator.export.walking import UNWALKABLE
from ...generator.kits.files import SUFFIXES
from ...generator.level_reading import read_level
from ...generator.schema.files import read_bytes, write_file
from ...generator.seed_statistics import Tally
from ..export.engines.playtest import LEVEL_FILE, playtest_options, refuse_other_project, write_project
from ..export.failures import writing
from .arguments import export_options
from .console import DONE, NO_SOLUTION, Progress, report, say
from .input_file import InputFile, refuse_replacing
from .kit_command import run_kit


def _input_file(options: Namespace, stack: ExitStack) -> InputFile:
    return InputFile(options.spec, options.level, options.set, stack)


def _build(options: Namespace, stack: ExitStack) -> int:
    if not (options.output or options.play):
        raise refusal("An output is required.", "Add one, such as -o level.glb, or --play FOLDER.")
    if options.play and options.chunks:
        raise refusal("A playtest holds one level.", "Leave --chunks out.")
    source = _input_file(options, stack)
    if not (options.region or options.chunks):
        return _build_one(source, options, options.output)
    status = DONE
    for window in source.windows(options.region, options.chunks):
        suffix = f"_{window[0]}_{window[1]}" if options.chunks else ""
        outputs = [it.with_stem(it.stem + suffix) for it in options.output]
        status = max(status, _build_one(source.within(window), options, outputs))
    return status


def _build_one(source: InputFile, options: Namespace, outputs: Sequence[Path]) -> int:
    named = [source.path, *source.named_files()]
    pieces = (
        file for it in named if it.is_dir() for file in it.rglob("*") if file.suffix.lower() in SUFFIXES
    )
    refuse_replacing([*named, *pieces], outputs)
    has_view = options.views or options.view is not None
    if has_view and not any(it.suffix.lower() == ".png" for it in outputs):
        raise refusal("A view is a picture, and no output is one.", "Add one, such as -o room.png.")
    played = [options.play / LEVEL_FILE] if options.play else []
    for path in played:
        with writing(path):
            refuse_other_project(path.parent, options.godot)
    made = source.make(options.seed, [*outputs, *played], options.keep and read_level(options.keep), has_view)
    rooms = [it.id for it in made.level.rooms] if isinstance(made.level, Level) else []
    room = room_called(rooms[0] if options.views and rooms else options.view or "", rooms) if has_view else ""
    report(made.warnings, source.path)
    warnings, chosen = list[Diagnostic](), export_options(options)
    # A .blend file is saved first, before a render leaves its result in it.
    for path in sorted(dict.fromkeys(outputs), key=lambda path: path.suffix.lower() != ".blend"):
        with writing(path):
            if has_view and path.suffix.lower() == ".png":
                source.write_view(made, None if options.views else room, path)
            else:
                warnings += (found := source.write(made, path, chosen, options.jobs))
                told = {it.message for it in made.warnings}
                report((it for it in found if it.message not in told), path)
        say(f"Wrote {path} (seed {made.level.seed})")
    for path in played:
        with writing(path):
            warnings += (found := source.write(made, path, playtest_options(chosen), options.jobs))
            report([*found, *write_project(path.parent, options.godot)], path)
        say(f"Wrote {path.with_name('project.godot')} (seed {made.level.seed}). Open it in Godot.")
    if options.strict:
        warnings += (found := source.walk_unless_exported(made, [*outputs, *played], chosen.engine))
        report(found, source.path)
    return NO_SOLUTION if options.strict and any(it.code == UNWALKABLE for it in warnings) else DONE


def _check(options: Namespace, stack: ExitStack) -> int:
    spec, warnings = _input_file(options, stack).checked()
    report(warnings, options.spec)
    say(f"{options.spec}: no errors in {kind_of(spec).contents()}")
    return DONE


def _stats(options: Namespace, stack: ExitStack) -> int:
    spec, warnings = _input_file(options, stack).checked()
    report(warnings, options.spec)
    tally, progress = Tally(spec), Progress(len(options.seeds))
    for seed in options.seeds:
        for _ in tally.trial(seed):
            pass
        progress.advance(tally.failed[-1:] == [seed])
    if isinstance(sys.stdout, io.TextIOWrapper):
        # On Windows a pipe would get the system's code page, which lacks most scripts.
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    for heading, rows in tally.tables().items():
        width = max(len(label) for label, _ in rows)
        print(heading, *(f"  {label:{width}}  {figure}" for label, figure in rows), sep="\n")
    return DONE


def _import(options: Namespace, _: ExitStack) -> int:
    from ...generator.importers import edgar_yaml
    from ...generator.importers.tileset_xml import read_tileset

    source, subset, output = options.spec, options.subset, options.output
    is_map = source.suffix.lower() in edgar_yaml.SUFFIXES
    if (
        not is_map
        and source.suffix.lower() != ".xml"
        and not read_bytes(source).lstrip(codecs.BOM_UTF8).lstrip().startswith(b"<")
    ):
        fix = "It reads maps of Edgar (.yml or .yaml) and tile sets of WaveFunctionCollapse (.xml)."
        raise refusal("This is no file that `import` reads.", fix, "bad-suffix", file=source)
    if is_map and subset:
        raise refusal("An Edgar map has no subsets.", "Leave --subset out.")
    spec = edgar_yaml.read_edgar_map(source) if is_map else read_tileset(source, subset, output.parent)
    with writing(output):
        write_file(spec, output)
    if isinstance(spec, Spec):
        say(f"Wrote {output} ({len(spec.rooms)} rooms, {len(spec.templates)} templates)")
        # They are easiest to mend in the spec, so it is written all the same.
        report((replace(it, file=str(output), severity="warning") for it in check(spec)), output)
    else:
        say(f"Wrote {output} ({len(spec.modules)} modules)")
    return DONE


COMMANDS = {"build": _build, "check": _check, "stats": _stats, "import": _import, "kit": run_kit}
