"""The RoboCup 2D keepaway benchmark."""
