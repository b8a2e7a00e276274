"""The one interface behind which dungeons and grids differ."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar, Generic, Protocol, TypeVar

from .common.diagnostics import Diagnostic, GenerationError, Outcome, refusal
from .common.messages import Message
from .kits.shape import Kit
from .scene.mesh import Mesh
from .scene.nodes import Node
from .scene.summary import LevelSummary
from .schema.shared_keys import SpecFile
from .schema.values import Place, keys_of

AnySpec = TypeVar("AnySpec", bound=SpecFile)
AnyLevel = TypeVar("AnyLevel")


class Job(Protocol):
    """A solver at work on one spec and seed."""

    budget: int
    steps: int

    def search(self) -> Iterator[int]:
        """Takes the steps, and yields the number of rooms or cells placed."""

    def level(self) -> Any:
        """The level as far as it is solved."""

    def failure(self) -> Diagnostic | None:
        """Why the finished search found no level, if it found none."""

    def dead_ends(self) -> Counter[str]:
        """How often each room or cell could not be placed."""


class Run(Generic[AnyLevel]):
    """A search that has been set up, with the verifier that its result must pass."""

    def __init__(
        self, job: Job, warnings: list[Diagnostic], faults: Callable[[AnyLevel], Iterator[str]], file: str
    ) -> None:
        self.job, self.warnings, self.remaining = job, warnings, job.search()
        self._faults, self._file = faults, file

    def finish(self) -> AnyLevel:
        """Takes the remaining steps and returns the verified level. Raises `GenerationError`."""
        for _ in self.remaining:
            pass
        if reason := self.job.failure():
            outcome: Outcome = "impossible" if reason.code == "impossible" else "exhausted"
            raise GenerationError([*self.warnings, replace(reason, file=self._file)], outcome)
        level = self.job.level()
        if fault := next(self._faults(level), None):
            message = Message(f"The level for seed {level.seed} failed its final check: ", fault, ".")
            fix = "Try another seed, and report this fault in Undercroft with the spec."
            # As for a search that gave up, another seed may do.
            problem = Diagnostic("internal", (), message, fix, file=self._file)
            raise GenerationError([*self.warnings, problem], "exhausted")
        verified: AnyLevel = level
        return verified


class LevelKind(ABC, Generic[AnySpec, AnyLevel]):
    """All that can be done with a spec, whether it is a dungeon's or a grid's. `api.kind_of` picks one."""

    # The plural words for what a search places, and for what it chooses among.
    placed_noun: ClassVar[str]
    chosen_noun: ClassVar[str]
    # Whether its rules come from its kit, which must then be read before a search.
    searches_with_kit: ClassVar[bool]
    level_type: ClassVar[Any]

    def __init__(self, spec: AnySpec) -> None:
        self.spec = spec

    @abstractmethod
    def problems(self, earlier: Sequence[Diagnostic] = ()) -> list[Diagnostic]:
        """Every problem that can be found without searching, after those met in reading the spec."""

    def start(
        self, seed: int | None = None, constraints: Iterable[Any] = (), keep: Any = None
    ) -> Run[AnyLevel]:
        """Sets up a search with this seed, or else that of the level to keep, or else the spec's.

        Raises `GenerationError` if any of them is invalid.
        """
        if keep is not None:
            self.refuse_to_keep(keep)
        place: Place = Place(("seed",), [])
        seed = (keep or self.spec).seed if seed is None else seed
        seed = place.read(keys_of(SpecFile)["seed"].kind, seed) or 0
        return self._start(seed, constraints, keep, place.problems)

    def refuse_to_keep(self, level: object) -> None:
        """Refuses, with `GenerationError`, a level of the other kind."""
        if not isinstance(level, self.level_type):
            message = f"The level to keep is not one of {self.placed_noun}, as this spec's are."
            raise refusal(message, "Keep a level that was made from an earlier state of this spec.")

    @abstractmethod
    def _start(
        self, seed: int, constraints: Iterable[Any], keep: AnyLevel | None, earlier: Sequence[Diagnostic]
    ) -> Run[AnyLevel]:
        """Sets up a search, unless the spec has an error or one was met earlier."""

    @abstractmethod
    def describe(self, level: AnyLevel) -> list[Node]:
        """The whole level as nodes. Its kit, if it has one, must be the starter kit."""

    @abstractmethod
    def summary(self, level: AnyLevel) -> LevelSummary:
        """What an export must know about the level besides its nodes."""

    @abstractmethod
    def plan_svg(self, level: AnyLevel, title: str) -> str:
        """A plan of the level as SVG, north up."""

    @abstractmethod
    def measures(self, level: AnyLevel) -> tuple[float, float, int]:
        """The level's area in square meters, its main path's length in meters, and its dead ends."""

    def spawners(self, level: AnyLevel) -> dict[str, Counter[str]]:
        """How many spawners each rule asks for in each room."""
        return {}

    @abstractmethod
    def choices(self) -> Iterable[str]:
        """The names of the templates or modules."""

    @abstractmethod
    def uses(self, level: AnyLevel) -> Iterable[str]:
        """The template of each room, or the module of each cell."""

    @abstractmethod
    def is_own(self, level: object) -> bool:
        """Whether this is a level that the spec can build."""

    @abstractmethod
    def contents(self) -> str:
        """A few words on what the spec holds, such as "5 rooms and 4 connections"."""

    @abstractmethod
    def wanted_pieces(self) -> set[str] | None:
        """Names or patterns of the kit's pieces that its levels may hold. None stands for all of them."""

    @abstractmethod
    def usual_starter_set(self) -> str:
        """The set of the starter kit that it gets unless it names one."""

    def has_pieces(self) -> bool:
        """Whether its levels may hold pieces of a kit."""
        return self.wanted_pieces() != set()

    def images(self) -> list[str]:
        """The image files that the spec names."""
        return []

    def resolved(self) -> AnySpec:
        """The spec with everything worked out that is the same for every seed, such as a kit's modules."""
        return self.spec

    def refuse_kit_in_files(self) -> None:
        """Refuses, with `GenerationError`, a spec whose kit only Blender can read."""
        if self.spec.kit and self.spec.kit.paths:
            message, fix = "Reading a kit's files needs Blender.", "Use the command line, or Import Spec."
            raise refusal(message, fix, "needs-blender", ("kit", "path"), self.spec.file)

    # The starter kit is imported late, to keep it out of every command's start-up time.

    def starter_shapes(self) -> Kit:
        """The pieces of its set of the starter kit, for measuring. Raises `GenerationError`."""
        from .kits.starter import starter_shapes

        return starter_shapes(self.spec, self.usual_starter_set())

    def starter_meshes(self) -> Mapping[str, Mesh]:
        """The pieces of its set of the starter kit, for exporting. Raises `GenerationError`."""
        from .kits.starter import starter_meshes

        return starter_meshes(self.spec, self.usual_starter_set())
