"""Warns of rooms that an artist has raised, tilted or scaled away from their doors."""

from collections.abc import Iterable, Iterator

from mathutils import Vector

from ....generator import Diagnostic
from ....generator.common.diagnostics import quote
from ....generator.scene.nodes import ROOM_KINDS
from ....generator.schema.player import Player, meters
from ...common.hierarchy import local_matrix
from ...sync.records import Record
from .stored_level import StoredDungeon


def parted_rooms(records: Iterable[Record], built: StoredDungeon, player: Player) -> Iterator[Diagnostic]:
    """A warning for each kept room that has a doorway too far from where the next room's is."""
    level, rooms = built.level, built.by_numbers()
    for record in records:
        if not (record.key.kind in ROOM_KINDS and record.is_moved and record.obj):
            continue
        room, move = rooms[record.key.rooms], local_matrix(record.obj) @ record.placed.inverted_safe()
        sills = [
            Vector((x * built.cell, y * built.cell, door.sill(level.floor_height)))
            for door in level.doors_by_room()[room.id]
            for x, y in (door.start, door.end)
        ]
        shifts = [move @ it - it for it in sills]
        if any(abs(it.z) > player.step + 1e-3 or it.xy.length > player.radius / 5 for it in shifts):
            message = f"{quote(room.id)} was raised, tilted or scaled, which leaves its doorways "
            message += f"up to {meters(max(it.length for it in shifts))} from its doors."
            fix = "Undo that, and raise or resize the room with Shape Rooms. Or join them by hand."
            yield Diagnostic(
                "parted-room", ("rooms",), message, fix, room.connects or (room.id,), (), "warning"
            )
