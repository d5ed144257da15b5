"""The distance to a point of a grid, which is a square root: kept squared until it is read."""

from typing import Any

from diceodds import limits
from diceodds.engine import Finite, Number, Odds, Rational, Root, from_sympy, square_root
from diceodds.errors import NoAnswer, quoted


def _square(distance: Any) -> Any:
    """For a number of any type that a caller has. One below 0 stays below every square."""
    if isinstance(distance, Root):
        return distance.square
    try:
        return -1 if distance < 0 else distance * distance
    except TypeError:
        raise NoAnswer(f"A distance is a number, such as 2.5, not {quoted(distance)}.") from None


class Distances(Odds):
    """How far a random point is from the origin."""

    __slots__ = ("squares",)

    def __init__(self, points: Finite[tuple[int, int]]) -> None:
        self.squares = points.map(lambda point: point[0] ** 2 + point[1] ** 2)

    def span(self) -> tuple[Number, Number]:
        return self.quantile(0), self.quantile(1)

    def outcomes(self, rare: Rational | None = None) -> list[Number]:
        return [square_root(Rational(square)) for square in self.squares.outcomes()]

    def exactly(self, outcome: object) -> Rational:
        return self.squares.exactly(_square(outcome))

    def at_least(self, outcome: object) -> Rational:
        return self.squares.at_least(_square(outcome))

    def at_most(self, outcome: object) -> Rational:
        return self.squares.at_most(_square(outcome))

    def quantile(self, chance: object) -> Number:
        return square_root(Rational(self.squares.quantile(chance)))

    def mean(self) -> Number:
        import sympy

        limits.charge(limits.Cost(5000 * len(self.squares.weights)), "Use a shorter reach")
        roots = [weight * sympy.sqrt(square) for square, weight in self.squares.items()]
        return from_sympy(sympy.Add(*roots) / self.squares.denominator)

    def variance(self) -> Number:
        import sympy

        return from_sympy(sympy.sympify(self.squares.mean()) - sympy.sympify(self.mean()) ** 2)
