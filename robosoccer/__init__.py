"""NAO humanoids that learn team play."""

__version__ = "0.1.0"
