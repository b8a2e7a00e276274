"""A spec's sample as an array, from its drawing or its images."""

import zlib
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..common.diagnostics import GenerationError, KeyPath, quote, refusal
from ..common.lattice import SQUARE
from ..schema.grid_values import MAX_VARIANTS
from .spec import MAX_SAMPLE_CELLS, GridSpec, size_of

# As is, mirrored, turned, turned and then mirrored, and so on.
_VIEWS = (0, 4, 1, 7, 2, 6, 3, 5)

Look = tuple[str, int]


class View(NamedTuple):
    """One turn or mirror image of the sample. `cells[z, y, x]` numbers a look."""

    cells: NDArray[np.int16]
    wraps: tuple[bool, bool, bool]


class Example:
    """A spec's sample, read into a view for each of its turns and mirror images.

    `looks` are pairs of a module and a transform. Raises `GenerationError`.
    """

    def __init__(self, spec: GridSpec) -> None:
        assert spec.sample
        self._spec, self.sample = spec, spec.sample
        symbols, numbers = np.unique(symbols_of := self._symbols(), return_inverse=True)
        entries = [spec.legend_entry(symbol) for symbol in symbols.tolist()]
        self._directed = {entry.module for entry in spec.legend.values() if entry.transform}
        drawn = [(it.module, SQUARE.transforms.index(it.transform or "identity")) for it in entries]
        looks: dict[Look, int] = {}
        self.views: list[View] = []
        for transform in _VIEWS[: self.sample.symmetry]:
            renumbered = [looks.setdefault(self.turned(look, transform), len(looks)) for look in drawn]
            if len(looks) > MAX_VARIANTS:
                message = f"The sample has over {MAX_VARIANTS:,} different cells."
                raise _refusal(("sample",), message, "Paint it with a few flat colors.", "over-limit")
            cells = np.array(renumbered, np.int16)[numbers.reshape(symbols_of.shape)]
            self.views.append(self._view(cells, transform))
        self.looks = list(looks)

    @property
    def up(self) -> int:
        """The axis of `cells` that leads away from the ground. A flat sample is seen from the side."""
        return 0 if len(self.views[0].cells) > 1 else 1

    def turned(self, look: Look, transform: int) -> Look:
        """A look under a further transform. Transforms that look the same give the same result."""
        name, own = look
        symmetry = self._spec.module(name).symmetry or (("none",) if name in self._directed else ("all",))
        return name, SQUARE.alike(SQUARE.after(transform, own), symmetry)

    def _view(self, cells: NDArray[np.int16], transform: int) -> View:
        wraps = [axis in self.sample.wrap for axis in "zyx"]
        if self.sample.ground:
            wraps[0 if len(cells) > 1 else 1] = False
        turned = np.rot90(cells[:, :, ::-1] if transform >= 4 else cells, transform % 4, (2, 1))
        z, y, x = wraps
        return View(turned, (z, x, y) if transform % 2 else (z, y, x))

    def _symbols(self) -> NDArray[np.str_]:
        if drawing := self.sample.drawing:
            _refuse_past_limit(*size_of(drawing))
            return np.array([[list(row) for row in layer] for layer in drawing])
        layers = [list(self._pixel_rows(name))[::-1] for name in self.sample.image]
        if len({(len(layer), len(layer[0])) for layer in layers}) > 1:
            raise _refusal(("sample", "image"), "The images differ in size.", "Give all layers one size.")
        return np.array(layers)

    def _pixel_rows(self, name: str) -> Iterator[list[str]]:
        import png  # Only here, to keep it out of every command's start-up time.

        try:
            with self._spec.path(name).open("rb") as stream:
                width, height, rows, _ = png.Reader(file=stream).asRGBA8()
                _refuse_past_limit(width, height, len(self.sample.image))
                for row in map(bytes, rows):
                    yield [_color_name(row[start : start + 4]) for start in range(0, len(row), 4)]
        except (OSError, png.Error, zlib.error, EOFError) as error:
            reason = getattr(error, "strerror", None) or "It is not a whole PNG image"
            message = f"Cannot read {quote(name)}: {reason}."
            fix = "Name a PNG file, by its path from the spec's folder."
            raise _refusal(("sample", "image"), message, fix, "unreadable") from error


def _color_name(rgba: bytes) -> str:
    return "#" + rgba[: 3 if rgba[3] == 255 else 4].hex() if rgba[3] else "empty"


def _refuse_past_limit(width: int, depth: int, layers: int) -> None:
    if width * depth * layers > MAX_SAMPLE_CELLS:
        message = f"The sample has {width * depth * layers:,} cells."
        raise _refusal(("sample",), message, f"Use at most {MAX_SAMPLE_CELLS:,}.", "over-limit")


def _refusal(subject: KeyPath, message: str, fix: str, code: str = "bad-sample") -> GenerationError:
    return refusal(message, fix, code, subject)
