"""A dungeon's recipe in a .blend file and in the panel."""
