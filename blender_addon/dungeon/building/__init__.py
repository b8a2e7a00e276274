"""Generating a dungeon's level, building it in the scene, and storing it."""
