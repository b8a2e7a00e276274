"""Describes a blockout as nodes: one for each room with its mesh and anchor, and a marker for each door."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import replace
from typing import cast

import numpy as np
import shapely

from ...common.arrays import Floats, moved
from ...common.lattice import SQUARE
from ...common.matrices import transform_matrix, translation
from ...common.plane import NORMALS, is_mirrored, length, side_of
from ...scene.mesh import Material, Mesh
from ...scene.meshing.blocks import block, block_mesh
from ...scene.meshing.faces import meshes_by_owner
from ...scene.meshing.skin import skin_of, surface_materials
from ...scene.nodes import COLLISION, Extras, Key, Node, NodeKind, make_names_unique
from ..anchor import anchor_of, frame_of, in_level, origin_of
from ..caves.meshes import Cave, cave_meshes
from ..dressing.themes import has_own_leaf
from ..heights.relief import Relief
from ..level import Door, Level, PlacedRoom
from ..spec import Spec
from .columns import room_skins
from .doorways import arch_mesh, leaf_mesh
from .floor_plan import FloorPlan, Outline, cut_plan
from .stairs import flight_meshes
from .supports import support_width, supports_of
from .trapdoors import hatch_frame, hatch_width, trapdoor_blocks

# In meters.
_KEY_HEIGHT, _KEY_SPACING = 1.0, 0.4


def has_blockout(spec: Spec, room: PlacedRoom) -> bool:
    """Whether the room's floor and walls are generated, and not the artist's own meshes."""
    return bool(room.form) or spec.templates[room.template].blockout


def surroundings(level: Level, room: PlacedRoom) -> list[Outline]:
    """The outlines that touch a room. They are needed to build other levels around its present mesh."""
    floor, others = shapely.Polygon(room.outline), (it for it in level.rooms if room.floor in it.floors)
    return [other.outline for other in others if floor.intersects(shapely.Polygon(other.outline))]


def describe_blockout(
    spec: Spec,
    level: Level,
    kept: Mapping[str, Sequence[Outline]] | None = None,
    with_meshes: bool = True,
    with_steps: bool = True,
    only: Container[str] | None = None,
    with_supports: bool = True,
    caves: dict[str, Cave] | None = None,
) -> list[Node]:
    """The level's nodes, or `only` those of some rooms and their doors.

    A room in `kept` has a mesh already, and gets only the infill that this lacks. `caves` is given each cave.
    """
    around = level.around(only)
    own = [it for it in around if only is None or it.id in only]
    nodes = {room.id: _room_node(spec, room) for room in own}
    for floor in sorted({floor for it in own if it.is_plain for floor in it.floors}) if with_meshes else ():
        _add_floor(spec, level, around, floor, nodes, kept or {})
    doors_by_room = {} if all(it.is_plain for it in own) else level.doors_by_room()
    for room in own:
        node = nodes[room.id]
        if not room.is_plain and has_blockout(spec, room):
            if room.style or with_meshes:
                cave = _add_alone(spec, level, room, doors_by_room[room.id], node)
                if cave and caves is not None:
                    caves[room.id] = cave
                node.content = None if room.id in (kept or {}) else node.content
            _add_trapdoors(spec, room, doors_by_room[room.id], node)
        if (room.flights or room.slopes or room.terraces) and not room.style:
            for kind, floor, mesh in flight_meshes(room, node, spec, with_meshes, with_steps):
                node.children.append(_child(node, kind, mesh, floor))
        if with_supports and (columns := list(supports_of(spec, level, room, around))):
            half, cell = support_width(spec) / 2, spec.build.cell
            blocks = [
                block((x * cell - half, y * cell - half, low), (x * cell + half, y * cell + half, high))
                for (x, y), low, high in columns
            ]
            _add_blocks(node, "support", blocks, Material("trim"))
    by_id = {room.id: room for room in level.rooms}
    doors = (_door_node(spec, it, by_id, with_meshes) for it in doors_of(level, nodes))
    make_names_unique(found := [*nodes.values(), *doors])
    return found


def doors_of(level: Level, names: Container[str]) -> list[Door]:
    """The doors whose markers belong to these rooms. A door belongs to the first room that is no corridor."""
    corridors = {it.id for it in level.rooms if it.connects}
    return [it for it in level.doors if it.between[it.between[0] in corridors] in names]


def _add_floor(
    spec: Spec,
    level: Level,
    around: Sequence[PlacedRoom],
    floor: int,
    nodes: Mapping[str, Node],
    kept: Mapping[str, Sequence[Outline]],
) -> None:
    """Gives the rooms that have nodes their meshes on one floor, among the rooms `around` them.

    Each floor is closed on its own, so that it can be shown alone.
    """
    rooms, build = [room for room in around if floor in room.floors and room.is_plain], spec.build
    names, story = (
        {room.id for room in rooms},
        (floor * build.floor_height, floor * build.floor_height + build.wall_height),
    )
    plan = FloorPlan(
        rooms,
        [has_blockout(spec, room) for room in rooms],
        [door for door in level.doors if door.floor == floor and not names.isdisjoint(door.between)],
        [box for room in rooms for box in room.openings_on(floor)],
        [box for room in rooms for box in room.openings_on(floor + 1)] if build.ceilings else (),
        [it.outline for it in around if not it.is_plain and _meet(spec, story, _extent(spec, it))],
    )
    if not any(plan.has_blockout):
        return
    build = replace(build, floor_thickness=_slab(spec, level))
    settings = {index: kept[it.id] for index, it in enumerate(rooms) if it.id in kept and it.floor == floor}
    regions = cut_plan(plan, settings, round(spec.build.cell * 1000), round(build.wall_thickness * 500))
    skin, owners = skin_of(regions, build, build.door_height), [nodes.get(room.id) for room in rooms]
    vertices = skin.vertices + np.array((0, 0, floor * spec.build.floor_height))
    materials = [surface_materials(room.shown_role.casefold()) for room in rooms]
    for index, node, mesh in meshes_by_owner(vertices, skin.body, owners, materials):
        if index in settings or floor > rooms[index].floor:
            node.children.append(_child(node, "infill" if index in settings else "upper_floor", mesh, floor))
        else:
            node.content = mesh
    if skin.ceilings:
        ceilings = skin.ceilings._replace(built=np.zeros_like(skin.ceilings.built))
        for _, node, mesh in meshes_by_owner(vertices, ceilings, owners, materials):
            node.children.append(_child(node, "ceiling", mesh, floor))


def _slab(spec: Spec, level: Level) -> float:
    """How thick floors and ceilings are. A ceiling shares its space with the floor above it."""
    return spec.build.floor_thickness / (2 if spec.build.ceilings and level.has_stories else 1)


def _extent(spec: Spec, room: PlacedRoom) -> tuple[float, float]:
    return room.extent(spec.build.floor_height, spec.build.wall_height)


def _meet(spec: Spec, one: tuple[float, float], other: tuple[float, float]) -> bool:
    return max(one[0], other[0]) < min(one[1], other[1]) + spec.build.floor_thickness - 2e-3


def _add_alone(spec: Spec, level: Level, room: PlacedRoom, doors: Sequence[Door], node: Node) -> Cave | None:
    """Gives a room that is not plain its meshes, which are closed on their own. Returns its cave, if any."""
    extent = _extent(spec, room)
    others = [
        it.outline
        for it in level.touching([room])
        if it.id != room.id and _meet(spec, extent, _extent(spec, it))
    ]
    if room.style:
        cave = cave_meshes(spec, room, doors, others, _slab(spec, level), node.matrix)
        node.content, roof, collider = cave.body, cave.roof, cave.collider
        node.children.append(_child(node, "collider", collider))
        node.children += [_child(node, "ceiling", roof)] if roof else []
        for own in (node, *node.children[-1:] * bool(roof)):
            own.extras[COLLISION] = "none"
        return cave
    materials = [surface_materials(room.shown_role.casefold())]
    for floor, skin in zip(
        room.floors, room_skins(spec, room, doors, others, _slab(spec, level)), strict=True
    ):
        vertices = skin.vertices + np.array((0, 0, node.matrix[2, 3]))
        for *_, mesh in meshes_by_owner(vertices, skin.body, [node], materials):
            if floor == room.floor:
                node.content = mesh
            else:
                node.children.append(_child(node, "upper_floor", mesh, floor))
        for *_, mesh in meshes_by_owner(vertices, skin.ceilings, [node], materials) if skin.ceilings else ():
            node.children.append(_child(node, "ceiling", mesh, floor))
    return None


def _add_trapdoors(spec: Spec, room: PlacedRoom, doors: Sequence[Door], node: Node) -> None:
    """Gives the lower room of each trapdoor its lining and its ladder."""
    for door in (it for it in doors if it.is_trapdoor and it.floor > room.floor):
        lining, ladder = trapdoor_blocks(spec, room, door)
        beyond = door.between[door.between[0] == room.id]
        _add_blocks(node, "frame", lining, Material("trim"), beyond)
        _add_blocks(node, "ladder", ladder, Material("trim"), beyond)


def _add_blocks(
    node: Node, kind: NodeKind, blocks: list[Floats], material: Material, toward: str = ""
) -> None:
    """Gives a room a child that is made of blocks in the level's frame, if there are any."""
    if blocks:
        from_level = np.linalg.inv(node.matrix)
        child = _child(node, kind, block_mesh([moved(it, from_level) for it in blocks], material))
        child.key = child.key._replace(toward=toward)
        node.children.append(child)


