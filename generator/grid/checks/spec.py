"""Whether a grid, its modules and its sample make sense, before any rule is compiled."""

import math
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from ...common.diagnostics import Diagnostic, KeyPath, bad, listed, nearest, quote
from ...common.lattice import TRANSFORM_WORDS, Lattice
from ...common.messages import KeyName, Message
from ...kits.module_spec import Module
from ...schema.grid_values import WALLS, Socket
from ...schema.player import too_tight
from ...schema.shared_keys import wall_problems
from ..constraint_spec import MAX_CELLS
from ..modules.cells import cells_of
from ..spec import Grid, GridSpec, QuadMesh, Sample, size_of

MAX_IMAGE_BYTES = 2**20

# Finding the nearest name is slow, and a few suggestions show the pattern.
_MOST_UNKNOWN_NAMES = 25


class Vocabulary:
    """Knows a spec's modules, sides and transforms, and reports names that are not among them."""

    def __init__(self, spec: GridSpec, in_sample: Iterable[str] = ()) -> None:
        self.lattice = spec.grid.lattice
        self._shape, self._reports_left = spec.grid.shape, _MOST_UNKNOWN_NAMES
        self.modules = {*spec.modules, *in_sample}
        self.transform_names = {*self.lattice.transforms, *TRANSFORM_WORDS}
        self._words = self.modules.union(*(module.tags for module in spec.modules.values()))

    def unknown(self, names: Collection[str], subject: KeyPath, tags: bool = True) -> Iterator[Diagnostic]:
        """Report the names that are no module or, if `tags` count, no tag."""
        known = self._words if tags else self.modules
        if known.issuperset(names):
            return
        for name in sorted(set(names) - known)[: self._reports_left]:
            self._reports_left -= 1
            close = nearest(name, sorted(known))
            fix = f"Did you mean {quote(close)}?" if close else "Add that module, or correct the name."
            yield Diagnostic("unknown-module", subject, f"There is no module {quote(name)}.", fix)

    def sides(self, names: Iterable[str], subject: KeyPath) -> Iterator[Diagnostic]:
        """Report the sides that the grid's cells do not have."""
        return self._foreign("side", names, (*self.lattice.sides, WALLS), subject)

    def transforms(self, names: Iterable[str | None], subject: KeyPath) -> Iterator[Diagnostic]:
        """Report the transforms that the grid's cells do not have."""
        given = (name for name in names if name and name not in TRANSFORM_WORDS)
        return self._foreign("transform", given, self.lattice.transforms, subject)

    def _foreign(
        self, what: str, names: Iterable[str], known: tuple[str, ...], subject: KeyPath
    ) -> Iterator[Diagnostic]:
        for name in names:
            if name not in known:
                message = f"A {self._shape} cell has no {what} {quote(name)}."
                yield bad(subject, message, f"The choices are {listed(known)}.")


def grid_problems(grid: Grid) -> Iterator[Diagnostic]:
    """Find what is wrong with a grid's size, mask, mesh and wrapping."""
    if (cells := math.prod(grid.extent)) > MAX_CELLS:
        yield Diagnostic(
            "over-limit", ("grid",), f"The grid has {cells:,} cells.", f"Use at most {MAX_CELLS:,}."
        )
    if grid.mesh:
        if grid.size or grid.mask or grid.shape != "square" or set(grid.wrap) - {"z"}:
            message = "A mesh takes the place of size, shape, mask and wrapping along x and y."
            yield bad(("grid", "mesh"), message, "Remove those keys.")
        yield from _mesh_problems(grid.mesh)
    elif grid.mask:
        (*plan, layers), (*wanted, wanted_layers) = size_of(grid.mask), grid.extent
        if plan != wanted or layers not in (1, wanted_layers):
            message = f"The mask has the size {[*plan, layers]}, and the grid {list(grid.extent)}."
            yield bad(("grid", "mask"), message, "Draw one layer or all of them, at the grid's size.")
        elif not any(row.strip(".") for layer in grid.mask for row in layer):
            yield bad(("grid", "mask"), "The mask leaves no cell.", "Mark cells with any letter but a dot.")
    elif not grid.size:
        yield Diagnostic("missing-key", ("grid", "size"), "The grid has no size.", "Add size = [20, 20, 1].")
    if grid.endless and (grid.mesh or grid.mask or set(grid.wrap) - {"z"}):
        message = "An endless grid has no mesh, no mask, and no wrapping along x and y."
        yield bad(("grid", "endless"), message, "Remove those keys.")
    if any(grid.origin) and not grid.endless:
        yield bad(
            ("grid", "origin"), "Only an endless grid has windows.", "Add endless = true, or remove it."
        )
    if grid.shape == "hex" and "y" in grid.wrap and grid.extent[1] % 2:
        message = "Hexagons wrap along y only with an even number of rows."
        yield bad(("grid", "wrap"), message, "Add a row.")


