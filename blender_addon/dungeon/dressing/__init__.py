"""The themes that dress a dungeon with a kit's pieces."""
