"""Dungeons in the scene: what the artist draws and sets, and how it becomes a spec and a level."""
