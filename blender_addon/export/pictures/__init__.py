"""Rendered pictures of a level, of its rooms and of a kit."""
