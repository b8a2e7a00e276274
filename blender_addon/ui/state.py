"""What the interface knows and the file does not store. It holds no data-block, so undo cannot harm it."""

from collections import defaultdict
from dataclasses import dataclass, field

import bpy
from bpy.types import Context, Object
from mathutils import Matrix

from ...generator import Diagnostic, GridLevel, GridSpec, Level
from ...generator.common.lattice import Position
from ...generator.grid.modules.deriving import ShownFace
from ..dungeon.graph.mesh import read_graph
from ..dungeon.graph.model import Graph
from ..dungeon.templates.floor_meshes import FloorMesh
from ..levels.finding import is_fill, makers_in, owns
from ..levels.properties import level_settings_of


@dataclass(frozen=True)
class FillView:
    """`spec` has the grid and the kit's keys. `names` gives each module's name by that of its object."""

    spec: GridSpec | None
    corner: Matrix
    names: dict[str, str]
    faces: dict[str, list[ShownFace]]
    pins: list[Position]


@dataclass
class Status:
    """`found` comes from checking a dungeon or fill, and `met` from generating it as it was at `digest`."""

    found: list[Diagnostic] = field(default_factory=list)
    met: list[Diagnostic] = field(default_factory=list)
    floors: dict[str, FloorMesh] = field(default_factory=dict)
    digest: str = ""
    is_out_of_date: bool = False
    needs_check: bool = True
    # The data-blocks whose changes call for a new check.
    sources: set[int] = field(default_factory=set)
    searching: Level | GridLevel | None = None
    fill: FillView | None = None
    figures: dict[str, list[tuple[str, str]]] = field(default_factory=dict)

    @property
    def problems(self) -> list[Diagnostic]:
        return sorted(dict.fromkeys((*self.met, *self.found)), key=lambda it: it.severity != "error")


# By session_uid, which outlasts renaming and undo.
statuses: defaultdict[int, Status] = defaultdict(Status)
_graphs: dict[int, Graph] = {}
_last_active = 0


def status_of(graph: Object) -> Status:
    return statuses[graph.session_uid]


def graph_of(obj: Object) -> Graph:
    """For drawing. To change a graph, read it afresh."""
    if obj.session_uid not in _graphs:
        _graphs[obj.session_uid] = read_graph(obj)
    return _graphs[obj.session_uid]


def forget_graphs() -> None:
    _graphs.clear()


def active_maker(context: Context) -> Object | None:
    """The dungeon or fill that the active object belongs to, or else the last that was active."""
    global _last_active
    active = context.view_layer.objects.active if context.view_layer else None

    def claim(maker: Object) -> tuple[bool, ...]:
        kit = level_settings_of(maker).kit
        is_piece = bool(active and kit and active.name in kit.all_objects)
        return (
            maker == active,
            bool(active and owns(maker, active)),
            is_piece,
            maker.session_uid == _last_active,
        )

    chosen = max(makers_in(context.scene) if context.scene else [], key=claim, default=None)
    if chosen:
        _last_active = chosen.session_uid
    return chosen


def active_dungeon(context: Context) -> Object | None:
    maker = active_maker(context)
    return maker if maker and not is_fill(maker) else None


def active_fill(context: Context) -> Object | None:
    maker = active_maker(context)
    return maker if maker and is_fill(maker) else None


def is_about_kit(problem: Diagnostic) -> bool:
    return problem.subject[:1] == ("modules",)


def redraw() -> None:
    for window in bpy.data.window_managers[0].windows:
        for area in window.screen.areas:
            if area.type == "VIEW_3D":
                area.tag_redraw()
