"""Checks a filled grid. It shares no code with the search, so it catches its mistakes."""
