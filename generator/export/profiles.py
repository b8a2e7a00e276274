"""How the glTF differs from engine to engine."""

import re
from typing import NamedTuple


class Profile(NamedTuple):
    """What one engine needs of a level."""

    # The characters that it does not keep in a name.
    forbidden_in_names: re.Pattern[str] | None = None
    # It collides with convex hulls under UCX names, and not with meshes of any shape.
    uses_hulls: bool = False
    # Its triggers are empties that are scaled to boxes, and not meshes.
    has_box_triggers: bool = False
    # It reads lights in candelas and lux, and not as a bare number of about 1.
    has_physical_lights: bool = False
    # It takes a navigation mesh from the file.
    reads_navigation: bool = False
    # It can read extras only as JSON text.
    reads_extras_as_text: bool = False
    # The ends of names by which its importer knows a collider and the navigation mesh.
    collider_suffix: str = ""
    navigation_suffix: str = ""


PROFILES = {
    "generic": Profile(),
    "godot": Profile(
        re.compile(r'[.:@/"%]'),
        reads_navigation=True,
        collider_suffix="-colonly",
        navigation_suffix="-navmesh",
    ),
    "unity": Profile(re.compile("/"), reads_extras_as_text=True),
    "unreal": Profile(
        re.compile(r"[^\w-]"), uses_hulls=True, has_box_triggers=True, has_physical_lights=True
    ),
}
