"""Understands a kit as it ships, and writes a spec that makes a level of it."""
