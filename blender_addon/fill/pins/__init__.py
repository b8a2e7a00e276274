"""Pins: the modules that the artist has placed or changed, which stay in every level."""
