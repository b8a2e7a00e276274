"""Recipes, from which a new graph of rooms grows for each seed."""
