"""What the artist draws and sets in Blender, and how it becomes a spec and back."""
