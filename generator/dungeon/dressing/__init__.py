"""Dresses a dungeon with a kit: structure pieces in place of the blockout, and interiors."""
