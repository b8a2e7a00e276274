"""A level as plain data in meters, and the geometry that is worked out from it."""
