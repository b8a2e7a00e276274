"""Turns the description of a level into Blender objects."""
