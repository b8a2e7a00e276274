"""What an engine needs to draw a level well: lights, levels of detail, occluders and lightmap UVs."""
