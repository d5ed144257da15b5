"""A distribution with no exact method, known within bounds that tighten on demand."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

from diceodds import limits
from diceodds.engine.dist.finite import Finite, mix
from diceodds.engine.dist.infinite import Infinite
from diceodds.engine.dist.odds import RARE, Odds, exact_chance
from diceodds.engine.dist.series import SIMPLER
from diceodds.engine.numbers.rational import ONE, ZERO, Enclosure, Rational
from diceodds.engine.numbers.real import Bounds, Number
from diceodds.errors import NoAnswer, TooLarge

FIRST_REACH = 32
_TIGHT_ENOUGH = Rational(1, 10**60)
_FAITHFUL_REACH = 512  # further out than this, bounds are much cheaper than the exact chance

Norm = Callable[[int], int | None]


class Cut(NamedTuple):
    """A finite stand-in for a roll, made by stopping each endless die at some reach."""

    dist: Finite[Any]
    error: Rational  # no chance of the true roll differs from the stand-in's by more
    faithful: bool = False  # no outcome is negative, and each below the reach has its true chance


class Bounded(Odds):
    """A roll known through cuts. `norm(p)` bounds the p-th root of the mean of |outcome|^p."""

    __slots__ = ("cut", "low", "norm")

    def __init__(
        self, cut: Callable[[int], Cut], norm: Norm = lambda _: None, low: int | None = None
    ) -> None:
        self.cut, self.norm, self.low = cache(cut), cache(norm), low

    def _cuts(self) -> Iterator[Cut]:
        reach, best = FIRST_REACH, self.cut(FIRST_REACH)
        yield best
        while best.error > _TIGHT_ENOUGH:
            reach *= 2
            try:
                best = self.cut(reach)
            except TooLarge:
                return  # the bounds so far still hold, and the answer shows how wide they are
            yield best

    def _chance(self, ask: Callable[[Finite[Any]], Rational], outcome: Any) -> Number:
        if self.cut(FIRST_REACH).faithful and outcome < _FAITHFUL_REACH:
            return ask(self.cut(reach_beyond(int(outcome))).dist)

        def tighten() -> Iterator[Enclosure]:
            for dist, error, _ in self._cuts():
                chance = ask(dist)
                yield max(ZERO, chance - error), min(ONE, chance + error)

        return Bounds(tighten)

    @property
    def numeric(self) -> bool:
        return self.cut(FIRST_REACH).dist.numeric

    def span(self) -> tuple[int | None, None]:
        return self.low, None

    def outcomes(self, rare: Rational | None = None) -> list[Any]:
        rare = rare or RARE
        for cut in self._cuts():
            if cut.error < rare / 10:
                break
        dist = cut.dist
        if not dist.numeric:
            return dist.outcomes()
        low, high = dist.quantile(rare if self.low is None else 0), dist.quantile(1 - rare)
        return [outcome for outcome in dist.outcomes() if low <= outcome <= high]

    def exactly(self, outcome: Any) -> Number:
        if isinstance(outcome, str) and self.cut(FIRST_REACH).faithful:
            return ZERO
        return self._chance(lambda dist: dist.exactly(outcome), outcome)

    def at_least(self, outcome: Any) -> Number:
        if self.low is not None and outcome <= self.low:
            return ONE
        return self._chance(lambda dist: dist.at_least(outcome), outcome)

    def at_most(self, outcome: Any) -> Number:
        if self.low is not None and outcome < self.low:
            return ZERO
        return self._chance(lambda dist: dist.at_most(outcome), outcome)

    def quantile(self, chance: Any) -> Any:
        needed = exact_chance(chance)
        for doubling, (dist, error, faithful) in enumerate(self._cuts()):
            if faithful and dist.quantile(needed) < FIRST_REACH << doubling:
                return dist.quantile(needed)
            if error < needed <= 1 - error:
                outcome = dist.quantile(needed - error)
                if outcome == dist.quantile(needed + error):
                    return outcome
        raise NoAnswer("The bounds on this roll do not settle which outcome that is.")

    def _moments(self) -> Iterator[tuple[Enclosure, Enclosure]]:
        """Bounds on the mean and the mean square, by Hölder's inequality on what a cut misses."""
        size = self.norm(8)
        assert size is not None
        for dist, error, _ in self._cuts():
            halvings = max(0, error.denominator.bit_length() - error.numerator.bit_length() - 1)
            missed = Rational(1, 2 ** (3 * halvings // 4)) if error else ZERO
            largest = max(map(abs, dist.span()))
            slack = [size**k * missed + largest**k * error for k in (1, 2)]
            mean, square = dist.moment(1), dist.moment(2)
            least = (
                mean - slack[0] if self.low is None else max(mean - slack[0], Rational(self.low))
            )
            yield (least, mean + slack[0]), (square - slack[1], square + slack[1])

    def _need_norm(self) -> None:
        self.cut(FIRST_REACH).dist.span()  # labels have no mean, and say so
        if self.norm(8) is None:
            raise NoAnswer("No bound on the mean of this roll is known; it may be infinite.")

    def mean(self) -> Number:
        self._need_norm()
        return Bounds(lambda: (mean for mean, _ in self._moments()))

    def variance(self) -> Number:
        self._need_norm()

        def tighten() -> Iterator[Enclosure]:
            for (low, high), (least, most) in self._moments():
                nearest = ZERO if low <= 0 <= high else min(low * low, high * high)
                yield max(ZERO, least - max(low * low, high * high)), most - nearest

        return Bounds(tighten)

    def __repr__(self) -> str:
        return "<Bounded: a roll known within proven bounds>"


Roll = Finite[Any] | Infinite | Bounded


class OutOfReach(Exception):
    """An answer turned out to need the detail of a tail that was only known to be high."""


def beyond(low: int) -> Bounded:
    """A roll of which only the least value is known. It settles comparisons, and nothing else."""

    def unknown(_: int) -> Cut:
        raise OutOfReach

    return Bounded(unknown, low=low)


def reach_beyond(outcome: int) -> int:
    """The first of the usual reaches above an outcome, so that cuts are shared."""
    return max(FIRST_REACH, 1 << max(outcome, 0).bit_length())


def cut(roll: Roll, reach: int) -> Cut:
    if isinstance(roll, Bounded):
        return roll.cut(reach)
    if isinstance(roll, Finite):
        return Cut(roll, ZERO, roll.numeric and roll.span()[0] >= 0)
    low, high = roll.origin - reach, roll.origin + reach
    dist = roll.clamped(low, high if roll.up else roll.origin)
    error = dist.exactly(low) + dist.exactly(high)
    return Cut(dist, error, not roll.down and roll.origin >= 0)


def norm(roll: Roll, power: int) -> int | None:
    if isinstance(roll, Finite):
        return max(map(abs, roll.span())) if roll.numeric else None
    return roll.norm(power) if power <= 256 else None


def norm_of_sum(rolls: Sequence[Roll]) -> Norm:
    """Minkowski's bound. It serves for anything no larger than the rolls' sizes added up."""
    return lambda power: known_sum([norm(roll, power) for roll in rolls])


def norm_of_product(a: Roll, b: Roll) -> Norm:
    """For independent rolls. It also bounds the sum of `a` copies of `b`."""
    return lambda power: known_product(norm(a, power), norm(b, power))


def known_sum(sizes: Sequence[int | None]) -> int | None:
    return None if None in sizes else sum(size or 0 for size in sizes)


def known_product(a: int | None, b: int | None) -> int | None:
    return None if a is None or b is None else a * b


def lift(
    apply: Callable[..., Finite[Any]],
    rolls: Sequence[Roll],
    size: Norm,
    *,
    low: int | None = None,
    rising: bool = False,
) -> Bounded:
    """An operation on finite rolls, done on cuts.

    It is `rising` if, without negative numbers, no result below the reach can depend on how far
    past the reach an operand went: so with a sum, a product, the higher or the lower.
    """

    def at(reach: int) -> Cut:
        cuts = [cut(roll, reach) for roll in rolls]
        error = sum((part.error for part in cuts), ZERO)
        faithful = rising and all(part.faithful for part in cuts)
        return Cut(apply(*(part.dist for part in cuts)), error, faithful)

    return Bounded(at, size, low)


def mix_cuts(parts: Sequence[tuple[int, Roll]], reach: int) -> Cut:
    cuts = [(weight, cut(roll, reach)) for weight, roll in parts]
    error = sum((part.error * weight for weight, part in cuts), ZERO)
    return Cut(
        mix([(weight, part.dist) for weight, part in cuts]),
        error / sum(weight for weight, _ in cuts),
        all(part.faithful for _, part in cuts),
    )


def follow(
    first: Callable[[int], Cut], then: Callable[[Any], Roll], size: Norm = lambda _: None
) -> Bounded:
    """A second roll that depends on the outcome of one that has no end."""
    second = cache(then)

    def at(reach: int) -> Cut:
        source = first(reach)
        outcomes = limits.metered(source.dist.weights.items(), SIMPLER)
        mixed = mix_cuts([(weight, second(outcome)) for outcome, weight in outcomes], reach)
        return Cut(mixed.dist, mixed.error + source.error)

    return Bounded(at, size)
