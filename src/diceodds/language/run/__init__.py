"""A plan compiled to calls on the engine. Each of these modules registers its kinds of node."""

from diceodds.language.run import bindings, calls, dice, expressions, measures

__all__ = ["bindings", "calls", "dice", "expressions", "measures"]