def _room_node(spec: Spec, room: PlacedRoom) -> Node:
    origin, cell = origin_of(spec, room), spec.build.cell
    node = Node(Key(room.kind, room.connects or (room.id,)), room.id, frame_of(spec, room))
    node.extras = {
        "uc_room": room.id,
        "uc_template": room.template,
        "uc_transform": room.transform,
        "uc_floor": room.floor,
    }
    node.extras |= _given(
        uc_role=room.role, uc_form=room.form, uc_floors=len(room.floors) * bool(room.openings)
    )
    node.extras |= _given(uc_elevation=room.elevation, uc_style=room.style)
    if room.depth is not None:
        node.extras |= {"uc_depth": room.depth, "uc_main_path": room.main_path}
    spot = anchor_of(spec, room)
    x, y = (np.subtract(spot, origin) * cell).tolist()
    anchor = _child(node, "anchor")
    x = -x if is_mirrored(room.transform) and x else x
    z = Relief(room).height_at(*in_level(spot, room)) if room.slopes else 0
    anchor.matrix = translation(x, y, z)
    node.children.append(anchor)
    for number, name in enumerate(dict.fromkeys(room.keys)):
        key, place = (
            Key("key", node.key.rooms, label=name),
            translation(x, y, z + _KEY_HEIGHT + number * _KEY_SPACING),
        )
        extras = anchor.extras | _given(uc_key=name, uc_used_up=name in spec.used_up)
        node.children.append(Node(key, f"key_{name}", place, extras=extras))
    return node


