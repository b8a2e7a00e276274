"""One generation of a dungeon. Nothing in the scene changes before `finish`, so it can be dropped."""

from contextlib import nullcontext
from dataclasses import asdict, replace
from typing import Literal

from bpy.types import Collection, Object
from mathutils import Vector

from ...generator import Diagnostic, GenerationError, Level, Search, Spec
from ...generator.common.diagnostics import errors_in, listed
from ...generator.dungeon.dressing.themes import theme_problems
from ...generator.scene.nodes import ROOM_KINDS
from ..kits.loading import lay_out_kit, loaded_kit
from ..kits.pieces import pieces_in, read_pieces
from ..levels.generation import Generation
from ..sync.parts import Part, edited_owners, survey
from .digest import digest_of
from .from_spec import add_dungeon, refuse_unstorable
from .graph.from_spec import draw_recipe_graph
from .graph.mesh import read_graph, write_graph
from .graph.model import Graph
from .locks import lock, locked_owners
from .properties import dungeon_of
from .rebuild import Rebuild
from .root import ready_root
from .snapshot import DungeonSnapshot, take_snapshot
from .stored_level import StoredDungeon, load_dungeon

# What to do about hand edits to rooms that are not locked.
Edits = Literal["REFUSE", "LOCK", "DISCARD"]


class DungeonGeneration(Generation):
    """Raises `GenerationError`. If only what is copied into the rooms has changed, the layout stays."""

    def __init__(
        self, obj: Object, seed: int | None = None, edits: Edits = "REFUSE", dressing_seed: int | None = None
    ) -> None:
        self._edits = edits
        graph, built, parts = read_graph(obj), load_dungeon(obj), survey(obj)
        if built:
            locked = locked_owners(graph)
            edited = [it for it in edited_owners(parts) if edits == "LOCK" or it in locked]
            if edited:
                lock(graph, {number for owner in edited for number in owner}, built, parts)
            if edits == "REFUSE" and (problem := unlocked_edits(graph, built, parts)):
                raise GenerationError([problem])
        self.snapshot = take_snapshot(obj, graph, seed, dressing_seed)
        spec, self._layout = self.snapshot.valid_spec(), None
        if built and not any(it.is_moved for it in parts.values() if it.kind in ROOM_KINDS):
            digest = digest_of(obj, spec) if built.level.seed == spec.seed else built.digest
            self._layout = built.level if digest != built.digest and built.has_layout_of(digest) else None
        super().__init__(obj, spec.seed, None if self._layout else Search(spec), f"{len(graph.rooms)} rooms")
        self._parts = parts

    def finish(self) -> list[Diagnostic]:
        level, parts = self.search.run() if self.search else self._layout, self._parts
        assert isinstance(level, Level)
        parts = survey(self.obj) if self.was_paused else parts
        return _build(self.obj, self.snapshot, level, parts, self._edits == "DISCARD")


def unlocked_edits(graph: Graph, built: StoredDungeon, parts: dict[str, Part]) -> Diagnostic | None:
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
    """A new dungeon with this level of its spec, or with none yet. Raises `GenerationError`."""
    refuse_unstorable(spec)
    with loaded_kit(spec, parent) if spec.kit or spec.themes else nullcontext() as kit:
        if problems := kit and errors_in(theme_problems(spec, read_pieces(pieces_in(kit)).shapes)):
            raise GenerationError(replace(it, file=spec.file) for it in problems)
    obj = add_dungeon(spec, level, kit, title, parent, center)
    ready_root(obj).location = center
    if kit:
        lay_out_kit(kit, obj)
    if level:
        _build(obj, take_snapshot(obj, seed=level.seed), level, {}, False)
    return obj


def _build(
    obj: Object, snapshot: DungeonSnapshot, level: Level, parts: dict[str, Part], discard: bool
) -> list[Diagnostic]:
    dungeon, spec = dungeon_of(obj), snapshot.valid_spec()
    rooms = {room.name: room.number for room in snapshot.graph.rooms}
    templates = {it.name: it.number for it in dungeon.templates}
    dressing_seed = spec.dressing_seed if spec.themes else None
    built = StoredDungeon(level, rooms, templates, asdict(spec.build), digest_of(obj, spec), dressing_seed)
    warnings = Rebuild(obj, snapshot, built, parts, discard).run()
    if spec.recipe:
        draw_recipe_graph(obj, snapshot.graph)
    else:
        write_graph(obj, snapshot.graph)
        dungeon.recipe_graph = ""
    dungeon.seed, dungeon.last_room_number = level.seed, max(dungeon.last_room_number, *rooms.values())
    dungeon.dressing_seed = spec.dressing_seed
    return warnings
