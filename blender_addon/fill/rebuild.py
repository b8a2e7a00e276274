"""Replaces a fill's level in the scene. Pins stay, and so does each module that the new level has too."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ...generator import Diagnostic, GridLevel
from ...generator.common.arrays import Floats
from ...generator.grid.cells import bent, centers_of, corners_of, kit_frame
from ...generator.grid.description import describe_grid, grid_placements, pose_of
from ...generator.scene.nodes import KIND, Node, Placement
from ..common.evaluation import evaluated
from ..common.hierarchy import children_by_parent, rehang
from ..common.names import NAME, meant_name
from ..common.source_objects import SourceObject, is_collider
from ..sync.clearing import remove_parts, remove_unused, set_aside_warning
from ..sync.copies import FLIPPED, MIRROR, Copier
from ..sync.materials import Materials
from ..sync.merging import Merger
from ..sync.objects import apply_node, give_name, new_mesh, node_matrix
from ..sync.parts import Numbers, Part, copied_part, hang, key_of, store_parts
from .pins.locating import BENT, CELL, MODULE, TRANSFORM, PlacedModule
from .properties import fill_of
from .snapshot import FillSnapshot
from .stored_level import Digests, StoredFill, load_fill, store_fill

_MARKER = "undercroft_marker"


class FillRebuild:
    def __init__(self, obj: Object, snapshot: FillSnapshot, level: GridLevel, digests: Digests) -> None:
        assert snapshot.stated
        self._obj, self._fill, self._snapshot, self._level = obj, fill_of(obj), snapshot, level
        self._spec, self._pieces, self._digests = snapshot.valid_spec(), snapshot.pieces, digests
        self._frame, self._corner = kit_frame(snapshot.stated), snapshot.corner
        self._collection, self._materials = obj.users_collection[0], Materials(self._fill)
        self._before = load_fill(obj)
        self._has_same_cells = bool(self._before and self._before.digests.cells == digests.cells)
        self._new: list[Part] = []
        self._bent_cells: dict[object, Floats] = {}

    def run(self, is_patched: bool) -> list[Diagnostic]:
        """Returns warnings."""
        spec, pieces, pins = self._spec, self._pieces, self._snapshot.pins
        for pin in pins:
            self._adopt(pin)
        shown = {it.cell for it in pins if not it.obj.get(_MARKER)}
        placements = [
            it
            for it in grid_placements(spec, self._level, pieces.families, self._frame)
            if it.spot not in shown
        ]
        used = {source.obj for piece in {it.piece for it in placements} for source in pieces.families[piece]}
        with evaluated(used) as objects:
            self._copier = Copier(objects)
        self._merger = Merger(pieces, self._copier)
        placements, set_aside = self._clear(placements)
        if spec.grid.mesh and placements:
            cells = [it.spot for it in placements]
            self._bent_cells = dict(zip(cells, corners_of(spec, np.array(cells)), strict=True))
        if self._fill.chunk:
            self._add_chunks(placements)
        for placement in () if self._fill.chunk else placements:
            (self._add_bent if spec.grid.mesh else self._add_instance)(placement)
        self._add_nodes(describe_grid(spec, self._level, pieces.families), self._obj, self._corner)
        remove_unused([*self._merger.meshes(), *self._copier.meshes()])
        copies = (it for it in self._new if it.kind in ("piece", "chunk") and it.obj and it.obj.data)
        store_parts(self._obj, self._new)
        store_fill(
            self._obj,
            StoredFill(self._level, self._digests, all(it.shared_data for it in copies), is_patched),
        )
        self._fill.seed = self._level.seed
        strays = [it for it in self._snapshot.problems if it.code == "stray"]
        return strays + set_aside_warning(set_aside, "Parent to the fill what you still need.")

    def _adopt(self, pin: PlacedModule) -> None:
        """A nudge within its cell is the artist's. On a mesh, what is not bent to it only marks it."""
        obj, spec = pin.obj, self._spec
        is_settled = (tuple(obj.get(CELL, ())), obj.get(TRANSFORM)) == (pin.cell, pin.transform)
        is_settled &= self._has_same_cells and obj.parent == self._obj
        _label(obj, pin.module, pin.cell, pin.transform)
        for member in (obj, *obj.children_recursive) if obj.parent != self._obj else ():
            for holder in (
                member.users_collection if self._fill.kit and member in self._fill.kit.all_objects[:] else ()
            ):
                holder.objects.unlink(member)
            if not member.users_collection:
                self._collection.objects.link(member)
        if spec.grid.mesh and not (obj.get(BENT) and is_settled):
            # Out of the level, so that it is not exported.
            rehang(obj, None)
            obj.display_type, obj[_MARKER] = "WIRE", True
        elif not is_settled:
            if obj.pop(_MARKER, None):
                obj.display_type = "TEXTURED"
            place = Matrix.Translation(centers_of(spec, np.array([pin.cell]))[0])
            place @= Matrix(pose_of(spec, pin.module, pin.transform, self._frame).tolist())
            place = self._corner @ place @ self._pieces.stances[pin.module]
            obj.parent, obj.matrix_parent_inverse = self._obj, Matrix()
            obj.matrix_basis = place @ MIRROR if obj.get(FLIPPED) else place
            give_name(obj, _name(pin.module, pin.cell))

    def _clear(self, placements: list[Placement]) -> tuple[list[Placement], list[Object]]:
        """Returns what is left to build, and the artist's objects that the new level has no place for."""
        before, old = self._before, defaultdict[Numbers, list[Part]](list)
        for part in self._snapshot.parts.values():
            old[part.owner if part.kind == "piece" else ()].append(part)
        lacking = []
        is_alike = before and self._has_same_cells and before.looks_right(self._digests)
        for placement in placements:
            cell = _cell(placement)
            parts = old.get(cell, [])
            if (
                is_alike
                and parts
                and parts[0].slots == self._tile(placement)
                and not any(it.is_deleted for it in parts)
            ):
                self._new += old.pop(cell)
            else:
                lacking.append(placement)
        edited = [it.obj for it in old[()] if it.obj and (it.is_moved or it.is_changed)]
        for obj in edited:
            rehang(obj, None)
        self._fill.parts.clear()
        doomed = [it for parts in old.values() for it in parts if it.obj not in edited]
        homeless, data = remove_parts(doomed, self._obj, children_by_parent())
        remove_unused(data)
        return lacking, edited + homeless

    def _tile(self, placement: Placement) -> list[str]:
        """A module's first part notes this in its `slots`."""
        return [placement.piece, self._level.tiles[self._level.cells[_cell(placement)[::-1]]].transform]

    def _add_instance(self, placement: Placement) -> None:
        first, *_ = self._add_copies(
            placement, self._pieces.families[placement.piece], "piece", self._obj, self._corner
        )
        self._mark(first, placement)

    def _add_copies(
        self, placement: Placement, sources: Sequence[SourceObject], kind: str, holder: Object, frame: Matrix
    ) -> list[Part]:
        cell, root = _cell(placement), self._pieces.families[placement.piece][0]
        place = (
            frame
            @ Matrix(placement.matrix.tolist())
            @ Matrix.Translation(-self._copier.worlds[root.obj].translation)
        )
        made: dict[SourceObject | None, Part] = {}
        for number, copy in enumerate(self._copier.arrange(sources, place)):
            name = _name(placement.piece if copy.source == root else meant_name(copy.source.obj), cell)
            part = made[copy.source] = copied_part(
                key_of(kind, cell, number), kind, cell, self._copier, copy, name
            )
            parent = made.get(copy.parent)
            self._add(part, (parent and parent.obj) or holder)
        return list(made.values())

    def _add_bent(self, placement: Placement) -> None:
        cell, middle = _cell(placement), self._bent_cells[placement.spot][0].mean(axis=0)
        part = self._add_joined(_name(placement.piece, cell), "piece", cell, [placement], middle)
        assert part.obj
        part.obj[BENT] = True
        self._mark(part, placement)

    def _add_chunks(self, placements: list[Placement]) -> None:
        build, chunks = self._spec.build, defaultdict[Numbers, list[Placement]](list)
        size = np.array((build.cell_size, build.cell_size, build.layer_height)) * self._fill.chunk
        for placement in placements:
            corners = self._bent_cells.get(placement.spot)
            chunk = (
                np.array(placement.spot) // self._fill.chunk
                if corners is None
                else corners.mean(axis=(0, 1)) // size
            )
            chunks[tuple(chunk.astype(int).tolist())].append(placement)
        for chunk, members in sorted(chunks.items()):
            self._add_joined(_name("chunk", chunk), "chunk", chunk, members, size * chunk)

    def _add_joined(
        self, name: str, kind: str, owner: Numbers, members: list[Placement], origin: Floats
    ) -> Part:
        def warp(points: Floats, placement: Placement) -> Floats:
            corners = self._bent_cells.get(placement.spot)
            return (points if corners is None else bent(points, corners, self._spec)[0]) - origin

        obj = bpy.data.objects.new(name, self._merger.joined(name, members, warp))
        obj[NAME] = name
        part = Part(key_of(kind, owner), kind, owner, obj, self._corner @ Matrix.Translation(origin.tolist()))
        self._add(part, self._obj)
        if not (is_bent := bool(self._bent_cells)):
            self._merger.note_members(obj, members, origin)
        for placement in members:
            # Lights and markers cannot be joined. They follow the cell's middle.
            if loose := [
                it
                for it in self._pieces.families[placement.piece][1:]
                if it not in self._pieces.bounds and (is_bent or not is_collider(it.obj))
            ]:
                points = warp(np.eye(4)[:, :3], placement)
                frame = Matrix([*np.column_stack(((points[:3] - points[3]).T, points[3])), (0, 0, 0, 1)])
                self._add_copies(placement, loose, "piece" if kind == "piece" else "marker", obj, frame)
        return part

    def _add_nodes(self, nodes: Iterable[Node], parent: Object, frame: Matrix) -> None:
        for node in nodes:
            mesh = new_mesh(node.name, node.mesh, self._materials) if node.mesh else None
            obj = bpy.data.objects.new(node.name, mesh)
            apply_node(obj, node)
            slots = [it.name for it in node.mesh.materials] if node.mesh else []
            self._add(
                Part(
                    key_of(node.kind, (), node.name),
                    node.kind,
                    (),
                    obj,
                    frame @ node_matrix(node),
                    slots=slots,
                ),
                parent,
            )
            self._add_nodes(node.children, obj, Matrix())

    def _add(self, part: Part, parent: Object) -> None:
        hang(part, parent, self._collection)
        self._new.append(part)

    def _mark(self, first: Part, placement: Placement) -> None:
        assert first.obj
        module, transform = first.slots = self._tile(placement)
        _label(first.obj, module, _cell(placement), transform)


def _label(obj: Object, module: str, cell: Numbers, transform: str) -> None:
    obj[KIND], obj[MODULE], obj[CELL], obj[TRANSFORM] = "piece", module, cell, transform


def _cell(placement: Placement) -> Numbers:
    return tuple(map(int, placement.spot))


def _name(stem: str, cell: Numbers) -> str:
    return "_".join(map(str, (stem, *cell)))
