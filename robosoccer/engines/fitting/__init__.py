"""Fits the planar engine to the bullet engine."""
