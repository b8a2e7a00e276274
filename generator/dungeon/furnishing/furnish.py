"""Lights, furnishes and populates the rooms of a level, and describes the result as nodes."""

import math
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence

import numpy as np

from ...common.arrays import Floats
from ...common.diagnostics import Diagnostic, quote
from ...common.matrices import translation, turn_about_z
from ...kits.hints import hints, words_in
from ...scene.nodes import COLLISION, Asset, Extras, Instance, Key, Lamp, Node
from ..blockout.nodes import has_blockout
from ..caves.meshes import Cave
from ..dressing.fitting import drawn, fitted
from ..dressing.rooms import Placement, RoomPlan, Site
from ..level import Level, PlacedRoom
from ..theme_spec import InteriorPiece, Theme
from .floors import Stop
from .furniture import Furnisher
from .items import Item, items_of
from .lights import Lighting, lamp_spot
from .site import RoomSite, wall_pieces
from .space import Placed, Space
from .spawns import Spawner, SpawnSpot, keep_open, spawn_spots, spawners_by_room

# In meters.
_DEEPEST_FOOT = 0.15
_NEEDS = {
    "ceiling": "It needs a level with ceilings, and one that leaves headroom under it.",
    "top": "It needs a table or a shelf with space on it.",
}


class Furnishing:
    """Adds to the nodes of rooms. `placements` has the structure of these rooms and of all that they touch.

    Rooms of the templates in `set_pieces` get no furniture.
    """

    def __init__(
        self,
        site: Site,
        level: Level,
        placements: Mapping[str, Sequence[Placement]],
        caves: Mapping[str, Cave],
        set_pieces: Collection[str],
    ) -> None:
        self._site, self._placements, self._caves, self._set_pieces = site, placements, caves, set_pieces
        spec = site.spec
        self._pieces = wall_pieces(
            spec, site.kit, [it for it in level.rooms if it.id in placements], placements
        )
        self._spawners, self._rooms = spawners_by_room(spec, level), {it.id: it for it in level.rooms}
        self._items: dict[tuple[int, int, bool], tuple[list[Item], list[Item]]] = {}

    def add_to(self, node: Node, room: PlacedRoom) -> None:
        """Gives a room's node its furniture, lamps and spawners, and warnings of what does not fit."""
        spec, plan = self._site.spec, RoomPlan(self._site, room, room.floor)
        is_open = has_blockout(spec, room) and (room.form or room.template not in self._set_pieces)
        lights, furniture = self._items_of(plan.theme) if is_open else ([], [])
        furniture = [] if room.form and room.flights else furniture
        is_lit = any(it.flames for it in lights) or spec.build.lights
        _give_keys_their_pieces(node, plan)
        if is_open and not room.flights[: bool(room.form)]:
            found = Counter(
                it.piece for it in self._placements.get(room.id, ()) if it.spot.slot == "interior"
            )
            node.warnings = list(_missing(plan, [(it, found[it.piece]) for it in plan.theme.on_cells]))
        if not (lights or furniture or is_lit or self._spawners.get(room.id)):
            return
        plans = [plan, *(RoomPlan(self._site, room, it) for it in room.floors[1:])]
        site = RoomSite(plans, self._placements.get(room.id, ()), self._pieces, self._caves.get(room.id))
        spawners = self._spawners.get(room.id, [])
        # Spawners take what floor the furniture leaves. Only where that is too little do they come before it.
        for spawners_come_first in (False, True):
            lighting, entrance = Lighting(space := Space(site), lights), self._entrance(space)
            if lights or is_lit:
                lighting.light()
            (furnisher := Furnisher(space, furniture, entrance)).place_required(lights)
            if not spawners_come_first:
                furnisher.fill()
            spots = list(spawn_spots(space, spawners, entrance.spot if entrance else space.floors.anchor))
            if spawners_come_first:
                keep_open(space, spots)
                furnisher.fill()
            if all(spots) or not furniture:
                break
        first = len(self._placements.get(room.id, ())) + 1
        node.children += (
            _piece_node(node, plan, it, number, lighting) for number, it in enumerate(space.placed, first)
        )
        for number, (at, above) in enumerate(lighting.bare * is_lit, 1):
            key = Key("light", node.key.rooms, at=_spot_of(at), floor=above)
            node.children.append(
                _lamp_node(
                    key, f"{room.id}_light_{number}", at, lighting.lamp_for(None), _floor_of(room, above)
                )
            )
        lacking = _add_spawners(node, room, spawners, spots)
        counts = [(it.entry, space.counts[it]) for it in (*lights, *furniture)]
        node.warnings = [*node.warnings, *_missing(plan, counts), *lacking]

    def _items_of(self, theme: Theme) -> tuple[list[Item], list[Item]]:
        # Each room has a copy of its theme, which shares these lists.
        if (key := (id(theme.light), id(theme.interior), theme.align)) not in self._items:
            self._items[key] = items_of(self._site.spec, self._site.kit, theme)
        return self._items[key]

    def _entrance(self, space: Space) -> Stop | None:
        """The door by which a player first comes in."""
        name = space.plan.room.id

        def rank(stop: Stop) -> tuple[bool, bool, float]:
            assert stop.door
            beyond = self._rooms[stop.door.between[stop.door.between[0] == name]]
            ends = [self._rooms[it] for it in beyond.connects or (beyond.id,) if it != name]
            is_exit = stop.door.one_way and stop.door.between[0] == name
            return is_exit, stop.door.secret, min((it.depth or 0 for it in ends), default=0)

        return min((it for it in space.floors.stops if it.door), key=rank, default=None)


