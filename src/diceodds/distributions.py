"""Distributions as the library hands them out."""

from diceodds.engine import Finite, Odds, die

__all__ = ["Dist", "die", "public"]
Dist = Finite


def public(odds: Odds) -> Odds:
    """One of the engine's distributions, for a caller of the library."""
    return odds
