"""What can be asked of a dungeon and of a fill alike. All of it may raise `GenerationError`."""

from bpy.types import Object

from ...generator import Diagnostic, GridLevel, GridSpec, Level, Spec
from ...generator.dungeon.spec import Build
from ...generator.scene.nodes import ROOM_KINDS
from ..dungeon.digest import digest_of
from ..dungeon.generation import DungeonGeneration, unlocked_edits
from ..dungeon.snapshot import DungeonSnapshot, take_snapshot
from ..dungeon.stored_level import load_dungeon
from ..fill.generation import FillGeneration
from ..fill.snapshot import FillSnapshot, take_fill_snapshot
from ..fill.stored_level import digests_of, level_of_volume, load_fill
from ..sync.parts import survey
from .finding import is_fill, root_of


def snapshot_of(maker: Object) -> DungeonSnapshot | FillSnapshot:
    return take_fill_snapshot(maker) if is_fill(maker) else take_snapshot(maker)


def stated_spec(maker: Object) -> Spec | GridSpec:
    """A fill's names its kit, and does not list the modules."""
    spec = (snapshot := snapshot_of(maker)).valid_spec()
    return (snapshot.stated if isinstance(snapshot, FillSnapshot) else None) or spec


def stored_level(maker: Object) -> tuple[Spec | GridSpec, Level | GridLevel]:
    if not is_fill(maker):
        built = load_dungeon(maker)
        assert built
        return Spec(build=Build(cell_size=built.cell)), built.level
    snapshot = take_fill_snapshot(maker)
    return snapshot.valid_spec(), level_of_volume(load_fill(maker), digests_of(maker, snapshot))


def brought_up_to_date(
    maker: Object, seed: int | None
) -> tuple[Spec | GridSpec, Level | GridLevel, list[Diagnostic]]:
    """The saved level with its hand edits, unless the seed or what it is made from has changed."""
    return _fill_up_to_date(maker, seed) if is_fill(maker) else _dungeon_up_to_date(maker, seed)


def _fill_up_to_date(fill: Object, seed: int | None) -> tuple[GridSpec, GridLevel, list[Diagnostic]]:
    generation, filled = FillGeneration(fill, seed), load_fill(fill)
    snapshot, digests = generation.snapshot, generation.digests
    warnings = [*snapshot.problems, *(generation.search.warnings if generation.search else ())]
    if not (filled and filled.is_current(digests, snapshot.pins)):
        warnings += generation.finish()
        filled = load_fill(fill)
    assert filled
    return snapshot.valid_spec(), filled.level, warnings


def _dungeon_up_to_date(graph: Object, seed: int | None) -> tuple[Spec, Level, list[Diagnostic]]:
    snapshot, built = take_snapshot(graph, seed=seed), load_dungeon(graph)
    spec, warnings = snapshot.valid_spec(), snapshot.problems
    root, parts = root_of(graph), survey(graph)
    needed = [root, *(part.obj for part in parts.values() if part.kind in ROOM_KINDS)]
    is_whole = all(obj and obj.users_collection for obj in needed)
    if not (built and is_whole and built.digest == digest_of(graph, spec)):
        if built and (edits := unlocked_edits(snapshot.graph, built, parts)):
            message = edits.message.replace("would be lost in a new level", "are not in the new level")
            warnings.append(Diagnostic(edits.code, (), message, "Lock these rooms.", severity="warning"))
        warnings += DungeonGeneration(graph, seed, "DISCARD").finish()
        built = load_dungeon(graph)
    assert built
    return spec, built.level, warnings
