"""Arithmetic on independent rolls of any kind: exact where there is a method, else bounded."""

from __future__ import annotations

import operator
from collections.abc import Callable, Collection, Sequence
from math import lcm
from typing import Any, TypeVar

from diceodds import limits
from diceodds.engine.dist import bounded
from diceodds.engine.dist import finite as dist
from diceodds.engine.dist import infinite as endless
from diceodds.engine.dist.bounded import FIRST_REACH, Bounded, Cut, Roll, lift, norm_of_sum
from diceodds.engine.dist.finite import Finite, certain, coin
from diceodds.engine.dist.infinite import Infinite
from diceodds.engine.dist.polynomial import FEWER_DICE
from diceodds.engine.numbers.rational import Rational
from diceodds.errors import DiceError, NoAnswer

T = TypeVar("T")

COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
SWAPPED = {"==": "==", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}


def is_certain(roll: object) -> bool:
    return isinstance(roll, Finite) and len(roll.weights) == 1


def whole_weights(parts: Sequence[tuple[Rational, T]]) -> list[tuple[int, T]]:
    """Chances as whole-number weights, leaving out what cannot happen."""
    common = lcm(*(chance.denominator for chance, _ in parts))
    return [(int(chance * common), part) for chance, part in parts if chance]


def _lows(*rolls: Roll) -> list[int] | None:
    lows = [roll.span()[0] for roll in rolls]
    return None if None in lows else [low or 0 for low in lows]


def add(a: Roll, b: Roll) -> Roll:
    if isinstance(a, Bounded) or isinstance(b, Bounded):
        lows = _lows(a, b)
        return lift(operator.add, (a, b), norm_of_sum((a, b)), low=lows and sum(lows), rising=True)  # type: ignore[arg-type]
    return a + b


def add_all(rolls: Sequence[Roll]) -> Roll:
    """A sum taken in halves: products of like sizes are what FLINT does fastest."""
    if len(rolls) < 2:
        return rolls[0] if rolls else certain(0)
    middle = len(rolls) // 2
    return add(add_all(rolls[:middle]), add_all(rolls[middle:]))


def negate(a: Roll) -> Roll:
    return lift(operator.neg, (a,), a.norm) if isinstance(a, Bounded) else -a


def multiply(a: Roll, b: Roll) -> Roll:
    if isinstance(a, Finite):
        if isinstance(b, Finite):
            return a * b.span()[0] if is_certain(b) else a * b
        a, b = b, a
    if isinstance(a, Infinite) and isinstance(b, Finite) and len(b.weights) <= 20:
        rolled = a
        return then(b, lambda factor: rolled.times(factor) if factor else certain(0))
    lows = _lows(a, b)
    low = lows[0] * lows[1] if lows and min(lows) >= 0 else None
    return lift(operator.mul, (a, b), bounded.norm_of_product(a, b), low=low, rising=True)


