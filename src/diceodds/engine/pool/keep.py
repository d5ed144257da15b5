"""The total of the highest or lowest few dice of a pool, without listing its rolls."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import accumulate
from math import comb, gcd, isqrt, prod

from flint import fmpz_poly

from diceodds import limits
from diceodds.engine.dist.finite import Finite, certain, from_line, weighted
from diceodds.engine.dist.polynomial import Line, power_bits, shape
from diceodds.engine.pool.fold import fold
from diceodds.engine.pool.model import Dice, Keep, joined
from diceodds.engine.pool.statistics import Score, Stat

Groups = Sequence[tuple[int, Finite[int]]]  # how many dice, and of what kind
KEEP_FEWER = "Roll or keep fewer dice, or use dice with fewer sides"


def keep_lowest(groups: Groups, keep: int) -> Finite[int]:
    return -keep_highest([(count, -die) for count, die in groups], keep)


def keep_highest(groups: Groups, keep: int) -> Finite[int]:
    groups = [(count, die) for count, die in groups if count]
    if keep <= 0:
        return certain(0)
    if keep >= sum(count for count, _ in groups):
        return sum((die.total(count) for count, die in groups), certain(0))
    bits = sum(power_bits(die.denominator, count) for count, die in groups)
    if keep == 1:
        return _highest(groups, bits)
    low, high, step = shape({face: 1 for _, die in groups for face in die.weights})
    if low == high:
        return certain(low * keep)
    (count, die), sides = groups[0], (high - low) // step + 1
    if len(groups) == 1 and die.even:
        totals = range(low * keep, high * keep + 1, step)
        return weighted(dict(zip(totals, _even(count, sides, keep, bits), strict=True)))
    if sides > 64 * sum(len(die.weights) for _, die in groups):
        return _far_apart(groups, keep)
    return _any_dice(groups, keep, bits)


def _highest(groups: Groups, bits: int) -> Finite[int]:
    """The highest die is at most t when every die is."""
    faces = sorted({face for _, die in groups for face in die.weights})
    powers = len(faces) * len(groups)
    limits.charge(
        limits.arithmetic_cost(4 * powers, bits, by=isqrt(8 * bits), kept=len(faces)), KEEP_FEWER
    )
    running, below, weights = [0] * len(groups), 0, {}
    for face in faces:
        running = [
            ran + die.weights.get(face, 0) for ran, (_, die) in zip(running, groups, strict=True)
        ]
        within = prod(ran**count for ran, (count, _) in zip(running, groups, strict=True))
        if within > below:
            weights[face] = within - below
        below = within
    return weighted(weights)


def _even(count: int, sides: int, keep: int, bits: int) -> list[int]:
    """Weights for equally likely faces 0 to sides - 1.

    Say the last kept die shows t and `above` dice beat it. The s faces above t are
    x(1 - x^s)/(1 - x), so the sparse numerators for every t go into one array, and dividing by
    1 - x, once for each value of `above`, is a running sum.
    """
    length, dropped = keep * (sides - 1) + 1, count - keep
    limits.charge(
        limits.arithmetic_cost(sides * keep * keep // 2, bits + keep, by=keep, kept=length),
        KEEP_FEWER,
    )
    limits.charge(
        limits.arithmetic_cost(length * keep // 4 + 6 * sides * keep, bits + keep), KEEP_FEWER
    )
    limits.charge(limits.arithmetic_cost(2 * sides, bits, by=bits // 8), KEEP_FEWER)
    # rest[t]: the ways for the other dice to show t or less, with few enough of them below t.
    rest = [(t + 1) ** dropped for t in range(sides)]
    too_many = [t ** (dropped + 1) for t in range(sides)]
    weights = [0] * (length + keep)
    for above in range(keep - 1, -1, -1):
        spill, choices = comb(count - above - 1, dropped), comb(count, above)
        signed = [comb(above, j) * (-1) ** j * choices for j in range(above + 1)]
        for t in range(sides):
            ways = rest[t] = (t + 1) * rest[t] - spill * too_many[t]
            at, gap = keep * t + above, sides - 1 - t
            if gap or not above:
                for factor in signed:
                    weights[at] += ways * factor
                    at += gap
        if above:
            weights = list(accumulate(weights))
    return weights[:length]


def _any_dice(groups: Groups, keep: int, bits: int) -> Finite[int]:
    """Any dice, mixed or weighted.

    The last kept die shows t when fewer than `keep` dice beat t, but not fewer than `keep` beat
    the face below t. The dice that are short of `keep` all count as t.
    """
    faces = sorted({face for _, die in groups for face in die.weights})
    low = faces[0]
    step = gcd(*[face - low for face in faces])
    places = [(face - low) // step for face in faces]
    length = keep * places[-1] + 1
    passes = len(faces) * keep * (2 + 2 * len(groups))
    each = 8 + length * (bits + 64) // 6000
    limits.charge(limits.Cost(passes * each, length * (bits + 64) * len(groups)), KEEP_FEWER)
    total = fmpz_poly()
    for face, place, following in zip(faces, places, [*places[1:], None], strict=True):
        kinds = []
        for count, die in groups:
            under = sum(weight for other, weight in die.weights.items() if other <= face)
            higher = range(face + step, faces[-1] + 1, step)
            kinds.append((count, under, fmpz_poly([die.weights.get(other, 0) for other in higher])))
        for above, poly in _beating(kinds, keep):
            total += poly.left_shift(keep * place + above)
            if following is not None:
                total -= poly.left_shift(above * (place + 1) + (keep - above) * following)
    first = next(index for index in range(len(total)) if total[index])
    return from_line(Line(low * keep + first * step, step, total.right_shift(first)))


def _beating(kinds: list[tuple[int, int, fmpz_poly]], keep: int) -> Iterator[tuple[int, fmpz_poly]]:
    """For each number of dice below `keep` that beat a face, the polynomial of their total.

    These are the terms in y of the product of (under + y * over)^count over the kinds of dice. Its
    logarithmic derivative gives each from the one before, with one short product for each kind.
    """
    sure = sum(count for count, under, _ in kinds if not under)  # dice that always beat it
    if sure >= keep:
        return
    term = fmpz_poly([1])
    for count, under, over in kinds:
        term *= under**count if under else over**count
    open_kinds = [kind for kind in kinds if kind[1] and kind[2]]
    carried = [fmpz_poly()] * len(open_kinds)
    for above in range(sure, keep):
        yield above, term
        pairs = zip(open_kinds, carried, strict=True)
        carried = [(term - earlier) / under * over for (_, under, over), earlier in pairs]
        weighed = (kind[0] * poly for kind, poly in zip(open_kinds, carried, strict=True))
        term = sum(weighed, fmpz_poly()) / (above - sure + 1)


def _far_apart(groups: Groups, keep: int) -> Finite[int]:
    """Faces too far apart for polynomials go face by face."""
    pool = joined([Dice(count, die) for count, die in groups])
    return fold(pool, [Stat(Score(), (Keep(True, keep),))]).map(lambda values: values[0])
