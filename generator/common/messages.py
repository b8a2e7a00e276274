"""Text that says which of its parts refer to the spec, so that an interface can put its own words there."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum
from typing import Self


@dataclass(frozen=True)
class KeyName:
    """A reference to a spec key, with as much of its dotted path as the message shows."""

    path: str

    def __str__(self) -> str:
        return self.path


@dataclass(frozen=True)
class ConstraintName:
    """A reference to one of a spec's constraints, by its place in the list and its kind."""

    index: int
    kind: str
    starts_sentence: bool = False

    def __str__(self) -> str:
        return f"{'Constraints' if self.starts_sentence else 'constraints'}[{self.index}] ({self.kind})"


class Phrase(Enum):
    """Words that suit only someone who is editing a spec file."""

    ROUTE_CORRIDORS = 'set corridors = "routed"'
    ALLOW_BRIDGES = "set bridges = true under [layout]"
    ALLOW_BESIDE_ITSELF = "set beside_itself = true"
    ALLOW_ROTATION = 'transforms = "rotate"'
    GIVE_A_TRANSFORM = 'Write "none" to keep the template as it is drawn'
    LIST_A_TEMPLATE = "List one for the room"
    ADD_EXITS = 'Add exits = ["+x", "-x"]'
    GIVE_BORDER_MODULES = "Give modules or outside"
    PATH_STARTS_AT_SPEC = ", which starts at the spec's folder"
    PINNED = "pinned"
    UNPIN = "unpin"
    UNPIN_IT = "Unpin it"
    PIN_BOTH = "Pin both"
    UNPIN_DOOR = "remove that door from the pin"
    DROP_OUTLINE = "Remove it, or give it the template's corners, moved as you like"

    def __str__(self) -> str:
        return self.value


Reference = KeyName | ConstraintName | Phrase


class Message(str):
    """A string that remembers the plain text and the references from which it was joined.

    Its value is the wording for a spec file. An f-string, `+` and the methods of `str` all give a plain
    string, so build a longer message by passing this one to `Message` as a part.
    """

    parts: tuple[str | Reference, ...]

    def __new__(cls, *parts: str | Reference) -> Self:
        message = super().__new__(cls, "".join(map(str, parts)))
        message.parts = tuple(inner for part in parts for inner in parts_of(part))
        return message


def parts_of(text: str | Reference) -> tuple[str | Reference, ...]:
    """The plain text and the references that make up a text. A plain string is its own only part."""
    return text.parts if isinstance(text, Message) else (text,)


def joined(separator: str, texts: Iterable[str]) -> Message:
    """Join texts as `str.join` does, and keep their references."""
    parts = [part for text in texts for part in (separator, text)]
    return Message(*parts[1:])
