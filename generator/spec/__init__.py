"""What the artist asks for: its keys, how it is read and written, and what makes it well formed."""
