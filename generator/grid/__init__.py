"""Grids, which the add-on calls fills: cells are filled with modules by Wave Function Collapse."""
