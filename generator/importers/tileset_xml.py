"""Reads a tile set of Maxim Gumin's WaveFunctionCollapse: a module for each variant, with its pairs."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NoReturn
from xml.etree.ElementTree import Element, ParseError, TreeBuilder, XMLParser

from ..common.diagnostics import Diagnostic, GenerationError, listed, nearest, quote, refusal
from ..common.lattice import SQUARE
from ..grid.checks.spec import is_usable_image
from ..grid.spec import GridSpec
from ..schema.files import path_from, read_bytes
from ..schema.grid_values import MAX_VARIANTS
from ..spec_reading import read_data

# The transforms that leave a tile of each class as it is.
_SYMMETRIES = {
    "X": ("all",),
    "I": ("rot180", "mirror"),
    "\\": ("rot180", "mirror_rot90"),
    "T": ("mirror",),
    "L": ("mirror_rot270",),
    "F": (),
}
# The file's operations 4 to 7 turn first and then mirror, where a transform mirrors first.
_OPERATIONS = (0, 1, 2, 3, 4, 7, 6, 5)
_SIZE = [24, 24, 1]


class _Builder(TreeBuilder):
    """Builds an XML tree, and refuses a document that could declare entities."""

    def doctype(self, *_: object) -> NoReturn:
        """Refuse the DOCTYPE that the parser has met."""
        raise ParseError("it has a DOCTYPE, whose entities could grow without limit")


def read_tileset(path: Path, subset: str | None, folder: Path) -> GridSpec:
    """Read a tile set as a grid spec to be saved in `folder`.

    Raises `GenerationError` with all that is wrong.
    """
    try:
        parser = XMLParser(target=_Builder())
        parser.feed(read_bytes(path))
        root = parser.close()
    except (ParseError, LookupError, ValueError) as error:
        raise refusal(f"The file is not a tile set: {error}.", "Correct the XML there.", "syntax") from error
    for element in root.iter():
        element.tag, element.attrib = element.tag.lower(), {key.lower(): it for key, it in element.items()}
    tiles = _TileSet(root, subset)
    if tiles.problems:
        raise GenerationError(tiles.problems[:25])
    modules = dict(tiles.modules(path.with_suffix(""), folder))
    spec, problems = read_data({"grid": {"size": _SIZE}, "modules": modules}, "")
    if problems:
        raise GenerationError(problems)
    assert isinstance(spec, GridSpec)
    return spec


class _TileSet:
    """The tiles of a file and the pairs that may touch, with the `problems` met in reading them."""

    def __init__(self, root: Element, subset: str | None) -> None:
        self.problems: list[Diagnostic] = []
        self._is_unique = root.get("unique", "").casefold() == "true"
        self._weights: dict[str, float] = {}
        # By tile and transform: the first operation with the same effect.
        self._variants: dict[str, list[int]] = {}
        if not 0 < len(tiles := root.findall("tiles/tile")) <= MAX_VARIANTS:
            self._report(f"The file has {len(tiles):,} tiles.", f"List 1 to {MAX_VARIANTS:,} under <tiles>.")
            return
        for tile in tiles:
            self._add(tile)
        self._chosen = self._subset(root, subset) if subset else set(self._variants)
        self._beside: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
        for left, right in self._rules(root):
            self._pair(self._reference(left), self._reference(right))

    def modules(self, images: Path, folder: Path) -> Iterator[tuple[str, dict[str, Any]]]:
        """Yield the name and the spec data of a module for each distinct variant of each chosen tile."""
        for tile in (it for it in self._variants if it in self._chosen):
            for number in sorted(set(self._variants[tile])):
                name, transform = f"{tile}_{number}", _OPERATIONS[number]
                mirrors = {it: self._name(tile, SQUARE.after(SQUARE.mirror_of(it), transform)) for it in "xy"}
                module = {
                    "weight": self._weights[tile],
                    "neighbors": {side: sorted(self._beside[name, side]) for side in ("+x", "+y")},
                    "mirrors": mirrors,
                }
                image = images / (f"{tile} {number}.png" if self._is_unique else f"{tile}.png")
                if image.parent == images and is_usable_image(image):
                    module["image"] = path_from(folder, image)
                    module["image_transform"] = SQUARE.transforms[0 if self._is_unique else transform]
                yield name, module

    def _report(self, message: str, fix: str) -> None:
        self.problems.append(Diagnostic("bad-tileset", (), message, fix))

    def _add(self, tile: Element) -> None:
        name, symmetry = tile.get("name", "").strip(), tile.get("symmetry", "X").strip().upper()
        if not name or name in self._variants:
            self._report(f"A tile's name, {quote(name)}, is empty or used twice.", "Give each tile its own.")
        if symmetry not in _SYMMETRIES:
            message = f"{quote(name)} has the symmetry {quote(symmetry)}."
            self._report(message, f"Use one of {listed(list(_SYMMETRIES))}.")
        try:
            self._weights[name] = float(tile.get("weight", 1))
        except ValueError:
            self._report(
                f"{quote(name)} has the weight {quote(tile.get('weight'))}.", "Write a number like 0.5."
            )
        looks = [SQUARE.alike(it, _SYMMETRIES.get(symmetry, ())) for it in _OPERATIONS]
        self._variants[name] = [looks.index(looks[_OPERATIONS.index(it)]) for it in range(8)]

    def _rules(self, root: Element) -> list[tuple[str, str]]:
        """The left and the right tile of each rule. Rules of any other form are reported, never skipped."""
        rules = root.findall("neighbors/*")
        known = [it for it in rules if it.tag == "neighbor" and {"left", "right"} <= set(it.attrib)]
        others = set(rules).difference(known)
        fix = 'Only flat tile sets are read. Write each rule as <neighbor left="A" right="B"/>.'
        if tags := sorted({it.tag for it in others} - {"neighbor"}):
            self._report(f"The elements {listed(tags)} under <neighbors> are not read.", fix)
        if forms := sorted({" and ".join(it.attrib) or "nothing" for it in others if it.tag == "neighbor"}):
            self._report(f"Rules that name {listed(forms)} are not read.", fix)
        unread = sorted({it.tag for it in root} - {"tiles", "neighbors", "subsets"})
        if unread and not rules:
            self._report(f"The file has no rules under <neighbors>, and {listed(unread)} is not read.", fix)
        return list(dict.fromkeys((it.attrib["left"], it.attrib["right"]) for it in known))

    def _subset(self, root: Element, name: str) -> set[str]:
        subsets = {it.get("name", ""): it for it in root.iterfind("subsets/subset")}
        if name not in subsets:
            fix = f"Its subsets are {listed(list(subsets))}." if subsets else "Leave --subset out."
            self._report(f"The file has no subset {quote(name)}.", fix)
            return set()
        return {
            found[0]
            for it in subsets[name].iterfind("tile")
            if (found := self._reference(it.get("name", "")))
        }

    def _reference(self, text: str) -> tuple[str, int] | None:
        """The tile and transform that "name" or "name 3" stands for."""
        tile, _, operation = (text := " ".join(text.split())).rpartition(" ")
        if text in self._variants:
            return text, 0
        if tile in self._variants and operation in set("01234567"):
            return tile, _OPERATIONS[int(operation)]
        close = nearest(tile or text, self._variants) if len(self.problems) < 25 else None
        fix = "Name a tile, and then an operation from 0 to 7."
        self._report(
            f"There is no tile {quote(text)}.", f"Did you mean {quote(close)}? {fix}" if close else fix
        )
        return None

    def _name(self, tile: str, transform: int) -> str:
        return f"{tile}_{self._variants[tile][transform]}"

    def _pair(self, left: tuple[str, int] | None, right: tuple[str, int] | None) -> None:
        if left and right and {left[0], right[0]} <= self._chosen:
            for transform in range(8):
                a, b = (self._name(tile, SQUARE.after(transform, own)) for tile, own in (left, right))
                side = SQUARE.sides[SQUARE.turned_side(0, transform)]
                first, second = (a, b) if side[0] == "+" else (b, a)
                self._beside[first, f"+{side[1]}"].add(second)
