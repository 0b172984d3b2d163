"""Keepaway played by NAOs, and the state variables that both keepaway games share."""
