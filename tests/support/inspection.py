"""Inspects the furniture, lamps and spawners of an exported level with Blender's ray casting alone."""

import re
from collections import Counter, defaultdict
from functools import cached_property
from itertools import combinations

import bpy  # noqa: F401  It makes mathutils available.
import numpy as np
from mathutils.bvhtree import BVHTree

from support.gltf import Glb

# In meters: how deep two things may touch, how far a foot may sink among paving, and a gap that shows.
TOUCH, SINK, GAP = 0.02, 0.07, 0.07
UNSEEN = ("collider", "trigger", "navmesh")


def tree_of(triangles):
    return BVHTree.FromPolygons(
        triangles.reshape(-1, 3).tolist(), np.arange(triangles.size // 3).reshape(-1, 3).tolist()
    )


def box_of(triangles):
    return np.array((triangles.min(axis=(0, 1)), triangles.max(axis=(0, 1))))


def meet(one, other, gap=0):
    return bool((one[..., 0, :] < other[1] + gap).all() and (other[0] < one[..., 1, :] + gap).all())


def ancestry(node):
    while node:
        yield node
        node = node.parent


class Thing:
    def __init__(self, node, name, triangles):
        self.node, self.name, self.triangles, self.box = node, name, triangles, box_of(triangles)
        self.room = next(it.extras["uc_room"] for it in ancestry(node) if "uc_room" in it.extras)

    @cached_property
    def tree(self):
        return tree_of(self.triangles)

    @cached_property
    def core(self):
        """It without what may touch its neighbors."""
        low, high = self.box
        lift = np.minimum((TOUCH, TOUCH, SINK), (high - low) / 2.5)
        return tree_of(self.triangles.clip(low + lift, high - np.minimum(TOUCH, (high - low) / 2.5)))


class Inspection:
    """`furniture` has the names of the pieces that are no structure."""

    def __init__(self, path, furniture):
        self.glb, held, self.things, structure = Glb(path), defaultdict(list), [], []
        name_of = re.compile(rf".*_\d+_({'|'.join(map(re.escape, furniture))})(\.\d+)?")
        for node in (it for it in self.glb.nodes if it.pieces and it.kind not in UNSEEN):
            tops = [it for it in ancestry(node) if it.kind == "piece" and name_of.fullmatch(it.name)]
            if not any(it.kind == "key" for it in ancestry(node)):
                (held[id(tops[-1])] if tops else structure).append((tops[-1] if tops else node, node.pieces))
        for parts in held.values():
            triangles = np.concatenate([it for _, pieces in parts for it in pieces])
            self.things.append(Thing(parts[0][0], name_of.fullmatch(parts[0][0].name)[1], triangles))
        self.structure = tree_of(np.concatenate([it for _, pieces in structure for it in pieces]))

    def counts(self):
        return Counter((it.room, it.name) for it in self.things)

    def crossing(self):
        by_room = defaultdict(list)
        for thing in self.things:
            by_room[thing.room].append(thing)
        pairs = (pair for own in by_room.values() for pair in combinations(own, 2))
        return [(a.node.name, b.node.name) for a, b in pairs if meet(a.box, b.box) and a.core.overlap(b.core)]

    def buried(self):
        return [it.node.name for it in self.things if it.core.overlap(self.structure)]

    def floating(self):
        return [it.node.name for it in self.things if not self._is_held(it)]

    def _is_held(self, thing):
        """Whether it meets something when it is moved a little down, up, or toward its back."""
        near = [
            it.tree
            for it in self.things
            if it is not thing and it.room == thing.room and meet(it.box, thing.box, GAP)
        ]
        sides = [thing.node.matrix[[0, 2, 1], it] * (1, -1, 1) for it in (0, 2)]
        for way in (
            (0, 0, -1),
            *(sign * it / np.linalg.norm(it) for it in sides for sign in (-1, 1)),
            (0, 0, 1),
        ):
            for gap in (GAP / 4, GAP):
                moved = tree_of(thing.triangles + np.multiply(way, gap))
                if any(moved.overlap(it) for it in (self.structure, *near)):
                    return True
        return False

    @cached_property
    def lamps(self):
        return [it for it in self.glb.nodes if it.is_lamp]

    def dark(self, reach=12):
        """The rooms and corridors that have no lamp, or whose anchor sees none within so many meters."""
        spots = np.array([it.position for it in self.lamps]).reshape(-1, 3)
        lit = {it.extras.get("uc_room") for lamp in self.lamps for it in ancestry(lamp)}
        found = []
        for anchor in self.glb.of_kind("anchor"):
            ways = spots - (eye := anchor.position + np.array((0, 0, 1.5)))
            near = [(way, length) for way in ways if (length := np.linalg.norm(way)) < reach]
            is_seen = any(self.structure.ray_cast(eye, way, length)[0] is None for way, length in near)
            found += [] if is_seen and anchor.extras["uc_room"] in lit else [anchor.extras["uc_room"]]
        return found

    def stray_spawners(self):
        """Those that are off the navigation mesh, or near a door."""
        floor, doors = (
            tree_of(self.glb.triangles("navmesh")),
            np.array([it.position for it in self.glb.of_kind("door")]),
        )
        return [
            it.name
            for it in self.glb.of_kind("spawner")
            if floor.ray_cast(it.position + np.array((0, 0, 0.5)), (0, 0, -1), 1)[0] is None
            or np.linalg.norm(doors - it.position, axis=1).min() < 1.5
        ]

    def faults(self):
        found = {
            name: getattr(self, name)()
            for name in ("crossing", "buried", "floating", "dark", "stray_spawners")
        }
        return {name: it for name, it in found.items() if it}
