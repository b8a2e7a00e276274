"""Lights, furniture and spawners inside rooms, placed by their real footprints."""
