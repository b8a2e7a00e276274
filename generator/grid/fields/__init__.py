"""Fields, which give each cell a number from 0 to 1, so that a fill can have a large form."""
