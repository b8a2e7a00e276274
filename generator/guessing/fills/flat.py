"""The modules and constraints of a flat map: plain ground, lakes, and a network for each kind of path."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from ...common.arrays import Floats
from ..guess import Data, lean
from ..pieces import Piece, hue_of
from .cells import Cell
from .props import Ground
from .rims import RimKind, Rims, rims_of
from .tiling import Tiling

# As shares of a cell: a rim that is higher is a hill's, and a thing that is higher stands on its tile.
_HILL, _LOAD = 0.1, 0.15
# The weights of all the tiles of a sort together. Networks are laid first, so paths seldom need to start.
_GROUND, _SCENERY, _HOUSES, _LAKE, _SHORE = 100, 40, 60, 2, 0.2
_PATHS = {"straight": 3, "bend": 1, "junction": 0.05, "end": 0.5, "crossing": 0.3}
# The side of a street has the one hand of this socket, and what lies along it the other.
_CURB = "curb"


class _Tile(NamedTuple):
    """A tile with the kind and the hand of each rim. `load` is the share of it on which something stands."""

    piece: Piece
    sides: list[tuple[RimKind, str]]
    load: float

    @property
    def kinds(self) -> set[RimKind]:
        """Those of its rims."""
        return {kind for kind, _ in self.sides}

    def exits(self, band: RimKind | None = None) -> list[int]:
        """The sides that this band crosses, or any."""
        return [n for n, (it, _) in enumerate(self.sides) if it == band or (not band and it.form == "band")]


def flat_tiling(middles: Mapping[Piece, Floats], cell: Cell) -> Tiling:
    """The rules for these tiles, each of which is given with its middle."""
    rims = rims_of(middles, cell)
    tiles = [_Tile(it, sides, _load_on(it, rims, cell)) for it, sides in rims.sides.items()]
    verdicts: dict[str, str] = {}
    ground = next((kind for it in tiles for kind in it.kinds if kind.is_ground), None)
    return _Map(_usable(tiles, ground, verdicts), ground, cell).tiling(rims.ground, verdicts)


def _load_on(piece: Piece, rims: Rims, cell: Cell) -> float:
    view = piece.above
    return float((view.heights[view.is_seen] > rims.ground + _LOAD * cell.width).mean())


def _usable(tiles: list[_Tile], ground: RimKind | None, verdicts: dict[str, str]) -> list[_Tile]:
    """The tiles that one map can hold. Each of the others gets a verdict."""

    def drop(reason: str, kinds: set[RimKind]) -> None:
        verdicts.update({it.piece.name: f"unused: {reason}" for it in tiles if it.kinds & kinds})
        tiles[:] = [it for it in tiles if not it.kinds & kinds]

    kinds = {kind for it in tiles for kind in it.kinds}
    plains = {kind for it in tiles if len(it.kinds) == 1 for kind in it.kinds}
    drop("open at its rim", {it for it in kinds if it.height < -100})
    if not any(it.height > _HILL for it in plains):
        drop("leads up to no tile", {it for it in kinds if it.height > _HILL})
    if rivers := [it.height for it in kinds if it.hue == "blue" and it.height < 0]:
        drop("lacks its water", {it for it in kinds if it.hue != "blue" and it.height < min(rivers) - 0.02})
    for tile in list(tiles):
        twins = (it for it in tiles if it.sides == tile.sides)
        if any(_lowest(tile.piece) < _lowest(it.piece) - _HILL * tile.piece.size[0] / 2 for it in twins):
            verdicts[tile.piece.name] = "unused: lacks its water"
            tiles.remove(tile)
    # A seam that never turns would run across the whole map.
    turning = {kind for it in tiles for kind in it.kinds if not _runs_straight(it, kind)}
    drop("its edge never turns", {it for it in kinds if it.form == "seam"} - turning)
    # A second set of tiles for the same paths, such as one with barriers, may have no way into the first.
    reached = {ground} if ground else tiles[0].kinds if tiles else set()
    levels = {it for it in kinds if ground and it.form == "plain" and abs(it.height - ground.height) < 0.03}
    reached |= levels
    while more := {kind for it in tiles if it.kinds & reached for kind in it.kinds} - reached:
        reached |= more
    drop("meets no other tile", kinds - reached)
    crossed = {kind for it in tiles if len(_bands_of(it)) == 1 for kind in _bands_of(it)}
    drop("its path has no other tile", {kind for it in tiles for kind in _bands_of(it)} - crossed)
    return tiles


def _bands_of(tile: _Tile) -> set[RimKind]:
    return {it for it in tile.kinds if it.form == "band"}


def _lowest(piece: Piece) -> float:
    return float(piece.above.heights[piece.above.is_seen].min())


def _runs_straight(tile: _Tile, kind: RimKind) -> bool:
    sides = tile.exits(kind)
    return len(sides) == 2 and sides[1] - sides[0] == len(tile.sides) // 2


class _Map:
    """Gives tiles their weights, and a map its constraints."""

    def __init__(self, tiles: list[_Tile], ground: RimKind | None, cell: Cell) -> None:
        self._tiles, self._ground, self._cell = tiles, ground, cell
        kinds = Counter(kind for it in tiles for kind in it.kinds)
        self._bands = [it for it, _ in kinds.most_common() if it.form == "band"]
        self._roads = [it for it in self._bands if it.name.startswith("road")]
        plain = [it for it in tiles if it.kinds == {ground}]
        self._bare = min(plain, key=lambda it: round(it.load, 2), default=None)
        # Two grounds of one height may meet if no tile leads from one to the other.
        led = {kind for it in tiles if any(own.form == "seam" for own in it.kinds) for kind in it.kinds}
        level = [
            it for it in kinds if ground and it.form == "plain" and abs(it.height - ground.height) < 0.03
        ]
        self._meeting = [it for it in level if it != ground and it not in led]
        self._lakes = [it for it in kinds if it.form == "plain" and it != ground and it not in self._meeting]
        self._sorts = {it.piece: self._sort_of(it) for it in tiles}

    def tiling(self, ground: float, verdicts: dict[str, str]) -> Tiling:
        """The finished rules."""
        tiles = [it for it in self._tiles if self._sorts[it.piece] != "spare"]
        verdicts |= {
            it.name: "spare tile" if sort == "spare" else f"tile: {sort}" for it, sort in self._sorts.items()
        }
        modules = {it.piece.name: self._module(it) for it in sorted(tiles, key=lambda it: it.piece.name)}
        meeting = [
            it.name for it in (self._ground, *self._meeting) if it and any(it in own.kinds for own in tiles)
        ]
        sockets = {name: {"fits": meeting[:number]} for number, name in enumerate(meeting) if number}
        water = next((it.name for it in self._lakes if it.hue == "blue" and self._has(it)), "")
        tags = Ground("ground" * bool(self._bare), self._roads[0].name if self._roads else "", water)
        side = 14 if len(self._bands) < 2 else 18
        narrowest = min((it.width for it in self._roads), default=1) * self._cell.width
        return Tiling(
            (side, side, 1), modules, self._constraints(side), verdicts, tags, ground, sockets, narrowest
        )

    def _has(self, plain: RimKind) -> bool:
        return any(it.kinds == {plain} for it in self._tiles)

    def _sort_of(self, tile: _Tile) -> str:
        bands = _bands_of(tile)
        if len(bands) > 1:
            return "crossing"
        if bands:
            exits, walls = tile.exits(), len(tile.sides)
            form = {1: "end", 2: "straight" if _runs_straight(tile, *bands) else "bend"}.get(
                len(exits), "junction"
            )
            is_sharp = walls == 6 and form == "bend" and exits[1] - exits[0] in (1, 5)
            return f"{next(iter(bands)).name} {'sharp ' * is_sharp}{form}"
        if any(it.form == "seam" for it in tile.kinds):
            return "shore"
        if lakes := tile.kinds.intersection(self._lakes):
            return min(lakes).name
        if tile is self._bare:
            return "ground"
        is_house = tile.load > 0.2 and tile.piece.is_boxy and hue_of(tile.piece.color) != "green"
        if self._roads and is_house:
            return "house"
        # A bare tile in another shade is as a rule made to lie under others.
        is_twin = (
            self._bare
            and not tile.load
            and hue_of(tile.piece.top_color) == hue_of(self._bare.piece.top_color)
        )
        return (
            "spare"
            if is_twin and self._bare and len(tile.piece.triangles) <= len(self._bare.piece.triangles)
            else "scenery"
        )

    def _module(self, tile: _Tile) -> Data:
        sort, names = self._sorts[tile.piece], self._cell.lattice.sides
        bands = sorted(it.name for it in tile.kinds if it.form == "band")
        sockets: list[str | list[str]] = [kind.name + hand for kind, hand in tile.sides]
        if "house" in self._sorts.values():
            # Streets keep apart, and each house has its front on one.
            is_street = bool(tile.kinds.intersection(self._roads))
            for side in (n for n, (kind, _) in enumerate(tile.sides) if kind.is_ground):
                is_front = sort == "house" and names[side] in ("-y", "-x-y")
                sockets[side] = (
                    f"{_CURB}<"
                    if is_street
                    else f"{_CURB}>"
                    if is_front
                    else [tile.sides[side][0].name, f"{_CURB}>"]
                )
        usual = max(sockets, key=sockets.count)
        table = {"sides": usual} | {names[n]: it for n, it in enumerate(sockets) if it != usual}
        tags = bands if len(bands) == 1 else [sort]
        exits = ["sides"] if len(tile.exits()) == len(sockets) else [names[it] for it in tile.exits()]
        return lean({"weight": self._weight(tile), "tags": tags, "sockets": table, "exits": exits})

    def _weight(self, tile: _Tile) -> float:
        sort = self._sorts[tile.piece]
        totals = {"ground": _GROUND, "scenery": _SCENERY, "house": _HOUSES, "shore": _SHORE}
        total = totals.get(sort) or _PATHS.get(sort.rpartition(" ")[2], _LAKE) / (
            10 if "sharp" in sort else 1
        )
        rivals = sorted((it for it in self._tiles if self._sorts[it.piece] == sort), key=self._overhangs)

        def share(own: _Tile) -> float:
            is_variant = bool(own.exits()) and any(
                it.exits() == own.exits() for it in rivals[: rivals.index(own)]
            )
            return (0.2 if is_variant else 1) / (1 + max(len(own.exits()) - 3, 0)) ** 3

        return float(f"{total * share(tile) / sum(map(share, rivals)):.2g}")

    def _constraints(self, side: int) -> list[Data]:
        found: list[Data] = []
        for lake in (it for it in self._lakes if self._has(it)):
            found.append({"kind": "patches", "modules": lake.name, "share": 0.1, "size": side // 2})
        closed = []
        for number, band in enumerate(self._bands):
            forms = {self._sorts[it.piece].rpartition(" ")[2] for it in self._tiles if band in it.kinds}
            network: Data = {"kind": "connected", "sockets": band.name}
            if band.name.startswith("river") or "bend" not in forms:
                ends = [[0, side // 3], [-1, -side // 3]] if "bend" in forms else [[0, side // 3]]
                found.append(network | {"ends": [it[:: -1 if number % 2 else 1] for it in ends]})
            else:
                closed.append(band)
                found.append(network | {"min_cells": side * side // (5 if "junction" in forms else 7)})
            for landmark in (it for it in self._tiles if band in it.kinds and self._overhangs(it)):
                found.append({"kind": "count", "modules": landmark.piece.name, "min": 1, "max": 1})
        if closed and self._bare:
            beyond = ["ground", *(it.name for it in self._bands if it not in closed)]
            beyond += [
                it for it in ("shore", *(lake.name for lake in self._lakes)) if it in self._sorts.values()
            ]
            found.append({"kind": "border", "outside": beyond})
        return found

    def _overhangs(self, tile: _Tile) -> bool:
        return bool((tile.piece.size[:2] > 1.2 * self._cell.box).any())
