"""A plan compiled to calls on the engine. Each of these modules registers its kinds of node."""

from diceodds.language.run import (
    bindings,
    calls,
    choices,
    dice,
    expressions,
    loops,
    measures,
    statistics,
)

__all__ = ["bindings", "calls", "choices", "dice", "expressions", "loops", "measures", "statistics"]
