"""A finite distribution: integer weights over one integer total."""

from __future__ import annotations

import operator
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping
from itertools import accumulate, pairwise, product
from math import gcd, lcm, prod
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from diceodds import limits
from diceodds.engine.dist import polynomial as lines
from diceodds.engine.dist.odds import Odds, exact_chance
from diceodds.engine.dist.polynomial import FEWER_DICE, Line
from diceodds.engine.numbers.rational import Rational
from diceodds.errors import DiceError, NoAnswer, quoted

if TYPE_CHECKING:
    from diceodds.engine.dist.bounded import Roll

T = TypeVar("T", bound=Hashable, covariant=True)
U = TypeVar("U", bound=Hashable)
V = TypeVar("V", bound=Hashable)


class Finite(Odds, Generic[T]):
    """The exact chance of each outcome of a roll. Make one with `die` or `calc`.

    The weights live in a dict, a polynomial or both, and each is made only when it is needed.
    """

    __slots__ = ("_denominator", "_hash", "_line", "_order", "_running", "_weights")

    def __init__(self, weights: Mapping[T, int]) -> None:
        if not all(isinstance(weight, int) and weight >= 0 for weight in weights.values()):
            raise DiceError("Weights are whole numbers from 0 up, as in {1: 3, 2: 1}.")
        if not any(weights.values()):
            raise DiceError("A roll needs at least one face with a weight above 0.")
        self._start(_exact({x: weight for x, weight in weights.items() if weight}), None)

    def _start(self, weights: dict[T, int] | None, line: Line | None) -> None:
        self._weights, self._line = weights, line
        self._denominator = 0
        self._order: list[Any] | None = None
        self._running: list[int] | None = None
        self._hash: int | None = None

    @property
    def weights(self) -> dict[T, int]:
        """The engine's own view: in no order, and never to be changed."""
        if self._weights is None:
            self._weights = self.line.weights()  # type: ignore[assignment]
            return self.weights
        return self._weights

    @property
    def line(self) -> Line:
        if self._line is None:
            self._line = lines.line(self._numbers())
        return self._line

    @property
    def denominator(self) -> int:
        """The sum of the weights."""
        if not self._denominator:
            line = self._line
            self._denominator = int(line.poly(1)) if line else sum(self.weights.values())
        return self._denominator

    @property
    def numeric(self) -> bool:
        """Whether every outcome is a whole number. Yes and no count as 1 and 0."""
        return self._line is not None or set(map(type, self.weights)) <= {int, bool}

    @property
    def even(self) -> bool:
        """Whether the outcomes are equally likely and evenly spaced, as a plain die's are."""
        if len(set(self.weights.values())) > 1:
            return False
        low, high, step, _ = self._shape()
        return high - low == step * (len(self.weights) - 1)

    def _numbers(self) -> dict[Any, int]:
        if not self.numeric:
            odd = next(outcome for outcome in self.weights if not isinstance(outcome, int))
            raise NoAnswer(f"This needs whole numbers, but the roll can be {quoted(odd)}.")
        return self.weights

    def _shape(self) -> tuple[int, int, int, int]:
        """The lowest outcome, the highest, their step, and at most how many there are."""
        if line := self._line:
            return line.low, line.high, line.step, len(line.poly)
        return *lines.shape(self._numbers()), len(self.weights)

    def _sorted(self) -> list[Any]:
        if self._order is None:
            try:
                self._order = sorted(self.weights)
            except TypeError:  # numbers among labels
                self._order = sorted(
                    self.weights, key=lambda x: (0, x) if isinstance(x, int) else (1, repr(x))
                )
        return self._order

    def _cumulative(self) -> list[int]:
        if self._running is None:
            count, bits = len(self.weights), self.denominator.bit_length()
            limits.charge(limits.arithmetic_cost(2 * count, bits, kept=count), FEWER_DICE)
            self._running = [0, *accumulate(map(self.weights.__getitem__, self._sorted()))]
        return self._running

    def items(self) -> Iterator[tuple[T, int]]:
        """Each outcome with its integer weight, in order."""
        order = self._sorted()
        return zip(order, map(self.weights.__getitem__, order), strict=True)

    def outcomes(self, rare: Rational | None = None) -> list[T]:
        """Every outcome, in order."""
        return list(self._sorted())

    def span(self) -> tuple[int, int]:
        """The lowest outcome and the highest."""
        if line := self._line:
            return line.low, line.high
        return int(min(self._numbers())), int(max(self._numbers()))

    def chance(self, test: Callable[[T], object] = bool) -> Rational:
        """The chance that the outcome passes a test; by default, that it is yes."""
        passing = sum(weight for outcome, weight in self.weights.items() if test(outcome))
        return Rational(passing, self.denominator)

    def exactly(self, outcome: Any) -> Rational:
        return Rational(self.weights.get(outcome, 0), self.denominator)

    def _weight_before(self, find: Callable[[Any, Any], int], outcome: Any) -> int:
        try:
            return self._cumulative()[find(self._sorted(), outcome)]
        except TypeError:
            self._numbers()
            raise NoAnswer(f"A roll of numbers cannot be compared with {outcome!r}.") from None

    def at_least(self, outcome: Any) -> Rational:
        return 1 - Rational(self._weight_before(bisect_left, outcome), self.denominator)

    def at_most(self, outcome: Any) -> Rational:
        return Rational(self._weight_before(bisect_right, outcome), self.denominator)

    def quantile(self, chance: Any) -> T:
        """The least outcome at which the running chance reaches `chance`."""
        top, bottom = exact_chance(chance).as_integer_ratio()
        needed = max(1, -(-top * self.denominator // bottom))
        outcome: T = self._sorted()[bisect_left(self._cumulative(), needed) - 1]
        return outcome

    def moment(self, power: int) -> Rational:
        """The mean of a power of the outcome."""
        limits.charge(
            limits.arithmetic_cost(3 * len(self.weights), self.denominator.bit_length()), FEWER_DICE
        )
        weighed = (outcome**power * weight for outcome, weight in self._numbers().items())
        return Rational(sum(weighed), self.denominator)

    def mean(self) -> Rational:
        return self.moment(1)

    def variance(self) -> Rational:
        mean = self.mean()
        return self.moment(2) - mean * mean

    def map(self, change: Callable[[T], U]) -> Finite[U]:
        """The distribution of `change(outcome)`."""
        limits.charge(2 * len(self.weights), FEWER_DICE)
        changed: dict[U, int] = {}
        for outcome, weight in self.weights.items():
            new = change(outcome)
            changed[new] = changed.get(new, 0) + weight
        return weighted(_exact(changed))

    def combine(self, other: Finite[U], join: Callable[[T, U], V]) -> Finite[V]:
        """The distribution of `join(a, b)` for this roll and an independent one."""
        if not isinstance(other, Finite):
            raise DiceError("combine takes a finite roll, such as die(6). For others, use calc.")
        pairs = len(self.weights) * len(other.weights)
        bits = self.denominator.bit_length(), other.denominator.bit_length()
        limits.charge(
            limits.arithmetic_cost(2 * pairs, max(bits), by=min(bits), kept=pairs // 2), FEWER_DICE
        )
        joined: dict[V, int] = {}
        for mine, weight in self.weights.items():
            for theirs, other_weight in other.weights.items():
                new = join(mine, theirs)
                joined[new] = joined.get(new, 0) + weight * other_weight
        return weighted(_exact(joined))

    def then(self, roll: Callable[[T], Finite[U]]) -> Finite[U]:
        """The distribution of a second roll that depends on this one."""
        outcomes = limits.metered(self.weights.items(), FEWER_DICE)
        parts = [(weight, roll(outcome)) for outcome, weight in outcomes]
        if all(isinstance(part, Finite) for _, part in parts):
            return mix(parts)
        # A caller of the library may also give a plain outcome, or a roll with no end.
        from diceodds.engine.dist import operations as algebra

        rolls: Any = [
            (w, part if isinstance(part, Odds) else Finite({part: 1})) for w, part in parts
        ]
        return algebra.mix(rolls)  # type: ignore[return-value]

    def given(self, test: Callable[[T], object]) -> Finite[T]:
        """This roll, knowing that it passes a test."""
        passing = {outcome: weight for outcome, weight in self.weights.items() if test(outcome)}
        if not passing:
            raise DiceError("No outcome meets the condition, so there is nothing to give odds on.")
        return weighted(passing)

    def reroll(self, test: Callable[[T], object], *, once: bool = True) -> Finite[T]:
        """This roll, made again if it passes a test: once, or until it does not."""
        if once:
            return self.then(lambda outcome: self if test(outcome) else certain(outcome))
        return self.given(lambda outcome: not test(outcome))

    def total(self, count: int | Finite[int]) -> Finite[int]:
        """The sum of `count` such rolls. The count may itself be a roll."""
        low, high, step, outcomes = self._shape()
        fewest, most = count.span() if isinstance(count, Finite) else (count, count)
        if not isinstance(fewest, int) or fewest < 0:
            raise DiceError(f"A number of dice is a whole number from 0 up, not {quoted(fewest)}.")
        if isinstance(count, Finite) and fewest < most:
            if low == step == 1 and self.even and count.even and len(count.weights) > most - fewest:
                weights = enumerate(lines.even_compound(high, fewest, most))
                return weighted({total: weight for total, weight in weights if weight})
            if max(high, 0) - min(low, 0) > 64 * outcomes * (gcd(step, low) or 1):
                return count.then(self.total)
            return from_line(lines.compound(count.weights, self.line))
        if most == 0 or low == high:
            return certain(low * most)
        if most == 1 and outcomes > 2:
            return self  # type: ignore[return-value]
        terms = (high - low) // step + 1
        if self.even:
            even = lines.even_power(terms, most)
            return weighted(dict(zip(range(low * most, high * most + 1, step), even, strict=True)))
        if terms <= 16 * outcomes:
            return from_line(lines.power(self.line, most))
        # Far-apart faces: a polynomial would be nearly all zeros.
        total = certain(0)
        for _ in limits.metered(range(min(most, limits.STEPS)), FEWER_DICE):
            total += self
        return total

    def keep(self, count: int, *, highest: int = 0, lowest: int = 0) -> Finite[int]:
        """The sum of the `highest` or the `lowest` few of `count` such rolls."""
        from diceodds.engine.pool.keep import keep_highest, keep_lowest

        if min(count, highest, lowest) < 0 or bool(highest) == bool(lowest):
            raise DiceError("Say which dice to keep, as in keep(4, highest=3) or lowest=1.")
        groups = [(count, weighted(self._numbers()))]
        return keep_highest(groups, highest) if highest else keep_lowest(groups, lowest)

    def explode(self, test: Callable[[T], object] | None = None) -> Roll:
        """The total when the top face, or any that passes a test, adds another roll without end."""
        from diceodds.engine.pool.modifiers import chain

        top = self.span()[1]
        return chain(self, self, test or (lambda face: face == top))

    def __add__(self, other: Finite[Any] | int) -> Finite[int]:
        if isinstance(other, int):
            if line := self._line:
                return from_line(line._replace(low=line.low + other))
            limits.charge(len(self.weights), FEWER_DICE)
            return weighted({face + other: weight for face, weight in self._numbers().items()})
        if not isinstance(other, Finite):
            return NotImplemented
        (low, high, step, mine), (other_low, other_high, other_step, theirs) = (
            self._shape(),
            other._shape(),
        )
        if mine == 1 or theirs == 1:
            return other + low if mine == 1 else self + other_low
        terms = (high - low + other_high - other_low) // gcd(step, other_step)
        if mine * theirs < 2 * terms + 20:
            return self.combine(other, operator.add)
        return from_line(lines.product(self.line, other.line))

    __radd__ = __add__

    def __neg__(self) -> Finite[int]:
        return self * -1

    def __sub__(self, other: Finite[Any] | int) -> Finite[int]:
        return self + -other

    def __rsub__(self, other: int) -> Finite[int]:
        return -self + other

    def __mul__(self, other: Finite[Any] | int) -> Finite[int]:
        """The product of the outcomes. For several dice, see `total`."""
        if isinstance(other, Finite):
            return weighted(self._numbers()).combine(weighted(other._numbers()), operator.mul)
        if not isinstance(other, int):
            return NotImplemented
        if other and (line := self._line):
            if other > 0:
                return from_line(Line(line.low * other, line.step * other, line.poly))
            mirrored = type(line.poly)(line.poly.coeffs()[::-1])
            return from_line(Line(line.high * other, line.step * -other, mirrored))
        return weighted(self._numbers()).map(lambda outcome: outcome * other)

    __rmul__ = __mul__

    def reduced(self) -> Finite[T]:
        """The same distribution with its weights in lowest terms."""
        common = gcd(*self.weights.values())
        if common == 1:
            return self
        return weighted({outcome: weight // common for outcome, weight in self.weights.items()})

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Finite):
            return NotImplemented
        return self is other or self.reduced().weights == other.reduced().weights

    def __hash__(self) -> int:
        if self._hash is None:
            self._hash = hash(frozenset(self.reduced().weights.items()))
        return self._hash

    def __reduce__(self) -> tuple[Any, ...]:
        return Finite, (self.weights,)

    def __repr__(self) -> str:
        if len(self.weights) > 40 or self.denominator.bit_length() > 200:
            first, last = self._sorted()[0], self._sorted()[-1]
            return f"<Dist of {len(self.weights)} outcomes from {first!r} to {last!r}>"
        return f"Dist({dict(self.items())})"


def _exact(weights: dict[U, int]) -> dict[U, int]:
    if float in set(map(type, weights)):
        raise DiceError(
            "Outcomes are whole numbers, labels or tuples, never floats. Divide with //."
        )
    return weights


def weighted(weights: dict[U, int]) -> Finite[U]:
    """A Finite that takes over a dict of positive weights, unchecked."""
    dist: Finite[U] = Finite.__new__(Finite)
    dist._start(weights, None)
    return dist


def from_line(line: Line) -> Finite[int]:
    """A Finite of a polynomial whose first coefficient is not 0."""
    dist: Finite[int] = Finite.__new__(Finite)
    dist._start(None, line)
    return dist


def from_cumulative(first: int, running: Iterable[int]) -> Finite[int]:
    """A Finite from the weights of `first` or less, `first + 1` or less, and so on."""
    return Finite({first + i: b - a for i, (a, b) in enumerate(pairwise([0, *running]))})


def certain(outcome: U) -> Finite[U]:
    return weighted({outcome: 1})


def coin(chance: Rational) -> Finite[bool]:
    """Yes with this chance, and otherwise no."""
    top, bottom = chance.as_integer_ratio()
    return Finite({True: top, False: bottom - top})


def die(faces: int | Iterable[Any] | Mapping[Any, int]) -> Finite[Any]:
    """A die with this many sides, these faces, or these faces and weights."""
    if isinstance(faces, Mapping):
        return Finite(faces)
    if isinstance(faces, Iterable) and not isinstance(faces, str):
        if isinstance(faces, range):
            limits.charge(
                limits.Cost(0, 250 * ((faces.stop - faces.start) // faces.step)), FEWER_DICE
            )
        return Finite(Counter(faces))
    if not isinstance(faces, int) or faces < 1:
        raise DiceError(f"A die has 1 or more sides, as in die(6), not {quoted(faces)}.")
    limits.charge(limits.Cost(faces, 250 * faces), FEWER_DICE)
    return weighted(dict.fromkeys(range(1, faces + 1), 1))


def mix(parts: Collection[tuple[int, Finite[U]]]) -> Finite[U]:
    """One of several rolls, picked by positive weights."""
    if len(parts) == 1:
        return next(iter(parts))[1]
    common = lcm(*{dist.denominator for _, dist in parts})
    bits = common.bit_length(), max(weight for weight, _ in parts).bit_length()
    entries = sum(len(dist.weights) for _, dist in parts)
    limits.charge(
        limits.arithmetic_cost(entries + 5 * len(parts), max(bits), by=min(bits)), FEWER_DICE
    )
    mixed: dict[U, int] = {}
    for weight, dist in parts:
        scale = weight * (common // dist.denominator)
        for outcome, own in dist.weights.items():
            mixed[outcome] = mixed.get(outcome, 0) + own * scale
    return weighted(mixed)


def joint(dists: Iterable[Finite[Any]], kind: Callable[[Any], Any] = tuple) -> Finite[Any]:
    """Independent rolls, as one roll of tuples of this kind."""
    rolls = [dist.weights for dist in dists]
    ways, bits = prod(map(len, rolls)), sum([max(roll.values()).bit_length() for roll in rolls])
    limits.charge(
        limits.arithmetic_cost(ways * (1 + len(rolls) // 2), bits, by=bits // 4, kept=2 * ways),
        FEWER_DICE,
    )
    weights = map(prod, product(*[roll.values() for roll in rolls]))
    return weighted(dict(zip(map(kind, product(*rolls)), weights, strict=True)))


D6: Finite[int] = die(6)
