"""Walking a level in the scene as its player would, and showing what is in the way."""
