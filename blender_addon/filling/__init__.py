"""Fills a volume in the scene with the modules of a kit."""
