"""The questions that every kind of distribution answers."""

from __future__ import annotations

from typing import Any

from diceodds.engine.numbers.rational import HALF, Rational
from diceodds.engine.numbers.real import Number, square_root
from diceodds.errors import DiceError, quoted


class Odds:
    """Any distribution: finite, endless or bounded. Reports and renderers know no more of one."""

    __slots__ = ()

    @property
    def numeric(self) -> bool:
        """Whether the outcomes are numbers, which have an order and a mean."""
        return True

    def span(self) -> tuple[Any, Any]:
        """The lowest outcome and the highest, with None where no end is known."""
        raise NotImplementedError

    def outcomes(self, rare: Rational | None = None) -> list[Any]:
        """The outcomes in order. A tail with no end stops where its chance falls below `rare`."""
        raise NotImplementedError

    def exactly(self, outcome: Any) -> Any:
        """The chance of this outcome."""
        raise NotImplementedError

    def at_least(self, outcome: Any) -> Any:
        """The chance of this outcome or a higher one."""
        raise NotImplementedError

    def at_most(self, outcome: Any) -> Any:
        """The chance of this outcome or a lower one."""
        raise NotImplementedError

    def quantile(self, chance: Any) -> Any:
        """The least outcome at which the running chance reaches `chance`."""
        raise NotImplementedError

    def mean(self) -> Any:
        raise NotImplementedError

    def variance(self) -> Any:
        raise NotImplementedError

    def median(self) -> Any:
        return self.quantile(HALF)

    def sd(self) -> Number:
        """The standard deviation: a surd, which `sympify` gives in closed form."""
        return square_root(self.variance())


RARE = Rational(1, 10**6)


def exact_chance(chance: Any) -> Rational:
    """A chance that a caller gives. A float means the decimal that was typed: 0.1 is 1/10."""
    if not 0 <= chance <= 1:
        raise DiceError(f"A chance lies from 0 to 1, as in quantile(0.9), not {quoted(chance)}.")
    return typed_float(chance) if isinstance(chance, float) else Rational(chance)


def typed_float(number: float) -> Rational:
    """The shortest decimal that gives this float, exactly."""
    digits, _, exponent = repr(number).partition("e")
    scale: Rational = Rational(10) ** int(exponent or 0)
    return Rational.from_decimal(digits) * scale
