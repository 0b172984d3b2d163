"""Shared vocabulary: state, geometry, the pitch, settings and files."""
