"""Noticing what the artist has done to generated objects."""
