"""What every feature uses: names, property declarations, and reading objects."""
