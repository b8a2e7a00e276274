"""Meshes for grids that have no kit."""
