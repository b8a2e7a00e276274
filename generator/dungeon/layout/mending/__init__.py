"""Mends an earlier level, or lays rooms out among pinned ones, moving as few rooms as it can."""
