"""Completes the colliders of a level with stairs, so that a game can collide with them and nothing else."""

from ...generator.scene import KIND
from .glb import Document

# These block nobody, or have a ramp in their place.
_INTANGIBLE = ("collider", "stairs", "door_leaf", "trigger", "navmesh")


def add_colliders(document: Document) -> None:
    """Each solid mesh gets an unseen twin. It shares the vertex data, so the file hardly grows."""
    nodes, meshes = document["nodes"], document.get("meshes", [])
    solids = [it for it in nodes if "mesh" in it and it.get("extras", {}).get(KIND) not in _INTANGIBLE]
    ramps = [it for it in nodes if "mesh" in it and it.get("extras", {}).get(KIND) == "collider"]
    if not ramps:
        return
    materials = document.setdefault("materials", [])
    unseen = {
        "name": "Unseen",
        "alphaMode": "MASK",
        "pbrMetallicRoughness": {"baseColorFactor": [1, 1, 1, 0]},
    }
    materials.append(unseen)
    twins: dict[int, int] = {}
    for node in solids:
        if (mesh := node["mesh"]) not in twins:
            primitives = [
                {
                    "attributes": {"POSITION": it["attributes"]["POSITION"]},
                    "indices": it["indices"],
                    "material": len(materials) - 1,
                }
                for it in meshes[mesh]["primitives"]
            ]
            twins[mesh] = len(meshes)
            meshes.append({"name": f"{meshes[mesh]['name']}_solid", "primitives": primitives})
        node.setdefault("children", []).append(len(nodes))
        nodes.append({"name": f"{node['name']}_solid", "mesh": twins[mesh], "extras": {KIND: "collider"}})
