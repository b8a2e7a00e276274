"""A theme's interior pieces, groups and lights, each made ready to be placed."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...common.arrays import Floats
from ...common.matrices import scaling, translation, turn_about_z
from ...kits.hints import LIGHT_WORDS, MOUNTED_WORDS, PENDANT_WORDS, hints
from ...kits.measures import foot_of
from ...kits.shape import Kit
from ...scene.collision.triangles import edge_points, hits_from_above
from ..spec import Spec
from ..theme_spec import InteriorPiece, Member, Theme
from .bodies import GRAIN, Body, body_of

# In meters: a piece at a wall that begins higher than this hangs on it.
_OFF_THE_FLOOR = 0.3
# The most depth of a hanging, as a share of its width or its height.
_FLAT = 0.25
# In the player's heights: where the top of a light is hung, and the tallest torch that cannot stand.
_LIGHT_TOP, _TALLEST_TORCH = 1.35, 0.6
# In meters: the least and the most between the points on the back of a hanging, which gets about so many.
_FINEST, _COARSEST, _REAR_POINTS = 0.03, 0.1, 500


class Part(NamedTuple):
    """One piece of an item."""

    member: Member
    body: Body

    @property
    def is_optional(self) -> bool:
        """Whether the item can do without it."""
        return self.member.chance < 1 or bool(self.member.one_of)


class Item:
    """What is placed as one, with its front toward -y. Its frame is under its middle, on the floor.

    That of an item for the ceiling is over its middle.
    """

    def __init__(
        self, spec: Spec, kit: Kit, entry: InteriorPiece, aligns: bool, is_light: bool = False
    ) -> None:
        self.entry, self.is_light = entry, is_light
        members = spec.groups.get(entry.piece) or (Member(piece=entry.piece),)
        matrices = [turn_about_z(entry.turn * math.pi / 2) @ matrix_of(it) for it in members]
        bodies = [body_of(kit[it.piece], matrix) for it, matrix in zip(members, matrices, strict=True)]
        low, high = np.min([it.low for it in bodies], axis=0), np.max([it.high for it in bodies], axis=0)
        self.place = entry.place
        if is_light and entry.place == "anywhere":
            self.place = _place_for_light(entry, low, high, spec.player.height)
        # A banner or a picture that is modeled at its height stays there.
        aligns = aligns and not (self.place == "wall" and not entry.offset[2] and _is_hanging(low, high))
        lift = entry.offset[2] + (
            -high[2]
            if self.place == "ceiling"
            else -low[2]
            if self.place == "top"
            else -foot_of(np.array((low, high))) * aligns
        )
        if (
            is_light
            and self.place == "wall"
            and low[2] + lift <= _OFF_THE_FLOOR
            and _is_mounted(entry, low, high)
        ):
            lift = max(_LIGHT_TOP * spec.player.height - high[2], 2 * _OFF_THE_FLOOR - low[2])
        x, y, _ = (low + high) / 2
        shift = translation(-x, -y, lift)
        self.parts = [
            Part(it, body_of(kit[it.piece], shift @ matrix))
            for it, matrix in zip(members, matrices, strict=True)
        ]
        self.odds = [(it.chance, it.one_of) for it in members]
        self.width, self.depth = (high - low)[:2].round(4).tolist()
        self.bottom, self.top = float(low[2] + lift), float(high[2] + lift)
        self.is_hung = self.place in ("wall", "focus") and self.bottom > _OFF_THE_FLOOR
        self.is_solid = self.top > spec.player.step and self.bottom < spec.player.clear_height
        spread = math.sqrt(self.width * (self.top - self.bottom) / _REAR_POINTS)
        self.rear_grain = min(max(spread, _FINEST), _COARSEST)
        self.flames = _flames(self.parts, entry, is_light)

    @cached_property
    def rear(self) -> Floats:
        """Points all over the back of an item that hangs, a `rear_grain` apart."""
        if not self.is_hung:
            return np.empty((0, 3))
        triangles, grain = np.concatenate([it.body.triangles for it in self.parts]), self.rear_grain
        x, z, y, _ = hits_from_above(triangles[:, :, (0, 2, 1)], grain)
        on_faces = np.column_stack(((x + 0.5) * grain, y, (z + 0.5) * grain))
        points = np.concatenate((edge_points(triangles, grain), on_faces))
        points = points[np.argsort(-points[:, 1], kind="stable")]
        points = points[points[:, 1] > points[0, 1] - 2 * GRAIN]
        return np.asarray(points[np.unique(points[:, ::2] // grain, axis=0, return_index=True)[1]])

    @cached_property
    def back(self) -> Floats:
        """How far it reaches along y, in rows of a `GRAIN` from its bottom up.

        It may begin anywhere in a row of a wall, so each row holds the one below it too.
        """
        rows = np.full(math.floor((self.top - self.bottom) / GRAIN) + 4, -np.inf)
        for _, body in self.parts:
            start = (body.bottom - self.bottom) / GRAIN
            for first in range(math.floor(start + 1e-6), math.ceil(start - 1e-6) + 2):
                own = rows[first : first + len(body.back)]
                np.maximum(own, body.back, out=own)
        return rows[: np.flatnonzero(np.isfinite(rows))[-1] + 1]


def matrix_of(member: Member) -> Floats:
    """What sets a member in its group."""
    about_x, about_y = (turn_about_z(math.radians(it)) for it in member.tilt)
    tilt = about_y[np.ix_((1, 2, 0, 3), (1, 2, 0, 3))] @ about_x[np.ix_((2, 0, 1, 3), (2, 0, 1, 3))]
    turn = turn_about_z(math.radians(member.angle))
    return np.asarray(translation(*member.at) @ turn @ tilt @ scaling(*member.scale))


def items_of(spec: Spec, kit: Kit, theme: Theme) -> tuple[list[Item], list[Item]]:
    """A theme's lights and its furniture. With no lights of its own, the torches of its interior serve."""
    furniture = [Item(spec, kit, it, theme.align) for it in theme.interior if it not in theme.on_cells]
    if theme.light:
        return [Item(spec, kit, it, theme.align, True) for it in theme.light], furniture
    lights = [it for it in furniture if it.flames and (it.is_hung or it.place == "ceiling")]
    return lights, [it for it in furniture if it not in lights]


