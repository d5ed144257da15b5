"""The language's operators, each with what it does to plain values and to rolls."""

import operator
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from diceodds import engine, limits
from diceodds.engine import Finite, Infinite, Roll, Truncation, certain
from diceodds.errors import DiceError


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


def check_size(value: object) -> None:
    """Refuse a number, or a record, that has grown too long."""
    for one in value if isinstance(value, tuple) else [value]:
        if isinstance(one, int):
            times(one, 0)


def multiply(a: Roll, b: Roll) -> Roll:
    if isinstance(a, Finite) and isinstance(b, Finite):
        times(a.norm(1), b.norm(1))
    return engine.multiply(a, b)


def remainder(a: Roll, b: Roll) -> Roll:
    """What is left by a division that rounds down. The caller has checked `can_be_zero(b)`."""
    match a, b:
        case Finite(), Finite():
            return a.as_numbers().combine(b.as_numbers(), operator.mod)
        case Infinite(), Finite():
            return b.as_numbers().then(partial(_residues, a))
        case Finite(), Infinite() if not (engine.can_be_negative(a) or engine.can_be_negative(b)):
            return remainder(a, b.clamp(0, a.span()[1] + 1))  # every larger divisor gives the same

    def truncate(cutoff: int) -> Truncation:
        top, bottom = a.truncate(cutoff), b.truncate(cutoff)
        if not b.exact and bottom.dist.exactly(0):  # further out than `can_be_zero` looks
            raise DiceError("The divisor can be 0, and nothing can be divided by 0.")
        # Otherwise a 0 is only where a tail was cut off, and the error covers any value there.
        dist = top.dist.combine(bottom.dist, lambda x, divisor: x % (divisor or 1))
        return Truncation(dist, top.error + bottom.error)

    return engine.Bounded(truncate, b.norm)


def _residues(roll: Infinite, divisor: int) -> Roll:
    """(x - r) / m is 1 more than (x - r - 1) / m just where x % m is r, so their means give it."""
    if divisor < 0:
        return -_residues(-roll, -divisor)
    advice = "Use a smaller divisor"
    limits.check_budget(divisor * divisor, advice)
    shifts = limits.metered(range(divisor + 1), advice)
    means = [((roll - shift) // divisor).mean() for shift in shifts]
    return engine.mix_by_chance([(means[r] - means[r + 1], certain(r)) for r in range(divisor)])


COMPARISONS = {
    symbol: Operator(holds, partial(engine.compare, symbol), True, symbol)
    for symbol, holds in engine.COMPARISONS.items()
}
TIMES = Operator(times, multiply)
DIVIDE = Operator(operator.floordiv, engine.divide)
REMAINDER = Operator(operator.mod, remainder)
DIVISIONS = DIVIDE, REMAINDER
NUMBER = Operator(operator.pos, lambda roll: roll)  # it only refuses labels and records
TRUTH = Operator(operator.truth, lambda roll: engine.compare("!=", roll, certain(0)), True)
BY_NAME = COMPARISONS | {
    "*": TIMES,
    "/": DIVIDE,
    "%": REMAINDER,
    "not": Operator(operator.not_, lambda roll: engine.compare("==", roll, certain(0)), True),
    "min": Operator(min, engine.minimum),
    "max": Operator(max, engine.maximum),
    "abs": Operator(abs, engine.absolute),
}
