"""Makes an exported level ready to play in an engine."""
