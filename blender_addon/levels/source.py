"""The one interface behind which a dungeon and a fill differ."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

import bpy
from bpy.types import Collection, Context, Object, Scene
from mathutils import Vector

from ...generator import Diagnostic, GridLevel, GridSpec, Level, Spec
from ...generator.common.arrays import Floats
from ...generator.common.steps import Steps, Stepwise
from ...generator.scene.summary import LevelSummary
from ..common.marks import Marks
from ..work.errands import Work, revocable
from .generation import Edits, Generation
from .properties import VERSION, LevelSettings, level_settings_of, unit_of
from .status import Inspection, Status


class BuiltLevel(NamedTuple):
    """A level that stands in the scene, with a spec that fits it and the warnings met in building it."""

    spec: Spec | GridSpec
    level: Level | GridLevel
    warnings: Sequence[Diagnostic] = ()


class LevelSource(ABC):
    """What a level is made from in the scene: a dungeon, known by its graph object, or a fill.

    It only wraps that object, so do not keep it across an undo. Its methods may raise `GenerationError`.
    """

    # The word for it, its icon, and the kind of spec that it stands for.
    noun: ClassVar[str]
    icon: ClassVar[str]
    spec_type: ClassVar[type]
    has_rooms: ClassVar[bool]

    def __init__(self, obj: Object) -> None:
        self.obj = obj

    @staticmethod
    @abstractmethod
    def recognizes(obj: Object) -> bool:
        """Whether the object is one of this kind."""

    @classmethod
    @abstractmethod
    def from_spec(
        cls, spec: Any, level: Any, title: str, parent: Collection, place: Vector
    ) -> Work["LevelSource"]:
        """Adds one to the scene, with its kit, and with this level of the spec if one is given."""

    # What it is.

    @property
    def settings(self) -> LevelSettings:
        """The stored settings that every kind has."""
        return level_settings_of(self.obj)

    @property
    def unit(self) -> float:
        """The meters in one of Blender's units, for its art."""
        return unit_of(self.obj)

    @property
    def title(self) -> str:
        """Its name in menus and on the command line."""
        return title_of(self.obj)

    @property
    @abstractmethod
    def root(self) -> Object | None:
        """The empty that its level hangs from, if there is one yet."""

    @abstractmethod
    def owns(self, obj: Object) -> bool:
        """Whether the object is its own, or a part of its level or of what that is made from."""

    def inputs(self) -> list[Object]:
        """The objects besides its own and its kit's that an artist edits to shape the level."""
        return []

    @abstractmethod
    def copied_objects(self) -> list[Object]:
        """The artist's objects that its level may hold copies of."""

    def has_level(self) -> bool:
        """Whether it has been generated."""
        return bool(self.settings.built and self.root)

    def has_object_in_edit_mode(self) -> bool:
        """Whether a generated mesh is being edited. Blender cannot swap or remove such a mesh."""
        return bpy.context.mode != "OBJECT" and any(
            it.object and it.object.mode == "EDIT" for it in self.settings.parts
        )

    def why_unusable(self) -> str:
        """Why it cannot be read and changed, or nothing if it can."""
        if self.settings.version > VERSION:
            return f"This {self.noun} was saved by a newer Undercroft. Update the add-on to change it"
        if self.obj.library or (self.obj.data and self.obj.data.library):
            return f"This {self.noun} is linked from another file. Open that file, or make it local"
        return ""

    # Its spec.

    @abstractmethod
    def inspect(self, may_rebuild: bool = False) -> Work[Inspection]:
        """Reads it from the scene. With `may_rebuild`, its level may take over edits to the kit."""

    @abstractmethod
    def stated_spec(self) -> tuple[Spec | GridSpec, list[str]]:
        """The spec that a file would hold for it, and a warning for each thing that such a file cannot."""

    @abstractmethod
    def is_patched(self) -> bool:
        """Whether its level came about by changes, so that its seed alone does not give it."""

    @abstractmethod
    def pinned_spec(self, stated: Any) -> Spec | GridSpec:
        """Its stated spec, with pins that give the level as it stands."""

    @abstractmethod
    def copy_settings(self, spec: Any) -> None:
        """Takes over those keys of a spec that it holds as plain settings."""

    def with_piece_settings(self, spec: Any) -> Any:
        """The spec with whatever the kit's pieces say about themselves, for a kit that does not."""
        return spec

    # Its level.

    @abstractmethod
    def start(
        self, seed: int | None = None, edits: Edits = "REFUSE", redress: bool = False, keeps: bool = False
    ) -> Work[Generation]:
        """Begins a generation, with this seed or its own.

        `redress` asks for other dressing, if it has any. If it `keeps`, a level of that seed is changed as
        little as possible.
        """

    @abstractmethod
    def bring_up_to_date(self, seed: int | None, keep: Any = None) -> BuiltLevel:
        """The saved level with its hand edits, or a new one if the seed or its inputs have changed.

        With a level to `keep`, it is a new one that is close to that.
        """

    @abstractmethod
    def stored_level(self) -> BuiltLevel:
        """The level that it last got."""

    @abstractmethod
    def summary(self) -> Steps[tuple[LevelSummary, Mapping[str, Floats]]]:
        """What an export must know about its level, and where each room was put."""

    # Its kit.

    @abstractmethod
    def kit_corner(self) -> Vector:
        """The place west of which a newly loaded kit is laid out."""

    @abstractmethod
    def replace_pieces(self, heirs: Mapping[Object, Object]) -> None:
        """Makes what refers to each of these pieces refer to its heir in a kit that was loaded again."""

    @abstractmethod
    def measure_cell(self) -> float | None:
        """Sets the cell size to its kit's and returns it, if the kit has one."""

    def take_first_kit(self) -> float | None:
        """Adapts to having a kit for the first time. Returns the cell size, if that was set."""
        return None

    # The viewport.

    @abstractmethod
    def marks(self, context: Context, status: Status) -> Marks | None:
        """What the overlay draws for it, if anything."""

    @abstractmethod
    def show_problem(self, context: Context, problem: Diagnostic) -> None:
        """Selects and frames what a problem is about."""


# Filled when the add-on's properties are registered.
KINDS: list[type[LevelSource]] = []


def level_source_of(obj: Object) -> LevelSource:
    """The dungeon or fill that this object is."""
    return next(kind(obj) for kind in KINDS if kind.recognizes(obj))


def level_sources_in(scene: Scene) -> list[LevelSource]:
    """The dungeons and fills of a scene."""
    return level_sources_among(scene.objects)


def level_sources_among(objects: Iterable[Object]) -> list[LevelSource]:
    """The dungeons and fills that some of these objects stand for."""
    return [kind(obj) for obj in objects for kind in KINDS if kind.recognizes(obj)]


@Stepwise
def add_level_source(
    spec: Spec | GridSpec, level: Level | GridLevel | None, title: str, parent: Collection, place: Vector
) -> Work[LevelSource]:
    """Adds the dungeon or fill that a spec stands for. See `LevelSource.from_spec`."""
    kind = next(it for it in KINDS if isinstance(spec, it.spec_type))
    return (yield from revocable(kind.from_spec(spec, level, title, parent, place)))


def title_of(obj: Object) -> str:
    """The name of a dungeon or a fill in menus and on the command line."""
    return re.sub(r" Graph(?=(\.\d+)?$)", "", obj.name)
