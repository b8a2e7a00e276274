"""The viewport tool with which an artist shapes a level: its edits, operators and gizmos."""
