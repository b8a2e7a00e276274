"""Writes the spec of a small dungeon that a kit dresses."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from ...common.diagnostics import Diagnostic, refusal
from ...schema.player import Player, meters
from ..guess import Data, Guess, Section, lean
from ..pieces import Piece, scale_for, tidy
from .furniture import Furniture
from .interiors import interiors_of
from .shapes import length_of
from .structure import Structure, structure_of

# In the player's heights: the lowest story, and the wall beyond which a kit is taken for one in centimeters.
_LOWEST_STORY, _HIGHEST_WALL = 1.45, 4.5
# In meters: what a collider or a floor's joints may take from an opening.
_SPARE = 0.1
_ROLES = ("treasure", "goal")
_PLAIN_CELL, _PLAIN_STORY = 2.0, 3.5


class Themes(NamedTuple):
    """A kit's themes as spec data, the main one first, the verdict on each piece, and their groups."""

    themes: dict[str, Data]
    verdicts: dict[str, str]
    groups: dict[str, list[Data]]


class _Sizes(NamedTuple):
    """Those of a dungeon, in meters, but for the width of its doors in cells."""

    scale: float
    cell: float
    story: float
    doors: int


def guess_dungeon(pieces: Sequence[Piece], player: Player) -> Guess:
    """A dungeon for these pieces. Raises `GenerationError` if none has a use in one."""
    structure = structure_of(pieces)
    sizes = _sizes(structure, _scale(structure, player) if structure else 1, player)
    themes, verdicts, groups = _themes(pieces, structure, sizes, player)
    entries = [*themes["main"].get("interior", ()), *themes["main"].get("light", ())]
    if not (structure or any(it.get("place") not in (None, "top") for it in entries)):
        message = "The kit has no floor and wall that fit one grid, and no furniture."
        raise refusal(message, "If it is a kit of tiles, use it for a fill.", "bad-kit")
    slots = structure.slots if structure else {}
    recipe = {
        "main_path": 6,
        "branches": 2,
        "loops": 1,
        "locks": 1,
        "floors": 2 if slots.get("stairs") else 1,
    }
    places = {"mess": "main", "barracks": "main", "store": "branch"}
    special = {role: {"place": place} for role, place in places.items() if role in themes}
    about = (
        "Aligned pieces are set by their shapes, not their origins. A piece's weight is 1 unless it is given."
    )
    sections = [
        Section((), {}),
        Section(
            ("recipe",), recipe, {"": "Each seed gets a graph of its own. Or list rooms and connections."}
        ),
        Section(("recipe", "rooms"), special, {"": "Each has the theme of its name."}),
        Section(
            ("build",),
            _build(structure, sizes),
            {"wall_height": "Walls are stacked to this and the floor's thickness."},
        ),
        Section(("layout",), {"corridors": ["passage", "hallway", "bend"]}),
        Section(("templates",), _templates(sizes), {"": "In cells."}),
        *(
            Section(("themes", name), it, {"": about} if name == "main" else {})
            for name, it in themes.items()
        ),
        Section(("groups",), groups, {"": "Pieces that are placed together."}),
    ]
    summary = f"A dungeon on cells of {meters(sizes.cell)}, with stories of {meters(sizes.story)}."
    message = "The kit has no floor and wall that fit one grid, so it only furnishes a blockout."
    warnings = [Diagnostic("bad-kit", (), message, "Name them in the theme if it has.", severity="warning")]
    return Guess(
        summary, lean({"scale": sizes.scale}, scale=1), sections, verdicts, warnings * (not structure)
    )


def themes_for(pieces: Sequence[Piece], cell: float, story: float, player: Player) -> Themes:
    """The themes of a kit for a dungeon that has its sizes already."""
    structure = structure_of(pieces, cell)
    return _themes(pieces, structure, _Sizes(1, cell, story, _sizes(structure, 1, player).doors), player)


def _scale(structure: Structure, player: Player) -> float:
    """The kit's own scale if the player fits its doorway, and else the least round one that does."""
    least = player.clear_width / structure.cell
    if passage := structure.passage:
        least = max(
            least,
            (player.ample_width + _SPARE) / passage.width,
            (player.clear_height + _SPARE) / passage.height,
        )
    else:
        least = max(least, player.height / max(structure.height, structure.cell))
    return scale_for(least, structure.height, _HIGHEST_WALL * player.height)


def _sizes(structure: Structure | None, scale: float, player: Player) -> _Sizes:
    if not structure:
        return _Sizes(scale, _PLAIN_CELL, _PLAIN_STORY, 1)
    cell, course, doorway = structure.cell * scale, structure.height * scale, structure.doorway
    lowest = max(_LOWEST_STORY * player.height, 0.95 * float(doorway.size[2]) * scale if doorway else 0)
    doors = math.ceil((player.ample_winding_width + structure.thickness * scale) / cell - 1e-6)
    doors = max(doors, round(length_of(doorway) / structure.cell) if doorway else 1)
    return _Sizes(scale, tidy(cell), tidy(course * math.ceil(lowest / course)), doors)


