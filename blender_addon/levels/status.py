"""What is known about a dungeon or a fill from checking and generating it. A file does not store it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from bpy.types import ID

from ...generator import Diagnostic, GridSpec, Spec
from ...generator.common.arrays import Floats
from ..common.marks import Marks


class Inspection(NamedTuple):
    """What reading a dungeon or a fill from the scene has found. With an error there is no spec."""

    spec: Spec | GridSpec | None
    problems: Sequence[Diagnostic]
    # It changes with whatever the level is made from.
    digest: str
    is_out_of_date: bool
    # The data-blocks whose changes call for a new inspection.
    watched: Sequence[ID | None]
    # What its own panels and overlay show.
    details: Any


class Blocked(NamedTuple):
    """A way that a walk found blocked, with its spot in the level and the session_uid of each culprit."""

    warning: Diagnostic
    spot: Floats | None
    culprits: Sequence[int]


@dataclass(eq=False)
class Walked:
    """What the last walk found. `floors` are rectangles: those that are reached, and those that are not."""

    blocked: Sequence[Blocked]
    stops: int
    floors: Sequence[Floats]
    # By session_uid. A change to one of these makes it stale.
    objects: set[int]
    is_stale: bool = False

    @property
    def verdict(self) -> str:
        """What there is to say if no way is blocked."""
        if self.stops:
            return f"The player reaches all {self.stops:,} anchors, doors and markers"
        return "There is nowhere to walk to. Give a module an anchor, or add a spawn and a goal"


@dataclass
class Status:
    """The state of a dungeon or a fill. It holds no data-block, so undo cannot harm it.

    `found` comes from checking it, and `met` from generating it as it was at `digest`.
    """

    found: list[Diagnostic] = field(default_factory=list)
    met: list[Diagnostic] = field(default_factory=list)
    digest: str = ""
    is_out_of_date: bool = False
    needs_check: bool = True
    # By session_uid.
    watched: set[int] = field(default_factory=set)
    details: Any = None
    # The level that a search is trying, while it is shown.
    searching: Any = None
    # The marks of an edit that is being dragged, or that was just refused.
    preview: Marks | None = None
    is_dragged: bool = False
    figures: dict[str, list[tuple[str, str]]] = field(default_factory=dict)
    walked: Walked | None = None

    @property
    def problems(self) -> list[Diagnostic]:
        """All its problems, errors first."""
        return sorted(dict.fromkeys((*self.met, *self.found)), key=lambda it: it.severity != "error")

    def note(self, inspection: Inspection) -> None:
        """Takes in a new inspection."""
        if inspection.digest != self.digest:
            self.met, self.figures = [], {}
            self.walked = None if self.digest else self.walked
        self.found, self.digest, self.details = (
            list(inspection.problems),
            inspection.digest,
            inspection.details,
        )
        self.is_out_of_date = inspection.is_out_of_date
        self.watched = {block.session_uid for block in inspection.watched if block}
