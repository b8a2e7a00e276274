"""Writes a built level as glTF, or as a picture."""
