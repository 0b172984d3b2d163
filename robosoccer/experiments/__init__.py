"""Evaluation, studies, multi-seed experiments and their reports."""
