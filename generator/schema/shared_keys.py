"""The keys that dungeon specs and grid specs have in common."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..common.diagnostics import Diagnostic
from ..common.messages import KeyName, Message
from .grid_values import FileName, Triple
from .player import Player
from .values import Flag, ListOf, Name, Number, OneOrMore, Table, Whole, key

MAX_PIECES = 2000
Vector = tuple[float, float, float]


@dataclass(frozen=True, kw_only=True)
class KitSource:
    """Where a spec's kit comes from, and how its pieces are measured."""

    paths: tuple[str, ...] = key(
        OneOrMore(FileName(), 64),
        "Folders of models, or files of many pieces; else the starter kit",
        (),
        "path",
    )
    collection: str | None = key(Name(), "The collection that holds the pieces", None)
    only: tuple[str, ...] = key(ListOf(Name(), MAX_PIECES), "Names or patterns of the pieces to take", ())
    skip: tuple[str, ...] = key(ListOf(Name(), MAX_PIECES), "Names or patterns of pieces to leave out", ())
    listed: bool = key(Flag(), "A grid takes only the pieces that its modules and scatter name", False)
    scale: float = key(Number(0.001, 1000), "What to multiply the pieces' sizes by", 1.0)
    turn: float = key(Number(-360, 360), "Degrees to turn all pieces by, counterclockwise", 0.0)
    origin: Vector = key(
        Triple(Number(-1, 2), 0), "Where a module's origin lies in its cell, from 0 to 1", (0.5, 0.5, 0.0)
    )
    tolerance: float = key(
        Number(0.00001, 1), "Profiles that differ by no more than this are the same", 0.002
    )
    hollow: bool = key(Flag(), "The meshes are open shells, and what lies behind their faces is solid", False)
    overhang: float = key(Number(0, 1000), "Meters by which a module may stand out of its cell", 0.0)


FORMAT = 1
MAX_SEED = 2**31 - 1


@dataclass(frozen=True, kw_only=True)
class Slabs:
    """The sizes of cells, walls and floors."""

    cell_size: float = key(Number(0.1, 100), "Side of one grid cell, in meters", 2.0)
    wall_height: float = key(Number(0.1, 100), "From the floor to the ceiling, in meters", 3.5)
    wall_thickness: float = key(Number(0.01, 50), "Thickness of walls, in meters", 0.3)
    floor_thickness: float = key(Number(0.01, 50), "Thickness of floors and ceilings, in meters", 0.3)
    ceilings: bool = key(Flag(), "Close each room with a ceiling", False)

    @property
    def cell(self) -> float:
        """The cell size as it is built, to the millimeter."""
        return round(self.cell_size, 3)


@dataclass(frozen=True, kw_only=True)
class SpecFile:
    """The keys that every spec has, and the file that it was read from."""

    format: int = key(Whole(1, FORMAT), "Version of the spec format", FORMAT)
    seed: int = key(Whole(0, MAX_SEED), "Picks one of the possible levels", 0)
    extends: str = key(Name(may_be_empty=True), "A spec in the same folder, whose keys this one adds to", "")
    kit: KitSource | None = key(Table(KitSource), "Where the meshes come from", None)
    player: Player = key(Table(Player), "Who must be able to walk the level", Player())
    file: str = field(default="", compare=False)

    def path(self, name: str) -> Path:
        """The path of a file that the spec names, which starts at the spec's folder."""
        return Path(self.file).parent / name

    def to_dict(self) -> dict[str, Any]:
        """The spec as JSON data, without the keys that are at their defaults."""
        return {"format": FORMAT, **Table(type(self)).write(self)}


def wall_problems(build: Slabs) -> Iterator[Diagnostic]:
    """Report walls that are too thick for the cells."""
    if build.wall_thickness > build.cell_size / 2:
        message = f"Walls of {build.wall_thickness:g} m fill over half of a {build.cell_size:g} m cell."
        fix = Message("Lower ", KeyName("wall_thickness"), " or raise ", KeyName("cell_size"), ".")
        yield Diagnostic("bad-size", ("build", "wall_thickness"), message, fix)
