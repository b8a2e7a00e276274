"""The dungeon that the interface works on, and the bases of its operators and panels."""

from bpy.types import Context, Object

from ..levels.status import Status
from ..ui import state
from ..ui.operator import LevelOperator
from ..ui.panel import LevelPanel
from .graph.mesh import read_graph
from .graph.model import Graph
from .root import is_dungeon
from .templates.floor_meshes import FloorMesh


def active_dungeon(context: Context) -> Object | None:
    """The graph object of the active level source, if that is a dungeon."""
    obj = state.active_object(context)
    return obj if obj and is_dungeon(obj) else None


def graph_of(obj: Object) -> Graph:
    """A dungeon's graph, for drawing. To change a graph, read it afresh."""
    return state.for_drawing(obj, read_graph)


def floors_of(status: Status) -> dict[str, FloorMesh]:
    """The floor of each template, as it was when the dungeon was last checked."""
    floors: dict[str, FloorMesh] = status.details or {}
    return floors


class DungeonOperator(LevelOperator):
    """Acts on the active dungeon."""

    subject = staticmethod(active_dungeon)
    without_subject = "No dungeon is active. Select one, or use Add > Dungeon"


class DungeonPanel(LevelPanel):
    """A panel that is shown while a dungeon is active."""

    subject = staticmethod(active_dungeon)
