"""Checks a finished level against its spec. It shares no code with the search, so it catches its mistakes."""
