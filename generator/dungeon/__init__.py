"""Dungeons: a graph of rooms is laid out, built as a blockout and dressed with a kit."""
