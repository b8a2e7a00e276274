"""One generation of a dungeon. Nothing in the scene changes before `build`, so it can be dropped."""

from collections.abc import Container
from dataclasses import asdict, replace
from typing import Any

from bpy.types import Collection, Object
from mathutils import Vector

from ....generator import Diagnostic, GenerationError, Level, Spec
from ....generator.common.diagnostics import errors_in, listed
from ....generator.common.steps import Stepwise
from ....generator.dungeon.clearance import has_door_behind_props
from ....generator.dungeon.dressing.themes import theme_problems
from ....generator.dungeon.editing.pinning import pinned_size, varied_heights
from ....generator.scene.nodes import ROOM_KINDS
from ...common.fields import set_if_changed
from ...common.units import scene_unit
from ...kits.loading import lay_out_kit, load_kit
from ...kits.pieces import pieces_in, read_pieces
from ...levels.generation import Edits, Generation
from ...levels.status import Inspection
from ...sync.art.sources import blocks_behind
from ...sync.edits.survey import Survey, survey
from ...sync.records import Numbers
from ...work.additions import undone
from ...work.errands import Work
from ...work.searching import Question
from ..dressing.groups import used_groups
from ..from_spec import add_dungeon, refuse_unstorable
from ..graph.from_spec import draw_recipe_graph, template_numbers
from ..graph.mesh import read_graph, write_graph
from ..graph.model import Graph
from ..locks import lock, locked_owners
from ..properties import dungeon_of
from ..root import ready_root, root_of
from ..snapshot import DungeonSnapshot, take_snapshot
from ..templates.new_floor_meshes import templates_parent
from .digest import digest_of, is_up_to_date
from .rebuild import rebuild
from .stored_level import StoredDungeon, load_dungeon


class DungeonGeneration(Generation):
    """The making of a dungeon's level. Get one from `begin_dungeon`."""

    def __init__(
        self,
        obj: Object,
        snapshot: DungeonSnapshot,
        found: Survey,
        *,
        layout: Level | None,
        earlier: Level | None,
        discards: bool,
        is_patched: bool,
    ) -> None:
        spec = snapshot.valid_spec()
        question = None if layout else Question(spec, f"{len(snapshot.graph.rooms)} rooms", earlier)
        super().__init__(obj, spec.seed, question, layout)
        self.snapshot, self._survey, self._discards, self._is_patched = snapshot, found, discards, is_patched

    def inspect(self) -> Inspection:
        return inspection_of(self.obj, self.snapshot)

    def build(self) -> Work[list[Diagnostic]]:
        return build_level.steps(
            self.obj, self.snapshot, self.level, self._survey, self._discards, is_patched=self._is_patched
        )


@Stepwise
def begin_dungeon(
    obj: Object,
    seed: int | None = None,
    edits: Edits = "REFUSE",
    dressing_seed: int | None = None,
    keep: Level | bool = False,
) -> Work[DungeonGeneration]:
    """Reads a dungeon for a generation. If only what is copied into the rooms has changed, the layout stays.

    A prop that now stands in a door's way does change it. It can `keep` a level, or with True the stored one.
    Raises `GenerationError`.
    """
    yield "Reading the dungeon"
    graph = read_graph(obj)
    yield None
    built = load_dungeon(obj)
    found = yield from survey.steps(dungeon_of(obj), root_of(obj))
    if built:
        locked = locked_owners(graph)
        if edited := [it for it in _edited_owners(found) if edits == "LOCK" or it in locked]:
            lock(graph, {number for owner in edited for number in owner}, built, found)
        if edits == "REFUSE" and (problem := unlocked_edits(graph, built, found)):
            raise GenerationError([problem])
    snapshot = yield from take_snapshot.steps(obj, graph, seed, dressing_seed)
    spec, layout = snapshot.valid_spec(), None
    has_moved_rooms = any(it.is_moved for it in found.records.values() if it.key.kind in ROOM_KINDS)
    earlier = keep if isinstance(keep, Level) else None
    if (
        not earlier
        and built
        and not has_moved_rooms
        and built.has_layout_of(digest := digest_of(obj, snapshot))
    ):
        is_wanted = keep or not is_up_to_date(built, digest, obj, snapshot)
        layout = built.level if is_wanted and not has_door_behind_props(spec, built.level) else None
    if keep is True and built and built.level.seed == spec.seed and _is_steered_alike(built, snapshot):
        earlier = kept_level(obj, built, snapshot.graph)
    is_patched = bool(built and built.is_patched) if layout else bool(earlier)
    return DungeonGeneration(
        obj,
        snapshot,
        found,
        layout=layout,
        earlier=earlier,
        discards=edits == "DISCARD",
        is_patched=is_patched,
    )


