"""Turns a spec that names a kit into one that states every module's sockets."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from ...common.arrays import Floats, unit
from ...common.diagnostics import Diagnostic, GenerationError, errors_in, listed, quote
from ...common.lattice import Position, ring_of
from ...common.matrices import transform_matrix
from ...common.messages import KeyName, Message
from ...kits.module_spec import Module, Part
from ...kits.shape import Kit, Shape, unknown_pieces
from ...kits.socket_profiles import CellFace, cut, profile_of
from ...kits.sockets import AIR, SocketBook
from ...schema.grid_values import Socket
from ...schema.values import keys_of
from ..cells import kit_frame, part_centers
from ..spec import GridSpec, SocketSymmetry
from .cells import cells_of

# As shares of a cell.
_NEAR_MISS, _MOST_OVERHANG = 0.015, 0.15


class ShownFace(NamedTuple):
    """A face of a module, with what the panels and the overlay show of it.

    Lengths are meters from the bottom of the module's first cell. `lines` are pairs of points.
    """

    at: Position
    side: str
    socket: Socket
    center: Floats
    normal: Floats
    lines: Floats
    is_exit: bool


@dataclass
class Derived:
    """A spec with the modules that its kit gives it, and the problems met on the way.

    `spec` names no kit any more. `faces` has an entry for each module that has a mesh.
    """

    spec: GridSpec
    faces: dict[str, list[ShownFace]] = field(default_factory=dict)
    problems: list[Diagnostic] = field(default_factory=list)

    def valid_spec(self) -> GridSpec:
        """The spec, if there are no errors. Raises `GenerationError`."""
        if errors_in(self.problems):
            raise GenerationError(self.problems)
        return self.spec


def derive_modules(spec: GridSpec, kit: Kit) -> Derived:
    """Make a module of each piece of a kit, with sockets from its shape."""
    return _Deriver(spec, kit).run()


def overridden(base: Module, stated: Module) -> Module:
    """Override a module with the keys that another states. Sockets and exclusions merge side by side."""
    values = {
        keys_of(Module)[it].attribute: getattr(stated, keys_of(Module)[it].attribute) for it in stated.stated
    }
    for table in {"sockets", "exclude"} & set(values):
        values[table] = {**getattr(base, table), **values[table]}
    shape: dict[str, Any] = {"size": (1, 1, 1), "cells": ()} if {"size", "cells"} & set(values) else {}
    return replace(base, **shape | values, stated=base.stated | stated.stated)


class _Deriver:
    """Measures a kit's pieces against the cells of one spec."""

    def __init__(self, spec: GridSpec, kit: Kit) -> None:
        assert spec.kit
        self._spec, self._kit, self._source, self._lattice = spec, kit, spec.kit, spec.grid.lattice
        self._result = Derived(spec)
        self._has_layers = spec.grid.extent[2] > 1 or "z" in spec.grid.wrap
        cell, height, tolerance = spec.build.cell_size, spec.build.layer_height, spec.kit.tolerance
        self._near = max(_NEAR_MISS * cell, 2 * tolerance)
        names = self._lattice.transforms
        turns = {name: transform_matrix(self._lattice, n)[:2, :2] for n, name in enumerate(names)}
        flips = {name: turns[name] for name in ("identity", "mirror")}
        self._walls, self._flats = (SocketBook(it, cell, tolerance, self._near) for it in (flips, turns))
        self._known: dict[tuple[SocketBook, bytes], tuple[Socket, Floats]] = {}
        self._faces = _cell_faces(self._lattice.walls, cell, height)

    def run(self) -> Derived:
        """Derive every module, and add air if the grid has layers."""
        spec, kit, result = self._spec, self._kit, self._result
        stands_alone = [
            it for it, own in spec.modules.items() if own.color or own.neighbors or spec.is_empty(it)
        ]
        result.problems += unknown_pieces(self._source.skip, kit, ("kit", "skip"))
        for name in (it for it in spec.modules if it not in stands_alone):
            result.problems += unknown_pieces([name], kit, ("modules", name))
        used = {it.module for it in spec.legend.values()} if spec.sample else set(kit)
        modules = {name: self._module(name) for name in sorted(used & set(kit) - set(self._source.skip))}
        widest = max((float(np.ptp(kit[it].bounds, axis=0)[:2].max()) for it in modules), default=0)
        if 0 < widest < (1 - _MOST_OVERHANG) * spec.build.cell_size:
            message = (
                f"The widest module is {widest:.3g} m, so none fills a cell of {spec.build.cell_size:g} m."
            )
            fix = Message("Set ", KeyName("cell_size"), " to the kit's, or scale the kit.")
            result.problems.append(
                Diagnostic("too-small", ("build", "cell_size"), message, fix, severity="warning")
            )
        modules |= {name: it for name, it in spec.modules.items() if name not in kit}
        result.spec = spec = replace(spec, kit=None, modules=modules)
        if self._has_layers and not spec.sample and not any(map(spec.is_empty, modules)):
            modules.setdefault("air", Module())
        for name, module in modules.items():
            if name not in kit and spec.is_empty(name) and not (spec.sample or module.neighbors):
                modules[name] = replace(
                    module, sockets=dict.fromkeys(("sides", "+z", "-z"), AIR) | dict(module.sockets)
                )
        profiles = {name: SocketSymmetry(symmetry=it) for name, it in self._flats.symmetries.items()}
        result.spec = replace(spec, sockets=profiles | dict(spec.sockets))
        result.problems = [replace(it, file=spec.file) for it in result.problems]
        return result

    def _module(self, name: str) -> Module:
        spec, shape = self._spec, self._kit[name].moved(kit_frame(self._spec))
        module = overridden(self._without_lost_pairs(name, shape.settings), spec.module(name))
        centers = part_centers(spec, module)
        if len(shape.triangles):
            self._result.faces[name] = []
            self._check_size(name, shape, centers)
        found = replace(module, empty=not len(shape.triangles) if module.empty is None else module.empty)
        if module.symmetry is None:
            middle = (centers.min(axis=0) + centers.max(axis=0)) / 2
            found = replace(found, symmetry=shape.symmetries(self._lattice, middle, self._source.tolerance))
        if module.anchor:
            found = replace(found, height=shape.floor_height(spec.player.height) / spec.build.layer_height)
        if spec.sample:
            return replace(found, sockets={}, exclude={})
        if module.neighbors:
            return found
        parts = tuple(self._parts(name, shape, module, centers))
        return (
            replace(found, size=(1, 1, 1), cells=parts)
            if len(parts) > 1 or module.cells
            else replace(found, sockets=parts[0].sockets)
        )

    def _without_lost_pairs(self, name: str, module: Module) -> Module:
        """Drop a module's exclusions of pieces that the kit no longer has, with a warning."""
        if not module.exclude:
            return module
        stated = (*self._spec.modules.values(), *(it.settings for it in self._kit.values()))
        known = {"air", *self._spec.modules, *self._kit, *(tag for other in stated for tag in other.tags)}
        known -= set(self._source.skip)
        if lost := sorted({word for words in module.exclude.values() for word in words} - known):
            message = f"{quote(name)} is forbidden to touch {listed(lost)}, which the kit does not have."
            self._report("unknown-piece", name, message, "Remove that pair, or correct the name.")
        kept = {
            side: tuple(word for word in words if word in known) for side, words in module.exclude.items()
        }
        return replace(module, exclude=kept)

    def _parts(self, name: str, shape: Shape, module: Module, centers: Floats) -> Iterator[Part]:
        lattice, cells = self._lattice, cells_of(module, self._lattice)
        for part, cell, center in zip(module.parts, cells, centers, strict=True):
            sockets = {side: it for side, it in zip(lattice.sides, cell.sockets, strict=True) if it}
            for side in range(len(lattice.sides) if self._has_layers else lattice.walls):
                if side not in cell.inner:
                    face = self._faces[side]._replace(center=self._faces[side].center + center)
                    label = lattice.sides[side] + (f" at {list(cell.at)}" if len(cells) > 1 else "")
                    socket, lines = self._socket((name, label), shape, face, side, cell.sockets[side])
                    sockets[lattice.sides[side]] = socket
                    if name in self._result.faces:
                        shown = socket, face.center, face.axes[2], lines, side in cell.exits
                        self._result.faces[name].append(ShownFace(part.at, lattice.sides[side], *shown))
            yield replace(part, sockets=sockets)

    def _socket(
        self, source: tuple[str, str], shape: Shape, face: CellFace, side: int, stated: Socket | None
    ) -> tuple[Socket, Floats]:
        book = self._walls if side < self._lattice.walls else self._flats
        segments, gap = cut(shape.triangles, face, self._source.tolerance)
        # Also for a face with a stated socket, so that stating one renames no other.
        if (key := (book, segments.tobytes())) not in self._known:
            profile = profile_of(segments, face, self._source.tolerance)
            self._known[key] = book.socket_of(profile, source), profile.segments
        (socket, lines), (name, label) = self._known[key], source
        fix = "Make them the same, raise the tolerance, or state the socket."
        if not stated:
            for _, other, meters in book.near_misses:
                what = (
                    "its own mirror image or turn" if other == source else f"{other[1]} of {quote(other[0])}"
                )
                self._report(
                    "near-miss", name, f"{label} of {quote(name)} differs by {_mm(meters)} from {what}.", fix
                )
        book.near_misses.clear()
        if not stated and self._source.tolerance < gap <= self._near / 2:
            message = f"{quote(name)} stops {_mm(gap)} short of {label}, which so counts as air."
            self._report("near-miss", name, message, "Move it out to the face, or raise the tolerance.")
        return stated or socket, lines @ face.axes[:2] + face.center

    def _check_size(self, name: str, shape: Shape, centers: Floats) -> None:
        spec, points = self._spec, shape.triangles.reshape(-1, 3)
        if spec.grid.mesh and centers[:, :2].any():
            message = f"{quote(name)} is several cells wide, and only one cell can be bent to a face."
            self._report("too-large", name, message, "Cut it into modules of one cell.", is_error=True)
        faces = self._faces if self._has_layers else self._faces[:-2]
        beyond = [
            float((points @ it.axes[2]).max() - ((centers + it.center) @ it.axes[2]).max()) for it in faces
        ]
        if (most := max(beyond)) > self._source.tolerance:
            size = " x ".join(f"{it:.3g}" for it in shape.bounds[1] - shape.bounds[0])
            message = f"{quote(name)} is {size} m, and stands {most:.3g} m out of its cell on "
            message += f"{self._lattice.sides[beyond.index(most)]}."
            fix = "Check the cell size and the origin, or give the module a size in cells."
            self._report(
                "too-large", name, message, fix, is_error=most > _MOST_OVERHANG * spec.build.cell_size
            )

    def _report(self, code: str, name: str, message: str, fix: str, is_error: bool = False) -> None:
        problem = Diagnostic(
            code, ("modules", name), message, fix, severity="error" if is_error else "warning"
        )
        self._result.problems.append(problem)


def _mm(meters: float) -> str:
    return f"{meters * 1000:.2g} mm" if meters < 0.01 else f"{meters * 1000:.0f} mm"


def _cell_faces(walls: int, cell: float, height: float) -> list[CellFace]:
    """By side. A wall's x runs counterclockwise around the cell; a top's and a bottom's are the grid's."""
    ring, faces = ring_of(walls, cell), []
    for start, end in zip(ring, np.roll(ring, -1, axis=0), strict=True):
        (x, y), width = unit(end - start), float(np.linalg.norm(end - start))
        axes, border = np.array([(x, y, 0), (0, 0, 1), (y, -x, 0)]), ring_of(4, 1) * (width, height)
        faces.append(CellFace(np.array((*(start + end) / 2, height / 2)), axes, border))
    return faces + [
        CellFace(np.array((0, 0, z)), np.diag((1.0, 1, up)), ring) for z, up in ((height, 1), (0, -1))
    ]
