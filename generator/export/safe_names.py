"""Names that an engine takes as they are: each one valid, used once, and no hint to its importer."""

import re
from collections import Counter
from collections.abc import Callable
from itertools import count

from ..scene.nodes import ROOM_KINDS
from .gltf.tree import UNSEEN, GltfNode
from .profiles import Profile

_HINTS = "col|colonly|convcol|convcolonly|navmesh|noimp|occ|occonly|rigid|vehicle|wheel"
# Godot ignores case and a trailing number. It puts "SCENE_" before a mesh's name.
_GODOT_SUFFIX = re.compile(rf"(^|[-_])({_HINTS})[\d\s._]*$", re.IGNORECASE)
_GODOT_MATERIAL = re.compile(r"\$(alpha|vcol)|[-_](alpha|vcol)(?=[\d\s._]*$)", re.IGNORECASE)
_GODOT_INFIX = re.compile(rf"\$(?={_HINTS})", re.IGNORECASE)
_UNREAL_PREFIX = re.compile(r"^(UBX|UCP|UCX|USP|MCDCX|SOCKET|LOD\d*)_", re.IGNORECASE)


def rename(root: GltfNode, profile: Profile) -> None:
    """Makes all names safe and unique, those of rooms first.

    A renamed node keeps its old one in `uc_name`.
    """
    nodes, node_name, mesh_name = root.family(), _namer(profile), _namer(profile)
    for node in sorted(nodes, key=lambda it: (it.kind not in ROOM_KINDS, it.kind == "level")):
        if (name := node_name(node.name)) != node.name:
            node.name, node.extras["uc_name"] = name, node.name
    users = Counter(it.mesh for it in nodes)
    # Unreal takes a mesh's name from its node if there is only one.
    for mesh, node in {it.mesh: it for it in sorted(nodes, key=lambda it: users[it.mesh] > 1)}.items():
        if mesh:
            mesh.name = mesh_name(node.name if users[mesh] == 1 else mesh.name)
    for material in {it.material for mesh in users if mesh for it in mesh.primitives} - {UNSEEN}:
        if material:
            material.data["name"] = _GODOT_MATERIAL.sub(
                lambda it: f" {it[0][1:]}", material.data.get("name", "")
            )


def unused(name: str, taken: set[str]) -> str:
    """The name, numbered if it is taken, which it then is. Some engines and file systems ignore case."""
    if name.casefold() in taken:
        name = next(it for number in count(2) if (it := f"{name}_{number}").casefold() not in taken)
    taken.add(name.casefold())
    return name


def _namer(profile: Profile) -> Callable[[str], str]:
    taken: set[str] = set()
    forbidden = profile.forbidden_in_names
    return lambda name: unused(_defused((forbidden.sub("_", name) if forbidden else name) or "_"), taken)


def _defused(name: str) -> str:
    name = _GODOT_INFIX.sub("_", name)
    # What is named after this one must be safe as well.
    name = f"uc_{name}" if _UNREAL_PREFIX.match(f"{name}_") else name
    return f"{name}_uc" if _GODOT_SUFFIX.search(name) else name
