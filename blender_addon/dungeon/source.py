"""A dungeon, as a level source."""

from collections.abc import Mapping
from typing import Any

from bpy.types import Collection, Context, Object
from mathutils import Vector

from ...generator import Diagnostic, Level, Spec
from ...generator.common.arrays import Floats
from ...generator.common.steps import Steps, finished
from ...generator.dungeon.description import summarize_dungeon
from ...generator.dungeon.editing.pinning import holds_pins, pinned_whole
from ...generator.dungeon.recipes.graphs import with_graph
from ...generator.dungeon.spec import Build
from ...generator.export.gltf.tree import steady
from ...generator.guessing.kits import guessed_cell_size
from ...generator.scene.nodes import ROOM_KINDS
from ...generator.scene.summary import LevelSummary
from ..common.hierarchy import lineage
from ..common.marks import Marks
from ..kits.pieces import families, pieces_in, read_pieces
from ..levels.generation import Edits, out_of_date, rerolled
from ..levels.source import BuiltLevel, LevelSource
from ..levels.status import Inspection, Status
from ..sync.edits.survey import locate, survey
from ..sync.records import room_key
from ..ui import view
from ..work.errands import Work
from .active import graph_of
from .assets import fixture_objects, props_by_template
from .building.digest import digest_of, is_up_to_date
from .building.generation import (
    DungeonGeneration,
    add_built_dungeon,
    begin_dungeon,
    inspection_of,
    unlocked_edits,
)
from .building.stored_level import StoredDungeon, load_dungeon
from .dressing.themes import used_pieces
from .from_spec import copy_settings
from .graph.mesh import write_graph
from .graph.selection import choose_rooms, selection_in
from .overlay import marks_of
from .properties import dungeon_of
from .root import is_dungeon, root_of
from .shaping.pointing import view_of
from .shaping.preview import mark_selection
from .snapshot import take_snapshot
from .spawns.data import spawn_entries
from .templates.new_floor_meshes import templates_parent


