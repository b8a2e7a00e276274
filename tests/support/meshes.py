"""Measures meshes given as lists of faces, each a list of (x, y, z) corners in the level's frame."""

from collections import Counter

import numpy as np

from undercroft.generator.scene.collision.hulls import box


def faces_of(nodes, kinds=("room", "corridor", "infill")):
    faces = []
    for node in nodes:
        for part in (node, *node.children):
            if part.mesh and part.kind in kinds:
                points = part.mesh.vertices @ node.matrix[:3, :3].T
                faces += np.split((points + node.matrix[:3, 3])[part.mesh.corners], part.mesh.face_starts[1:])
    return faces


def unmatched_edges(faces):
    """None in a closed, consistently wound surface with no T-junction."""
    edges = Counter()
    for face in faces:
        corners = list(map(tuple, np.rint(np.asarray(face) * 1000).astype(int).tolist()))
        edges.update(zip(corners, [*corners[1:], corners[0]], strict=True))
    return [edge for edge, count in edges.items() if edges[edge[::-1]] != count]


def doubled_faces(faces):
    counts = Counter(frozenset(map(tuple, np.round(face, 3).tolist())) for face in faces)
    return [face for face, count in counts.items() if count > 1]


def area_vector(face):
    return np.cross(face, np.roll(face, -1, axis=0)).sum(axis=0) / 2


def volume(faces):
    """Positive if the normals point outward."""
    return sum(np.dot(face[0], area_vector(face)) for face in faces) / 3


def distance_along(triangles, start, way):
    """To the first triangle that a ray meets, from either side."""
    a, edge, other = triangles[:, 0], triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]
    across, offset = np.cross(way, other), np.subtract(start, a)
    up = np.cross(offset, edge)
    with np.errstate(all="ignore"):
        scale = 1 / (edge * across).sum(axis=1)
        u, v, far = (offset * across).sum(axis=1) * scale, up @ way * scale, (other * up).sum(axis=1) * scale
        return far[(u > -1e-6) & (v > -1e-6) & (u + v < 1 + 1e-6) & (far > 0)].min(initial=np.inf)


def depth_in(piece, points):
    """How far each point lies within a convex piece. It is negative outside."""
    normals = np.cross(piece[:, 1] - piece[:, 0], piece[:, 2] - piece[:, 0])
    normals /= np.linalg.norm(normals, axis=1)[:, None]
    return ((normals * piece[:, 0]).sum(axis=1) - np.reshape(points, (-1, 3)) @ normals.T).min(axis=1)


def boxes(*corners):
    return np.concatenate([box(np.array(low, float), np.array(high, float)) for low, high in corners])
