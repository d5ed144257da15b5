"""The language's operators, each with what it does to plain values and to rolls."""

import operator
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from diceodds import engine, limits
from diceodds.engine import Finite, Roll, certain


class Operator(NamedTuple):
    on_values: Callable[..., int]
    on_rolls: Callable[..., Roll]
    yes_no: bool = False
    comparison: str = ""  # its symbol, if it is one


def times(a: int, b: int) -> int:
    """A product, refused if it is so long that working with it would go unmetered."""
    if a.bit_length() + b.bit_length() > limits.scaled(limits.OUTCOME_BITS):
        raise limits.too_large("Keep the numbers below 10,000 digits")
    return a * b


def multiply(a: Roll, b: Roll) -> Roll:
    if isinstance(a, Finite) and isinstance(b, Finite):
        times(max(map(abs, a.span())), max(map(abs, b.span())))
    return engine.multiply(a, b)


COMPARISONS = {
    symbol: Operator(holds, partial(engine.compare, symbol), True, symbol)
    for symbol, holds in engine.COMPARISONS.items()
}
TIMES = Operator(times, multiply)
DIVIDE = Operator(operator.floordiv, engine.divide)
TRUTH = Operator(operator.truth, lambda roll: engine.compare("!=", roll, certain(0)), True)
BY_NAME = COMPARISONS | {
    "*": TIMES,
    "/": DIVIDE,
    "not": Operator(operator.not_, lambda roll: engine.compare("==", roll, certain(0)), True),
    "min": Operator(min, engine.minimum),
    "max": Operator(max, engine.maximum),
    "abs": Operator(abs, engine.absolute),
}
