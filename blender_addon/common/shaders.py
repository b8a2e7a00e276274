"""Finds the nodes that make up a material."""

from collections.abc import Iterable, Iterator
from typing import Any


def output_of(material: Any) -> Any:
    """A material's output node, if it has one."""
    nodes = material.node_tree.nodes if material.node_tree else ()
    return next((it for it in nodes if it.type == "OUTPUT_MATERIAL" and it.is_active_output), None)


def principled_of(material: Any) -> Any:
    """The Principled BSDF that is a material's whole surface, if it has one."""
    links = output_of(material).inputs["Surface"].links
    return next((it.from_node for it in links if it.from_node.type == "BSDF_PRINCIPLED"), None)


def feeding(sockets: Iterable[Any]) -> Iterator[Any]:
    """The nodes that reach some sockets, and those in the groups among them."""
    found = list(dict.fromkeys(link.from_node for it in sockets for link in it.links if not link.is_muted))
    for node in found:
        sources = (link.from_node for socket in node.inputs for link in socket.links if not link.is_muted)
        found += dict.fromkeys(it for it in sources if it not in found)
        if not node.mute:
            yield node
            inner = group.nodes if (group := getattr(node, "node_tree", None)) else ()
            outputs = (it for it in inner if it.type == "GROUP_OUTPUT" and it.is_active_output)
            yield from feeding(socket for it in outputs for socket in it.inputs)
