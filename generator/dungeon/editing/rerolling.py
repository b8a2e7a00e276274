"""Edits that give some rooms another shape, place or dressing. Each raises `GenerationError` for nonsense."""

from collections.abc import Collection
from dataclasses import replace

from ...common.diagnostics import listed, refusal
from ...common.messages import Message, Phrase
from ...common.plane import NORMALS
from ...common.seeds import Stream
from ...schema.shared_keys import MAX_SEED
from ..spec import Room, Spec
from ..stretching import outline_at, sizes_of, template_of
from .edit import Attempt, Draft, unpinned, with_rooms
from .shaping import move_rooms

_TRIES = 8
# In cells.
_NUDGE = 2


def reroll_shapes(draft: Draft, names: Collection[str], stream: Stream) -> list[Attempt]:
    """Gives each room another of its templates or sizes, about where it is. A size of its own is dropped."""
    spec = _freed(draft, names)
    spec = with_rooms(spec, {it: replace(spec.rooms[it], outline=None) for it in names})
    others = {it: list(stream.shuffled(_other_shapes(draft, spec, it))) for it in names}
    if not (others := {name: it for name, it in others.items() if it}):
        message = f"There is no other shape for {listed(list(names))}."
        raise refusal(message, "Allow more templates, or give one a range of sizes.", "no-template")
    tries = min(max(map(len, others.values())), _TRIES)
    choices = ({name: it[number % len(it)] for name, it in others.items()} for number in range(tries))
    return [Attempt(spec, narrower=with_rooms(spec, it), seed=stream.below(MAX_SEED)) for it in choices]


def reroll_places(draft: Draft, names: Collection[str], stream: Stream) -> list[Attempt]:
    """Places the rooms anew with the shapes that they have, and if need be moves others."""
    spec, shapes = _freed(draft, names), {}
    for name in names:
        placed = draft.rooms[name]
        ring = template_of(spec, placed).ring
        shapes[name] = replace(spec.rooms[name], templates=(placed.template,), tags=(), outline=ring)
    keep = replace(draft.level, rooms=tuple(it for it in draft.level.rooms if it.id not in names))

    def has_moved(found: Draft) -> bool:
        return any(set(found.rooms[it].outline) != set(draft.rooms[it].outline) for it in names)

    narrower = with_rooms(spec, shapes)
    anew = [Attempt(spec, (), keep, narrower, stream.below(MAX_SEED), has_moved) for _ in range(_TRIES // 2)]
    # Between its neighbors a room may have one place only, and they must then give way.
    shifts = ((dx * _NUDGE, dy * _NUDGE) for dx, dy in stream.shuffled(NORMALS))
    nudged = (move_rooms(replace(draft, spec=spec), names, it)[0] for it in shifts)
    return [*anew, *(Attempt(spec, (), it.keep, it.spec) for it in nudged)]


def reroll_dressing(draft: Draft, names: Collection[str], stream: Stream) -> list[Attempt]:
    """Dresses the rooms anew."""
    if not draft.spec.themes:
        raise refusal("The dungeon is not dressed.", "Add a theme first.")
    rooms = {it: replace(draft.spec.rooms[it], dressing_variant=1 + stream.below(MAX_SEED)) for it in names}
    return [Attempt(with_rooms(draft.spec, rooms))]


def _freed(draft: Draft, names: Collection[str]) -> Spec:
    if locked := [it for it in names if draft.is_locked(it)]:
        message = Message(listed(locked), " is " if len(locked) == 1 else " are ", Phrase.PINNED, ".")
        raise refusal(message, Message("First ", Phrase.UNPIN, " what is to change."), "bad-pin")
    return unpinned(draft.spec, names)


def _other_shapes(draft: Draft, spec: Spec, name: str) -> list[Room]:
    """The room as it would be if it had to take each of its other templates and sizes."""
    room, placed = spec.rooms[name], draft.rooms[name]
    names, now = spec.templates_of(room), (placed.template, template_of(spec, placed).ring)
    found = []
    for template in dict.fromkeys([it for it in names if spec.templates[it].weight] or names):
        for size in sizes_of(spec.templates[template]):
            if (template, ring := outline_at(spec.templates[template], size)) != now:
                found.append(replace(room, templates=(template,), tags=(), outline=ring))
    return found
