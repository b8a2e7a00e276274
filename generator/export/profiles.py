"""How the glTF differs from engine to engine."""

import re
from collections.abc import Mapping
from typing import NamedTuple


class Profile(NamedTuple):
    """What one engine needs of a level."""

    # The characters that it does not keep in a name.
    forbidden_in_names: re.Pattern[str] | None = None
    # It collides with convex hulls under UCX names, and not with meshes of any shape.
    uses_hulls: bool = False
    # Its triggers are empties that are scaled to boxes, and not meshes.
    has_box_triggers: bool = False
    # It reads lights in candelas and lux, as glTF has them, and not as an energy.
    has_physical_lights: bool = False
    # It takes a navigation mesh from the file.
    reads_navigation: bool = False
    # It can read extras only as JSON text.
    reads_extras_as_text: bool = False
    # Its import script sets up levels of detail.
    switches_lods: bool = False
    # Counterclockwise, the quarter turns from a marker's y to the axis that is forward in that engine.
    marker_turns: int = 0
    # By kind of node, the end of a name by which its importer knows it. It takes occluders only if so.
    suffixes: Mapping[str, str] = {}


PROFILES = {
    "generic": Profile(has_physical_lights=True),
    "godot": Profile(
        re.compile(r'[.:@/"%]'),
        reads_navigation=True,
        switches_lods=True,
        suffixes={"collider": "-colonly", "navmesh": "-navmesh", "occluder": "-occonly"},
    ),
    "unity": Profile(re.compile("/"), reads_extras_as_text=True, switches_lods=True, marker_turns=2),
    "unreal": Profile(
        re.compile(r"[^\w-]"),
        uses_hulls=True,
        has_box_triggers=True,
        has_physical_lights=True,
        marker_turns=1,
    ),
}