def _mesh_problems(mesh: QuadMesh) -> Iterator[Diagnostic]:
    if not mesh.faces:
        yield bad(("grid", "mesh", "faces"), "The mesh has no face.", "Add faces of four vertices.")
    owners: dict[tuple[int, int], int] = {}
    for number, face in enumerate(mesh.faces):
        subject = ("grid", "mesh", "faces", number)
        if len(set(face)) < 4 or max(face) >= len(mesh.vertices):
            fix = f"Use four different numbers from 0 to {len(mesh.vertices) - 1}."
            yield bad(subject, f"{list(face)} are not four of the mesh's vertices.", fix)
            return
        for edge in zip(face, (*face[1:], face[0]), strict=True):
            if owners.setdefault(edge, number) != number:
                message = f"Faces {owners[edge]} and {number} both run from vertex {edge[0]} to {edge[1]}."
                yield bad(subject, message, "Turn all normals to one side, and keep to two faces at an edge.")
                return


def module_problems(spec: GridSpec, words: Vocabulary) -> Iterator[Diagnostic]:
    """Find what is wrong with a spec's modules, sockets and legend."""
    if not spec.modules and not spec.sample:
        yield Diagnostic("no-modules", ("modules",), "The grid has no modules.", "Add modules or a sample.")
    for name, module in spec.modules.items():
        subject = ("modules", name)
        found = list(_spelling_problems(module, subject, words))
        yield from found or _shape_problems(module, subject, words.lattice)
        yield from _use_problems(spec, name, module)
    for name, profile in spec.sockets.items():
        yield from words.transforms(profile.symmetry, ("sockets", name, "symmetry"))
        yield from unknown_sockets(
            spec, (name, *profile.fits) if profile.fits else (), ("sockets", name, "fits")
        )
    for name, rule in spec.scatter.items():
        for key in ("on", "beside"):
            yield from words.unknown(getattr(rule, key), ("scatter", name, key))
        yield from unknown_field(spec, rule.field, ("scatter", name, "field"))
    for symbol, entry in spec.legend.items():
        yield from words.transforms([entry.transform], ("legend", symbol))
        if len(symbol) > 1 and not symbol.startswith("#"):
            yield bad(
                ("legend", symbol), "This is neither one letter nor a color.", 'Write "x" or "#c8641e".'
            )
        elif not spec.sample:
            yield from words.unknown([entry.module], ("legend", symbol))


def unknown_field(spec: GridSpec, name: str, subject: KeyPath) -> Iterator[Diagnostic]:
    """Report a name that no field has."""
    if name and name not in spec.fields:
        fix = f"Did you mean {quote(close)}?" if (close := nearest(name, spec.fields)) else "Add that field."
        yield bad(subject, f"There is no field {quote(name)}.", fix)


def unknown_sockets(spec: GridSpec, names: Collection[str], subject: KeyPath) -> Iterator[Diagnostic]:
    """Report the names that no module's socket has."""
    known = spec.socket_names if names else set()
    for name in sorted(set(names) - known):
        close = nearest(name, sorted(known))
        fix = f"Did you mean {quote(close)}?" if close else "Give its name alone, with no > or @."
        yield bad(subject, f"No module has the socket {quote(name)}.", fix)


def _spelling_problems(module: Module, subject: KeyPath, words: Vocabulary) -> Iterator[Diagnostic]:
    for key, table in (("neighbors", module.neighbors), ("exclude", module.exclude)):
        yield from words.sides(table, (*subject, key)) if table else ()
        for side, names in table.items():
            yield from words.unknown(names, (*subject, key, side))
    if module.mirrors:
        yield from words.unknown(module.mirrors.values(), (*subject, "mirrors"), tags=False)
    turns = (
        ("transforms", module.transforms),
        ("symmetry", module.symmetry or ()),
        ("image_transform", (module.image_transform,)),
    )
    for key, names in turns:
        if not words.transform_names.issuperset(names):
            yield from words.transforms(names, (*subject, key))
    cells = (((*subject, "cells", index), it.sockets, it.exits) for index, it in enumerate(module.cells))
    for where, sockets, exits in ((subject, module.sockets, module.exits), *cells):
        yield from words.sides(exits, (*where, "exits")) if exits else ()
        if not sockets:
            continue
        yield from words.sides(sockets, (*where, "sockets"))
        for side, socket in ((side, it) for side, own in sockets.items() for it in own.each):
            yield from _socket_problems(side, socket, (*where, "sockets", side), words)


def _socket_problems(side: str, socket: Socket, subject: KeyPath, words: Vocabulary) -> Iterator[Diagnostic]:
    if side in ("+z", "-z") and socket.hand:
        message = f"{quote(str(socket))} is a socket for a wall."
        yield bad(subject, message, f"On a top or bottom, give the turn: {quote(socket.name + '@0')}.")
    elif side not in ("+z", "-z") and socket.turn is not None:
        message = f"{quote(str(socket))} is a socket for a top or bottom."
        yield bad(subject, message, f"On a wall, {quote(socket.name + '>')} fits {quote(socket.name + '<')}.")
    elif isinstance(socket.turn, str):
        yield from words.transforms([socket.turn], subject)
    elif (socket.turn or 0) >= words.lattice.walls:
        yield bad(subject, f"There is no turn {socket.turn}.", f"Use 0 to {words.lattice.walls - 1}.")


