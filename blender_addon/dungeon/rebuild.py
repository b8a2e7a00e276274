"""Replaces a dungeon's level in the scene. It touches only generated objects, and no locked hand edit."""

import json
from collections.abc import Sequence
from dataclasses import replace

import bpy
from bpy.types import Object

from ...generator import Diagnostic
from ...generator.common.plane import is_mirrored
from ...generator.dungeon.blockout.floor_plan import Outline
from ...generator.dungeon.blockout.nodes import describe
from ...generator.dungeon.dressing.themes import has_steps, has_structure
from ...generator.dungeon.level import PlacedRoom
from ...generator.scene.nodes import ROOM_KINDS, Mesh, Node
from ..common.evaluation import evaluated
from ..common.hierarchy import children_by_parent, local_matrix, rehang
from ..common.names import NAME, meant_name
from ..common.source_objects import SourceObject
from ..sync.clearing import remove_parts, remove_unused, set_aside_warning
from ..sync.copies import MIRROR, Copier
from ..sync.materials import Materials
from ..sync.objects import apply_node, give_name, new_mesh, node_matrix
from ..sync.parts import COPY_KINDS, Numbers, Part, copied_part, hang, key_of, room_key, store_parts
from . import edited_meshes
from .digest import scene_sources
from .furnishing import Furnishing, Group, Plug
from .isolation import isolate
from .locks import locked_owners
from .properties import dungeon_of
from .root import ready_root
from .snapshot import DungeonSnapshot
from .stored_level import StoredDungeon, load_dungeon, store_dungeon

_FITTED_KINDS = ("upper_floor", "stairs", "ladder", "railing", "collider")


