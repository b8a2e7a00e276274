"""Long work that leaves the window free: in slices, and in a helper process."""
