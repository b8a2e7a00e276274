"""Routed corridors, which find their own way between placed rooms."""
