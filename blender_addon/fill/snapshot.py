"""The spec that a fill in the scene stands for. Taking it changes nothing in the scene."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ...generator import Diagnostic, GenerationError, GridSpec, parse
from ...generator.common.diagnostics import errors_in, listed, quote
from ...generator.common.steps import Steps, Stepwise
from ...generator.grid.cells import kit_frame
from ...generator.grid.checks.spec import grid_problems
from ...generator.grid.constraint_spec import PinRule
from ...generator.grid.level import CellForm
from ...generator.grid.modules.deriving import Derived, ShownFace, derive_modules
from ...generator.grid.scattering import scattered_pieces
from ...generator.grid.spec import Sample, size_of
from ...generator.scene.nodes import KIND, MODULE
from ...generator.schema.grid_values import DrawingKind, LegendEntry
from ...generator.schema.values import Place, Rejected, keys_of
from ..common.hierarchy import descendants, lineage, world_matrix
from ..kits.loading import kit_warnings
from ..kits.pieces import STAND_IN, Pieces, read_pieces
from ..levels.properties import unit_of, unit_warnings
from ..sync.edits.survey import Survey, survey
from ..work.errands import Work, errand
from .constraints import constraint_data, enabled_constraints
from .drawings import Legend
from .fields.data import Ruler, fields_data
from .pins.locating import Locator, PlacedModule, copies_among, modules_in
from .properties import Fill, fill_of
from .scatter import scatter_data
from .volume import grid_data

Data = dict[str, Any]

_MOST_KITS_REMEMBERED = 8
_derived: dict[str, Derived] = {}


@dataclass
class FillSnapshot:
    """A fill as it was read from the scene. There is no `spec` if `problems` has an error.

    `stated` names the kit, and `spec` has its modules. `corner` is where the grid stands in the fill. The
    `survey` leaves out the modules that have become pins.
    """

    survey: Survey
    pieces: Pieces = field(default_factory=Pieces)
    problems: list[Diagnostic] = field(default_factory=list)
    corner: Matrix = field(default_factory=Matrix)
    faces: dict[str, list[ShownFace]] = field(default_factory=dict)
    pins: list[PlacedModule] = field(default_factory=list)
    locator: Locator | None = None
    stated: GridSpec | None = None
    spec: GridSpec | None = None
    unpinned: GridSpec | None = None

    def valid_spec(self) -> GridSpec:
        """Its spec. Raises `GenerationError` if it has none."""
        if not self.spec:
            raise GenerationError(self.problems)
        return self.spec


@Stepwise
def take_fill_snapshot(obj: Object, seed: int | None = None) -> Work[FillSnapshot]:
    """Reads a fill. A seed that is given takes the place of its own."""
    fill, (found, warnings) = fill_of(obj), (yield from survey_fill.steps(obj))
    snapshot = FillSnapshot(found, problems=[*unit_warnings(obj), *kit_warnings(fill.kit), *warnings])
    try:
        modules = modules_in(fill.kit)
        snapshot.pieces = pieces = yield from read_pieces.steps(modules, unit_of(obj))
        stated = _stated(obj, snapshot, fill.seed if seed is None else seed)
        legend = Legend(dict(stated.legend))
        if fill.kit and fill.rules != "sockets":
            sample = _sample(fill, stated, snapshot, modules, legend)
            stated = replace(stated, sample=sample, legend=dict(legend.pieces))
        snapshot.stated = spec = stated
        if fill.kit:
            derived = yield from _derive(stated, pieces)
            snapshot.problems += derived.problems
            snapshot.faces, spec = (
                derived.faces,
                replace(stated, kit=None, modules=derived.spec.modules, sockets=derived.spec.sockets),
            )
        snapshot.unpinned = spec
        grid = world_matrix(obj) @ (found.root_pivot or Matrix()) @ snapshot.corner
        snapshot.locator = Locator(spec, pieces, kit_frame(stated), grid)
        props = scattered_pieces(stated, pieces.shapes).difference(spec.modules)
        # A pin would make one window of an endless grid differ from the others.
        if not spec.grid.endless:
            yield None
            _find_pins(
                obj,
                snapshot,
                {name: it for name, it in modules.items() if name not in props},
                snapshot.locator,
            )
        yield None
        if strays := [it.name for it in strays_of(obj, snapshot)]:
            message = f"The level holds {listed(strays)}, which can no longer pin a cell."
            fix = (
                "Unpin or delete them. A pin is a module of the kit, in renders, and in a volume with an end."
            )
            snapshot.problems.append(Diagnostic("stray", (), message, fix, severity="warning"))
        if snapshot.pins:
            drawing, start = legend.draw(snapshot.pins)
            constraints = (*spec.constraints, PinRule(drawing=drawing, start=start))
            spec, snapshot.stated = (
                replace(it, constraints=constraints, legend=legend.pieces) for it in (spec, stated)
            )
        snapshot.spec = None if errors_in(snapshot.problems) else spec
    except Rejected as fault:
        snapshot.problems.append(Diagnostic(fault.code, (), fault.message, fault.fix))
    except GenerationError as error:
        snapshot.problems += error.diagnostics
    return snapshot


def _find_pins(obj: Object, snapshot: FillSnapshot, modules: dict[str, Object], locator: Locator) -> None:
    earlier = json.loads(fill_of(obj).built or "{}").get("form")
    hovering = []
    for copy, module in copies_among(_loose_objects(obj, snapshot), modules):
        if pin := locator.as_pin(copy, module, earlier and CellForm(**earlier)):
            snapshot.pins.append(pin)
        elif copy.parent != obj and locator.hovers(copy, module):
            hovering.append(copy.name)
    if hovering:
        message = f"{listed(hovering)} would pin a cell, but for standing above or below the volume."
        fix = "Set its height to that of a layer. To move it at one height, press G and then Shift Z."
        snapshot.problems.append(Diagnostic("stray", (), message, fix, severity="warning"))


def strays_of(obj: Object, snapshot: FillSnapshot) -> list[Object]:
    """Modules in the level that are neither the fill's nor pins."""
    known = {*(it.obj for it in snapshot.survey.records.values()), *(it.obj for it in snapshot.pins)}
    return [it for it in obj.children if it not in known and it.get(MODULE)]