def _flames(parts: Sequence[Part], entry: InteriorPiece, is_light: bool) -> list[Part]:
    """The parts that give light: as their names or their own lamps say, or else the highest of a light."""
    named = [it for it in parts if it.body.shape.has_lamp or hints(it.member.piece, LIGHT_WORDS)]
    if entry.watts == 0 or not (named or is_light or entry.watts):
        return []
    return named or [max(parts, key=lambda it: it.body.top)]


def _place_for_light(entry: InteriorPiece, low: Floats, high: Floats, height: float) -> str:
    if hints(entry.piece, PENDANT_WORDS) or low[2] < -4 * abs(high[2]):
        return "ceiling"
    is_torch = hints(entry.piece, "torch") and high[2] - low[2] < _TALLEST_TORCH * height
    is_high = low[2] + entry.offset[2] > _OFF_THE_FLOOR
    return "wall" if is_torch or is_high or _is_mounted(entry, low, high) else "open"


def _is_hanging(low: Floats, high: Floats) -> bool:
    width, depth, height = high - low
    return bool(low[2] > _OFF_THE_FLOOR and depth < _FLAT * max(width, height))


def _is_mounted(entry: InteriorPiece, low: Floats, high: Floats) -> bool:
    """Whether a light has no foot to stand on."""
    return hints(entry.piece, f"{MOUNTED_WORDS} wall torch") or abs(low[2]) > 0.2 * (high[2] - low[2])
