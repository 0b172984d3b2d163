"""Episodes from above, as figures."""
