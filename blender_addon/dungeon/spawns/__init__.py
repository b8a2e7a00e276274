"""A dungeon's rules for enemies and loot, in a .blend file and in the panel."""