def _spot_of(point: Floats) -> tuple[int, ...]:
    """Tells a thing from the others of its room, in centimeters."""
    return tuple(math.floor(it * 100 + 0.37) for it in point.tolist())


def _floor_of(room: PlacedRoom, above: int) -> Extras:
    return {"uc_room": room.id, "uc_floor": room.floor + above}


def _lamp_node(key: Key, name: str, at: Floats, lamp: Lamp, extras: Extras) -> Node:
    return Node(key, name, translation(*at.round(4)), lamp, extras)


def _piece_node(parent: Node, plan: RoomPlan, piece: Placed, number: int, lighting: Lighting) -> Node:
    room, (item, part, pose, frame, _) = plan.room, piece
    name, prefix, matrix = part.member.piece, f"{room.id}_{number}_", frame @ part.body.matrix
    at = (*_spot_of(frame[:3, 3]), item.parts.index(part))
    key = Key("piece", parent.key.rooms, label="interior", at=at, floor=pose.above)
    extras: Extras = {"uc_floor": room.floor + pose.above} if pose.above else {}
    # A torch may hang in the narrowest way, and nobody should be caught on a cup.
    extras |= {COLLISION: "none"} if not pose.deck else {}
    # What reaches far into the floor would hang into a room below.
    has_roots = (
        pose.deck and (pose.above or plan.is_overhead) and piece.space.bottom < pose.deck.z - _DEEPEST_FOOT
    )
    cuts = ((0, 0, -1, pose.deck.z - plan.site.sink),) if pose.deck and has_roots else ()
    node = Node(key, prefix + name, matrix, Instance(Asset("piece", name), prefix, cuts=cuts), extras)
    if part in item.flames and not part.body.shape.has_lamp:
        own = np.linalg.solve(matrix, np.append(lamp_spot(piece), 1))[:3]
        lamp = lighting.lamp_for(item)
        node.children.append(
            _lamp_node(key._replace(kind="light"), f"{prefix}light", own, lamp, _floor_of(room, pose.above))
        )
    return node


def _stand_in(parent: Node, piece: str, matrix: Floats) -> Node:
    """A piece that shows what a marker stands for. The game takes its place, so it does not collide."""
    key, prefix = (
        parent.key._replace(kind="piece", toward="", label=f"{parent.kind} {parent.key.label}"),
        f"{parent.name}_",
    )
    return Node(key, prefix + piece, matrix, Instance(Asset("piece", piece), prefix), {COLLISION: "none"})


def _give_keys_their_pieces(node: Node, plan: RoomPlan) -> None:
    choices = [fitted(it, "interior", plan.kit, False) for it in plan.theme.key_piece]
    for key in (it for it in node.children if it.kind == "key" and choices):
        named = [it for it in choices if hints(it.entry.piece, " ".join(words_in(key.key.label)))]
        piece = drawn(named or choices, plan.stream("key", key.key.label))
        key.children.append(
            _stand_in(key, piece.entry.piece, piece.at(translation(0, 0, -piece.bounds[:, 2].mean())))
        )


def _add_spawners(
    node: Node, room: PlacedRoom, spawners: Sequence[Spawner], spots: Sequence[SpawnSpot | None]
) -> Iterator[Diagnostic]:
    asked, placed = Counter(it.rule for it in spawners), Counter[str]()
    for (rule, variant, piece, properties), spot in zip(spawners, spots, strict=True):
        if spot:
            placed[rule] += 1
            key = Key("spawner", node.key.rooms, label=rule, at=(placed[rule],))
            extras = {**properties, **_floor_of(room, spot.above), "uc_spawn": rule} | (
                {"uc_variant": variant} if variant else {}
            )
            matrix = translation(*spot.at.round(4)) @ turn_about_z(round(spot.angle, 4))
            node.children.append(
                marker := Node(key, f"{room.id}_{rule}_{placed[rule]}", matrix, extras=extras)
            )
            # A piece's front is its -y, and a marker's is +y.
            marker.children += [_stand_in(marker, piece, turn_about_z(np.pi))] if piece else []
    for rule in (it for it in asked if placed[it] < asked[it]):
        message = (
            f"{quote(room.id)} has space for {placed[rule]} of its {asked[rule]} spawners of {quote(rule)}."
        )
        fix = "Ask for fewer, or make the room larger."
        yield Diagnostic(
            "no-space-inside", ("spawns", rule), message, fix, room.connects or (room.id,), severity="warning"
        )


def _missing(plan: RoomPlan, counts: Sequence[tuple[InteriorPiece, int]]) -> Iterator[Diagnostic]:
    room = plan.room
    for entry, count in (it for it in counts if it[1] < it[0].min_count):
        name, least = quote(entry.piece), entry.min_count
        message = f"{quote(room.id)} has space for {count} of {name}, and must have {least}."
        fix = _NEEDS.get(entry.place, "Ask for fewer, or make the room larger.")
        yield Diagnostic(
            "no-space-inside", ("themes",), message, fix, room.connects or (room.id,), severity="warning"
        )
