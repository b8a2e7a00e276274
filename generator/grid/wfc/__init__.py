"""Wave Function Collapse. Cells and variants are numbers, and a set of variants is the bits of an integer."""
