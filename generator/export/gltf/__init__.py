"""A level as a tree of plain objects, and glTF files from and to it."""
