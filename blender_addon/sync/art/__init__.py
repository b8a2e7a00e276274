"""What generated objects are made from: the artist's objects, and the meshes and materials for them."""
