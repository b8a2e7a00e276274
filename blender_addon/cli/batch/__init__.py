"""The `batch` command: its worker processes, its records and its report."""
