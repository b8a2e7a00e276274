"""What a game looks for in a level: where to start and end, its doors' leaves, and its lights."""

import json
import math
import re
from collections.abc import Mapping

import numpy as np

from ..common.arrays import Floats
from ..common.matrices import translation
from ..scene.nodes import KIND, ROOM_KINDS
from ..scene.summary import RoomVolume
from .gltf.tree import GltfNode

_FACING = ("spawn", "goal", "key", "door", "anchor", "marker", "spawner")
_QUARTER_TURN = np.array(((0.0, -1, 0, 0), (1, 0, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1)))
_READ_BY_GAMES = ("uc_module", "uc_animations")
_NOT_IN_A_CLIP = re.compile(r"[^\w-]")


def add_markers(root: GltfNode, rooms: Mapping[str, RoomVolume]) -> None:
    """Labels lights and bare empties as such, and adds a spawn and a goal unless the artist has."""
    nodes = root.family()
    for node in nodes[1:]:
        is_bare = not (node.mesh or node.children or "uc_module" in node.extras)
        if node.light or (is_bare and node.kind in ("", "prop", "piece", "floor")):
            node.extras[KIND] = "light" if node.light else "marker"
    anchors = [(parent, it) for parent in nodes for it in parent.children if it.kind == "anchor"]
    roles = {name: room.role.casefold() for name, room in rooms.items()}
    kinds = {it.kind for it in nodes}
    for kind, role in (("spawn", "start"), ("goal", "goal")):
        if kind in kinds:
            continue
        found = [it for it in anchors if roles.get(it[1].extras.get("uc_room", "")) == role]
        found = found or anchors[:1] * (kind == "spawn")
        for parent, anchor in found:
            room = anchor.extras.get("uc_room", "")
            doors = [it for it in root.children if room in (it.extras.get("uc_from"), it.extras.get("uc_to"))]
            parent.add(kind, kind, uc_room=room).matrix = _facing(anchor.matrix[:3, 3], doors)


def hang_leaves(root: GltfNode) -> None:
    """Moves each leaf of a kit's doorway under its door, where a game looks for it. A lock's slab goes."""
    doors = [it for it in root.children if it.kind == "door"]
    spots = np.array([it.matrix[:3, 3] for it in doors])
    for room in (it for it in root.children if it.kind in ROOM_KINDS and doors):
        for parent in room.family():
            for leaf in [it for it in parent.children if it.kind == "door_leaf" != parent.kind]:
                door = doors[int(np.linalg.norm(spots - leaf.matrix[:3, 3], axis=1).argmin())]
                parent.children.remove(leaf)
                door.children = [*(it for it in door.children if it.name != f"{door.name}_leaf"), leaf]


def _facing(spot: Floats, doors: list[GltfNode]) -> Floats:
    """Its y points at the first of the doors."""
    matrix = translation(*spot)
    for x, y, _ in (it.matrix[:3, 3] - spot for it in doors[:1]):
        angle = math.atan2(-x, y)
        matrix[:2, :2] = (math.cos(angle), -math.sin(angle)), (math.sin(angle), math.cos(angle))
    return matrix


def turn_markers(root: GltfNode, quarter_turns: int) -> None:
    """Turns each marker about its upright, so that the engine's forward axis points where its y did."""
    turn = np.linalg.matrix_power(_QUARTER_TURN, quarter_turns)
    for node in (it for it in root.family() if it.kind in _FACING and not (it.mesh or it.light or it.solid)):
        node.matrix = node.matrix @ turn
        node.motions = [it._replace(matrices=turn.T @ it.matrices @ turn) for it in node.motions]
        node.scale = tuple((np.abs(turn[:3, :3]) @ node.scale).tolist())


def name_clips(root: GltfNode) -> None:
    """Names each clip after its piece, which lists its clips. Call it once the nodes have their names."""
    holders = dict.fromkeys(
        [root, *(it for it in root.children if it.kind in (*ROOM_KINDS, "door", "chunk"))]
    )
    for piece in (it for holder in holders for it in holder.children if it not in holders):
        for node in (moving := [it for it in piece.family() if it.motions]):
            node.motions = [
                it._replace(clip=f"{piece.name}_{_NOT_IN_A_CLIP.sub('_', it.clip)}") for it in node.motions
            ]
        if moving:
            piece.extras["uc_animations"] = sorted({it.clip for node in moving for it in node.motions})


def copy_extras_as_text(root: GltfNode) -> None:
    """Repeats each node's extras as JSON text, since Unity's reader fills only fields that it knows."""
    for node in root.family():
        is_bare = node.kind in ("", "piece", "floor", "collider") and node.extras.keys().isdisjoint(
            _READ_BY_GAMES
        )
        if not is_bare or node.has_own_properties:
            node.extras = node.extras | {
                "uc_json": json.dumps(node.extras, ensure_ascii=False, sort_keys=True)
            }