class Rebuild:
    """Hand edits to rooms that are not locked are dropped if `discard`, and else handed to the artist."""

    def __init__(
        self,
        graph: Object,
        snapshot: DungeonSnapshot,
        built: StoredDungeon,
        parts: dict[str, Part],
        discard: bool,
    ) -> None:
        self._graph, self._snapshot, self._built, self._old = graph, snapshot, built, parts
        self._discard, self._locked = discard, locked_owners(snapshot.graph)
        self._before = load_dungeon(graph)
        self._new: dict[str, Part] = {}
        self._materials = Materials(dungeon_of(graph))
        self._children = children_by_parent()
        self._generated = {part.obj for part in parts.values()}
        self._spare_data: list[bpy.types.ID] = []
        self._set_aside: list[Object] = []
        self._warnings: list[Diagnostic] = []

    def run(self) -> list[Diagnostic]:
        """Returns warnings."""
        graph, level, dungeon = self._graph, self._built.level, dungeon_of(self._graph)
        spec, kept_meshes = self._snapshot.valid_spec(), self._kept_meshes()
        self._note_stale_parts()
        nodes = describe(spec, level, kept_meshes, not has_structure(spec), not has_steps(spec))
        with evaluated(source.obj for source in scene_sources(graph)) as objects:
            self._copier = Copier(objects)
        furnishing = Furnishing(dungeon, self._snapshot, level, self._copier, kept_meshes)
        self._root = ready_root(graph)
        self._collection = self._root.users_collection[0]
        dungeon.parts.clear()
        self._hand_over(
            [it for it in self._old.values() if it.owner not in self._locked and not self._discard]
        )
        self._remove([it for it in self._old.values() if it.kind in COPY_KINDS and not self._keeps(it)])

        rooms = {room.id: room for room in level.rooms}
        for room, node in zip(level.rooms, nodes, strict=False):
            obj = self._place_room(room, node)
            for group in furnishing.in_room(room):
                self._furnish(group, obj, self._built.numbers_of(room))
        for node in nodes[len(rooms) :]:
            owner, target = (self._built.rooms[name] for name in node.rooms)
            if marker := self._place(node, key_of("door", (owner, target)), (owner,), self._root):
                sides = [rooms[str(node.extras[key])] for key in ("uc_from", "uc_to")]
                for group in furnishing.in_doorway(node, sides):
                    self._furnish(group._replace(place=target), marker, (owner,))

        self._hand_over([it for it in self._old.values() if it.owner in self._locked])
        self._remove(list(self._old.values()))
        remove_unused([*self._spare_data, *self._copier.meshes()])
        for part in self._new.values():
            # A key that moved to another room had its name taken until now.
            if part.kind == "key" and part.obj:
                give_name(part.obj, part.obj[NAME])
            if part.fingerprint is None and part.kind not in COPY_KINDS and part.obj and part.obj.data:
                part.obj.data.name = part.obj.name
        store_parts(graph, self._new.values())
        store_dungeon(graph, self._built)
        if dungeon.isolate_floor:
            isolate(self._root, dungeon.shown_floor)
        set_aside = set_aside_warning(self._set_aside, "Parent to a room what you still need.")
        return [*dict.fromkeys(self._warnings), *set_aside]

    def _keeps(self, part: Part | None) -> bool:
        return part is not None and part.is_edited and part.owner in self._locked

    def _kept_meshes(self) -> dict[str, Sequence[Outline]]:
        found: dict[str, Sequence[Outline]] = {}
        before = self._before.by_numbers() if self._before else {}
        for owner, room in self._built.by_numbers().items():
            part = self._old.get(room_key(owner))
            if self._before and part and part.is_changed and self._keeps(part):
                part.setting = part.setting or edited_meshes.setting_of(self._before, before[owner])
                now = edited_meshes.setting_of(self._built, room)
                self._warnings += edited_meshes.misfits(part.setting, now, room)
                if around := edited_meshes.outlines_around(part.setting, now, room):
                    found[room.id] = around
        return found

    def _note_stale_parts(self) -> None:
        """Warns of edited upper floors, stairs and the like that no longer fit their room."""
        before, now = self._before.by_numbers() if self._before else {}, self._built.by_numbers()
        for part in (it for it in self._old.values() if it.kind in _FITTED_KINDS and it.is_changed):
            if self._before and self._keeps(part) and part.owner in now:
                _, _, above = (*json.loads(part.key), 0)[:3]
                part.setting = part.setting or edited_meshes.setting_of(
                    self._before, before[part.owner], above
                )
                setting = edited_meshes.setting_of(self._built, now[part.owner], above)
                setting["doors"] = (setting if part.kind == "upper_floor" else part.setting)["doors"]
                self._warnings += edited_meshes.misfits(part.setting, setting, now[part.owner])

    def _hand_over(self, parts: list[Part]) -> None:
        """Edited parts that the new level has no place for become the artist's own, outside the level."""
        for part in parts:
            if part.obj and (part.is_moved or part.is_changed) and part.key in self._old:
                whole_room = [it for it in self._old.values() if it.owner == part.owner and it.kind != "door"]
                for own in whole_room if part.kind in ROOM_KINDS else [part]:
                    del self._old[own.key]
                rehang(part.obj, None)
                self._set_aside.append(part.obj)

    def _remove(self, parts: list[Part]) -> None:
        for part in parts:
            del self._old[part.key]
        homeless, data = remove_parts(parts, self._root, self._children)
        self._set_aside += homeless
        remove_unused(data)
        if parts:
            self._children = children_by_parent()

    def _place_room(self, room: PlacedRoom, node: Node) -> Object:
        owner = self._built.numbers_of(room)
        old = self._old.get(room_key(owner))
        if (
            old
            and old.obj
            and is_mirrored(old.obj.get("uc_transform", room.transform)) != is_mirrored(room.transform)
        ):
            self._mirror_children(old.obj)
        obj = self._place(node, room_key(owner), owner, self._root)
        assert obj
        for child in node.children:
            self._place(child, key_of(child.kind, owner, *child.detail), owner, obj)
        return obj

    def _mirror_children(self, room: Object) -> None:
        """The artist's objects stay on the same spot of the floor, without being mirrored themselves."""
        for child in (it for it in self._children.get(room, ()) if it not in self._generated):
            place = MIRROR @ local_matrix(child) @ MIRROR
            child.matrix_parent_inverse = place @ child.matrix_basis.inverted_safe()

    def _place(self, node: Node, key: str, owner: Numbers, parent: Object) -> Object | None:
        old, is_room = self._old.pop(key, None), node.kind in ROOM_KINDS
        if old and self._keeps(old) and not is_room:
            return self._carry(old)
        obj = old.obj if old else None
        part = self._new[key] = Part(key, node.kind, owner, obj, node_matrix(node))
        if old and old.is_changed and self._keeps(old):
            part.fingerprint, part.slots, part.setting = old.fingerprint, old.slots, old.setting
        elif node.mesh or is_room:
            # An object cannot change its type, so a room with no blockout has an empty mesh.
            mesh = (
                new_mesh("Undercroft", node.mesh, self._materials) if node.mesh else bpy.data.meshes.new("")
            )
            part.slots = [it.name for it in node.mesh.materials] if node.mesh else []
            if old and obj and obj.data:
                self._carry_materials(old, node.mesh, mesh)
                self._spare_data.append(obj.data)
                obj.data = mesh
            obj = obj or bpy.data.objects.new(node.name, mesh)
        part.obj = obj = obj or bpy.data.objects.new(node.name, None)
        if obj.parent != parent:
            obj.parent = parent
        if not obj.users_collection:
            self._collection.objects.link(obj)
        if old and self._keeps(old) and old.is_moved:
            _snap(obj, node, keeps_height=abs(old.placed.translation.z - node.position[2]) < 1e-3)
        else:
            apply_node(obj, node)
        return obj

    def _carry(self, old: Part) -> Object | None:
        """Keep an edited part as it is. One that was deleted stays so."""
        self._new[old.key] = replace(old, obj=None) if old.is_deleted else old
        if old.is_deleted and old.obj:
            self._old[old.key] = replace(old, is_deleted=False)
        return self._new[old.key].obj

    def _carry_materials(self, old: Part, description: Mesh | None, mesh: bpy.types.Mesh) -> None:
        """A material that the artist put on one surface of this room stays on that surface."""
        assert old.obj and isinstance(old.obj.data, bpy.types.Mesh)
        given = {slot.name: slot.applied for slot in dungeon_of(self._graph).materials}
        for name, material in zip(old.slots, old.obj.data.materials, strict=False):
            if material and material != given.get(name):
                for index, wanted in enumerate(description.materials if description else ()):
                    if name.casefold().startswith(wanted.surface):
                        mesh.materials[index] = material

    def _furnish(self, group: Group | Plug, holder: Object, owner: Numbers) -> None:
        if isinstance(group, Plug):
            key = key_of(group.kind, owner, group.place)
            if old := self._old.pop(key, None):
                self._carry(old)
            else:
                obj = bpy.data.objects.new(group.name, new_mesh(group.name, group.mesh, self._materials))
                obj[NAME] = group.name
                self._add_copy(Part(key, group.kind, owner, obj, group.matrix), holder)
            return
        made: dict[SourceObject | None, Object | None] = {None: holder}
        for copy in group.copies:
            source = copy.source
            key = key_of(group.kind, owner, group.place, [it.name for it in (*source.path, source.obj)])
            if old := self._old.pop(key, None):
                made[source] = self._carry(old)
            else:
                part = copied_part(
                    key, group.kind, owner, self._copier, copy, f"{group.name}_{meant_name(source.obj)}"
                )
                if part.obj and group.floor is not None:
                    part.obj["uc_floor"] = group.floor
                self._add_copy(part, made[copy.parent] or holder)
                made[source] = part.obj

    def _add_copy(self, part: Part, parent: Object) -> None:
        hang(part, parent, self._collection)
        self._new[part.key] = part


def _snap(obj: Object, node: Node, keeps_height: bool) -> None:
    """Put a moved room on the grid. Its tilt and scale are the artist's, and its height within a floor."""
    place = local_matrix(obj)
    tilt, scale = place.to_euler(), place.to_scale()
    apply_node(obj, node)
    obj.location.z, obj.rotation_euler.x, obj.rotation_euler.y, obj.scale = (
        place.translation.z if keeps_height else node.position[2],
        tilt.x,
        tilt.y,
        scale,
    )
