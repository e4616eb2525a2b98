"""Threads as argumentation graphs (Malmqvist, Yuan and Nightingale, 2021)."""
