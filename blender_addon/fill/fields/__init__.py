"""A fill's fields: in a .blend file, from the scene's objects, in the panel, and under the brush."""
