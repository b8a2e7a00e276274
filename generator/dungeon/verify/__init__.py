"""Checks a finished dungeon. It shares no code with the search, so it catches its mistakes."""