def divide(a: Roll, b: Roll) -> Roll:
    """The quotient, rounded down. The caller has seen to it that `b` cannot be 0."""
    if isinstance(b, Finite):
        if isinstance(a, Finite):
            return a.combine(b, operator.floordiv)
        if isinstance(a, Infinite) and len(b.weights) <= 20:
            return then(b, a.divided)
    elif isinstance(a, Finite) and isinstance(b, Infinite):
        reach = max(map(abs, a.span())) + 1  # every divisor beyond this gives the same
        return divide(a, b.clamped(-reach, reach))
    lows, most = _lows(a, b), b.span()[1]
    low = (lows[0] // most if most else 0) if lows and min(lows) >= 0 else None
    return lift(divide, (a, b), norm_of_sum((a,)), low=low)  # type: ignore[arg-type]


def minimum(a: Roll, b: Roll) -> Roll:
    if isinstance(a, Finite) and isinstance(b, Finite):
        return -_higher(-a, -b)
    for low_one, high_one in ((a, b), (b, a)):
        if _never_above(low_one, high_one):
            return low_one
        if isinstance(low_one, Finite) and (finite := _finite_to(high_one, low_one.span()[1])):
            return minimum(low_one, finite)
    if isinstance(a, Bounded) or isinstance(b, Bounded):
        lows = _lows(a, b)
        low = min(lows) if lows else None
        return lift(minimum, (a, b), norm_of_sum((a, b)), low=low, rising=True)  # type: ignore[arg-type]
    return endless.lower(a, b)


def maximum(a: Roll, b: Roll) -> Roll:
    if isinstance(a, Finite) and isinstance(b, Finite):
        return _higher(a, b)
    for low_one, high_one in ((a, b), (b, a)):
        if _never_above(low_one, high_one):
            return high_one
    if isinstance(a, Bounded) or isinstance(b, Bounded):
        low = max((low for roll in (a, b) if (low := roll.span()[0]) is not None), default=None)
        return lift(maximum, (a, b), norm_of_sum((a, b)), low=low, rising=True)  # type: ignore[arg-type]
    return -endless.lower(-a, -b)


def _higher(a: Finite[int], b: Finite[int]) -> Finite[int]:
    from diceodds.engine.pool.keep import keep_highest

    return keep_highest([(1, a), (1, b)], 1).map(int)


def _never_above(a: Roll, b: Roll) -> bool:
    high, low = a.span()[1], b.span()[0]
    return high is not None and low is not None and high <= low


def _finite_to(roll: Roll, limit: int) -> Finite[int] | None:
    """A finite roll with the true chances up to a limit, where one can be had."""
    if isinstance(roll, Infinite) and not roll.down:
        return roll.clamped(roll.origin, limit + 1)
    if isinstance(roll, Bounded) and roll.cut(FIRST_REACH).faithful:
        return roll.cut(bounded.reach_beyond(limit)).dist
    return None


def absolute(a: Roll) -> Roll:
    if isinstance(a, Finite):
        return a.map(abs)
    if _never_above(certain(0), a):
        return a
    if isinstance(a, Bounded):
        return lift(absolute, (a,), a.norm, low=0)  # type: ignore[arg-type]
    (above, rising), (below, falling) = a.between(0, None), a.between(None, -1)
    parts: list[tuple[Rational, Any]] = [(above, rising), (below, falling and -falling)]
    return mix(whole_weights(parts))


def compare(symbol: str, a: Roll, b: Roll) -> Roll:
    """Whether a comparison holds."""
    holds = COMPARISONS[symbol]
    if isinstance(a, Finite):
        if isinstance(b, Finite):
            return _compare_finite(holds, a, b)
        return compare(SWAPPED[symbol], b, a)
    if isinstance(b, Finite) and b.numeric:
        low, high = b.span()
        if _never_above(certain(high + 1), a):
            return certain(holds(1, 0))
        if isinstance(a, Infinite) and low < high:
            return compare(symbol, a.clamped(low - 1, high + 1), b)
        if isinstance(a, Bounded) and (finite := _finite_to(a, high)):
            return compare(symbol, finite, b)
    if isinstance(a, Bounded) or isinstance(b, Bounded):
        return lift(lambda x, y: _compare_finite(holds, x, y), (a, b), lambda _: 1)
    if isinstance(b, Finite) and not b.numeric:
        numbers = b.chance(lambda outcome: isinstance(outcome, int))
        if not numbers:
            return certain(symbol == "!=")
        rest = compare(symbol, a, b.given(lambda outcome: isinstance(outcome, int)))
        return mix(whole_weights([(numbers, rest), (1 - numbers, certain(symbol == "!="))]))
    margin = a - (b.span()[0] if is_certain(b) else b)  # type: ignore[operator]
    sides = margin.at_most(-1), margin.exactly(0), margin.at_least(1)
    return coin(sum((sides[sign + 1] for sign in (-1, 0, 1) if holds(sign, 0)), Rational(0)))


def _compare_finite(
    holds: Callable[[Any, Any], bool], a: Finite[Any], b: Finite[Any]
) -> Finite[bool]:
    if min(len(a.weights), len(b.weights)) < 4 or not (a.numeric and b.numeric):
        return a.combine(b, holds)
    # One sweep up the outcomes, in place of every pair.
    bits = a.denominator.bit_length(), b.denominator.bit_length()
    outcomes = len(a.weights) + len(b.weights)
    limits.charge(limits.arithmetic_cost(2 * outcomes, bits[0], by=bits[1] // 4), FEWER_DICE)
    below = ahead = level = 0
    for outcome in sorted(a.weights.keys() | b.weights.keys()):
        mine, theirs = a.weights.get(outcome, 0), b.weights.get(outcome, 0)
        ahead, level, below = ahead + mine * below, level + mine * theirs, below + theirs
    behind = a.denominator * b.denominator - ahead - level
    signs = {1: ahead, 0: level, -1: behind}
    return Finite(signs).map(lambda sign: holds(sign, 0))


def mix(parts: Collection[tuple[int, Roll]]) -> Roll:
    """One of several rolls, picked by positive weights."""
    finite = [(weight, roll) for weight, roll in parts if isinstance(roll, Finite)]
    if len(finite) == len(parts):
        return dist.mix(finite)
    others = [(weight, roll) for weight, roll in parts if not isinstance(roll, Finite)]
    if finite:
        others.insert(0, (sum(weight for weight, _ in finite), dist.mix(finite)))  # type: ignore[arg-type]
    if len(others) == 1:
        return others[0][1]
    rolls = [roll for _, roll in others]
    exact = [(weight, roll) for weight, roll in others if not isinstance(roll, Bounded)]
    numeric = all(roll.numeric for _, roll in exact)
    if len(exact) == len(others):
        if not numeric:
            raise NoAnswer(
                "A result cannot be now a label and now a number with no end. Use a number, "
                "such as 0 or -1, in place of the label."
            )
        return endless.mixture(exact)
    lows = _lows(*rolls) if numeric else None
    low = min(lows) if lows else None
    return Bounded(lambda reach: bounded.mix_cuts(others, reach), norm_of_sum(rolls), low)


def then(first: Finite[Any], second: Callable[[Any], Roll]) -> Roll:
    return mix([(weight, second(outcome)) for outcome, weight in first.weights.items()])


def repeat(count: int | Roll, die: Roll) -> Roll:
    """The sum of `count` rolls of a die, where the count may itself be a roll."""
    times: Roll = certain(count) if isinstance(count, int) else count
    fewest, most = times.span()
    if isinstance(times, Finite) and isinstance(die, Finite):
        return die.total(times)
    if isinstance(times, Finite) and fewest == most and isinstance(die, Infinite):
        return endless.copies(die, most) if most else certain(0)
    if not isinstance(times, Bounded) and not isinstance(die, Bounded):
        low, high = die.span()
        if low is not None and low >= 0:
            return endless.compound(times, die)
        if high is not None and high <= 0:
            return -endless.compound(times, -die)
        if isinstance(times, Finite):
            return then(times, lambda number: repeat(number, die))

    def at(reach: int) -> Cut:
        number, each = bounded.cut(times, reach), bounded.cut(die, reach)
        error = number.error + number.dist.mean() * each.error
        whole = not number.error or (number.faithful and each.dist.span()[0] >= 1)
        return Cut(each.dist.total(number.dist), error, each.faithful and whole)

    return Bounded(at, bounded.norm_of_product(times, die))


def split(roll: Roll, reach: int) -> list[tuple[int, Any]] | None:
    """The outcomes near the start one by one, and each tail as a roll of its own, by weight."""
    if isinstance(roll, Finite):
        return [(weight, outcome) for outcome, weight in roll.weights.items()]
    if isinstance(roll, Bounded):
        finite = _finite_to(roll, reach)
        if finite is None:
            return None
        lumps = finite.map(lambda outcome: min(outcome, reach)).weights
        return [(w, x if x < reach else bounded.beyond(reach)) for x, w in lumps.items()]
    low = min(-reach, roll.origin - 1) if roll.down else roll.origin - 1
    high = max(reach, roll.origin) if roll.up else roll.origin
    tails = {low: roll.between(None, low)[1], high: roll.between(high, None)[1]}
    return [(w, tails.get(x, x)) for x, w in roll.clamped(low, high).weights.items()]


def opposed(a: Roll, b: Roll) -> tuple[Any, Any, Any]:
    """The chances that one roll beats another, ties with it, and loses to it."""
    win, tie, lose = (compare(symbol, a, b).exactly(True) for symbol in (">", "==", "<"))
    return win, tie, lose


def without_zero(roll: Roll, holds: Rational | Roll) -> Roll:
    """A roll given a condition, from the roll that is 0 wherever the condition fails."""
    if isinstance(holds, Rational) and not isinstance(roll, Bounded):
        if isinstance(roll, Infinite):
            return roll.without_zero(1 - holds)
        top, bottom = holds.as_integer_ratio()
        weights = {outcome: weight * bottom for outcome, weight in roll.weights.items()}
        weights[0] = weights.get(0, 0) - (bottom - top) * roll.denominator
        return Finite(weights).reduced()
    condition = coin(holds) if isinstance(holds, Rational) else holds

    def at(reach: int) -> Cut:
        value, met = bounded.cut(roll, reach), bounded.cut(condition, reach)
        kept = max(met.dist.chance(), value.dist.chance(lambda outcome: outcome != 0))
        if not kept:
            raise DiceError("This condition is never met, or too seldom to be worked out.")
        finite: Any = without_zero(value.dist, kept)
        return Cut(finite, 3 * (value.error + met.error) / kept)

    def size(power: int) -> int | None:
        met = bounded.cut(condition, 2 * FIRST_REACH)
        least = met.dist.chance() - met.error
        return bounded.known_product(
            bounded.norm(roll, power), int(1 / least) + 1 if least > 0 else None
        )

    return Bounded(at, size)


def natural(count: Roll, what: str) -> None:
    """Refuse a count that can be negative."""
    low = count.span()[0]
    if isinstance(count, Bounded):
        low = low if low is not None and low >= 0 else count.cut(FIRST_REACH).dist.span()[0]
    if low is None or low < 0:
        raise DiceError(f"{what} can be negative here. Keep it at 0 or more, as in max(0, n).")
