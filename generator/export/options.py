"""What can be chosen about an export."""

from typing import NamedTuple

ENGINES = ("generic", "godot", "unity", "unreal")
MERGES = ("none", "room", "chunk")
# In meters.
CHUNK_SIZES = (1.0, 10_000.0)


class ExportOptions(NamedTuple):
    engine: str = "generic"
    merge: str = "none"
    chunk_size: float = 32.0
    split: bool = False
