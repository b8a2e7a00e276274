"""Copies the scripts that finish an import in Godot or Unity."""

import shutil
from pathlib import Path

from ....generator.common.atomic import replacing
from ....generator.common.diagnostics import refusal

ENGINES_WITH_SCRIPTS = ("godot", "unity")

_SCRIPTS = Path(__file__).parents[2] / "engine_scripts"


def copy_scripts(engine: str, folder: Path) -> list[Path]:
    """Copies an engine's scripts into a folder, and returns their paths.

    Raises `OSError`, and `GenerationError` rather than replace a script that may have been edited.
    """
    sources = sorted(it for it in (_SCRIPTS / engine).rglob("*") if it.is_file())
    targets = {folder / it.relative_to(_SCRIPTS / engine): it for it in sources}
    for target, source in targets.items():
        if target.exists() and target.read_bytes().splitlines() != source.read_bytes().splitlines():
            raise refusal(f"{target} exists, and differs from this one.", "Move or delete it first.")
    for target, source in targets.items():
        with replacing(target) as draft:
            shutil.copyfile(source, draft)
    return list(targets)
