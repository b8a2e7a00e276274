"""Brings what the interface knows about a dungeon or a fill up to date."""

import bpy
from bpy.types import ID, Object

from ...generator import check
from ..dungeon.digest import digest_of, scene_sources
from ..dungeon.graph.mesh import write_graph
from ..dungeon.properties import dungeon_of
from ..dungeon.snapshot import DungeonSnapshot, take_snapshot
from ..dungeon.stored_level import load_dungeon
from ..fill.generation import freshen
from ..fill.properties import fill_of
from ..fill.snapshot import FillSnapshot, take_fill_snapshot
from ..fill.stored_level import digests_of, load_fill
from ..levels.finding import is_fill
from . import state


def refresh(maker: Object, may_rebuild: bool = False) -> None:
    """With `may_rebuild`, a fill whose meshes are copies of the kit's takes over the kit's edits."""
    snapshot: DungeonSnapshot | FillSnapshot
    if is_fill(maker):
        snapshot, filled = take_fill_snapshot(maker), load_fill(maker)
        if may_rebuild and snapshot.spec and filled and bpy.context.mode == "OBJECT":
            freshen(maker, snapshot, filled)
        _note_fill(maker, snapshot)
    else:
        snapshot = take_snapshot(maker)
        if not snapshot.graph.is_stored:
            write_graph(maker, snapshot.graph)
        note_dungeon(maker, snapshot)
    if snapshot.spec:
        state.status_of(maker).found += check(snapshot.spec)


def note_dungeon(graph: Object, snapshot: DungeonSnapshot) -> None:
    status, dungeon, built = state.status_of(graph), dungeon_of(graph), load_dungeon(graph)
    digest = digest_of(graph, snapshot.spec) if snapshot.spec else ""
    objects = [graph, *(it.floor for it in dungeon.templates), *(it.obj for it in scene_sources(graph))]
    _note(status, snapshot, digest, objects, [dungeon.kit, *(it.collection for it in dungeon.templates)])
    status.floors, status.is_out_of_date = snapshot.floors, not built or built.digest != digest


def _note_fill(obj: Object, snapshot: FillSnapshot) -> None:
    status, fill, filled, pins = state.status_of(obj), fill_of(obj), load_fill(obj), snapshot.pins
    digests = digests_of(obj, snapshot) if snapshot.spec else None
    members = [it for holder in (fill.kit, fill.example) if holder for it in holder.all_objects]
    objects = [obj, fill.target, *members, *(it.obj for it in pins)]
    _note(status, snapshot, repr((digests, [it[1:] for it in pins])), objects, [fill.kit, fill.example])
    status.is_out_of_date = not (filled and digests and filled.is_current(digests, pins))
    names = {family[0].obj.name: name for name, family in snapshot.pieces.families.items()}
    status.fill = state.FillView(
        snapshot.stated, snapshot.corner, names, snapshot.faces, [it.cell for it in pins]
    )


def _note(
    status: state.Status,
    snapshot: DungeonSnapshot | FillSnapshot,
    digest: str,
    objects: list[Object | None],
    collections: list[ID | None],
) -> None:
    if digest != status.digest:
        status.met, status.figures = [], {}
    status.found, status.digest, status.needs_check = list(snapshot.problems), digest, False
    blocks = [*objects, *(obj.data for obj in objects if obj), *collections]
    status.sources = {block.session_uid for block in blocks if block}
