"""Odds in terms of a letter that stands for a number of dice, as SymPy's closed forms."""

from __future__ import annotations

from itertools import pairwise
from math import ceil, floor
from typing import Any

import sympy
from flint import fmpq, fmpq_poly

from diceodds import limits
from diceodds.engine.dist.finite import Finite, certain
from diceodds.engine.dist.infinite import Exact
from diceodds.engine.dist.odds import Odds
from diceodds.engine.numbers.rational import Rational
from diceodds.engine.numbers.real import Formula
from diceodds.errors import NoAnswer

_LOWER = "Ask about a lower threshold, or use smaller dice"


def symbol(name: str) -> Any:
    """A plain symbol, so that a caller's own Symbol of that name can be put in for it."""
    return sympy.Symbol(name)


def no_formula(what: str) -> NoAnswer:
    return NoAnswer(
        f"There is no formula for {what}. Give a number or a range, such as 1..12, in place of "
        "the letter."
    )


class Symbolic(Odds):
    """A distribution whose figures are formulas. `_below` and `_moments` say which exist."""

    __slots__ = ()

    def _exactly(self, outcome: int) -> Any:
        return self._below(outcome + 1) - self._below(outcome)

    def _below(self, outcome: int) -> Any:
        raise NotImplementedError

    def _moments(self) -> tuple[Any, Any]:
        raise NotImplementedError

    def thresholds(self) -> list[int]:
        """The few that are worth showing unasked."""
        return []

    def span(self) -> tuple[None, None]:
        return None, None

    def outcomes(self, rare: Rational | None = None) -> list[Any]:
        return []

    def exactly(self, outcome: Any) -> Formula:
        whole = not isinstance(outcome, str) and outcome == floor(outcome)
        return Formula(self._exactly(floor(outcome)) if whole else sympy.Integer(0))

    def at_least(self, outcome: Any) -> Formula:
        return Formula(1 - self._below(ceil(outcome)))

    def at_most(self, outcome: Any) -> Formula:
        return Formula(self._below(floor(outcome) + 1))

    def quantile(self, chance: Any) -> Any:
        raise no_formula("the median")

    def mean(self) -> Formula:
        return Formula(self._moments()[0])

    def variance(self) -> Formula:
        return Formula(self._moments()[1])

    def sd(self) -> Any:
        return Formula(sympy.sqrt(self._moments()[1]))


class SumOfDice(Symbolic):
    """The sum of n rolls of a die, and of one other roll."""

    __slots__ = ("count", "die", "plus")

    def __init__(self, count: Any, die: Exact, plus: Exact | None = None) -> None:
        self.count, self.die, self.plus = count, die, plus or certain(0)

    def _moments(self) -> tuple[Any, Any]:
        return (
            self.count * sympy.sympify(self.die.mean()) + sympy.sympify(self.plus.mean()),
            self.count * sympy.sympify(self.die.variance()) + sympy.sympify(self.plus.variance()),
        )

    def thresholds(self) -> list[int]:
        return [(self.plus.span()[0] or 0) + more for more in (1, 2)]

    def _exactly(self, outcome: int) -> Any:
        return self._within(outcome, outcome)

    def _below(self, outcome: int) -> Any:
        return self._within(None, outcome - 1)

    def _within(self, low: int | None, high: int) -> Any:
        """A fixed total takes only a few dice that score; all the others must score 0."""
        start = self.plus.span()[0]
        if self.die.span()[0] != 0 or start is None:
            raise no_formula("a threshold, unless each die can score 0 and never less")
        places = high - start + 1
        if places <= 0:
            return sympy.Integer(0)
        limits.charge(3000 * places + places**3 // 2, _LOWER)
        blank = self.die.exactly(0)
        scoring = _poly([0, *(self.die.exactly(k) / blank for k in range(1, places))])
        term = _poly([self.plus.exactly(start + k) for k in range(places)])
        choose, total = sympy.Poly(1, *self.count.free_symbols), sympy.Integer(0)
        for dice in range(places):
            wanted = term.coeffs()[0 if low is None else max(0, low - start) :]
            total += choose * sympy.sympify(Rational(sum(wanted, fmpq(0))))
            term, choose = term.mul_low(scoring, places), choose * (self.count - dice) / (dice + 1)
            choose = sympy.Poly(choose, *self.count.free_symbols)
        return sympy.sympify(blank) ** self.count * sympy.factor_terms(total.as_expr())


def _poly(chances: list[Any]) -> fmpq_poly:
    return fmpq_poly([fmpq(*chance.as_integer_ratio()) for chance in chances])


class Extreme(Symbolic):
    """The highest or the lowest of n rolls of a die, plus a number. It holds for n from 1 up."""

    __slots__ = ("count", "die", "highest")

    def __init__(self, count: Any, die: Exact, *, highest: bool) -> None:
        self.count, self.die, self.highest = count, die, highest

    def thresholds(self) -> list[int]:
        return [self.die.quantile(Rational(9, 10))]

    def _below(self, outcome: int) -> Any:
        below = self.die.at_most(outcome - 1)
        chance = below if self.highest else 1 - below
        every = sympy.sympify(chance) ** self.count if chance else sympy.Integer(0)
        return every if self.highest else 1 - every

    def _moments(self) -> tuple[Any, Any]:
        if not isinstance(self.die, Finite):
            raise no_formula("the mean of the highest or lowest of dice with no end")
        limits.charge(20_000 * len(self.die.weights), _LOWER)
        faces = self.die.outcomes()
        mean, square = (
            faces[-1] ** k
            - sympy.Add(*((b**k - a**k) * self._below(b) for a, b in pairwise(faces)))
            for k in (1, 2)
        )
        return mean, square - mean**2


class YesNo(Symbolic):
    """Whether a roll with a letter in it passes a test."""

    __slots__ = ("chance",)

    def __init__(self, roll: Symbolic, symbol: str, target: int) -> None:
        if symbol in ("==", "!="):
            chance = roll._exactly(target)
        else:
            chance = roll._below(target + (symbol in ("<=", ">")))
        self.chance = chance if symbol in ("==", "<", "<=") else 1 - chance

    def _below(self, outcome: int) -> Any:
        return 1 - self.chance if outcome == 1 else sympy.Integer(int(outcome > 1))

    def _moments(self) -> tuple[Any, Any]:
        return self.chance, self.chance * (1 - self.chance)


class Summed(Symbolic):
    """Independent rolls with letters in them, each times a number: only its moments are known."""

    __slots__ = ("terms",)

    def __init__(self, terms: list[tuple[int, Odds]]) -> None:
        self.terms = terms

    def _below(self, outcome: int) -> Any:
        raise no_formula("a threshold of this sum")

    def _moments(self) -> tuple[Any, Any]:
        return (
            sympy.Add(*(k * sympy.sympify(term.mean()) for k, term in self.terms)),
            sympy.Add(*(k * k * sympy.sympify(term.variance()) for k, term in self.terms)),
        )
