"""The total of the highest or lowest few dice of a pool, without listing its rolls."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate
from math import comb, gcd, isqrt, prod

from flint import fmpz_poly

from diceodds import limits
from diceodds.engine.dist import Dist, certain, from_line, weighted
from diceodds.engine.faces import fold
from diceodds.engine.lines import Line, power_bits, shape
from diceodds.engine.pools import Dice, Keep, joined
from diceodds.engine.stats import Score, Stat

Groups = Sequence[tuple[int, Dist[int]]]  # how many dice, and of what kind
KEEP_FEWER = "Roll or keep fewer dice, or use dice with fewer sides"


def keep_lowest(groups: Groups, keep: int) -> Dist[int]:
    return -keep_highest([(count, -die) for count, die in groups], keep)


def keep_highest(groups: Groups, keep: int) -> Dist[int]:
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


def _highest(groups: Groups, bits: int) -> Dist[int]:
    """The highest die is at most t when every die is."""
    faces = sorted({face for _, die in groups for face in die.weights})
    powers = len(faces) * len(groups)
    limits.spend_arithmetic(4 * powers, bits, KEEP_FEWER, by=isqrt(8 * bits), kept=len(faces))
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
    limits.spend_arithmetic(sides * keep * keep // 2, bits + keep, KEEP_FEWER, by=keep, kept=length)
    limits.spend_arithmetic(length * keep // 4 + 6 * sides * keep, bits + keep, KEEP_FEWER)
    limits.spend_arithmetic(2 * sides, bits, KEEP_FEWER, by=bits // 8)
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


def _any_dice(groups: Groups, keep: int, bits: int) -> Dist[int]:
    """Any dice, mixed or weighted.

    The last kept die shows t when fewer than `keep` dice beat t, but not fewer than `keep` beat
    the face below t. The dice that are short of `keep` all count as t.
    """
    faces = sorted({face for _, die in groups for face in die.weights})
    low = faces[0]
    step = gcd(*[face - low for face in faces])
    places = [(face - low) // step for face in faces]
    products = len(faces) * keep * (3 + (len(groups) - 1) * keep // 2)
    length = keep * places[-1] + 1
    limits.spend(
        products * (8 + length * (bits + 64) // 4000), KEEP_FEWER, length * keep * bits // 4
    )
    total = fmpz_poly()
    for index, place in enumerate(places):
        following = places[index + 1] if index + 1 < len(places) else None
        beating = [fmpz_poly([1])]  # by how many dice beat this face
        for count, die in groups:
            under = sum(weight for face, weight in die.weights.items() if face <= faces[index])
            higher = range(faces[index] + step, faces[-1] + 1, step)
            over = fmpz_poly([die.weights.get(face, 0) for face in higher])
            beating = _with_group(beating, count, under, over, keep)
        for above, poly in enumerate(beating):
            total += poly.left_shift(keep * place + above)
            if following is not None:
                total -= poly.left_shift(above * (place + 1) + (keep - above) * following)
    first = next(index for index in range(len(total)) if total[index])
    return from_line(Line(low * keep + first * step, step, total.right_shift(first)))


def _with_group(
    beating: list[fmpz_poly], count: int, under: int, over: fmpz_poly, keep: int
) -> list[fmpz_poly]:
    """Add `count` dice to a tally of how many beat a face, dropping tallies of `keep` or more."""
    tallies = [fmpz_poly()] * min(keep, len(beating) + (count if over else 0))
    power = fmpz_poly([1])
    for above in range(min(count + 1, keep) if over else 1):
        if ways := comb(count, above) * under ** (count - above):
            part = power * ways
            for earlier, poly in enumerate(beating[: keep - above]):
                tallies[earlier + above] = tallies[earlier + above] + poly * part
        power *= over
    return tallies


def _far_apart(groups: Groups, keep: int) -> Dist[int]:
    """Faces too far apart for polynomials go face by face."""
    pool = joined([Dice(count, die) for count, die in groups])
    return fold(pool, [Stat(Score(), (Keep(True, keep),))]).map(lambda values: values[0])
