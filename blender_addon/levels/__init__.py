"""What a dungeon and a fill have in common: the interface of a level source, and its stored settings."""
