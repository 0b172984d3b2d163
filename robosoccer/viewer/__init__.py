"""Recordings, the window, videos and top-down plots."""
