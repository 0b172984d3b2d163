"""Articulated NAOs in PyBullet, moved only by their motors and by contacts."""
