"""Gives a dungeon its new level: describes that around the hand edits of locked rooms, and reconciles."""

from collections.abc import Container, Sequence
from dataclasses import replace

from bpy.types import Object

from ....generator import Diagnostic
from ....generator.common.plane import is_mirrored
from ....generator.dungeon.blockout.floor_plan import Outline
from ....generator.dungeon.description import describe_dungeon
from ....generator.dungeon.dressing.rooms import Spot
from ....generator.scene.nodes import ROOM_KINDS, TRANSFORM, warnings_of
from ...common.hierarchy import MIRROR, children_by_parent, local_matrix
from ...sync.clearing import set_aside_warning
from ...sync.edits.survey import Survey
from ...sync.matching import Policy
from ...sync.reconcile import Reconciler
from ...sync.records import Numbers, Record
from ...sync.wanted import wanted_objects
from ...work.errands import Signal, Work, errand
from ..isolation import isolate
from ..locks import locked_owners
from ..properties import dungeon_of
from ..root import ready_root
from ..snapshot import DungeonSnapshot
from . import edited_meshes
from .parted_rooms import parted_rooms
from .stored_level import StoredDungeon, load_dungeon, store_dungeon

# Their meshes are built to fit their room.
_FITTED_KINDS = (*ROOM_KINDS, "upper_floor", "stairs", "ladder", "railing", "collider", "frame", "support")


def rebuild(
    graph: Object,
    snapshot: DungeonSnapshot,
    built: StoredDungeon,
    survey: Survey,
    discard: bool,
    only: Container[str] | None,
) -> Work[list[Diagnostic]]:
    """Builds the level in the scene, or `only` the rooms that were surveyed, and stores it. Returns warnings.

    Hand edits to rooms that are not locked are dropped if `discard`, and else handed to the artist.
    """
    dungeon, locked = dungeon_of(graph), locked_owners(snapshot.graph)
    kept_meshes, warnings = _kept_meshes(before := load_dungeon(graph), built, survey, locked)
    rooms = {numbers: room.id for numbers, room in built.by_numbers().items() if numbers in locked}
    edited = {
        (rooms[key.rooms], Spot(key.label, key.at, key.floor))
        for key, record in survey.records.items()
        if record.is_edited and key.rooms in rooms
    }
    nodes = yield from errand(
        "Designing the rooms",
        describe_dungeon,
        snapshot.valid_spec(),
        built.level,
        snapshot.pieces.shapes,
        snapshot.fixtures,
        kept_meshes,
        edited,
        only,
    )
    was_mirrored = {it.obj: _is_mirrored(it) for it in survey.records.values() if it.key.kind in ROOM_KINDS}

    def policy_of(record: Record) -> Policy:
        return Policy.KEEP if record.key.rooms in locked else Policy.DISCARD if discard else Policy.SET_ASIDE

    yield "Building the rooms"
    wanted = yield from wanted_objects.steps(nodes, snapshot.library, built.rooms)
    reconciler = Reconciler(dungeon, wanted, snapshot.library, survey, policy_of)
    yield from reconciler.prepare()
    yield Signal.COMMIT
    records, set_aside = yield from reconciler.apply(root := ready_root(graph))
    if flipped := [
        it.obj for it in records.values() if it.obj and was_mirrored.get(it.obj) == (not _is_mirrored(it))
    ]:
        _mirror_children(flipped, {it.obj for it in records.values()})
    warnings += (shortfalls := warnings_of(nodes))
    if before and only is not None:
        others = {it.connects or (it.id,) for it in built.level.rooms if it.id not in only}
        shortfalls = [*(it for it in before.warnings if it.rooms in others), *shortfalls]
    store_dungeon(
        graph, replace(built, shortfalls=[(it.subject, it.message, it.fix, it.rooms) for it in shortfalls])
    )
    yield None
    warnings += parted_rooms(records.values(), built, snapshot.valid_spec().player)
    if dungeon.isolate_floor:
        isolate(root, dungeon.shown_floor)
    return [*dict.fromkeys(warnings), *set_aside_warning(set_aside, "Parent to a room what you still need.")]


def _kept_meshes(
    before: StoredDungeon | None, built: StoredDungeon, survey: Survey, locked: set[Numbers]
) -> tuple[dict[str, Sequence[Outline]], list[Diagnostic]]:
    """The outlines among which each kept room's mesh was built, and warnings of meshes that no longer fit."""
    kept: dict[str, Sequence[Outline]] = {}
    warnings: list[Diagnostic] = []
    old_rooms, new_rooms = before.by_numbers() if before else {}, built.by_numbers()
    for record in survey.records.values():
        kind, owner, above = record.key.kind, record.key.rooms, record.key.floor
        is_kept = record.is_reshaped and kind in _FITTED_KINDS and owner in locked
        if not (is_kept and before and owner in new_rooms):
            continue
        room, now = new_rooms[owner], edited_meshes.surroundings_of(built, new_rooms[owner], above)
        then = record.surroundings = record.surroundings or edited_meshes.surroundings_of(
            before, old_rooms[owner], above
        )
        if kind not in (*ROOM_KINDS, "upper_floor"):
            now["doors"] = then["doors"]
        warnings += edited_meshes.misfits(then, now, room)
        if kind in ROOM_KINDS and (around := edited_meshes.outlines_around(then, now, room)):
            kept[room.id] = around
    return kept, warnings


def _is_mirrored(record: Record) -> bool:
    return is_mirrored(record.extras.get(TRANSFORM, "identity"))


def _mirror_children(rooms: Sequence[Object], generated: set[Object | None]) -> None:
    """Keeps the artist's objects on the same spot of a floor that is now mirrored, without mirroring them."""
    children = children_by_parent()
    for child in (child for room in rooms for child in children.get(room, ()) if child not in generated):
        place = MIRROR @ local_matrix(child) @ MIRROR
        child.matrix_parent_inverse = place @ child.matrix_basis.inverted_safe()
