"""The games, behind one interface."""
