"""Which cell to decide next. An order yields undecided cells until there are none, whatever is undone."""

from collections.abc import Callable, Generator, Iterator
from heapq import heapify, heappop, heappush

from ...common.seeds import Stream
from .wave import Wave


def scanline(wave: Wave) -> Iterator[int]:
    """Yield the undecided cells by number, going back for any that are undone behind the front."""
    options, widened = wave.options, wave.widened
    for front in range(wave.topology.count):
        while (held := options[front]) & (held - 1):
            yield front
            behind: list[int] = []
            while widened or behind:
                if widened:
                    behind = sorted({*behind, *(cell for cell in widened if cell < front)}, reverse=True)
                    widened.clear()
                elif (held := options[behind[-1]]) & (held - 1):
                    yield behind[-1]
                else:
                    behind.pop()


def least_first(wave: Wave, rank: Callable[[int, int], float], stream: Stream) -> Generator[int, None, None]:
    """Yield the undecided cell of least `rank`, which is given the cell and its options.

    Entries of the heap go stale instead of being removed.
    """
    options, count = wave.options, wave.topology.count
    tiebreakers = [stream.fraction() for _ in range(count)]
    heap: list[tuple[float, float, int, int]] = []
    wave.inboxes.append(inbox := list(range(count)))
    try:
        while heap or inbox:
            for cell in set(inbox):
                if (held := options[cell]) & (held - 1):
                    heappush(heap, (rank(cell, held), tiebreakers[cell], cell, held))
            inbox.clear()
            wave.widened.clear()
            if len(heap) > 8 * count:
                heapify(heap := list({it[2]: it for it in heap if options[it[2]] == it[3]}.values()))
            while heap and options[heap[0][2]] != heap[0][3]:
                heappop(heap)
            if heap:
                yield heap[0][2]
    finally:
        wave.inboxes[:] = [it for it in wave.inboxes if it is not inbox]
