"""Whole matches of 1 to 5 NAOs a side."""
