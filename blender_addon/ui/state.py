"""What the interface knows and the file does not store. It holds no data-block, so undo cannot harm it."""

from collections import defaultdict
from dataclasses import dataclass, field

import bpy
from bpy.types import Context, Object

from ...generator import Diagnostic, Level
from ..authoring.dungeons import dungeons_in, owns
from ..authoring.floors import Floor
from ..authoring.graph import Graph
from ..authoring.graph_mesh import read_graph


@dataclass
class Status:
    """`found` comes from checking the dungeon, and `met` from generating it as it was at `digest`."""

    found: list[Diagnostic] = field(default_factory=list)
    met: list[Diagnostic] = field(default_factory=list)
    floors: dict[str, Floor] = field(default_factory=dict)
    digest: str = ""
    is_out_of_date: bool = False
    needs_check: bool = True
    # The data-blocks whose changes call for a new check.
    sources: set[int] = field(default_factory=set)
    searching: Level | None = None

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


def active_dungeon(context: Context) -> Object | None:
    """The one that the active object belongs to, or else the last that was active."""
    global _last_active
    dungeons = dungeons_in(context.scene) if context.scene else []
    active = context.view_layer.objects.active if context.view_layer else None
    chosen = max(
        dungeons,
        key=lambda it: (it == active, bool(active and owns(it, active)), it.session_uid == _last_active),
        default=None,
    )
    if chosen:
        _last_active = chosen.session_uid
    return chosen


def redraw() -> None:
    for window in bpy.data.window_managers[0].windows:
        for area in window.screen.areas:
            if area.type == "VIEW_3D":
                area.tag_redraw()
