"""The heights of rooms and doors, and the steps and ramps that join them."""
