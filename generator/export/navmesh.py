"""Adds the navigation mesh, and the links where ladders and ledges lead from one part of it to another."""

import json
from collections.abc import Iterator

import numpy as np
import shapely

from ..common.arrays import Floats, moved
from ..common.diagnostics import Diagnostic
from ..common.matrices import translation
from ..scene.collision.triangles import areas_along_normals
from ..scene.navigation import navigation_triangles
from ..scene.navigation.polygons import convex_polygons, without_nooks
from ..schema.player import Player
from .gltf.tree import UNSEEN, GltfMesh, GltfNode, welded
from .solids import bodies_of

# In square meters of faces that look up.
_LARGEST_NAVIGATION = 600_000
# In meters: how far beside a ladder or a ledge the mesh may begin, and how far above or below its end.
_REACH, _LEEWAY = 2.5, 1.2
_MARKED = ("anchor", "spawn", "goal", "key", "spawner", "marker", "link")


def add_navigation(root: GltfNode, player: Player) -> list[Diagnostic]:
    """Adds a node with the floor that can be walked on the level's solids. Returns warnings."""
    bodies = bodies_of(nodes := root.family())[0]
    area = sum(areas_along_normals(own)[:, 2].clip(0).sum() * len(matrices) for own, matrices in bodies)
    if area > _LARGEST_NAVIGATION:
        message = f"The level has over {_LARGEST_NAVIGATION:,} m² of floor, so it gets no navigation mesh."
        return [Diagnostic("over-limit", (), message, "Bake one in the engine.", severity="warning")]
    anchors = np.array([it.matrix[:3, 3] for it in nodes if it.kind in ("anchor", "spawn")]).reshape(-1, 3)
    if bodies and len(triangles := navigation_triangles(bodies, anchors, player)):
        mesh = welded(triangles, UNSEEN)
        node = root.add("navigation", "navmesh", GltfMesh("navigation", [mesh]))
        for other in nodes:
            _add_links(root, other, triangles, player)
        # Godot makes a polygon of each triangle, and searches only so many. The import script reads these.
        points = mesh.attributes["POSITION"].astype(float)
        polygons = without_nooks(points, convex_polygons(points, mesh.triangles), _marked_spots(root))
        text = json.dumps({"vertices": _y_up(points), "polygons": polygons}, separators=(",", ":"))
        node.extras["uc_polygons"] = text
    return []


def _marked_spots(root: GltfNode) -> Floats:
    """Where, in plan, a way may begin or end."""
    spots = [np.empty((0, 2))]
    for node in (it for it in root.family() if it.kind in _MARKED):
        x, _, z = node.extras["uc_end"] if node.kind == "link" else (0, 0, 0)
        spots.append(node.matrix[:2, 3] + ((0, 0), (x, -z)))
    return np.concatenate(spots)


def _y_up(points: Floats) -> list[float]:
    numbers: list[float] = ((points[:, (0, 2, 1)] * (1, 1, -1)).round(3) + 0).ravel().tolist()
    return numbers


def _add_links(root: GltfNode, node: GltfNode, mesh: Floats, player: Player) -> None:
    for aims in _ways_of(node, mesh, player):
        start, end = (_nearest_on(mesh, it) for it in aims)
        if start is not None and end is not None and abs(start[2] - end[2]) > player.step:
            is_ladder = node.kind == "ladder"
            link = root.add(
                f"{node.name}_link", "link", uc_end=_y_up((end - start)[None]), uc_one_way=not is_ladder
            )
            link.matrix = translation(*start)


def _ways_of(node: GltfNode, mesh: Floats, player: Player) -> Iterator[tuple[Floats, Floats]]:
    """Roughly where the player gets on and off a ladder, floor by floor, or leaves a ledge and lands."""
    if node.kind == "door" and (drop := node.extras.get("uc_drop")):
        ahead = 0 if node.extras.get("uc_trapdoor") else 2 * player.radius
        start, end = moved(np.array(((0, -ahead, 0), (0, ahead, -drop)), float), node.matrix)
        yield start, end
    elif node.kind == "ladder" and node.mesh:
        points = moved(node.mesh.triangles(), node.matrix).reshape(-1, 3)
        (x, y, _), bottom, top = points.mean(axis=0), points[:, 2].min(), points[:, 2].max()
        heights = mesh[_distances(mesh, x, y) < _REACH, :, 2].mean(axis=1)
        floors = [bottom]
        for height in np.unique(heights[heights < top + player.step].round(2)):
            if height > floors[-1] + _LEEWAY:
                yield np.array((x, y, floors[-1])), np.array((x, y, height))
                floors.append(height)


def _distances(mesh: Floats, x: float, y: float) -> Floats:
    """In plan, from a point to each triangle. Those that are far away count as infinitely so."""
    flat, found = mesh[:, :, :2], np.full(len(mesh), np.inf)
    is_near = ((flat.min(axis=1) - _REACH < (x, y)) & (flat.max(axis=1) + _REACH > (x, y))).all(axis=1)
    found[is_near] = shapely.distance(shapely.polygons(flat[is_near]), shapely.Point(x, y))
    return found


def _nearest_on(mesh: Floats, spot: Floats) -> Floats | None:
    heights = mesh[:, :, 2].mean(axis=1)
    gaps = np.abs(heights - spot[2])
    costs = np.where(gaps < _LEEWAY, _distances(mesh, *spot[:2]) + 2 * gaps, np.inf)
    if costs[best := int(costs.argmin())] > _REACH + _LEEWAY:
        return None
    way = shapely.shortest_line(shapely.Polygon(mesh[best, :, :2]), shapely.Point(*spot[:2]))
    return np.array((*way.coords[0], heights[best]))
