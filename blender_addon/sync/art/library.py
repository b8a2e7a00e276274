"""The artist's objects behind a description's assets, and how copies of them are arranged.

Copies share their data, and none has a negative scale: a mirrored one is turned, and gets a mirrored mesh.
"""

from collections.abc import Container, Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ....generator.scene.nodes import KIND, Asset
from ...common.hierarchy import MIRROR, lineage
from ...common.names import meant_name
from ...common.source_objects import SourceObject, helper_kind
from ..edits.fingerprints import checksum_of, plain
from .sources import SourceState


class Family(NamedTuple):
    """The objects that make up an asset. `from_world` takes them to the asset's own frame."""

    members: Sequence[SourceObject]
    from_world: Matrix
    # Those that have faces, and those that close a doorway.
    surfaces: Container[SourceObject] = ()
    leaves: Container[SourceObject] = ()


class Member(NamedTuple):
    """How one object of a family is copied."""

    source: SourceObject
    # What tells it from the others: its name, after those of the instances that show it.
    path: tuple[str, ...]
    name: str
    # The path of the member that it hangs from, if any.
    parent: tuple[str, ...] | None
    # Relative to the asset, and to its parent.
    place: Matrix
    local: Matrix
    is_flipped: bool
    # What it says that it is, if anything.
    kind: str


class Library:
    """The families of all the assets that a level may hold, and the state of each of their objects."""

    def __init__(self, families: Mapping[Asset, Family], states: Mapping[Object, SourceState]) -> None:
        self.families, self.states = families, states
        self.members, self.fingerprint = cache(self._members), cache(self._fingerprint)

    def place_of(self, asset: Asset, source: SourceObject) -> Matrix:
        """Where one of its objects stands in an asset."""
        worlds = {obj: self.states[obj].world for obj in (*source.path, source.obj)}
        return self.families[asset].from_world @ source.world(worlds)

    def _members(
        self, asset: Asset, is_mirrored: bool, only: tuple[SourceObject, ...] | None = None
    ) -> list[Member]:
        """The members of an asset that stands mirrored or not, parents first."""
        sources, members = self.families[asset].members, dict[SourceObject, Member]()
        for source in sorted(dict.fromkeys(sources if only is None else only), key=_depth):
            place = self.place_of(asset, source)
            is_flipped = place.is_negative != is_mirrored
            place = place @ MIRROR if is_flipped else place
            above = members.get(SourceObject(source.obj.parent, source.path)) if source.obj.parent else None
            if not above and source.path:
                above = members.get(SourceObject(source.path[-1], source.path[:-1]))
            # A piece's own object has no path, so that another piece in the same spot can take over its copy.
            is_own = asset.kind == "piece" and source == sources[0]
            members[source] = Member(
                source,
                () if is_own else tuple(it.name for it in (*source.path, source.obj)),
                asset.name if is_own else meant_name(source.obj),
                above.path if above else None,
                place,
                above.place.inverted_safe() @ place if above else place,
                is_flipped,
                helper_kind(source.obj) or str(source.obj.get(KIND, "")),
            )
        return list(members.values())

    def _fingerprint(self, asset: Asset) -> int:
        """A checksum of all that a copy of the asset gets from its objects."""
        rows = []
        for source in self.families[asset].members:
            obj, state = source.obj, self.states[source.obj]
            place = np.array(self.place_of(asset, source)).round(3) + 0
            rows.append([plain([obj, obj.data, obj.parent]), state.settings, state.shape, place.tolist()])
            rows[-1] += ["moves"] * state.has_clips
        return checksum_of(rows)

    def digest(self) -> int:
        """A checksum that changes with any of the assets."""
        return checksum_of([(asset, self.fingerprint(asset)) for asset in sorted(self.families)])


def family_at_origin(
    members: Sequence[SourceObject], states: Mapping[Object, SourceState], unit: float
) -> Family:
    """A family that keeps its rotation and scale, and whose first object marks its origin."""
    return Family(
        members, Matrix.Scale(unit, 4) @ Matrix.Translation(-states[members[0].obj].world.translation)
    )


def _depth(source: SourceObject) -> tuple[int, int]:
    return len(source.path), len(list(lineage(source.obj)))
