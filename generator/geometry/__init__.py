"""Builds the blockout of a level. Plan coordinates here are whole millimeters, so that edges meet exactly."""
