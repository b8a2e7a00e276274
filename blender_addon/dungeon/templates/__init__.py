"""Room templates: their floor meshes, door rules and props."""
