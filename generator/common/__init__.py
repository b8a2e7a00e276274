"""What every feature uses: diagnostics, seeds, plane geometry, arrays and files."""
