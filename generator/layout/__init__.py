"""Lays out a graph of rooms: gives each a shape and a position so that every connection is a door."""
