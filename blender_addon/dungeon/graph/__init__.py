"""The graph of rooms and connections, which the artist edits as a mesh."""
