"""Fills in the scene: a volume that is filled with a kit's modules."""
