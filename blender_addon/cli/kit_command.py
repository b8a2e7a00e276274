"""The `kit` command: reads a kit as it ships, and writes a spec and a sheet for it."""

import json
import shutil
from argparse import Namespace
from collections import Counter
from contextlib import ExitStack
from itertools import count
from pathlib import Path

from ...generator.common.atomic import write_text
from ...generator.common.steps import finished
from ...generator.schema.files import path_from
from ..export.failures import writing
from .console import DONE, report, say
from .input_file import refuse_replacing


def run_kit(options: Namespace, stack: ExitStack) -> int:
    """Carries out the command. Raises `GenerationError`."""
    # Only here, so that the other commands need not load Blender.
    from .headless import Blender

    blender = Blender(stack)
    kit = blender.whole_kit(options.paths, options.only, options.skip)
    report(kit.warnings, options.paths[0])
    refuse_replacing(blender.used_files(), options.output)
    guess = finished(kit.guess(options.use))
    report(guess.warnings, options.paths[0])
    uses = Counter(
        it.partition(":")[0].partition(" ")[0] if it.startswith("spare") else it.partition(":")[0]
        for it in guess.verdicts.values()
    )
    say(
        f"{guess.summary} Of {len(guess.verdicts):,} pieces: "
        + ", ".join(f"{pieces} {use}" for use, pieces in uses.most_common())
    )
    # A sheet comes last, since it moves the pieces.
    for path in sorted(dict.fromkeys(options.output), key=_is_sheet):
        with writing(path):
            if _is_sheet(path):
                blender.write_sheet(kit, guess.verdicts, path)
            else:
                source = guess.source(
                    [path_from(path.parent, it) for it in kit.paths], options.only, options.skip
                )
                is_json = path.suffix.lower() == ".json"
                text = (
                    json.dumps(guess.data(source), ensure_ascii=False, indent=1)
                    if is_json
                    else guess.toml(source)
                )
                _keep_earlier(path, text)
                write_text(path, text)
        say(f"Wrote {path}")
    return DONE


def _is_sheet(path: Path) -> bool:
    return path.suffix.lower() == ".png"


def _keep_earlier(spec: Path, text: str) -> None:
    """A spec that differs from the new one may hold an artist's edits, so a copy of it stays."""
    if spec.is_file() and spec.read_bytes().splitlines() != text.encode().splitlines():
        copies = (spec.with_stem(f"{spec.stem}.old{number if number > 1 else ''}") for number in count(1))
        shutil.copy(spec, copy := next(it for it in copies if not it.exists()))
        say(f"Kept the earlier {spec} as {copy}")
