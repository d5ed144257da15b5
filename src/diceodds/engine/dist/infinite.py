"""A distribution with no end, such as an exploding die, held exactly and never cut off."""

from __future__ import annotations

from collections.abc import Iterable
from math import ceil, floor, lcm
from typing import Any

from flint import fmpq, fmpq_poly, fmpz_poly

from diceodds import limits
from diceodds.engine.dist.finite import Finite, from_line, weighted
from diceodds.engine.dist.odds import RARE, Odds, exact_chance
from diceodds.engine.dist.polynomial import Line
from diceodds.engine.dist.series import NOTHING, SIMPLER, Series, reverse
from diceodds.engine.numbers.rational import ZERO, Rational
from diceodds.errors import NoAnswer


class Infinite(Odds):
    """The outcome `origin + k` has the chance `up[k]`, and `origin - 1 - k` has `down[k]`."""

    __slots__ = ("_tails", "down", "origin", "up")

    def __init__(self, origin: int, up: Series, down: Series = NOTHING) -> None:
        self.origin, self.up, self.down = origin, up, down
        self._tails: tuple[Series, Series] | None = None

    @classmethod
    def of(cls, roll: Exact) -> Infinite:
        """Any exact roll in this form, so that the two kinds can be combined."""
        if isinstance(roll, Infinite):
            return roll
        low, high = roll.span()
        limits.charge(limits.Cost((high - low) // 10, 64 * (high - low)), SIMPLER)
        return cls(low, Series(roll.line.spaced(1), fmpz_poly([roll.denominator]), lowest=True))

    def settled(self) -> Exact:
        """The plainest form: a Finite if both tails end, and otherwise starting at its one end."""
        if not self.down.finite:
            return -(-self).settled() if self.up.finite else self
        start = self.at(self.origin - len(self.down.top))
        top = start.up.top
        first = next(index for index in range(len(top)) if top[index])
        if start.up.finite:
            step = int(len(top) > first + 1)
            return from_line(Line(start.origin + first, step, top.right_shift(first)))
        return Infinite(
            start.origin + first, Series(top.right_shift(first), start.up.bottom, lowest=True)
        )

    def at(self, origin: int) -> Infinite:
        """The same distribution, told from another origin."""
        if origin < self.origin:
            return -(-self).at(1 - origin)
        passed, rest = self.up.split(origin - self.origin)
        return Infinite(origin, rest, passed + self.down.delayed(origin - self.origin))

    def tails(self) -> tuple[Series, Series]:
        """The chances of reaching each outcome or going beyond it, upwards and downwards."""
        if self._tails is None:
            self._tails = self.up.tails(), self.down.tails()
        return self._tails

    def span(self) -> tuple[int | None, int | None]:
        return (None if self.down else self.origin), (None if self.up else self.origin - 1)

    def exactly(self, outcome: Any) -> Rational:
        if isinstance(outcome, str) or outcome != floor(outcome):
            return ZERO
        place = floor(outcome) - self.origin
        return Rational(self.up[place] if place >= 0 else self.down[-1 - place])

    def at_least(self, outcome: Any) -> Rational:
        place, (up, down) = ceil(outcome) - self.origin, self.tails()
        return Rational(up[place] if place >= 0 else 1 - down[-place])

    def at_most(self, outcome: Any) -> Rational:
        return 1 - self.at_least(floor(outcome) + 1)

    def quantile(self, chance: Any) -> int:
        needed = exact_chance(chance)
        if needed in (0, 1):
            end = self.span()[int(needed)]
            if end is None:
                raise NoAnswer("This roll has no end. Ask for a chance between 0 and 1.")
            return end
        reach = 16
        while True:
            self.expand(reach)
            if self.at_most(self.origin - reach) < needed <= self.at_most(self.origin + reach - 2):
                break
            reach *= 2
        low, high = self.origin - reach, self.origin + reach - 2
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (low, middle) if self.at_most(middle) >= needed else (middle, high)
        return high

    def expand(self, reach: int) -> None:
        """Work out the chances near the origin together, which is cheaper than one by one."""
        for series in (self.up, self.down, *self.tails()):
            series.head(reach)

    def outcomes(self, rare: Rational | None = None) -> list[int]:
        rare = rare or RARE
        low, high = self.span()
        low = self.quantile(rare) if low is None else low
        high = self.quantile(1 - rare) if high is None else high
        return [
            outcome
            for outcome in self.clamped(low - 1, high + 1).outcomes()
            if low <= outcome <= high
        ]

    def mean(self) -> Rational:
        return self._moments()[0] + self.origin

    def variance(self) -> Rational:
        mean, square = self._moments()
        return square - mean * mean

    def _moments(self) -> tuple[Rational, Rational]:
        """The mean and the mean square of the distance above the origin."""
        up, down = self.up.moments(2), self.down.delayed(1).moments(2)
        return Rational(up[1] - down[1]), Rational(up[2] + down[2])

    def norm(self, power: int) -> int:
        """A whole number no less than the root of the mean of |outcome| to this power."""
        moment = self.up.moments(power)[-1] + self.down.moments(power)[-1]
        return abs(self.origin) + 2 + int(moment.ceil().root(power))

    def clamped(self, low: int, high: int) -> Finite[int]:
        """The roll with all beyond two ends counted at the ends."""
        start = self.at(low if self.down else max(low, self.origin))
        if high <= start.origin:
            return weighted({high: 1})
        inside, rest = start.up.head(high - start.origin), self.at_least(high)
        below = Rational(start.down.total())
        common = lcm(int(inside.denom()), rest.denominator, below.denominator)
        poly = inside.numer() * (common // inside.denom()) + int(below * common)
        weights = Line(start.origin, 1, poly).weights()
        if rest:
            weights[high] = int(rest * common)
        return weighted(weights)

    def between(self, low: int | None, high: int | None) -> tuple[Rational, Exact | None]:
        """The chance of an outcome within these ends, and the roll given that it is."""
        part = self
        if low is not None and (self.down or low > self.origin):
            part = Infinite(low, part.at(low).up)
        if high is not None and (part.up or high < part.origin):
            part = Infinite(high + 1, NOTHING, part.at(high + 1).down)
        chance = part.up.total() + part.down.total()
        if not chance:
            return ZERO, None
        whole = Infinite(part.origin, part.up.times(1 / chance), part.down.times(1 / chance))
        return Rational(chance), whole.settled()

    def without_zero(self, chance: Rational) -> Exact:
        """The roll after this much of the chance of a 0 has been ruled out."""
        start, gone = self.at(0), fmpq(*chance.as_integer_ratio())
        up = start.up - Series.of(fmpq_poly([gone]))
        return Infinite(0, up.times(1 / (1 - gone)), start.down.times(1 / (1 - gone))).settled()

    def __neg__(self) -> Infinite:
        return Infinite(1 - self.origin, self.down, self.up)

    def __add__(self, other: Exact | int) -> Infinite:
        if isinstance(other, int):
            return Infinite(self.origin + other, self.up, self.down)
        if not isinstance(other, Finite | Infinite):
            return NotImplemented
        if isinstance(other, Finite) and not self.up:
            return -(-self + -other)
        b = Infinite.of(other)
        up, down = self.up * b.up, (self.down * b.down).delayed(1)
        for rising, falling in ((self.up, b.down), (b.up, self.down)):
            if rising and falling:
                above, below = _across(rising, falling)
                up, down = up + above, down + below
        total = Infinite(self.origin + b.origin, up, down).settled()
        assert isinstance(total, Infinite)  # adding cannot take a tail away
        return total

    __radd__ = __add__

    def __sub__(self, other: Exact | int) -> Infinite:
        return self + -other

    def __rsub__(self, other: Exact | int) -> Infinite:
        return -self + other

    def times(self, factor: int) -> Infinite:
        """Each outcome multiplied by a number that is not 0."""
        if factor < 0:
            return -self.times(-factor)
        if not self.up:
            return -(-self).times(factor)
        down = self.down.spread(factor).delayed(factor - 1)
        return Infinite(self.origin * factor, self.up.spread(factor), down)

    def divided(self, divisor: int) -> Exact:
        """Each outcome divided by a number that is not 0, rounding down."""
        if divisor < 0:
            return (-self).divided(-divisor)
        start = self.at(self.origin // divisor * divisor)
        up, down = start.up.bunched(divisor), start.down.bunched(divisor)
        return Infinite(self.origin // divisor, up, down).settled()

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Infinite):
            return NotImplemented
        moved = other.at(self.origin)
        return not (self.up - moved.up) and not (self.down - moved.down)

    def __hash__(self) -> int:
        return hash(self.mean())

    def __repr__(self) -> str:
        return f"<Endless with the mean {self.mean()}>"


Exact = Finite[Any] | Infinite


def _across(rising: Series, falling: Series) -> tuple[Series, Series]:
    """An upward tail plus a downward one, parted again by partial fractions."""
    size = max(len(falling.top), falling.bottom.degree())
    top = fmpq_poly(rising.top * reverse(falling.top, size))
    outer, inner = fmpq_poly(rising.bottom), fmpq_poly(reverse(falling.bottom, size + 1))
    # The cost of the extended gcd follows the size of the resultant.
    bits = size * rising.bottom.height_bits() + len(outer) * falling.bottom.height_bits()
    limits.charge(
        limits.Cost((size + len(outer)) * bits * (bits + 20_000) // 200_000, size * bits), SIMPLER
    )
    inverse = outer.xgcd(inner)[1]
    below = top * inverse % inner
    above = (top - below * outer) // inner
    return (
        Series.of(above, rising.bottom),
        Series(reverse(below.numer(), size), falling.bottom * below.denom()),
    )


def geometric(again: Rational) -> Exact:
    """How many times something happens in a row, if each time it happens with this chance."""
    top, bottom = again.as_integer_ratio()
    return Infinite(0, Series(fmpz_poly([bottom - top]), fmpz_poly([bottom, -top]))).settled()


def lower(first: Exact, second: Exact) -> Exact:
    """The lower of two independent rolls: it reaches a value when both do."""
    a, b = Infinite.of(first), Infinite.of(second)
    origin = min(a.origin, b.origin)
    (a_up, a_down), (b_up, b_down) = a.at(origin).tails(), b.at(origin).tails()
    down = a_down + b_down - a_down.termwise(b_down)
    return Infinite(origin, a_up.termwise(b_up).steps(), down.steps()).settled()


def mixture(parts: Iterable[tuple[int, Exact]]) -> Exact:
    """One of several rolls, picked by positive weights."""
    forms = [(weight, Infinite.of(roll)) for weight, roll in parts]
    total, origin = sum(weight for weight, _ in forms), min(form.origin for _, form in forms)
    up = down = NOTHING
    for weight, form in forms:
        moved, share = form.at(origin), fmpq(weight, total)
        up, down = up + moved.up.times(share), down + moved.down.times(share)
    return Infinite(origin, up, down).settled()


def copies(roll: Infinite, count: int) -> Infinite:
    """The sum of one or more such rolls."""
    if not roll.down:
        return Infinite(roll.origin * count, roll.up**count)
    if not roll.up:
        return -copies(-roll, count)
    half = copies(roll, count // 2) if count > 1 else None
    return roll if half is None else half + half + roll if count % 2 else half + half


def compound(count: Exact, die: Exact) -> Exact:
    """The sum of a rolled number of dice, where neither the number nor a die is negative."""
    outer, inner = Infinite.of(count).at(0).up, Infinite.of(die).at(0).up
    return Infinite(0, outer.of_series(inner)).settled()