def _frame(x: float, y: float, z: float, turns: int) -> Floats:
    return translation(x, y, z) @ transform_matrix(SQUARE, turns)


def _given(**extras: str | float) -> Extras:
    return {name: value for name, value in extras.items() if value}


def _child(room: Node, kind: NodeKind, mesh: Mesh | None = None, floor: int | None = None) -> Node:
    """A node that hangs from a room. One on an upper floor of that room is numbered."""
    own_floor = cast(int, room.extras["uc_floor"])
    above = 0 if floor is None else floor - own_floor
    extras: Extras = {"uc_room": room.name, "uc_floor": own_floor + above}
    name = f"{room.name}_{kind}_{above}" if above else f"{room.name}_{kind}"
    return Node(Key(kind, room.key.rooms, floor=above), name, content=mesh, extras=extras)


def _door_node(spec: Spec, door: Door, rooms: Mapping[str, PlacedRoom], with_meshes: bool) -> Node:
    """A door's marker: on the threshold, with +y pointing out of the room that the door is named for."""
    room, beyond = sorted((rooms[name] for name in door.between), key=lambda room: room.kind == "corridor")
    target = next(name for name in beyond.connects or (beyond.id,) if name != room.id)
    span, cell, build = (door.start, door.end), spec.build.cell, spec.build
    x, y = ((a + b) / 2 * cell for a, b in zip(*span, strict=True))
    width = round(length(span) * cell - build.wall_thickness, 3)
    place = _frame(x, y, door.sill(build.floor_height), (side_of(room.outline, span) - 1) % len(NORMALS))
    if door.is_trapdoor:
        place, width = hatch_frame(spec, room, door), hatch_width(spec)
    node = Node(Key("door", (room.id,), target), name := f"door_{room.id}_to_{target}", place)
    node.extras = {
        "uc_from": room.id,
        "uc_to": beyond.id,
        "uc_width": width,
        "uc_height": width if door.is_trapdoor else door.height or build.door_height,
        "uc_floor": door.floor,
    }
    node.extras |= _given(
        uc_socket=door.socket, uc_lock=door.lock, uc_one_way=door.one_way, uc_secret=door.secret
    )
    node.extras |= _given(uc_used_up=door.lock in spec.used_up)
    node.extras |= _given(uc_door=door.kind, uc_drop=door.drop, uc_trapdoor=door.is_trapdoor)
    is_bare = with_meshes or door.is_trapdoor or bool(room.style and beyond.style)
    # Dressing hides a secret door behind a piece of its own wall, and may have leaves of its own.
    if (
        is_bare
        if door.secret
        else door.has_leaf and (is_bare or not has_own_leaf(spec, door, (room, beyond)))
    ):
        leaf = leaf_mesh(door, width, build, room.role)
        node.children.append(Node(node.key._replace(kind="door_leaf"), f"{name}_leaf", content=leaf))
    is_built = with_meshes and not (door.is_trapdoor or door.secret or (room.style and beyond.style))
    if door.kind == "arch" and is_built and (arch := arch_mesh(width, build, spec.player)):
        extras: Extras = {"uc_room": room.id}
        node.children.append(
            Node(node.key._replace(kind="frame"), f"{name}_frame", content=arch, extras=extras)
        )
    return node
