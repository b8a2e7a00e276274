"""Decides what is copied into each room: its template's props, its doors, its blockers and its dressing."""

import math
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from bpy.types import Object
from mathutils import Matrix, Vector

from ...generator import Level
from ...generator.common.plane import Segment, is_mirrored, length, lies_on, outward_side, walls
from ...generator.dungeon.anchor import origin_of
from ...generator.dungeon.blockout.doorways import free_spans, plug_mesh, used_spans
from ...generator.dungeon.dressing.placements import dress
from ...generator.dungeon.level import Door, PlacedRoom
from ...generator.scene.nodes import Mesh, Node
from ..common.source_objects import sources_in
from ..sync.copies import MIRROR, Copier, Copy
from .properties import Dungeon
from .snapshot import DungeonSnapshot
from .templates.editing import props_of

# What a piece of dressing is exported as, where that is not just a piece.
_KINDS_BY_SPOT: dict[object, str] = {
    "floor": "floor",
    "landing": "floor",
    "ceiling": "ceiling",
    "stairs": "stairs",
    "secret": "door_leaf",
}


class Group(NamedTuple):
    """Copies that belong together. `place` tells groups of one kind and room apart, whatever the seed.

    `floor` is set on the upper floors of a tall room or a stairwell.
    """

    kind: str
    name: str
    place: object
    copies: Sequence[Copy]
    floor: int | None = None


class Plug(NamedTuple):
    name: str
    place: object
    matrix: Matrix
    mesh: Mesh
    kind: str = "blocker"


class Furnishing:
    """The rooms in `kept` have a hand-edited mesh, in place of which no structure piece goes."""

    def __init__(
        self, dungeon: Dungeon, snapshot: DungeonSnapshot, level: Level, copier: Copier, kept: Collection[str]
    ) -> None:
        self._dungeon, self._floors, self._copier = dungeon, snapshot.floors, copier
        self._spec = snapshot.valid_spec()
        self._cell = self._spec.build.cell
        self._templates = {it.name: it for it in dungeon.templates}
        self._props: dict[tuple[str, bool], list[Copy]] = {}
        self._fittings: dict[Object, list[Object]] = {}
        self._pieces, self._kept, self._dressing = snapshot.pieces, kept, {}
        if self._spec.themes:
            furnished = [it.name for it in dungeon.templates if props_of(it)]
            self._dressing = dress(self._spec, level, self._pieces.shapes, furnished)
        self._doors = level.doors_by_room()

    def in_room(self, room: PlacedRoom) -> Iterator[Group | Plug]:
        """Relative to the room's node."""
        if not room.form:
            yield self._props_of(room)
            yield from self._blockers(room)
        for number, (piece, matrix, spot, cuts) in enumerate(self._dressing.get(room.id, ()), 1):
            floor = room.floor + int(spot[-1]) if "floor" in spot[1:] else None
            if room.id not in self._kept or spot[0] in ("interior", "stairs") or floor is not None:
                copies = self._copier.piece(self._pieces.families[piece], Matrix(matrix.tolist()), cuts)
                if spot[0] in _KINDS_BY_SPOT:
                    copies = [it._replace(kind=_KINDS_BY_SPOT[spot[0]]) for it in copies]
                elif spot[0] == "doorway":
                    leaves = self._pieces.door_leaves(piece)
                    copies = [it._replace(kind="door_leaf") if it.source in leaves else it for it in copies]
                yield Group("piece", f"{room.id}_{number}", spot, copies, floor)

    def _props_of(self, room: PlacedRoom) -> Group:
        template, case = self._templates[room.template], (room.template, is_mirrored(room.transform))
        if case not in self._props:
            sources = props_of(template)
            from_world = (
                self._from_template(room) @ self._floors[room.template].frame.inverted() if sources else None
            )
            self._props[case] = list(self._copier.arrange(sources, from_world)) if from_world else []
        return Group("prop", room.id, template.number, self._props[case])

    def in_doorway(self, marker: Node, rooms: Sequence[PlacedRoom]) -> Iterator[Group | Plug]:
        """Relative to the marker. The first of the two rooms with a door object for it decides.

        That object takes the place of a lock's plain leaf, but would give a secret door away.
        """
        door = next(it for it in self._doors[rooms[0].id] if rooms[1].id in it.between)
        chosen = (obj for room in rooms for obj in self._door_objects(room, door))
        if not door.secret and (obj := next(chosen, self._dungeon.door)):
            yield Group("door_leaf", marker.name, None, self._fitting(obj, Matrix()))
        else:
            yield from (Plug(it.name, None, Matrix(), it.mesh, it.kind) for it in marker.children if it.mesh)

    def _door_objects(self, room: PlacedRoom, door: Door) -> Iterator[Object]:
        if room.form:
            return
        for rule, stretches in zip(
            self._templates[room.template].doors, self._floors[room.template].marked, strict=True
        ):
            if rule.door and (rule.width, rule.socket) == (length((door.start, door.end)), door.socket):
                (span,) = used_spans(room, [door])
                if not rule.attribute or any(lies_on(span, stretch) for stretch in stretches):
                    yield rule.door

    def _blockers(self, room: PlacedRoom) -> Iterator[Group | Plug]:
        """A blockout's wall is whole, so only an exact doorway is dressed. An own mesh has gaps to fill."""
        template, build = self._templates[room.template], self._spec.build
        taken = used_spans(room, [it for it in self._doors[room.id] if it.floor == room.floor])
        for rule, stretches in zip(template.doors, self._floors[room.template].marked, strict=True):
            blocker = rule.blocker or self._dungeon.blocker
            if template.blockout:
                stretches = [it for it in stretches if blocker and length(it) == rule.width]
            for span in [span for stretch in stretches for span in free_spans(stretch, taken, rule.width)]:
                name, matrix = f"{room.id}_blocker_{len(taken)}", self._threshold(room, span)
                if blocker and length(span) == rule.width:
                    yield Group("blocker", name, span, self._fitting(blocker, matrix))
                elif not template.blockout:
                    mesh = plug_mesh(
                        length(span) * self._cell, build.wall_thickness, build.wall_height, room.role
                    )
                    yield Plug(name, span, matrix, mesh)
                taken.append(span)

    def _fitting(self, obj: Object, place: Matrix) -> list[Copy]:
        """With its own rotation and scale, and its origin at the place."""
        if obj not in self._fittings:
            self._fittings[obj] = [obj, *obj.children_recursive]
        if obj.hide_render:
            return []
        return self._copier.piece(sources_in(self._fittings[obj]), place)

    def _from_template(self, room: PlacedRoom) -> Matrix:
        x, y = origin_of(self._spec, room)
        centering = Matrix.Translation((-x * self._cell, -y * self._cell, 0))
        return MIRROR @ centering if is_mirrored(room.transform) else centering

    def _threshold(self, room: PlacedRoom, span: Segment) -> Matrix:
        """The middle of a span of the template's wall, with +y out of the room."""
        ring = self._spec.templates[room.template].ring
        side = next(outward_side(wall) for wall in walls(ring) if lies_on(span, wall))
        middle = (Vector((*span[0], 0)) + Vector((*span[1], 0))) * (self._cell / 2)
        place = (
            self._from_template(room)
            @ Matrix.Translation(middle)
            @ Matrix.Rotation((side - 1) * math.pi / 2, 4, "Z")
        )
        return place @ MIRROR if place.is_negative else place
