"""Finds a kit's tiles, their rules and its props, and writes a fill for them."""
