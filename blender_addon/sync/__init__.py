"""Brings Blender's objects in line with a level's description, and keeps track of hand edits."""
