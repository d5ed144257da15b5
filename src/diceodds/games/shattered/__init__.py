"""Shattered Earth."""