def _shape_problems(module: Module, subject: KeyPath, lattice: Lattice) -> Iterator[Diagnostic]:
    if not module.transforms:
        yield bad((*subject, "transforms"), "The list is empty.", 'Write "none" to keep the module as it is.')
    if not module.cells:
        return
    beside = {cell.at: cell.inner.values() for cell in cells_of(module, lattice)}
    reached = [module.cells[0].at]
    for at in reached:
        reached += [it for it in beside[at] if it not in reached]
    if module.size != (1, 1, 1):
        yield bad((*subject, "size"), "The module has both a size and cells.", "Remove one.")
    elif len(reached) < len(module.cells):
        message = "The module's cells repeat, or are not in one piece."
        yield bad((*subject, "cells"), message, "List each cell once, beside another.")


def _use_problems(spec: GridSpec, name: str, module: Module) -> Iterator[Diagnostic]:
    subject = ("modules", name)
    if spec.sample and (module.neighbors or module.sockets or module.exclude or len(module.parts) > 1):
        message = "The rules come from the sample, and this module has rules or a size of its own."
        yield bad(subject, message, "Remove its neighbors, sockets, exclude, size and cells.")
    if module.floor and (spec.grid.mesh or spec.grid.extent[2] > 1):
        message = "A walled blockout needs a flat grid of one layer."
        yield bad((*subject, "floor"), message, "Remove the key, and give the module a height.")
    for axis, other in module.mirrors.items():
        pair = (module, spec.module(other))
        if axis not in ("x", "y"):
            yield bad((*subject, "mirrors"), f"{quote(axis)} is not an axis to mirror.", "Use x or y.")
        elif spec.sample or any(it.is_turned or len(it.parts) > 1 for it in pair):
            message = "Only modules of one cell that list their neighbors name their mirror images."
            yield bad((*subject, "mirrors"), message, "Remove the key: the image is derived.")
        elif (spec.mirror_images[name, axis], spec.mirror_images[other, axis]) != (other, name):
            message = f"{quote(name)} and {quote(other)} are not each other's only mirror image."
            yield bad((*subject, "mirrors", axis), message, "Pair each module with one other.")
    if module.image and not is_usable_image(spec.path(module.image)):
        message = f"{quote(module.image)} is not a PNG file of up to {MAX_IMAGE_BYTES >> 20} MB."
        fix = "Name one by its path from the spec's folder. Until then the plan shows a color."
        yield Diagnostic("unreadable", (*subject, "image"), message, fix, severity="warning")


def is_usable_image(path: Path) -> bool:
    """Whether a file is named as a PNG and is small enough to embed in a plan."""
    with suppress(OSError):
        return path.suffix.lower() == ".png" and path.is_file() and path.stat().st_size <= MAX_IMAGE_BYTES
    return False


def sample_problems(sample: Sample, grid: Grid) -> Iterator[Diagnostic]:
    """Find what is wrong with a sample, or with using it on this grid."""
    if bool(sample.drawing) == bool(sample.image):
        yield bad(("sample",), "A sample is either a drawing or an image.", "Give one of the two.")
    if grid.mesh or grid.shape != "square":
        yield bad(("sample",), "A sample fills only square cells.", "Give the modules sockets instead.")
    is_flat = len(sample.drawing or sample.image) == 1
    if sample.ground and is_flat and sample.symmetry > 2:
        message = "A flat sample with ground is seen from the side, so it cannot be turned."
        yield bad(("sample", "symmetry"), message, "Use 1 or 2.")
    if sample.ground and (up := "y" if is_flat else "z") in grid.wrap:
        yield bad(("grid", "wrap"), f"A grid with ground cannot wrap along {up}.", f"Take {up} out.")


def size_problems(spec: GridSpec) -> Iterator[Diagnostic]:
    """Find sizes that do not suit a walled blockout, if the grid has one, or its cells."""
    is_walled = any(module.floor for module in spec.modules.values())
    if spec.build.is_oblong and (is_walled or spec.grid.shape == "hex" or spec.grid.mesh):
        message = "Hexagons, the faces of a mesh and a walled blockout cannot be oblong."
        yield bad(("build", "cell_depth"), message, Message("Remove ", KeyName("cell_depth"), "."))
    if is_walled:
        yield from wall_problems(spec.build)
        yield from _tight_sizes(spec)


def _tight_sizes(spec: GridSpec) -> Iterator[Diagnostic]:
    build, player = spec.build, spec.player
    if (width := build.cell - build.wall_thickness) < player.ample_width - 1e-6:
        fix = Message("Raise ", KeyName("cell_size"), ", or lower ", KeyName("player.radius"), ".")
        yield too_tight(("build", "cell_size"), f"A passage of one cell is {player.too_narrow(width)}.", fix)
    if build.ceilings and build.wall_height < player.clear_height:
        fix = Message("Raise ", KeyName("wall_height"), ", or lower ", KeyName("player.height"), ".")
        yield too_tight(("build", "wall_height"), f"Rooms are {player.too_low(build.wall_height)}.", fix)
