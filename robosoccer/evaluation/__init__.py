"""Scoring a policy, with intervals."""
