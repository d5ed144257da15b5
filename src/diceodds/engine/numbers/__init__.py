"""Exact numbers: fractions, and reals that are read through ever tighter bounds."""
