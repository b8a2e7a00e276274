"""Reads rules from the shapes of a kit's pieces."""
