"""Reads other tools' files as specs."""
