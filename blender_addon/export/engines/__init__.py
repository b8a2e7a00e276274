"""What is written for an engine besides the level: its import scripts, and a project to play it in."""
