"""Builds the plain floors, walls, stairs and doors of a dungeon."""
