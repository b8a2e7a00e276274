"""Finds copies of a kit's modules in the scene, and the cell and turn that each stands for."""

import math
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Collection, Object
from mathutils import Matrix

from ....generator import GridSpec
from ....generator.common.arrays import Floats
from ....generator.common.lattice import Position
from ....generator.common.matrices import transform_matrix, translation
from ....generator.grid.cells import centers_of, corners_of
from ....generator.grid.description import pose_of
from ....generator.grid.level import CellForm
from ....generator.scene.nodes import CELL, KIND, MODULE, TRANSFORM
from ...common.hierarchy import MIRROR, lineage, world_matrix
from ...common.names import without_number
from ...kits.pieces import Pieces, families, pieces_in
from ...sync.edits.fingerprints import mesh_fingerprint
from ...sync.edits.pivots import landmarks_of_copy, pivot_of_mesh
from ...sync.wanted import BENT, FLIPPED


class PlacedModule(NamedTuple):
    """A copy of a module, with the cell and the transform that it stands for."""

    obj: Object
    module: str
    cell: Position
    transform: str

    def is_as_labeled(self) -> bool:
        """Whether its object's properties say the same."""
        return (self.obj.get(MODULE), tuple(self.obj.get(CELL, ())), self.obj.get(TRANSFORM)) == self[1:]


def modules_in(kit: Collection | None) -> dict[str, Object]:
    """The pieces, less plain duplicates of one: Blender puts those that are placed by hand into the kit."""
    pieces = pieces_in(kit)
    numbered = {
        name: obj
        for name, obj in pieces.items()
        if without_number(name) != name and without_number(name) in pieces
    }
    kin = families({name: pieces[name] for it in numbered for name in (it, without_number(it))})

    def looks(name: str) -> list[object]:
        return [_look(it.obj) for it in kin[name]]

    return {
        name: obj
        for name, obj in pieces.items()
        if name not in numbered or looks(name) != looks(without_number(name))
    }


def _look(obj: Object) -> object:
    shape = mesh_fingerprint(obj) if isinstance(obj.data, bpy.types.Mesh) else obj.type
    return shape, len(obj.modifiers), [it.material for it in obj.material_slots], obj.instance_collection


def copies_among(objects: Iterable[Object], modules: Mapping[str, Object]) -> Iterator[tuple[Object, str]]:
    """The copies of modules among these objects, with the module of each.

    What hangs from a copy, or from a module, is a part of that.
    """
    own = set(modules.values())
    by_data = {obj.data: name for name, obj in modules.items() if obj.data}
    by_name = {without_number(obj.name): name for name, obj in modules.items()} | {it: it for it in modules}

    def module_of(obj: Object) -> str | None:
        if obj.get(MODULE) in modules and obj.get(KIND) == "piece":
            return str(obj[MODULE])
        if (name := by_name.get(without_number(obj.name))) and _look(obj) == _look(modules[name]):
            return name
        return by_data.get(obj.data) if obj.data else None

    for obj in objects:
        name = None if obj in own or obj.hide_render else module_of(obj)
        if name and not any(it in own or module_of(it) for it in lineage(obj.parent)):
            yield obj, name


