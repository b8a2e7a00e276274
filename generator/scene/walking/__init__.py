"""Walks a level's collision geometry as its player would, and measures what is in the way."""
