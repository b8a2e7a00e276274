"""Adds the navigation mesh."""

import numpy as np

from ..common.diagnostics import Diagnostic
from ..scene.collision.triangles import areas_along_normals
from ..scene.navigation import navigation_triangles
from ..schema.player import Player
from .gltf.tree import UNSEEN, GltfMesh, GltfNode, welded
from .solids import bodies_of

# In square meters of faces that look up.
_LARGEST_NAVIGATION = 600_000


def add_navigation(root: GltfNode, player: Player) -> list[Diagnostic]:
    """Adds a node with the floor that can be walked on the level's solids. Returns warnings."""
    bodies = bodies_of(nodes := root.family())[0]
    area = sum(areas_along_normals(own)[:, 2].clip(0).sum() * len(matrices) for own, matrices in bodies)
    if area > _LARGEST_NAVIGATION:
        message = f"The level has over {_LARGEST_NAVIGATION:,} m² of floor, so it gets no navigation mesh."
        return [Diagnostic("over-limit", (), message, "Bake one in the engine.", severity="warning")]
    anchors = np.array([it.matrix[:3, 3] for it in nodes if it.kind in ("anchor", "spawn")]).reshape(-1, 3)
    if bodies and len(triangles := navigation_triangles(bodies, anchors, player)):
        root.add("navigation", "navmesh", GltfMesh("navigation", [welded(triangles, UNSEEN)]))
    return []