class Locator:
    """Finds the cells in which copies of modules stand.

    `spec` has the modules' sizes, `frame` is the kit's, and `grid` takes the grid to the world.
    """

    def __init__(self, spec: GridSpec, pieces: Pieces, frame: Floats, grid: Matrix) -> None:
        self._spec, self._pieces, self._from_world = spec, pieces, grid.inverted_safe()
        self._frame, self._lattice = frame, spec.grid.lattice
        self._pivots: dict[Object, Matrix] = {}
        self._turns = np.array(
            [transform_matrix(self._lattice, it)[:2, :2] for it in range(2 * self._lattice.walls)]
        )

    def as_pin(self, obj: Object, module: str, earlier: CellForm | None) -> PlacedModule | None:
        """The cell that a copy pins, if any. `earlier` is the form of the last level's cells."""

        def located() -> PlacedModule | None:
            return (earlier and self._left_in_cell(obj, module, earlier)) or self._in_grid(obj, module)

        pin, own = located(), self._pieces.families[module][0].obj.data
        if obj.data == own or (pin and pin.is_as_labeled()):
            return pin
        # Its transform may have been applied, so that only its mesh says where it stands.
        if pivot := pivot_of_mesh(obj.data, landmarks_of_copy(obj, own), self._back_to_its_cell(obj, module)):
            self._pivots[obj] = pivot
            return located()
        return pin

    def place_in_cell(self, pin: PlacedModule) -> Matrix:
        """Where a generated module would stand for this pin, in the grid's meters."""
        spec, cell = self._spec, np.array([pin.cell])
        if pin.obj.get(BENT):
            return Matrix.Translation(corners_of(spec, cell)[0, 0].mean(axis=0).tolist())
        pose = translation(*centers_of(spec, cell)[0]) @ pose_of(spec, pin.module, pin.transform, self._frame)
        place = Matrix(pose.tolist()) @ self._pieces.stances[pin.module]
        return place @ MIRROR if pin.obj.get(FLIPPED) else place

    def _back_to_its_cell(self, obj: Object, module: str) -> list[Matrix]:
        """The pivot that would put a copy into the cell that it is labeled with, if it has a label."""
        cell, transform = tuple(obj.get(CELL, ())), obj.get(TRANSFORM)
        if len(cell) != 3 or transform not in self._lattice.transforms or not self._has(cell):
            return []
        return [
            self.in_grid_frame(obj).inverted_safe()
            @ self.place_in_cell(PlacedModule(obj, module, cell, transform))
        ]

    def pivot_of(self, obj: Object) -> Matrix:
        """What applying a pin's transform has put into its mesh."""
        return self._pivots.get(obj) or Matrix()

    def in_grid_frame(self, obj: Object) -> Matrix:
        """An object's matrix in the grid's meters."""
        return self._from_world @ world_matrix(obj)

    def turn_of(self, transform: str) -> Floats:
        """A transform as a matrix of two by two."""
        return np.asarray(self._turns[self._lattice.transforms.index(transform)])

    def pose(self, obj: Object, module: str) -> Floats:
        """The frame at the middle of the bottom of a copy's first cell, in the grid's meters."""
        own = self.in_grid_frame(obj) @ self.pivot_of(obj)
        place = np.array(
            (own @ MIRROR if obj.get(FLIPPED) else own) @ self._pieces.stances[module].inverted_safe()
        )
        return np.asarray(place @ np.linalg.inv(pose_of(self._spec, module, "identity", self._frame)))

    def on_lattice(self, obj: Object, module: str, form: CellForm | None = None) -> PlacedModule:
        """The nearest cell, whether the grid has it or not."""
        pose, build = self.pose(obj, module), self._spec.build
        box = (
            (form.cell_size, form.cell_depth or form.cell_size, form.cell_height) if form else build.cell_box
        )
        x, y, z = (pose[:3, 3] / box).tolist()
        if self._lattice.walls == 6:
            y = round((y * math.sqrt(3) - 1) / 1.5)
            x -= y % 2 / 2
        return PlacedModule(
            obj, module, (math.floor(x), math.floor(y), round(z)), self._transform(pose[:2, :2])
        )

    def _in_grid(self, obj: Object, module: str) -> PlacedModule | None:
        grid = self._spec.grid
        if grid.mesh or obj.get(BENT):
            return self._on_mesh(obj, module) if grid.mesh else None
        placed = self.on_lattice(obj, module)
        return placed if self._has(placed.cell) else None

    def _left_in_cell(self, obj: Object, module: str, earlier: CellForm) -> PlacedModule | None:
        """A pin that has not been moved keeps its cell when the cells change their size."""
        if self._spec.grid.mesh or obj.get(BENT) or obj.get(CELL) is None:
            return None
        placed = self.on_lattice(obj, module, earlier)
        return placed if placed.cell == tuple(obj[CELL]) and self._has(placed.cell) else None

    def hovers(self, obj: Object, module: str) -> bool:
        """Whether a copy stands above or below the grid."""
        x, y, z = self.on_lattice(obj, module).cell
        return not self._spec.grid.mesh and self._has((x, y, 0)) and not 0 <= z < self._spec.grid.extent[2]

    def _has(self, cell: Position) -> bool:
        (x, y, z), grid = cell, self._spec.grid
        is_inside = all(0 <= it < length for it, length in zip(cell, grid.extent, strict=True))
        return is_inside and (not grid.mask or grid.mask[z % len(grid.mask)][y][x] != ".")

    def _transform(self, axes: Floats) -> str:
        """`axes` has the module's x and y as columns."""
        return self._lattice.transforms[int((self._turns * axes).sum(axis=(1, 2)).round(6).argmax())]

    @cached_property
    def _bottoms(self) -> Floats:
        faces, _, layers = self._spec.grid.extent
        return corners_of(self._spec, np.indices((faces, 1, layers)).reshape(3, -1).T)[:, 0]

    def _on_mesh(self, obj: Object, module: str) -> PlacedModule | None:
        pose = (
            np.array(self.in_grid_frame(obj) @ self.pivot_of(obj))
            if obj.get(BENT)
            else self.pose(obj, module)
        )
        index = int((distances := np.linalg.norm(self._bottoms.mean(axis=1) - pose[:3, 3], axis=1)).argmin())
        a, b, c, d = self._bottoms[index]
        if distances[index] > np.linalg.norm(a - c) / 2:
            return None
        face, layer = divmod(index, self._spec.grid.extent[2])
        axes = np.array((a + b - c - d, b + c - d - a)) @ pose[:3, :2]
        return PlacedModule(
            obj, module, (face, 0, layer), obj[TRANSFORM] if obj.get(BENT) else self._transform(axes)
        )
