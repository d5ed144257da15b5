"""Exact distributions and the operations on them. Nothing here knows a game."""
