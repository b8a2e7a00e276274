"""A fill's modules: their weights, sockets and exits, and what fits beside each."""
