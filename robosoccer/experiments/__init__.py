"""Several variants on several seeds, and their tables."""
