"""Whether every name in a spec refers to something, and its settings agree."""

from collections.abc import Collection, Iterable, Iterator

from ...common.diagnostics import Diagnostic, KeyPath, listed, nearest, quote
from ...common.messages import KeyName, Message, Phrase
from ...schema.shared_keys import wall_problems
from ..spec import ROUTED, STAIRS, Build, Connection, Layout, Room, Spec

# Finding the nearest name is slow, and a few suggestions show the pattern.
_MOST_SUGGESTIONS = 25
# Rooms are kept half this far apart, and the solver's tables grow with that.
_MOST_LEAST_ROUTE = 64


class NameCheck:
    """Checks a spec's names and settings, and suggests what the first few unknown names may mean."""

    def __init__(self, spec: Spec) -> None:
        self._spec = spec
        self._known: dict[str, Collection[str]] = {
            "room": spec.rooms,
            "theme": spec.themes,
            "template": spec.templates,
            "tag": dict.fromkeys(tag for template in spec.templates.values() for tag in template.tags),
        }
        self._suggestions_left = _MOST_SUGGESTIONS

    def problems(self) -> Iterator[Diagnostic]:
        """Find unknown names, faulty connections and settings that disagree."""
        spec = self._spec
        if not spec.rooms:
            yield Diagnostic("no-rooms", ("rooms",), "The dungeon has no rooms.", "Add a room.")
        yield from self._corridor_problems(spec.layout.corridors, ("layout", "corridors"))
        for name, room in spec.rooms.items():
            yield from self._room_problems(name, room)
        seen: set[frozenset[str]] = set()
        for index, connection in enumerate(spec.connections):
            yield from self._connection_problems(("connections", index), connection, seen)
        undrawn = tuple(name for name, room in spec.rooms.items() if room.sketch is None)
        if spec.layout.follow_sketch:
            for name in undrawn:
                message = f"The layout follows the sketch, and room {quote(name)} is not in it."
                fix = "Give the room sketch = [x, y], or turn follow_sketch off."
                yield Diagnostic("no-sketch", ("rooms", name, "sketch"), message, fix, (name,))
        yield from _layout_problems(spec.layout)
        yield from _build_problems(spec.build)

    def _room_problems(self, name: str, room: Room) -> Iterator[Diagnostic]:
        spec, subject = self._spec, ("rooms", name)
        if room.templates:
            yield from self._unknown("unknown-template", room.templates, (*subject, "templates"), (name,))
        if room.tags:
            yield from self._unknown("unknown-tag", room.tags, (*subject, "tags"), (name,))
        if room.theme:
            yield from self._unknown("unknown-theme", [room.theme], (*subject, "theme"), (name,))
        if room.pin:
            yield from self._unknown(
                "unknown-template", [room.pin.template], (*subject, "pin", "template"), (name,)
            )
        if not room.tags and not spec.templates_of(room):
            message = f"Room {quote(name)} has no template to use."
            fix = Message(Phrase.LIST_A_TEMPLATE, ", or add a template that is not a corridor.")
            yield Diagnostic("no-template", (*subject, "templates"), message, fix, (name,))

    def _connection_problems(
        self, subject: KeyPath, connection: Connection, seen: set[frozenset[str]]
    ) -> Iterator[Diagnostic]:
        a, b = ends = connection.between
        yield from self._unknown("unknown-room", ends, subject, ends)
        if connection.corridors:
            yield from self._corridor_problems(connection.corridors, (*subject, "corridors"), ends)
        if connection.theme:
            yield from self._unknown("unknown-theme", [connection.theme], (*subject, "theme"), ends)
        if connection.pin and connection.pin.template not in (ROUTED, *STAIRS):
            yield from self._unknown("unknown-template", [connection.pin.template], (*subject, "pin"), ends)
        if a == b:
            message = f"Room {quote(a)} is connected to itself."
            yield Diagnostic("bad-connection", subject, message, "Remove the connection.", (a,))
        elif frozenset(ends) in seen:
            message = f"Rooms {quote(a)} and {quote(b)} are connected twice."
            fix = "Remove one connection, or put a room in the middle of it."
            yield Diagnostic("bad-connection", subject, message, fix, ends)
        seen.add(frozenset(ends))

    def _corridor_problems(
        self, names: tuple[str, ...], subject: KeyPath, rooms: tuple[str, ...] = ()
    ) -> Iterator[Diagnostic]:
        if ROUTED not in names:
            yield from self._unknown("unknown-template", names, subject, rooms)
        elif set(names) != {ROUTED}:
            message = "Corridors are either routed or made from templates."
            yield Diagnostic("bad-value", subject, message, 'Write "routed" alone, or leave it out.', rooms)

    def _unknown(
        self, code: str, names: Iterable[str], subject: KeyPath, rooms: tuple[str, ...] = ()
    ) -> Iterator[Diagnostic]:
        what = code.removeprefix("unknown-")
        for name in dict.fromkeys(it for it in names if it not in self._known[what]):
            known: Iterable[str] = self._known[what]
            self._suggestions_left -= 1
            known = [*known, ROUTED] if subject[-1] == "corridors" else known
            close = nearest(name, known) if self._suggestions_left >= 0 else None
            fix = f"Did you mean {quote(close)}?" if close else f"Add that {what}, or correct the name."
            yield Diagnostic(code, subject, f"There is no {what} {quote(name)}.", fix, rooms)


def _layout_problems(layout: Layout) -> Iterator[Diagnostic]:
    least, most = layout.route_length
    if least > min(most, _MOST_LEAST_ROUTE):
        message = f"Routed corridors are to be at least {least} and at most {most} cells long."
        fix = f"Make the first number no more than the second, and no more than {_MOST_LEAST_ROUTE}."
        yield Diagnostic("bad-size", ("layout", "route_length"), message, fix)


def _build_problems(build: Build) -> Iterator[Diagnostic]:
    if build.door_height > build.wall_height:
        message = f"Doors of {build.door_height:g} m are taller than walls of {build.wall_height:g} m."
        fix = Message("Lower ", KeyName("door_height"), " or raise ", KeyName("wall_height"), ".")
        yield Diagnostic("bad-size", ("build", "door_height"), message, fix)
    yield from wall_problems(build)


def unused_tags(spec: Spec) -> Iterator[Diagnostic]:
    """Warn of each template that waits for a room with one of its tags, where there is no such room."""
    if not any(template.tags for template in spec.templates.values()):
        return
    corridors = {name for it in spec.connections for name in spec.corridors_of(it)} | set(
        spec.layout.corridors
    )
    usable = set[str]()
    for room in spec.rooms.values():
        names = spec.templates_of(room)
        # A template of no weight is taken only by a room that has no other.
        usable.update([it for it in names if spec.templates[it].weight] or names)
    for name, template in spec.templates.items():
        if template.tags and name not in usable | corridors:
            message = f"No room can use {quote(name)}, since none asks for {listed(template.tags)}."
            fix = (
                "Give a room one of these tags, or remove the template. A recipe's rooms ask for their role."
            )
            yield Diagnostic(
                "unused-template", ("templates", name, "tags"), message, fix, (), (name,), "warning"
            )