class DungeonSource(LevelSource):
    """A graph of rooms with its templates and themes."""

    noun, icon, spec_type, has_rooms = "dungeon", "MOD_BUILD", Spec, True
    recognizes = staticmethod(is_dungeon)

    @classmethod
    def from_spec(
        cls, spec: Spec, level: Level | None, title: str, parent: Collection, place: Vector
    ) -> Work[LevelSource]:
        return cls((yield from add_built_dungeon.steps(spec, level, title, parent, place)))

    @property
    def root(self) -> Object | None:
        return root_of(self.obj)

    def owns(self, obj: Object) -> bool:
        return not {self.obj, self.root, dungeon_of(self.obj).shelf, *self.inputs()}.isdisjoint(lineage(obj))

    def inputs(self) -> list[Object]:
        return [it.floor for it in dungeon_of(self.obj).templates if it.floor]

    def copied_objects(self) -> list[Object]:
        dungeon = dungeon_of(self.obj)
        tables = families(used_pieces(dungeon)), props_by_template(dungeon), fixture_objects(dungeon)
        return [it.obj for table in tables for family in table.values() for it in family]

    def inspect(self, may_rebuild: bool = False) -> Work[Inspection]:
        snapshot = yield from take_snapshot.steps(self.obj)
        if not snapshot.graph.is_stored:
            write_graph(self.obj, snapshot.graph)
        return inspection_of(self.obj, snapshot)

    def stated_spec(self) -> tuple[Spec, list[str]]:
        spec, dungeon = take_snapshot(self.obj).valid_spec(), dungeon_of(self.obj)
        has_art = bool(props_by_template(dungeon)) or any(fixture_objects(dungeon).values())
        return spec, [
            "A spec holds no props, doors or meshes. Build from the .blend file for those"
        ] * has_art

    def is_patched(self) -> bool:
        return bool((built := load_dungeon(self.obj)) and built.is_patched)

    def pinned_spec(self, stated: Spec) -> Spec:
        built, snapshot = self._stored(), take_snapshot(self.obj)
        if not (built.has_layout_of(digest_of(self.obj, snapshot)) and holds_pins(stated, built.level)):
            raise out_of_date()
        return pinned_whole(with_graph(stated, built.level.seed), built.level)

    def copy_settings(self, spec: Spec) -> None:
        copy_settings(spec, self.obj)
        for template in (it for it in dungeon_of(self.obj).templates if it.name in spec.templates):
            stated = spec.templates[template.name]
            template.weight, template.max_count = stated.weight, stated.max_count or 0
            template.min_count, template.furnish = stated.min_count, stated.furnish

    def start(
        self, seed: int | None = None, edits: Edits = "REFUSE", redress: bool = False, keeps: bool = False
    ) -> Work[DungeonGeneration]:
        dressing_seed = rerolled(dungeon_of(self.obj).dressing_seed) if redress else None
        return begin_dungeon.steps(self.obj, seed, edits, dressing_seed, keeps or redress)

    def bring_up_to_date(self, seed: int | None, keep: Level | None = None) -> BuiltLevel:
        snapshot, built, root = take_snapshot(self.obj, seed=seed), load_dungeon(self.obj), self.root
        spec, warnings, found = snapshot.valid_spec(), snapshot.problems, survey(self.settings, root)
        has_rooms = all(it.place for it in found.records.values() if it.key.kind in ROOM_KINDS)
        if keep or not (
            built
            and root
            and root.users_collection
            and has_rooms
            and is_up_to_date(built, digest_of(self.obj, snapshot), self.obj, snapshot)
        ):
            if built and (edits := unlocked_edits(snapshot.graph, built, found)):
                message = edits.message.replace("would be lost in a new level", "are not in the new level")
                warnings.append(Diagnostic(edits.code, (), message, "Lock these rooms.", severity="warning"))
            warnings += begin_dungeon(self.obj, seed, "DISCARD", keep=keep or self.is_patched()).finish()
        built = self._stored()
        return BuiltLevel(spec, built.level, list(dict.fromkeys((*warnings, *built.warnings))))

    def stored_level(self) -> BuiltLevel:
        built, spec = self._stored(), None
        # Its plan shows the spawners too, if the rules are still those that made them.
        if dungeon_of(self.obj).spawns and not (inspection := finished(self.inspect())).is_out_of_date:
            spec = inspection.spec
        return BuiltLevel(spec or Spec(build=Build(cell_size=built.cell)), built.level, built.warnings)

    def summary(self) -> Steps[tuple[LevelSummary, Mapping[str, Floats]]]:
        built, records = self._stored(), (yield from locate.steps(self.settings, self.root)).records
        rooms = {room.id: records.get(room_key(numbers)) for numbers, room in built.by_numbers().items()}
        places = {name: steady(record.placed) for name, record in rooms.items() if record}
        yield
        return summarize_dungeon(built.level, Build(**built.build), self.settings.player.stated()), places

    def kit_corner(self) -> Vector:
        return templates_parent(self.obj).location.copy()

    def replace_pieces(self, heirs: Mapping[Object, Object]) -> None:
        dungeon = dungeon_of(self.obj)
        entries: list[Any] = [it for theme in dungeon.themes for it in theme.pieces]
        for entry in entries + spawn_entries(dungeon):
            if entry.piece and entry.piece in heirs:
                entry.piece = heirs[entry.piece]

    def measure_cell(self) -> float | None:
        if size := guessed_cell_size("dungeon", read_pieces(pieces_in(self.settings.kit), self.unit).shapes):
            dungeon_of(self.obj).cell_size = size
        return size

    def marks(self, context: Context, status: Status) -> Marks:
        marks = marks_of(self.obj, selection_in(context, self.obj, graph_of(self.obj)), status)
        if view.is_shaping(context) and not status.is_dragged and (level := view_of(self.obj)):
            mark_selection(marks, level, context)
        return marks

    def show_problem(self, context: Context, problem: Diagnostic) -> None:
        dungeon = dungeon_of(self.obj)
        indices = [index for index, it in enumerate(dungeon.templates) if it.name in problem.templates]
        if indices:
            dungeon.active_template = indices[0]
        floor = dungeon.templates[indices[0]].floor if indices else None
        if problem.rooms:
            choose_rooms(context, self.obj, problem.rooms)
        elif floor and floor.visible_get():
            view.select_only(context, [floor])
            view.frame(context, [floor], least_size=16 * dungeon.cell_size)

    def _stored(self) -> StoredDungeon:
        built = load_dungeon(self.obj)
        assert built
        return built
