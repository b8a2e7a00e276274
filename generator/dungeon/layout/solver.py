"""What the two solvers have in common."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator, Sequence

from ...common.seeds import Stream
from .arrangement import Arrangement
from .chains import chains_of
from .problem import Problem


class Solver(ABC):
    """A method of searching for a layout.

    `arrangement` is the layout being tried, and `dead_ends` counts the failures at each room.
    """

    stream_name: str

    def __init__(self, problem: Problem, loops: Sequence[tuple[int, ...]], stream: Stream) -> None:
        self.problem = problem
        self.loops = loops
        self.chains = chains_of(problem.neighbors, loops, problem.pins)
        self.stream = stream
        self.arrangement = Arrangement(problem)
        self.dead_ends: Counter[int] = Counter()

    @abstractmethod
    def steps(self) -> Iterator[None]:
        """Search, and yield after each small amount of work. Ends only when the arrangement is complete."""

    def _start_over(self) -> bool:
        """Go back to the pinned rooms. Returns False if their corridors got in each other's way this time."""
        self.arrangement = Arrangement(self.problem)
        for room in self.problem.pins:
            if not self.arrangement.fit_corridors(room, self.stream):
                self.dead_ends[room] += 1
                return False
        return True
