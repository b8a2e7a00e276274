"""Groups as collections in which copies of the kit's pieces are arranged, from and to a spec's."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import bpy
import numpy as np
from bpy.types import Collection, Object
from mathutils import Matrix, Vector

from ....generator import Diagnostic
from ....generator.common.diagnostics import quote, refusal
from ....generator.dungeon.furnishing.items import matrix_of
from ....generator.dungeon.theme_spec import Member
from ....generator.scene.nodes import CHANCE, ONE_OF
from ...common.hierarchy import MIRROR, lineage, local_matrix
from ...common.names import NAME, cleaned, meant_name, unused, without_number
from ...kits.pieces import pieces_in
from ...levels.properties import unit_of
from ...sync.art.chances import odds_of
from ..properties import Dungeon
from ..templates.new_floor_meshes import templates_parent

# In cells, between the groups that are laid out.
_PITCH = 3


def used_groups(dungeon: Dungeon) -> dict[str, Collection]:
    """The groups that any theme uses, by names that no piece has."""
    groups = dict.fromkeys(filter(None, (it.used_group() for theme in dungeon.themes for it in theme.pieces)))
    found: dict[str, Collection] = {}
    taken = set(pieces_in(dungeon.kit)) if groups else set()
    for group in groups:
        found[unused(cleaned(meant_name(group)), taken | found.keys())] = group
    return found


def members_of(group: Collection, pieces: Mapping[str, Object]) -> list[tuple[Object, str | None]]:
    """The objects of a group, each with the name of the piece that it is a copy of, if it is one."""
    objects = set(group.all_objects)

    def original_of(obj: Object) -> str | None:
        named = [it for it in pieces if it in (meant_name(obj), without_number(obj.name))]
        linked = [it for it in (*named, *pieces) if obj.data and pieces[it].data == obj.data]
        return min(linked or named, key=lambda it: pieces[it] in objects, default=None)

    tops = (it for it in group.all_objects if it.parent not in objects and not it.hide_render)
    return [(it, original_of(it)) for it in tops]


def groups_data(dungeon: Dungeon) -> dict[str, list[dict[str, Any]]]:
    """The groups that any theme uses, as spec data."""
    groups, found = used_groups(dungeon), {}
    pieces, unit = pieces_in(dungeon.kit) if groups else {}, unit_of(dungeon.id_data)
    for name, group in groups.items():
        members = [(obj, piece) for obj, piece in members_of(group, pieces) if piece]
        spots = [_place(obj).translation for obj, _ in members]
        origin = group.instance_offset
        origin = origin if origin.length or not spots else min(spots, key=lambda it: round(it.z, 4))
        found[name] = [_member_data(obj, piece, pieces[piece], origin, unit) for obj, piece in members]
    return found


def group_warnings(dungeon: Dungeon) -> Iterator[Diagnostic]:
    """Warns of what a group holds and cannot place as it stands."""
    for name, group in used_groups(dungeon).items():
        for obj, piece in members_of(group, pieces := pieces_in(dungeon.kit)):
            if not piece:
                message = (
                    f"{quote(obj.name)} is no copy of a piece of the kit, so {quote(name)} does without it."
                )
                fix = "Put it into the kit's collection too."
                yield Diagnostic("unknown-piece", ("groups", name), message, fix, severity="warning")
            elif _place(obj).is_negative != _place(pieces[piece]).is_negative:
                message = f"{quote(obj.name)} is mirrored in {quote(name)}, and is placed as the kit has it."
                yield Diagnostic(
                    "bad-value", ("groups", name), message, "Turn it instead.", severity="warning"
                )


def add_group(dungeon: Dungeon, name: str, members: Sequence[Member]) -> Collection:
    """Adds a collection with linked copies of the members' pieces, south of the kit."""
    graph: Any = dungeon.id_data
    group, pieces, unit = bpy.data.collections.new(name), pieces_in(dungeon.kit), unit_of(graph)
    group[NAME] = name
    graph.users_collection[0].children.link(group)
    row, column = divmod(len(used_groups(dungeon)), 8)
    step = Vector((-column - 1, -row - 1, 0)) * _PITCH * max(dungeon.cell_size, 2) / unit
    group.instance_offset = origin = templates_parent(graph).location + step
    for member in (it for it in members if it.piece in pieces):
        place = Matrix(matrix_of(member).tolist())
        place.translation = origin + place.translation / unit
        copy = _linked_copy(pieces[member.piece], group)
        copy.parent, copy[NAME] = None, member.piece
        copy.matrix_basis = place @ _place(pieces[member.piece]).to_3x3().to_4x4()
        for key, value, usual in ((CHANCE, member.chance, 1), (ONE_OF, member.one_of, "")):
            if value != usual:
                copy[key] = value
    return group


def move_groups(dungeon: Dungeon, shift: Vector) -> None:
    """Moves the groups that `add_group` has made."""
    for group in used_groups(dungeon).values():
        group.instance_offset = group.instance_offset + shift
        for obj in (it for it in group.objects if not it.parent):
            obj.location += shift


def group_of(dungeon: Dungeon, objects: Sequence[Object]) -> Collection:
    """Moves arranged copies of pieces into a new collection. Raises `GenerationError`.

    The kit keeps a piece that has no other copy there.
    """
    graph: Any = dungeon.id_data
    tops = [it for it in objects if it != graph and it.parent not in objects and not it.library]
    group = bpy.data.collections.new("Group")
    for obj in (it for top in tops for it in (top, *top.children_recursive)):
        group.objects.link(obj)
    pieces = pieces_in(dungeon.kit)
    copies = [(obj, pieces[name]) for obj, name in members_of(group, pieces) if name]
    if not copies:
        bpy.data.collections.remove(group)
        raise refusal("No piece of the kit is selected.", "Arrange copies of some, and select them.")
    graph.users_collection[0].children.link(group)
    for obj in (it for top, piece in copies if top != piece for it in (top, *top.children_recursive)):
        for holder in (it for it in obj.users_collection if it != group):
            holder.objects.unlink(obj)
    return group


def _linked_copy(obj: Object, collection: Collection) -> Object:
    collection.objects.link(copy := obj.copy())
    for child in obj.children:
        own = _linked_copy(child, collection)
        own.parent, own.matrix_parent_inverse = copy, child.matrix_parent_inverse
    return copy


def _place(obj: Object) -> Matrix:
    """Where an object stands, also before Blender has evaluated it."""
    place = Matrix()
    for ancestor in lineage(obj):
        place = local_matrix(ancestor) @ place
    return place


def _member_data(obj: Object, name: str, piece: Object, origin: Vector, unit: float) -> dict[str, Any]:
    change = _place(obj).to_3x3() @ _place(piece).to_3x3().inverted_safe()
    change = change @ MIRROR.to_3x3() if change.is_negative else change
    *tilt, angle = (round(math.degrees(it), 2) + 0 for it in change.normalized().to_euler()[:])
    chance, word = odds_of(obj)
    return {
        "piece": name,
        "at": (np.round(np.array(_place(obj).translation - origin, float) * unit, 3) + 0).tolist(),
        "angle": angle,
        "tilt": tilt,
        "scale": [round(it, 3) for it in change.to_scale()[:]],
        "chance": chance,
        "one_of": cleaned(word),
    }
