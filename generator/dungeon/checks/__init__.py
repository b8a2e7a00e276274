"""Finds what is wrong with a dungeon spec, without a search."""
