"""A grid's modules: their cells, the rules that a kit's shapes give them, and edits to those."""
