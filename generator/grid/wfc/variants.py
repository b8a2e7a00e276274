"""Turns and mirrors a module with its sockets, and finds which of the results are the same."""

from collections.abc import Hashable
from functools import cached_property
from typing import NamedTuple

from ...common.lattice import Position
from ...schema.grid_values import Socket
from ..level import Tile
from ..modules.cells import ModuleCell, cells_of
from ..spec import GridSpec, per_side


class Face(NamedTuple):
    """One side of a variant.

    It fits a face that has one of the `sockets` that it `wants`. An `inner` one lies within a larger module.
    """

    sockets: frozenset[Hashable] = frozenset()
    wants: frozenset[Hashable] = frozenset()
    excluded: frozenset[str] = frozenset()
    inner: bool = False


class Variant(NamedTuple):
    """One cell of a module under one transform. `faces` and `exits` are by side of the grid."""

    tile: Tile
    faces: tuple[Face, ...]
    exits: tuple[int, ...]


BLANK, _INNER = Face(), Face(inner=True)


class Forms:
    """One module under the transforms that it allows, with duplicates merged."""

    def __init__(self, spec: GridSpec, name: str) -> None:
        self._spec, self._name, self._module = spec, name, spec.modules[name]
        self._lattice = lattice = spec.grid.lattice
        self.cells = cells_of(self._module, lattice)
        self._excluded = [
            frozenset(spec.named(it)) if it else BLANK.excluded
            for it in per_side(self._module.exclude, lattice)
        ]
        self.transforms = list(self._distinct.values()) if self._module.is_turned else [0]

    def variants(self, transform: int) -> list[Variant]:
        """A variant for each of the module's cells, under one transform."""
        return [self._variant(cell, transform) for cell in self.cells]

    def turned(self, tile: Tile, transform: int) -> Tile | None:
        """The tile that is the same as this one under a further transform, if the module allows one."""
        wanted = self._lattice.after(transform, self._lattice.transforms.index(tile.transform))
        found = wanted if wanted in self.transforms else self._distinct.get(self._likeness(wanted))
        if found is None:
            return None
        place = self._places(wanted)[[cell.at for cell in self.cells].index(tile.part or self.cells[0].at)]
        return self._variant(self.cells[self._places(found).index(place)], found).tile

    @cached_property
    def _distinct(self) -> dict[Hashable, int]:
        found: dict[Hashable, int] = {}
        for transform in self._lattice.named(self._module.transforms if self._module.is_turned else ["none"]):
            if transform % 2 and self._spec.build.is_oblong:
                continue
            # From face to face of a mesh the frame turns, so each cell of a module needs every turn.
            is_needed = self._spec.grid.mesh and len(self.cells) > 1
            found.setdefault(transform if is_needed else self._likeness(transform), transform)
        return found

    def _likeness(self, transform: int) -> Hashable:
        outward = [
            (tuple(_INNER if face.inner else face for face in variant.faces), variant.exits)
            for variant in self.variants(transform)
        ]
        look = self._lattice.alike(transform, self._module.symmetry) if self._module.symmetry else None
        return look, frozenset(zip(self._places(transform), outward, strict=True))

    def _places(self, transform: int) -> list[Position]:
        places = [self._lattice.turned_offset(self._lattice.axial(it.at), transform) for it in self.cells]
        x0, y0, z0 = min(places)
        return [(x - x0, y - y0, z - z0) for x, y, z in places]

    def _variant(self, cell: ModuleCell, transform: int) -> Variant:
        lattice = self._lattice
        faces = [BLANK] * len(lattice.sides)
        for side, (socket, excluded) in enumerate(zip(cell.sockets, self._excluded, strict=True)):
            if side in cell.inner:
                faces[lattice.turned_side(side, transform)] = self._inner_face(cell, side, transform)
            elif socket or excluded:
                each = socket.each if socket else ()
                mates = [
                    it._replace(name=name, hand=-it.hand)
                    for it in each
                    for name in self._spec.sockets_fitting(it.name)
                ]
                has, wants = (
                    frozenset(self._posed(it, side, transform) for it in own) for own in (each, mates)
                )
                faces[lattice.turned_side(side, transform)] = Face(has, wants, excluded)
        tile = Tile(self._name, lattice.transforms[transform], cell.at if len(self.cells) > 1 else None)
        return Variant(
            tile, tuple(faces), tuple(sorted(lattice.turned_side(it, transform) for it in cell.exits))
        )

    def _inner_face(self, cell: ModuleCell, side: int, transform: int) -> Face:
        walls = self._lattice.walls
        # Two walls meet in one way only, so the turn need not be named. That lets them meet on a mesh.
        joint = self._name, transform // walls if side < walls else transform
        own, beyond = (joint, cell.at, side), (joint, cell.inner[side], self._lattice.opposite(side))
        return Face(frozenset([own]), frozenset([beyond]), inner=True)

    def _posed(self, socket: Socket, side: int, transform: int) -> Hashable:
        lattice = self._lattice
        if side < lattice.walls:
            return socket.name, -socket.hand if transform >= lattice.walls else socket.hand
        if socket.turn is None:
            return socket.name, None
        own = socket.turn if isinstance(socket.turn, int) else lattice.transforms.index(socket.turn)
        profile = self._spec.sockets.get(socket.name)
        turn = lattice.alike(lattice.after(transform, own), profile.symmetry if profile else ())
        return socket.name, turn
