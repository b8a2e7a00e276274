"""One edit of a dungeon's level, from reading the scene to building the rooms that it reaches."""

from dataclasses import replace

from bpy.types import Object

from ....generator import Diagnostic, GenerationError
from ....generator.common.diagnostics import listed, quote, refusal
from ....generator.common.messages import Message
from ....generator.common.steps import Steps
from ....generator.dungeon.editing.actions import REROLLS, Action, attempts_for
from ....generator.dungeon.editing.edit import Draft, carry_out
from ....generator.dungeon.editing.moves import Move
from ....generator.dungeon.editing.pinning import holds_pins
from ....generator.dungeon.editing.reach import rooms_to_rebuild
from ....generator.dungeon.spec import Room
from ....generator.scene.nodes import ROOM_KINDS
from ...common.names import unused
from ...levels.generation import out_of_date
from ...levels.properties import VERSION
from ...sync.edits.survey import Survey, survey
from ...sync.records import Numbers, Record
from ..building.digest import digest_of, is_up_to_date
from ..building.generation import build_level
from ..building.stored_level import load_dungeon
from ..graph.mesh import is_outline_storable
from ..locks import lock, move_of
from ..properties import dungeon_of
from ..root import root_of
from ..snapshot import DungeonSnapshot, take_snapshot, with_edited_graph
from .storing import store_edit


class Shaping:
    """Tries edits on a dungeon, and builds one. Nothing in the scene changes before `build`.

    It holds data-blocks, so drop it on undo. Raises `GenerationError`, as its methods do.
    """

    draft: Draft

    def __init__(self, obj: Object) -> None:
        if not (built := load_dungeon(obj)):
            raise refusal("There is no level yet.", "Generate it first.")
        self.obj, self._built = obj, built
        snapshot = take_snapshot(obj)
        spec, digest = snapshot.valid_spec(), digest_of(obj, snapshot)
        if not (built.has_layout_of(digest) and holds_pins(spec, built.level)):
            raise out_of_date()
        # Otherwise more than the edit's rooms must be built again.
        self._is_current = is_up_to_date(built, digest, obj, snapshot) and not spec.recipe
        self._take(take_snapshot(obj, as_drawn=True) if spec.recipe else snapshot)
        self._stored_spec = self.draft.spec
        self._newly_locked: list[str] = []
        # The rooms to build again, or None for all, and what the artist has done to their objects.
        self._reach: set[str] | None = None
        self._survey = Survey()

    def _take(self, snapshot: DungeonSnapshot) -> None:
        yielding = frozenset(it.name for it in snapshot.graph.rooms if it.pin and it.pin.yields)
        self._snapshot, self.draft = snapshot, Draft(snapshot.valid_spec(), self._built.level, yielding)

    def new_name(self) -> str:
        """A name for the next room."""
        return unused(f"Room {dungeon_of(self.obj).last_room_number + 1}", self.draft.spec.rooms)

    def tried(self, action: Action) -> Steps[Draft]:
        """What an action would lead to."""
        try:
            found = yield from carry_out(self.draft, attempts_for(self.draft, action))
        except GenerationError as error:
            if not self._newly_locked:
                raise
            reason = f"Hand edits to {listed(self._newly_locked)} must stay. "
            raise GenerationError(
                replace(it, message=Message(reason, it.message)) for it in error.diagnostics
            ) from error
        if not all(
            is_outline_storable(found.spec.rooms[it].outline) for it in action.rooms if it in found.rooms
        ):
            message = "The room has too many corners to have a size of its own."
            raise refusal(message, "Edit its template, or give it another.", "over-limit")
        return found

    def settled(self, action: Action, found: Draft) -> Steps[Draft]:
        """The result to build. If it reaches hand edits, their rooms are locked and it is tried again."""
        while edited := self._unlocked_edits(action, found):
            graph = self._snapshot.graph
            lock(graph, edited, self._built, self._survey)
            self._newly_locked += (it.name for it in graph.rooms if it.number in edited)
            self._take(with_edited_graph(self.obj, self._snapshot))
            found = yield from self.tried(action)
        return found

    def build(self, found: Draft) -> list[Diagnostic]:
        """Stores a settled result, and builds the rooms that it reaches. Returns warnings."""
        snapshot = store_edit(self.obj, self._snapshot, self._stored_spec, found)
        warnings = build_level(
            self.obj, snapshot, found.level, self._survey, only=self._reach, is_patched=True
        )
        if self._newly_locked:
            message, names = (
                f"Locked {listed(self._newly_locked)}, to keep the hand edits.",
                tuple(self._newly_locked),
            )
            warnings.append(
                Diagnostic(
                    "hand-edits", ("rooms",), message, "Undo takes it back.", names, severity="warning"
                )
            )
        return warnings

    def _unlocked_edits(self, action: Action, found: Draft) -> set[int]:
        """Surveys what a result reaches. Returns the rooms there whose hand edits are not yet locked in."""
        self._reach, owners = self._reach_of(found)
        dungeon, root = dungeon_of(self.obj), root_of(self.obj)
        self._survey = survey(dungeon, root, owners)
        if self._survey.root_pivot and owners is not None:
            self._reach, self._survey = None, survey(dungeon, root)
        staying = {it.number: it for it in self._snapshot.graph.rooms if it.name in found.spec.rooms}
        corridors = {it.numbers for it in self._snapshot.graph.connections if it.pin}
        loose = set[int]()
        for record in (it for it in self._survey.records.values() if it.is_edited):
            rooms = [staying.get(it) for it in record.key.rooms]
            if len(rooms) == 1 and rooms[0]:
                self._refuse_to_undo(action, rooms[0].name, record)
            is_locked = all(it and it.pin and not it.pin.yields for it in rooms)
            is_held = is_locked and (len(rooms) == 1 or record.key.rooms in corridors)
            if all(rooms) and not is_held:
                loose.update(it.number for it in rooms if it and it.name not in self._newly_locked)
        return loose

    def _refuse_to_undo(self, action: Action, name: str, record: Record) -> None:
        """Refuses an action that no lock could keep from undoing a room's hand edit."""
        if record.key.kind in ROOM_KINDS and move_of(record, self._built) != Move():
            message = f"{quote(name)} was moved without this tool."
            raise refusal(message, "Generate first, to lock it there or to put it back.", "hand-edits")
        if name in action.rooms and action.kind in REROLLS:
            message = f"A reroll would replace the hand edits to {quote(name)}."
            raise refusal(message, "To lose them, unlock the room, generate and discard them.", "hand-edits")

    def _reach_of(self, found: Draft) -> tuple[set[str] | None, set[Numbers] | None]:
        if not self._is_current or dungeon_of(self.obj).version < VERSION:
            return None, None
        # Every room's budget follows from the greatest depth.
        deepest = {max(it.depth or 0 for it in level.rooms) for level in (self._built.level, found.level)}
        if len(deepest) > 1 and any(it.budget for it in found.spec.spawns.values()):
            return None, None
        before, after = self._stored_spec.rooms, found.spec.rooms
        redressed = [
            name
            for name, it in after.items()
            if name in before and it is not before[name] and _dressing_of(it) != _dressing_of(before[name])
        ]
        # Their columns reach down to whatever lies lowest.
        redressed += (name for name, it in after.items() if it.supports)
        reach = rooms_to_rebuild(self._built.level, found.level, redressed, bool(found.spec.themes))
        return reach, {self._built.numbers_of(it) for it in self._built.level.rooms if it.id in reach}


def _dressing_of(room: Room) -> tuple[int, int | None]:
    return room.dressing_variant, room.pin.dressing_seed if room.pin else None
