"""Lays out a graph of rooms: gives each a shape and a position so that every connection is a door.

networkx is imported where it is used: it is slow to load, and Blender loads this package when it starts.
"""
