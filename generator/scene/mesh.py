"""Meshes and materials as plain data, in meters with z up."""

from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..common.palette import Color, mixed, role_color

Surface = Literal["floor", "wall", "trim", "ceiling", "module", "paint", "glow", "unseen"]

ROUGHNESS = 0.9

_PLASTER: Color = (0.86, 0.85, 0.82)
_TRIM: Color = (0.27, 0.27, 0.30)


class Material(NamedTuple):
    """The look of one surface of the rooms with one role. A `tint` takes the place of the role's color."""

    surface: Surface
    role: str = ""
    tint: Color | None = None

    @property
    def name(self) -> str:
        """What it is called in Blender and in the glTF."""
        return self.role if self.is_plain else f"{self.surface.title()} {self.role}".strip()

    @property
    def is_plain(self) -> bool:
        """Whether it is one flat color, without the grid texture."""
        return self.surface in ("paint", "glow", "unseen")

    @property
    def color(self) -> Color:
        """Its base color, in sRGB."""
        if self.surface == "trim":
            return _TRIM
        return mixed(
            self.tint or role_color(self.role), _PLASTER, 0.55 if self.surface in ("wall", "ceiling") else 0
        )


# Of colliders.
UNSEEN = Material("unseen", "Collider")


@dataclass(frozen=True, eq=False)
class Mesh:
    """A flat-shaded mesh of convex faces.

    Faces are runs of `corners`, counterclockwise from outside. One unit of UV is one meter.
    """

    vertices: NDArray[np.float32]
    corners: NDArray[np.int32]
    face_starts: NDArray[np.int32]
    uvs: NDArray[np.float32]
    face_materials: NDArray[np.int32]
    materials: tuple[Material, ...]

    @property
    def face_sizes(self) -> NDArray[np.int32]:
        """The number of corners of each face."""
        return np.diff(self.face_starts, append=len(self.corners)).astype(np.int32)

    @cached_property
    def digest(self) -> str:
        """A hash of its content."""
        arrays = self.vertices, self.corners, self.face_starts, self.uvs, self.face_materials
        return digest_of(*(it.tobytes() for it in arrays), repr([it.name for it in self.materials]).encode())


def digest_of(*parts: bytes) -> str:
    """A short hash of these byte strings."""
    return blake2b(b"".join(parts), digest_size=8).hexdigest()
