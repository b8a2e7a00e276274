"""Finds what is wrong with a grid spec, before any rule is compiled."""