def _themes(pieces: Sequence[Piece], structure: Structure | None, sizes: _Sizes, player: Player) -> Themes:
    verdicts = dict(structure.verdicts) if structure else {}
    loose = [it for it in pieces if it.name not in verdicts]
    story = sizes.story - _floor_thickness(structure, sizes)
    furniture = Furniture(loose, sizes.scale, sizes.cell, story, player)
    interiors = interiors_of(furniture)
    main: Data = {"align": True}
    if structure:
        slots = {
            slot: [_scaled(it, sizes.scale) for it in entries] for slot, entries in structure.slots.items()
        }
        for pillar in _pillars(structure, sizes, player)[:1]:
            middle = (pillar.low + pillar.high)[:2] / 2
            offset = [*(-middle * (abs(middle) > 0.03 * structure.cell)).tolist(), 0]
            slots["corner"].append(
                _scaled(lean({"piece": pillar.name, "offset": offset}, offset=[0, 0, 0]), sizes.scale)
            )
            verdicts[pillar.name] = "corner"
        has_leaf = bool(structure.passage and structure.passage.has_leaf)
        main |= lean({"open_doors": has_leaf}, open_doors=False)
        main |= {
            slot: [it if len(it) > 1 else it["piece"] for it in entries]
            for slot, entries in slots.items()
            if entries
        }
    themes = {"main": main | interiors.main | {"clutter": 0.5}, **interiors.by_role}
    for number, floors in enumerate(structure.other_floors if structure else ()):
        if number < len(_ROLES):
            plain = lean({"roles": [_ROLES[number]], "interior": interiors.main.get("interior")})
            themes.setdefault(_ROLES[number], plain)["floor"] = [
                it if len(it) > 1 else it["piece"] for it in floors
            ]
        else:
            verdicts |= {it["piece"]: "spare floor" for it in floors}
    return Themes(themes, verdicts | furniture.verdicts, interiors.groups)


def _pillars(structure: Structure, sizes: _Sizes, player: Player) -> list[Piece]:
    """Those that cover the ends of walls, and leave doorways and corridors open, the thinnest first."""
    opening = structure.passage.width * sizes.scale if structure.passage else 0
    widest = (sizes.doors * sizes.cell - max(opening, player.ample_winding_width)) / sizes.scale
    pillars = sorted(structure.pillars, key=lambda it: round(length_of(it) / structure.cell, 2))
    return [it for it in pillars if 1.05 * structure.thickness <= length_of(it) <= widest]


def _scaled(entry: Data, scale: float) -> Data:
    return (
        entry | {"offset": [round(it * scale, 3) for it in entry["offset"]]} if "offset" in entry else entry
    )


def _floor_thickness(structure: Structure | None, sizes: _Sizes) -> float:
    return round(min(max(structure.floor_depth * sizes.scale, 0.1), sizes.story / 6), 2) if structure else 0.3


def _build(structure: Structure | None, sizes: _Sizes) -> Data:
    floor = _floor_thickness(structure, sizes)
    build = {"cell_size": sizes.cell, "wall_height": round(sizes.story - floor, 3), "floor_thickness": floor}
    if structure:
        build["wall_thickness"] = round(
            min(max(structure.thickness * sizes.scale, 0.05), sizes.cell / 2 - 0.005), 2
        )
        crown = structure.passage.crown * sizes.scale if structure.passage else sizes.story
        build["door_height"] = min(round(crown, 2), build["wall_height"])
    return build | {"ceilings": False}


def _templates(sizes: _Sizes) -> Data:
    door = sizes.doors

    def cells(length: float) -> int:
        return max(round(length / sizes.cell), door + 2)

    def passage(length: int) -> Data:
        return {"size": [door, length], "doors": [{"from": [0, y], "to": [door, y]} for y in (0, length)]}

    small, middle, large, doors = (
        cells(10),
        cells(14) + (cells(14) == cells(10)),
        cells(20),
        {"doors": {"width": door}},
    )
    large, arm = max(large, small + 2), door + 1
    ell = [[0, 0], [large, 0], [large, small], [small, small], [small, large], [0, large]]
    bend = [[0, 0], [arm, 0], [arm, door], [door, door], [door, arm], [0, arm]]
    ends = [{"from": [arm, 0], "to": [arm, door]}, {"from": [0, arm], "to": [door, arm]}]
    doors = doors if door > 1 else {}
    return {
        "chamber": {"size": [small, small], **doors},
        "hall": {"size": [middle, large], **doors},
        "room": {"size": [middle, small], **doors},
        "wing": {"outline": ell, "weight": 0.6, **doors},
        "passage": passage(1 + (sizes.cell < 3)),
        "hallway": passage(2 + (sizes.cell < 3)),
        "bend": {"outline": bend, "doors": ends, "weight": 0.3},
    }
