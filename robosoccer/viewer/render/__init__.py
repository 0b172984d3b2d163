"""Drawing a game without a display."""
