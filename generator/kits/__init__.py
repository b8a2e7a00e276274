"""Kits: the shapes of their pieces, the sockets that those have, and the starter kit."""
