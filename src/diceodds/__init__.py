"""Exact odds for tabletop wargame dice."""

__version__ = "0.1.0"