@Stepwise
def survey_fill(obj: Object) -> Steps[tuple[Survey, list[Diagnostic]]]:
    """The survey of a fill's level without the modules that the artist has touched, and warnings.

    Those are no longer the fill's to replace. One that was deleted is built again.
    """
    found = yield from survey.steps(fill_of(obj), obj)
    pieces = [it for it in found.records.values() if it.key.kind == "piece"]
    gone = {it.key.at for it in pieces if it.is_deleted and not it.key.member}
    touched = {it.key.at for it in pieces if it.is_edited} - gone
    for record in (it for it in pieces if it.key.at in touched):
        del found.records[record.key]
    if len(touched) < 2 or any(it.key.at not in touched for it in pieces):
        return found, []
    message = f"All {len(touched):,} modules were changed, so they are pins and a new level replaces none."
    fix = "Select them and click Unpin. To change every copy of a module, edit it in the kit."
    return found, [Diagnostic("all-pinned", (), message, fix, severity="warning")]


def _stated(obj: Object, snapshot: FillSnapshot, seed: int) -> GridSpec:
    fill = fill_of(obj)
    data = json.loads(fill.extra)
    if not fill.kit and not data.keys() & {"modules", "sample"}:
        raise Rejected("The fill has no kit.", "Pick a collection of modules under Kit.")
    if fill.kit and not snapshot.pieces.shapes:
        raise Rejected(
            f"{quote(fill.kit.name)} holds no piece.", "Put meshes into it, and show them in renders."
        )
    grid, snapshot.corner = grid_data(obj, snapshot.survey.root_pivot or Matrix())
    if (
        (mask := data.pop("mask", None))
        and "size" in grid
        and size_of(DrawingKind().read(mask, Place((), [])))[:2] == grid["size"][:2]
    ):
        grid["mask"] = mask
    if fill.kit:
        data["kit"] = {"path": STAND_IN, "origin": fill.origin[:], "tolerance": fill.tolerance}
        data["kit"] |= {"overhang": fill.overhang, "hollow": fill.hollow}
        data["scatter"] = scatter_data(fill)
        if fill.air_weight != 1 and (fill.volume == "inside" or fill.size[2] > 1 or fill.rules != "sockets"):
            data.setdefault("modules", {})["air"] = {"weight": fill.air_weight}
    data["build"] = data.get("build", {}) | {
        "cell_size": fill.cell_size,
        "cell_depth": fill.cell_depth or None,
        "cell_height": fill.cell_height or None,
    }
    spec = parse(data | {"seed": seed, "player": fill.player.data(), "grid": grid})
    assert isinstance(spec, GridSpec)
    return replace(spec, **_steering(obj, snapshot, spec))


