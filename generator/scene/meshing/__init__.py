"""Makes meshes from blocks and plans. Plans are in whole millimeters, so that edges meet exactly."""
