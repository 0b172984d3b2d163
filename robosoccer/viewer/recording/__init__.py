"""Episodes as they were played, and their files."""