def _steering(obj: Object, snapshot: FillSnapshot, spec: GridSpec) -> dict[str, Any]:
    """A fill's constraints and fields, as measured in this spec's grid. Raises `GenerationError`."""
    fill, frame = fill_of(obj), world_matrix(obj) @ (snapshot.survey.root_pivot or Matrix()) @ snapshot.corner
    if problems := list(grid_problems(spec.grid)) if fill.fields else []:
        raise GenerationError(problems)
    ruler, place = Ruler(spec, frame.inverted_safe()), Place((), [])
    data = {
        "constraints": [constraint_data(it, ruler) for it in enabled_constraints(fill)],
        "fields": fields_data(fill, ruler),
    }
    found = {key: (place / key).read(keys_of(GridSpec)[key].kind, it) for key, it in data.items()}
    if place.problems:
        raise GenerationError(place.problems)
    return found


def with_steering(obj: Object, snapshot: FillSnapshot) -> FillSnapshot:
    """A snapshot whose constraints and fields are read again, and nothing else. Raises `GenerationError`."""
    assert snapshot.stated and snapshot.spec and snapshot.unpinned
    own = _steering(obj, snapshot, snapshot.stated)
    pinned: dict[str, Any] = own | {
        "constraints": (*own["constraints"], *snapshot.spec.constraints[len(snapshot.unpinned.constraints) :])
    }
    stated, spec = replace(snapshot.stated, **pinned), replace(snapshot.spec, **pinned)
    return replace(snapshot, stated=stated, spec=spec, unpinned=replace(snapshot.unpinned, **own))


def _sample(
    fill: Fill, spec: GridSpec, snapshot: FillSnapshot, modules: dict[str, Object], legend: Legend
) -> Sample:
    """The example may stand anywhere, so its cells are counted from one of its modules."""
    if not fill.example:
        raise Rejected("The fill has no example.", "Pick a collection of placed modules, or use sockets.")
    objects = sorted(fill.example.all_objects, key=lambda it: it.name)
    if not (copies := list(copies_among(objects, modules))):
        raise Rejected(
            f"{quote(fill.example.name)} holds no copy of a module.", "Duplicate modules of the kit into it."
        )
    known = {obj for obj, _ in copies}
    if strays := [
        it.name
        for it in objects
        if it.type == "MESH" and known.isdisjoint(lineage(it)) and it not in modules.values()
    ]:
        message, fix = (
            f"The example does without {listed(strays)}.",
            "Use unchanged duplicates of the kit's modules.",
        )
        snapshot.problems.append(Diagnostic("unknown-piece", ("sample",), message, fix, severity="warning"))
    square, frame = replace(spec, grid=replace(spec.grid, shape="square")), kit_frame(spec)
    in_units = Matrix.Scale(1 / snapshot.pieces.unit, 4)
    first = Locator(square, snapshot.pieces, frame, in_units).pose(*copies[0])[:3, 3]
    corner = Matrix.Translation((first - np.multiply(spec.build.cell_box, (0.5, 0.5, 0))).tolist())
    locator = Locator(square, snapshot.pieces, frame, in_units @ corner)
    drawing, _ = legend.draw([locator.on_lattice(*it) for it in copies], LegendEntry("air"))
    return Sample(
        drawing=drawing,
        model=fill.rules,
        window=(fill.window,) * 3,
        symmetry=fill.symmetry,
        wrap=("x", "y") * fill.example_wraps,
    )


def _derive(spec: GridSpec, pieces: Pieces) -> Work[Derived]:
    grid = spec.grid
    layout = grid.shape, grid.extent[2] > 1 or "z" in grid.wrap, bool(grid.mesh), bool(spec.sample)
    settings = [
        (it, it.stated) for it in (*spec.modules.values(), *(it.settings for it in pieces.shapes.values()))
    ]
    key = repr(
        (
            pieces.digest,
            layout,
            spec.kit,
            spec.build,
            spec.player,
            [*spec.modules],
            settings,
            spec.sockets,
            spec.legend,
            [it.pieces for it in spec.scatter.values()],
        )
    )
    if key not in _derived:
        if len(_derived) >= _MOST_KITS_REMEMBERED:
            _derived.clear()
        _derived[key] = yield from errand("Finding the modules' sockets", derive_modules, spec, pieces.shapes)
    return _derived[key]


def _loose_objects(obj: Object, snapshot: FillSnapshot) -> Iterator[Object]:
    """Those of the scene that belong to no other level, and are not generated."""
    fill = fill_of(obj)
    taken = {
        fill.target,
        *(it.obj for it in snapshot.survey.records.values()),
        *(fill.example.all_objects if fill.example else ()),
    }
    # A pin stays one when it is moved to a collection that no scene shows.
    objects = dict.fromkeys(
        [*(it for scene in obj.users_scene[:1] for it in scene.objects), *descendants(obj)]
    )
    for other in (it for it in objects if it not in taken):
        if not any(it != obj and it.get(KIND) in ("level", "sample") for it in lineage(other)):
            yield other
