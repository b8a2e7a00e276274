"""Kits in the scene: loading one, and reading its pieces."""
