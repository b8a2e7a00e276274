"""Panels, operators and the viewport overlay."""
