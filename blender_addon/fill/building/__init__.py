"""Generating a fill's level, building it in the scene, and storing it."""
