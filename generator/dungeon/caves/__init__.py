"""Builds a room as a cavern, and a corridor as a tunnel. Lengths are meters, from the room's node."""
