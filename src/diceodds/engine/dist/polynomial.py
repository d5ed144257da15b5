"""Whole-number weights as FLINT polynomials, so that adding rolls is multiplying."""

from __future__ import annotations

from collections.abc import Mapping
from math import gcd
from typing import NamedTuple

from flint import fmpz, fmpz_poly

from diceodds import limits

FEWER_DICE = "Use fewer dice or dice with fewer sides"


class Line(NamedTuple):
    """The outcome `low + step * i` has the weight `poly[i]`. A lone outcome has the step 0."""

    low: int
    step: int
    poly: fmpz_poly

    @property
    def high(self) -> int:
        return self.low + self.step * self.poly.degree()

    def spaced(self, step: int) -> fmpz_poly:
        """The polynomial on a finer step, which divides this one."""
        return self.poly.inflate(self.step // step) if self.step > step else self.poly

    def weights(self) -> dict[int, int]:
        outcomes = range(self.low, self.high + 1, self.step or 1)
        pairs = zip(outcomes, map(int, self.poly.coeffs()), strict=True)
        return {outcome: weight for outcome, weight in pairs if weight}


def shape(weights: Mapping[int, int]) -> tuple[int, int, int]:
    """The lowest outcome, the highest, and the widest step that reaches them all."""
    low = int(min(weights))
    return low, int(max(weights)), gcd(*[outcome - low for outcome in weights])


def line(weights: Mapping[int, int]) -> Line:
    low, high, step = shape(weights)
    limits.charge(
        limits.Cost((high - low) // (step or 1), 40 * ((high - low) // (step or 1))), FEWER_DICE
    )
    outcomes = range(low, high + 1, step or 1)
    return Line(low, step, fmpz_poly([weights.get(outcome, 0) for outcome in outcomes]))


def product(a: Line, b: Line) -> Line:
    """The weights of the sum of two independent rolls."""
    step = gcd(a.step, b.step)
    terms = (a.high - a.low + b.high - b.low) // (step or 1) + 1
    limits.charge(
        limits.polynomial_cost(terms, a.poly.height_bits() + b.poly.height_bits()), FEWER_DICE
    )
    return Line(a.low + b.low, step, a.spaced(step) * b.spaced(step))


def power_bits(base: int | fmpz, exponent: int) -> int:
    """About how many bits `base ** exponent` has, without working it out."""
    if base.bit_length() > 64:
        return base.bit_length() * exponent
    return ((base**16).bit_length() - 1) * exponent // 16 + 1


def power(die: Line, count: int) -> Line:
    """The weights of the total of `count` rolls."""
    bits = power_bits(die.poly(1), count)
    limits.charge(limits.polynomial_cost(die.poly.degree() * count + 1, bits), FEWER_DICE)
    return Line(die.low * count, die.step, die.poly**count)


def even_power(sides: int, count: int) -> list[int]:
    """The weights of the totals of `count` dice with equally likely, evenly spaced faces.

    The derivative of ((1 - x^s) / (1 - x))^n ties each weight to three earlier ones, and the
    weights are symmetric. That is linear in the size of the answer, and needs no scratch space.
    """
    last = (sides - 1) * count
    half = last // 2
    limits.charge(
        limits.arithmetic_cost(3 * half + 1, power_bits(sides, count), kept=2 * half), FEWER_DICE
    )
    weights = [0] * sides + [1]
    append, weight = weights.append, 1
    near, far = sides * count + sides - 1, last + sides
    for k in range(half):
        weight = ((k + count) * weight + (k - near) * weights[k + 1] + (far - k) * weights[k]) // (
            k + 1
        )
        append(weight)
    rising = weights[sides:]
    return rising + rising[: last - half][::-1]


def even_compound(sides: int, fewest: int, most: int) -> list[int]:
    """The weights of the totals from 0 up, when each count of plain dice is equally likely.

    With f for one die and s for its sides, that is a geometric series in f / s. Its sum has
    f - s below the line, and dividing by that takes only a running sum of the last s weights.
    """
    limits.charge(
        limits.arithmetic_cost(2 * most * sides, power_bits(sides, most), kept=most * sides),
        FEWER_DICE,
    )
    above = [0] * (most + 1) + even_power(sides, most + 1)
    scale = sides ** (most - fewest + 1)
    for total, weight in enumerate(even_power(sides, fewest), fewest):
        above[total] -= scale * weight
    weights, recent = [0] * sides, 0
    for total in range(most * sides + 1):
        weights.append((recent - above[total]) // sides)
        recent += weights[-1] - weights[total]
    return weights[sides:]


def compound(counts: Mapping[int, int], die: Line) -> Line:
    """The weights of the total of a rolled number of dice."""
    most, fewest = max(counts), min(counts)
    step = gcd(die.step, die.low) or 1
    low = min(die.low * most, die.low * fewest)
    terms = (max(die.high * most, die.high * fewest) - low) // step + 1
    poly, size, shift = die.spaced(step), die.poly(1), die.low // step
    bits = power_bits(size, most) + max(counts.values()).bit_length()
    limits.check_budget(limits.Cost(terms * bits // 30, 2 * terms * bits), FEWER_DICE)
    rolled = sorted(counts)
    powers: dict[int, fmpz_poly] = {}

    def part(first: int, last: int) -> tuple[int, fmpz_poly]:
        """The counts in this slice, less the first one's dice: a shift and a polynomial."""
        if first == last:
            return 0, fmpz_poly([counts[rolled[first]] * size ** (most - rolled[first])])
        middle = (first + last) // 2
        (start, few), (other, many) = part(first, middle), part(middle + 1, last)
        gap = rolled[middle + 1] - rolled[first]
        if gap not in powers:
            powers[gap] = poly**gap
        other += gap * shift
        limits.charge(limits.polynomial_cost(len(many) + len(powers[gap]), bits // 2), FEWER_DICE)
        base = min(start, other)
        return base, few.left_shift(start - base) + (many * powers[gap]).left_shift(other - base)

    return Line(low, step, part(0, len(rolled) - 1)[1] * poly**fewest)
