"""A batched, compiled twin of the bullet engine."""
