"""How a spec key is declared, read, written and overridden."""