def inspection_of(obj: Object, snapshot: DungeonSnapshot) -> Inspection:
    """What a snapshot says about a dungeon and its stored level."""
    dungeon, built = dungeon_of(obj), load_dungeon(obj)
    objects = [obj, *(it.floor for it in dungeon.templates if it.floor), *snapshot.library.states]
    watched = [block for it in objects for block in blocks_behind(it)]
    digest = digest_of(obj, snapshot) if snapshot.spec else ""
    is_current = bool(built and snapshot.spec and is_up_to_date(built, digest, obj, snapshot))
    groups = [it for group in used_groups(dungeon).values() for it in (group, *group.all_objects)]
    return Inspection(
        snapshot.spec,
        [*snapshot.problems, *(built.warnings if built and is_current else ())],
        digest,
        not is_current,
        [*watched, *groups, dungeon.kit, *(it.collection for it in dungeon.templates)],
        snapshot.floors,
    )


def kept_level(obj: Object, built: StoredDungeon, graph: Graph) -> Level:
    """The stored level, with the names that its rooms and templates have now."""
    templates = {it.number: it.name for it in dungeon_of(obj).templates}
    return built.renamed({it.number: it.name for it in graph.rooms}, templates)


def _steering_of(snapshot: DungeonSnapshot) -> dict[str, Any]:
    layout, rooms = snapshot.valid_spec().layout, snapshot.graph.rooms
    sketch = {str(it.number): list(it.position) for it in rooms} if layout.follow_sketch else {}
    return {
        key: getattr(layout, key) for key in ("compactness", "follow_sketch", "height_variation")
    } | sketch


def _is_steered_alike(built: StoredDungeon, snapshot: DungeonSnapshot) -> bool:
    """Any level is valid under other steering, so keeping it would leave that change with no effect."""
    return all(built.steering.get(key, it) == it for key, it in _steering_of(snapshot).items())


def _edited_owners(found: Survey) -> list[Numbers]:
    return list(dict.fromkeys(it.key.rooms for it in found.records.values() if it.is_edited))


def unlocked_edits(graph: Graph, built: StoredDungeon, found: Survey) -> Diagnostic | None:
    """An error that names the rooms which have hand edits and are not locked, if there are any."""
    locked, placed = locked_owners(graph), built.by_numbers()
    if not (owners := [owner for owner in _edited_owners(found) if owner not in locked]):
        return None
    names = {room.number: room.name for room in graph.rooms}
    shown = [
        names.get(owner[0], placed[owner].id) if len(owner) == 1 else placed[owner].id for owner in owners
    ]
    message = f"Hand edits to {listed(shown)} would be lost in a new level."
    rooms = tuple(names[number] for owner in owners for number in owner if number in names)
    return Diagnostic("hand-edits", ("rooms",), message, "Lock these rooms, or discard the edits.", rooms)


@Stepwise
def add_built_dungeon(
    spec: Spec, level: Level | None, title: str, parent: Collection, center: Vector
) -> Work[Object]:
    """A new dungeon with this level of its spec, or with none yet. Raises `GenerationError`."""
    yield from refuse_unstorable(spec)
    kit = None
    if spec.kit or spec.themes or spec.pieces:
        with undone(only_on_failure=True):
            kit = yield from load_kit.steps(spec, parent, scene_unit())
            pieces = yield from read_pieces.steps(pieces_in(kit), scene_unit())
            if problems := errors_in(theme_problems(spec, pieces.shapes)):
                raise GenerationError(replace(it, file=spec.file) for it in problems)
    yield "Adding the dungeon"
    obj = yield from add_dungeon(spec, level, kit, title, parent, center)
    ready_root(obj).location = center
    if kit:
        yield from lay_out_kit(kit, obj, templates_parent(obj).location)
    if level:
        snapshot = yield from take_snapshot.steps(obj, seed=level.seed)
        yield from build_level.steps(obj, snapshot, level, Survey())
    return obj


@Stepwise
def build_level(
    obj: Object,
    snapshot: DungeonSnapshot,
    level: Level,
    found: Survey,
    discard: bool = False,
    *,
    only: Container[str] | None = None,
    is_patched: bool = False,
) -> Work[list[Diagnostic]]:
    """Builds a level or `only` some rooms, and stores it with the snapshot's graph. Returns warnings."""
    dungeon, spec = dungeon_of(obj), snapshot.valid_spec()
    rooms = {room.name: room.number for room in snapshot.graph.rooms}
    ranged = {name for name, it in spec.templates.items() if it.max_size}
    built = StoredDungeon(
        level,
        rooms,
        template_numbers(dungeon),
        # Lights shape no mesh.
        {key: it for key, it in asdict(spec.build).items() if key != "lights"},
        digest_of(obj, snapshot),
        spec.dressing_seed if spec.themes or spec.spawns or snapshot.fixtures.templates_with_props else None,
        {it.id: size for it in level.rooms if it.template in ranged and (size := pinned_size(spec, it))},
        _steering_of(snapshot),
        is_patched,
        {it.id: own for it in level.rooms if not it.connects and (own := varied_heights(spec, it))},
    )
    warnings = yield from rebuild(obj, snapshot, built, found, discard, only)
    yield None
    if spec.recipe:
        draw_recipe_graph(obj, snapshot.graph)
    else:
        write_graph(obj, snapshot.graph)
        set_if_changed(dungeon, recipe_graph="")
    last_number = max(dungeon.last_room_number, *rooms.values())
    set_if_changed(dungeon, seed=level.seed, dressing_seed=spec.dressing_seed, last_room_number=last_number)
    return warnings
