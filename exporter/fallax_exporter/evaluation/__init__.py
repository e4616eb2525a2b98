"""Scores for a bundle, measured through the code that serves it."""
