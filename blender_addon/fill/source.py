"""A fill, as a level source."""

from collections.abc import Mapping
from dataclasses import replace

import bpy
from bpy.types import Collection, Context, Object
from mathutils import Vector

from ...generator import Diagnostic, GridLevel, GridSpec
from ...generator.common.arrays import Floats
from ...generator.common.steps import Steps
from ...generator.grid.modules.deriving import overridden
from ...generator.grid.pinning import pinned_whole
from ...generator.guessing.kits import guessed_cell_size
from ...generator.kits.patterns import matching
from ...generator.scene.summary import LevelSummary
from ..common.hierarchy import descendants, lineage
from ..common.marks import Marks
from ..kits.pieces import families, module_settings, pieces_in, read_pieces
from ..levels.generation import Edits, out_of_date
from ..levels.source import BuiltLevel, LevelSource
from ..levels.status import Inspection, Status
from ..ui import view
from ..work.errands import Work
from .active import active_fill, is_fill
from .building.generation import FillGeneration, begin_fill, freshen, inspection_of
from .building.rebuild import rebuild
from .building.stored_level import StoredFill, digests_of, level_of_volume, load_fill, steering_of
from .constraints import enabled_constraints
from .from_spec import add_fill, copy_grid_settings
from .modules.shown import choose_module, shown_module
from .overlay import fill_marks
from .pins.locating import modules_in
from .properties import fill_of
from .scatter import scatter_data
from .snapshot import take_fill_snapshot


class FillSource(LevelSource):
    """A volume with its kit, its constraints and its pins."""

    noun, icon, spec_type, has_rooms = "fill", "MESH_GRID", GridSpec, False
    recognizes = staticmethod(is_fill)

    @classmethod
    def from_spec(
        cls, spec: GridSpec, level: GridLevel | None, title: str, parent: Collection, place: Vector
    ) -> Work[LevelSource]:
        obj = yield from add_fill.steps(spec, title, parent, place)
        if level:
            snapshot = yield from take_fill_snapshot.steps(obj, level.seed)
            snapshot.valid_spec()
            yield from rebuild(
                obj,
                snapshot,
                StoredFill(level, digests_of(obj, snapshot), steering=steering_of(snapshot.valid_spec())),
            )
        return cls(obj)

    @property
    def root(self) -> Object:
        return self.obj

    def owns(self, obj: Object) -> bool:
        return self.obj in lineage(obj)

    def copied_objects(self) -> list[Object]:
        used = {tile.module for tile in self._stored().level.tiles}
        pieces, rules = modules_in(self.settings.kit), scatter_data(fill_of(self.obj)).values()
        used.update(matching((it for rule in rules for it in rule["pieces"]), pieces))
        modules = {name: it for name, it in pieces.items() if name in used}
        return [it.obj for family in families(modules).values() for it in family]

    def inspect(self, may_rebuild: bool = False) -> Work[Inspection]:
        snapshot = yield from take_fill_snapshot.steps(self.obj)
        if may_rebuild and snapshot.spec and bpy.context.mode == "OBJECT":
            yield from freshen(self.obj, snapshot)
        return inspection_of(self.obj, snapshot)

    def stated_spec(self) -> tuple[GridSpec, list[str]]:
        snapshot = take_fill_snapshot(self.obj)
        snapshot.valid_spec()
        assert snapshot.stated
        return snapshot.stated, []

    def is_patched(self) -> bool:
        return bool((filled := load_fill(self.obj)) and filled.is_patched)

    def pinned_spec(self, stated: GridSpec) -> GridSpec:
        snapshot, filled = take_fill_snapshot(self.obj), self._stored()
        if not filled.is_solution(digests_of(self.obj, snapshot), snapshot.pins):
            raise out_of_date()
        return pinned_whole(stated, snapshot.valid_spec(), filled.level)

    def copy_settings(self, spec: GridSpec) -> None:
        copy_grid_settings(spec, fill_of(self.obj))

    def with_piece_settings(self, spec: GridSpec) -> GridSpec:
        pieces = modules_in(self.settings.kit)
        props = set(matching((it for rule in spec.scatter.values() for it in rule.pieces), pieces))
        own = {
            name: overridden(module_settings(piece), spec.module(name))
            for name, piece in pieces.items()
            if name not in props
        }
        return replace(spec, modules={**spec.modules, **own})

    def start(
        self, seed: int | None = None, edits: Edits = "REFUSE", redress: bool = False, keeps: bool = False
    ) -> Work[FillGeneration]:
        # A fill never asks about hand edits: an edited module is a pin.
        return begin_fill.steps(self.obj, seed, keep=keeps)

    def bring_up_to_date(self, seed: int | None, keep: GridLevel | None = None) -> BuiltLevel:
        generation = begin_fill(self.obj, seed, keep=keep or self.is_patched())
        warnings = list(generation.snapshot.problems)
        if keep or generation.inspect().is_out_of_date:
            met = generation.finish()
            warnings += (*generation.warnings, *met)
        elif generation.question:
            warnings += generation.question.search().warnings
        return BuiltLevel(
            generation.snapshot.valid_spec(), self._stored().level, list(dict.fromkeys(warnings))
        )

    def stored_level(self) -> BuiltLevel:
        snapshot = take_fill_snapshot(self.obj)
        return BuiltLevel(
            snapshot.valid_spec(), level_of_volume(self._stored(), digests_of(self.obj, snapshot))
        )

    def summary(self) -> Steps[tuple[LevelSummary, Mapping[str, Floats]]]:
        yield
        return LevelSummary(self._stored().level.seed, self.settings.player.stated()), {}

    def kit_corner(self) -> Vector:
        return self.obj.location.copy()

    def replace_pieces(self, heirs: Mapping[Object, Object]) -> None:
        meshes = {piece.data: heir.data for piece, heir in heirs.items() if piece.type == heir.type == "MESH"}
        generated = {it.object for it in self.settings.parts}
        for pin in (it for it in self.obj.children if it.data in meshes and it not in generated):
            pin.data = meshes[pin.data]

    def measure_cell(self) -> float | None:
        fill = fill_of(self.obj)
        if size := guessed_cell_size("fill", read_pieces(pieces_in(fill.kit), self.unit).shapes):
            fill.cell_size = size
        return size

    def take_first_kit(self) -> float | None:
        # Unlike a dungeon, it has no floors that were drawn for its present cell.
        return self.measure_cell()

    def marks(self, context: Context, status: Status) -> Marks | None:
        if self.obj != active_fill(context):
            return None
        shown = shown_module(context, self.obj)
        return fill_marks(self.obj, shown.name if shown else None, status)

    def show_problem(self, context: Context, problem: Diagnostic) -> None:
        obj, fill, (table, entry, *_) = self.obj, fill_of(self.obj), (*problem.subject, "", "")
        enabled = enabled_constraints(fill)
        if table == "constraints" and isinstance(entry, int) and entry < len(enabled):
            fill.active_constraint = list(fill.constraints).index(enabled[entry])
        if table == "modules" and (piece := modules_in(fill.kit).get(str(entry))):
            choose_module(context, obj, piece)
            view.frame(context, [piece], least_size=4 * fill.cell_size, tilt=view.TILT)
        elif problem.cells:
            view.frame(context, [obj, *descendants(obj)], least_size=16 * fill.cell_size, tilt=view.TILT)

    def _stored(self) -> StoredFill:
        filled = load_fill(self.obj)
        assert filled
        return filled
