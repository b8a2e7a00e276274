"""One generation of a dungeon. Nothing in the scene changes before `finish`, so it can be dropped."""

import time
from dataclasses import asdict
from typing import Literal

from bpy.types import Collection, Object
from mathutils import Vector

from ...generator import Diagnostic, GenerationError, Level, Search, Spec
from ...generator.diagnostics import listed
from ..authoring.graph import Graph
from ..authoring.graph_mesh import read_graph, write_graph
from ..authoring.importing import add_dungeon
from ..authoring.properties import settings_of
from ..authoring.snapshot import Snapshot, take_snapshot
from .built import Built, load_built
from .fingerprint import digest_of
from .locks import lock, locked_owners
from .parts import Part, edited_owners, survey
from .rebuild import Rebuild
from .root import ready_root

# What to do about hand edits to rooms that are not locked.
Edits = Literal["REFUSE", "LOCK", "DISCARD"]


class Generation:
    """Raises `GenerationError`. It holds data-blocks, so drop it on undo."""

    def __init__(self, obj: Object, seed: int | None = None, edits: Edits = "REFUSE") -> None:
        self.obj, self._edits = obj, edits
        graph, built, parts = read_graph(obj), load_built(obj), survey(obj)
        self._parts: dict[str, Part] | None = parts
        if built:
            locked = locked_owners(graph)
            edited = [it for it in edited_owners(parts) if edits == "LOCK" or it in locked]
            if edited:
                lock(graph, {number for owner in edited for number in owner}, built, parts)
            if edits == "REFUSE" and (problem := unlocked_edits(graph, built, parts)):
                raise GenerationError([problem])
        self.snapshot = take_snapshot(obj, graph, seed)
        self.search = Search(self.snapshot.valid_spec())
        self.placed = 0

    def advance(self, seconds: float, most_steps: int | None = None) -> bool:
        """Search for about this long. True once there is nothing left but to `finish`."""
        deadline = time.perf_counter() + seconds
        for steps, placed in enumerate(self.search, 1):
            self.placed = placed
            if steps == most_steps or time.perf_counter() > deadline:
                # The artist may get a turn before the end.
                self._parts = None
                return False
        return True

    def finish(self) -> list[Diagnostic]:
        """Build the level. Returns warnings."""
        level, parts = self.search.run(), self._parts or survey(self.obj)
        return _build(self.obj, self.snapshot, level, parts, self._edits == "DISCARD")


def unlocked_edits(graph: Graph, built: Built, parts: dict[str, Part]) -> Diagnostic | None:
    locked, placed = locked_owners(graph), built.by_numbers()
    if not (owners := [owner for owner in edited_owners(parts) if owner not in locked]):
        return None
    names = {room.number: room.name for room in graph.rooms}
    shown = [
        names.get(owner[0], placed[owner].id) if len(owner) == 1 else placed[owner].id for owner in owners
    ]
    message = f"Hand edits to {listed(shown)} would be lost in a new level."
    rooms = tuple(names[number] for owner in owners for number in owner if number in names)
    return Diagnostic("hand-edits", ("rooms",), message, "Lock these rooms, or discard the edits.", rooms)


def add_built_dungeon(
    spec: Spec, level: Level | None, title: str, parent: Collection, center: Vector
) -> Object:
    """A new dungeon with this level of its spec, or with none yet."""
    obj = add_dungeon(spec, level, title, parent, center)
    ready_root(obj).location = center
    if level:
        _build(obj, take_snapshot(obj, seed=level.seed), level, {}, False)
    return obj


def _build(
    obj: Object, snapshot: Snapshot, level: Level, parts: dict[str, Part], discard: bool
) -> list[Diagnostic]:
    dungeon, spec = settings_of(obj), snapshot.valid_spec()
    rooms = {room.name: room.number for room in snapshot.graph.rooms}
    templates = {it.name: it.number for it in dungeon.templates}
    built = Built(level, rooms, templates, asdict(spec.build), digest_of(obj, spec))
    warnings = Rebuild(obj, snapshot, built, parts, discard).run()
    write_graph(obj, snapshot.graph)
    dungeon.seed, dungeon.last_room_number = level.seed, max(dungeon.last_room_number, *rooms.values())
    return warnings
