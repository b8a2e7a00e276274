"""The edits by which an artist shapes a level, as changes to its spec."""
