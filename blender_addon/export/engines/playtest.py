"""Writes a small Godot project around a level, in which a designer can play it."""

import json
import shutil
from pathlib import Path

from ....generator import Diagnostic
from ....generator.common.atomic import replacing, write_text
from ....generator.common.diagnostics import listed, refusal
from ....generator.export.gltf.container import read_document
from ....generator.export.options import ExportOptions

GODOT_VERSIONS = ("4", "3")
LEVEL_FILE = "level.glb"

_SOURCES = Path(__file__).parents[2] / "engine_scripts" / "play"
_DATA_FILE = "level_data.gd"
_KINDS = ("spawn", "goal", "key", "door", "door_leaf", "anchor", "link", "light")
# In meters: a level with no spawn drops its player from here.
_DROP = 20


def playtest_options(options: ExportOptions) -> ExportOptions:
    """The export that the project plays. It is one file, with its images in it."""
    return options._replace(engine="godot", split=False, textures="")


def refuse_other_project(folder: Path, version: str) -> None:
    """Refuses, with `GenerationError`, a folder that holds a project or a level that is not its own."""
    data = folder / _DATA_FILE
    if data.exists() and data.read_text("utf-8").startswith(_heading(version)):
        return
    for name in ("project.godot", LEVEL_FILE, _DATA_FILE):
        if (folder / name).exists():
            message = f"The folder holds a {name} that is not from a playtest for Godot {version}."
            raise refusal(message, "Choose an empty folder.", file=folder)


def write_project(folder: Path, version: str) -> list[Diagnostic]:
    """Writes all but the level's file, which must be there. Returns warnings. Raises `OSError`.

    A script that is there already stays, since the designer may have changed it.
    """
    nodes = read_document(folder / LEVEL_FILE)["nodes"]
    extras = {it["name"]: it["extras"] for it in nodes if it.get("extras", {}).get("uc_kind") in _KINDS}
    own = {name: {key: it[key] for key in it if key.startswith("uc_")} for name, it in extras.items()}
    constants = {"PLAYER": nodes[0]["extras"]["uc_player"], "TOP": _DROP, "NODES": own}
    lines = (
        f"const {name} = {json.dumps(it, ensure_ascii=False, indent=1)}\n" for name, it in constants.items()
    )
    write_text(folder / _DATA_FILE, "".join((_heading(version), *lines)))
    changed = []
    for source in (*(_SOURCES / "common").iterdir(), *(_SOURCES / f"godot{version}").iterdir()):
        if not (target := folder / source.name).exists():
            with replacing(target) as draft:
                shutil.copyfile(source, draft)
        elif source.suffix == ".gd" and target.read_bytes().splitlines() != source.read_bytes().splitlines():
            changed.append(source.name)
    message, fix = (
        f"The scripts {listed(sorted(changed))} differ from Undercroft's, and were left.",
        "Delete one to get it anew.",
    )
    return [Diagnostic("kept-file", (), message, fix, severity="warning")] if changed else []


def _heading(version: str) -> str:
    return f"# Written by Undercroft for Godot {version}, and replaced with each level.\n"
