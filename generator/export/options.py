"""What can be chosen about an export."""

from collections.abc import Iterator
from typing import NamedTuple

from ..common.diagnostics import Diagnostic, bad, listed, quote
from .profiles import PROFILES

ENGINES = tuple(PROFILES)
MERGES = ("none", "room", "chunk")
# In meters.
CHUNK_SIZES = (1.0, 10_000.0)


class ExportOptions(NamedTuple):
    """The engine to write for, how meshes are merged and split into files, and what is done for their looks.

    `textures` is the folder for images, from that of the level's file. If it is empty, they are embedded.
    """

    engine: str = "generic"
    merge: str = "none"
    chunk_size: float = 32.0
    split: bool = False
    bake: bool = False
    lightmap: bool = False
    textures: str = ""

    def problems(self) -> Iterator[Diagnostic]:
        """An error for each option that has no meaning."""
        for name, value, choices in (("engine", self.engine, ENGINES), ("merge", self.merge, MERGES)):
            if value not in choices:
                yield bad((name,), f"There is no {name} {quote(value)}.", f"Pick one of {listed(choices)}.")
        least, most = CHUNK_SIZES
        if not least <= self.chunk_size <= most:
            message = f"A chunk cannot be {quote(self.chunk_size)} m wide."
            yield bad(("chunk_size",), message, f"Use {least:g} to {most:,g} m.")
