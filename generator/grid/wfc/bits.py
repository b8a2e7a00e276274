"""Sets of small numbers as the bits of one integer."""

from collections.abc import Iterable, Iterator


def mask_of(numbers: Iterable[int]) -> int:
    """The integer that has these bits set."""
    mask = 0
    for number in numbers:
        mask |= 1 << number
    return mask


def numbers_in(mask: int) -> Iterator[int]:
    """Yield the numbers of the bits that are set, from the highest down."""
    while mask:
        yield (number := mask.bit_length() - 1)
        mask ^= 1 << number
