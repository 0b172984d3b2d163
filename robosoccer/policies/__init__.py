"""Scripted and learned teams. Playing one never imports torch."""
