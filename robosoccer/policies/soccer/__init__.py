"""Scripted soccer teams. They see what a learner sees, and choose among the same skills."""
