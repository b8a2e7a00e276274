"""The optional compiled kernel of the grid search. It gives the same levels as Python alone, sooner."""
