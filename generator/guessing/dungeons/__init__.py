"""Sorts a kit's pieces into the slots of a theme, and writes a dungeon for them."""
