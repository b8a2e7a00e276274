"""Turns a spec that names a kit into one that states every module's sockets."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from ...common.arrays import Floats, unit
from ...common.diagnostics import Diagnostic, GenerationError, errors_in, listed, quote
from ...common.lattice import Position, ring_of
from ...common.matrices import transform_matrix, translation
from ...common.messages import KeyName, Message
from ...kits.module_spec import Module, Part
from ...kits.patterns import matching
from ...kits.shape import Kit, Shape, unknown_pieces, unmatched
from ...kits.socket_profiles import CellFace, SocketProfile, cut, profile_of, shell_profile
from ...kits.sockets import AIR, SocketBook
from ...kits.views import view_of
from ...schema.grid_values import Socket
from ...schema.values import keys_of
from ..cells import kit_frame, part_centers
from ..scattering import scattered_pieces
from ..spec import GridSpec, SocketRules
from .cells import cells_of

# As shares of a cell.
_NEAR_MISS, _MOST_OVERHANG = 0.015, 0.15
# A module that stands further out is too large if so much of its outline, seen from above, lies outside.
_MOST_OUTSIDE = 0.12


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
        cell, tolerance = spec.build.cell_size, spec.kit.tolerance
        self._near = max(_NEAR_MISS * cell, 2 * tolerance)
        names = self._lattice.transforms
        turns = {name: transform_matrix(self._lattice, n)[:2, :2] for n, name in enumerate(names)}
        flips = {name: turns[name] for name in ("identity", "mirror")}
        self._walls, self._flats = (SocketBook(it, cell, tolerance, self._near) for it in (flips, turns))
        self._known: dict[tuple[SocketBook, bytes], tuple[Socket, Floats]] = {}
        self._faces = _cell_faces(self._lattice.walls, spec.build.cell_box)

    def run(self) -> Derived:
        """Derive every module, and add air if the grid has layers."""
        spec, kit, result = self._spec, self._kit, self._result
        stands_alone = [
            it for it, own in spec.modules.items() if own.color or own.neighbors or spec.is_empty(it)
        ]
        result.problems += unmatched(self._source.skip, kit, ("kit", "skip"))
        for name, rule in spec.scatter.items():
            result.problems += unmatched(rule.pieces, kit, ("scatter", name, "pieces"))
        for name in (it for it in spec.modules if it not in stands_alone):
            result.problems += unknown_pieces([name], kit, ("modules", name))
        modules = {name: self._module(name) for name in self._module_pieces()}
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
        profiles = {name: SocketRules(symmetry=it) for name, it in self._flats.symmetries.items()}
        for name, own in spec.sockets.items():
            profiles[name] = replace(own, symmetry=own.symmetry or profiles.get(name, own).symmetry)
        result.spec = replace(spec, sockets=profiles)
        result.problems = [replace(it, file=spec.file) for it in result.problems]
        return result

    def _module_pieces(self) -> list[str]:
        """The pieces that become modules. What is scattered does not, unless the spec lists it as one."""
        spec, source, kit = self._spec, self._source, self._kit
        used = set(matching(source.only or "*", kit)) - set(matching(source.skip, kit))
        if spec.sample:
            return sorted(used & {it.module for it in spec.legend.values()})
        unlisted = used if source.listed else scattered_pieces(spec, kit)
        return sorted(used - (unlisted - set(spec.modules)))

    def _module(self, name: str) -> Module:
        spec, shape = self._spec, self._kit[name]
        module = overridden(self._without_lost_pairs(name, shape.settings), spec.module(name))
        shape = shape.moved(translation(*module.offset) @ kit_frame(spec))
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
        known -= set(matching(self._source.skip, self._kit))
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
        if (key := (book, segments.tobytes())) not in self._known or self._source.hollow:
            profile = self._profile(shape, segments, face)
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

    def _profile(self, shape: Shape, segments: Floats, face: CellFace) -> SocketProfile:
        tolerance = self._source.tolerance
        if self._source.hollow:
            return shell_profile(shape.triangles, segments, face, tolerance)
        profile = profile_of(segments, face, tolerance)
        if self._has_layers or len(profile.segments) or profile.is_solid or not len(segments):
            return profile
        # A single layer has no cell below it, so a tile may lie under its origin.
        bottom = min(segments[:, :, 1].min(), face.border[:, 1].min())
        deeper = np.where(face.border * (0, 1) < 0, bottom, face.border)
        return profile_of(segments, face._replace(border=deeper), tolerance)

    def _check_size(self, name: str, shape: Shape, centers: Floats) -> None:
        spec, points = self._spec, shape.triangles.reshape(-1, 3)
        if spec.grid.mesh and centers[:, :2].any():
            message = f"{quote(name)} is several cells wide, and only one cell can be bent to a face."
            self._report("too-large", name, message, "Cut it into modules of one cell.", is_error=True)
        faces = self._faces if self._has_layers else self._faces[:-2]
        beyond = [
            float((points @ it.axes[2]).max() - ((centers + it.center) @ it.axes[2]).max()) for it in faces
        ]
        if (most := max(beyond)) > self._source.tolerance + self._source.overhang:
            size = " x ".join(f"{it:.3g}" for it in shape.bounds[1] - shape.bounds[0])
            message = f"{quote(name)} is {size} m, and stands {most:.3g} m out of its cell on "
            message += f"{self._lattice.sides[beyond.index(most)]}."
            fix = Message(
                "Check the cell size and the origin, give the module a size in cells, or raise ",
                KeyName("kit.overhang"),
                ".",
            )
            is_far = most > _MOST_OVERHANG * spec.build.cell_size
            is_tall = beyond.index(most) >= self._lattice.walls
            is_error = is_far and (is_tall or self._share_outside(shape, centers) > _MOST_OUTSIDE)
            self._report("too-large", name, message, fix, is_error)

    def _share_outside(self, shape: Shape, centers: Floats) -> float:
        view = view_of(shape.triangles, 32)
        points = view.points()[view.is_seen]
        walls = [(it.axes[2, :2], ((centers + it.center) @ it.axes[2]).max()) for it in self._faces[:-2]]
        return (
            float(np.any([points @ out > reach for out, reach in walls], axis=0).mean()) if len(points) else 1
        )

    def _report(self, code: str, name: str, message: str, fix: str, is_error: bool = False) -> None:
        problem = Diagnostic(
            code, ("modules", name), message, fix, severity="error" if is_error else "warning"
        )
        self._result.problems.append(problem)


def _mm(meters: float) -> str:
    return f"{meters * 1000:.2g} mm" if meters < 0.01 else f"{meters * 1000:.0f} mm"


def _cell_faces(walls: int, box: tuple[float, float, float]) -> list[CellFace]:
    """By side. A wall's x runs counterclockwise around the cell; a top's and a bottom's are the grid's."""
    (cell, depth, height), faces = box, []
    ring = ring_of(walls, cell) * (1, depth / cell)
    for start, end in zip(ring, np.roll(ring, -1, axis=0), strict=True):
        (x, y), width = unit(end - start), float(np.linalg.norm(end - start))
        axes, border = np.array([(x, y, 0), (0, 0, 1), (y, -x, 0)]), ring_of(4, 1) * (width, height)
        faces.append(CellFace(np.array((*(start + end) / 2, height / 2)), axes, border))
    return faces + [
        CellFace(np.array((0, 0, z)), np.diag((1.0, 1, up)), ring) for z, up in ((height, 1), (0, -1))
    ]
