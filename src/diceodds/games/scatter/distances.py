"""The distance to a point of a grid, which is a square root: kept squared until it is read."""

from typing import Any

from diceodds import limits
from diceodds.engine import ONE, ZERO, Finite, Number, Odds, Rational, Root, from_sympy, square_root


def _square(distance: Any) -> Any:
    return distance.square if isinstance(distance, Root) else distance * distance


def _square_roots_cost(count: int) -> limits.Cost:
    return limits.Cost(5000 * count)


class Distances(Odds):
    """How far a random point is from the origin."""

    __slots__ = ("squares",)

    def __init__(self, points: Finite[tuple[int, int]]) -> None:
        self.squares = points.map(lambda point: point[0] ** 2 + point[1] ** 2)

    def span(self) -> tuple[Number, Number]:
        return self.quantile(0), self.quantile(1)

    def outcomes(self, rare: Rational | None = None) -> list[Number]:
        return [square_root(Rational(square)) for square in self.squares.outcomes()]

    def exactly(self, outcome: Any) -> Rational:
        return ZERO if outcome < 0 else self.squares.exactly(_square(outcome))

    def at_least(self, outcome: Any) -> Rational:
        return ONE if outcome < 0 else self.squares.at_least(_square(outcome))

    def at_most(self, outcome: Any) -> Rational:
        return ZERO if outcome < 0 else self.squares.at_most(_square(outcome))

    def quantile(self, chance: Any) -> Number:
        return square_root(Rational(self.squares.quantile(chance)))

    def mean(self) -> Number:
        import sympy

        limits.charge(_square_roots_cost(len(self.squares.weights)), "Use a shorter reach")
        roots = [weight * sympy.sqrt(square) for square, weight in self.squares.items()]
        return from_sympy(sympy.Add(*roots) / self.squares.denominator)

    def variance(self) -> Any:
        mean: Any = self.mean()
        return self.squares.mean() - mean * mean
