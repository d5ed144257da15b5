"""Sets, straights and draws that can be counted outright, with no fold over faces."""

from __future__ import annotations

from itertools import pairwise
from math import comb
from typing import Any

from flint import fmpz, fmpz_poly

from diceodds import limits
from diceodds.engine.dist.finite import Finite, from_cumulative, from_line
from diceodds.engine.dist.polynomial import Line, power_bits, shape
from diceodds.engine.pool.fold import SMALLER_POOL


def largest_set(count: int, sides: int) -> Finite[int]:
    """The most dice that match, among `count` with equally likely sides."""
    fewest, bits = -(-count // sides), power_bits(sides, count)
    sums = count * count * ((count // fewest).bit_length() + 1) // 2
    limits.charge(limits.arithmetic_cost(sums, bits, by=count // 4, kept=3 * count), SMALLER_POOL)
    return from_cumulative(
        fewest, [_no_set_above(count, sides, m) for m in range(fewest, count + 1)]
    )


def _no_set_above(count: int, sides: int, most: int) -> int:
    """The rolls in which no face shows more than `most` times.

    One more die keeps a roll good unless its face was already full, and then the other dice are
    a good roll on one face fewer.
    """
    ways_to_fill, ways = [], 1
    for rolled in range(most, count):
        ways_to_fill.append(ways)
        ways = ways * (rolled + 1) // (rolled + 1 - most)
    fewer: list[int] = []
    for filled in range(min(sides, count // (most + 1)), -1, -1):
        faces, dice = sides - filled, count - filled * (most + 1)
        good = [1]
        for _ in range(min(dice, most)):
            good.append(good[-1] * faces)
        ways = good[-1]
        if faces:
            for fill, others in zip(ways_to_fill, fewer, strict=False):
                ways = faces * (ways - fill * others)
                good.append(ways)
        fewer = good + [0] * (dice + 1 - len(good))
    return fewer[count]


def longest_run(count: int, sides: int) -> Finite[int]:
    """The longest run among one or more dice with equally likely, consecutive faces.

    The rolls that show just j given faces are surjections. The sets of j faces with no run above
    r share j out among the gaps that the other faces leave, at most r to each.
    """
    most, bits = min(count, sides), power_bits(sides, count)
    limits.charge(
        limits.arithmetic_cost(most * most * most.bit_length(), bits + sides, by=most), SMALLER_POOL
    )
    onto, differences = [], [faces**count for faces in range(most + 1)]
    while differences:
        onto.append(differences[0])
        differences = [b - a for a, b in pairwise(differences)]
    running = [0] * most
    for shown in range(1, most + 1):
        gaps = sides - shown + 1
        signed = [comb(gaps, over) * (-1) ** over for over in range(min(gaps, shown // 2) + 1)]
        shares = [comb(sides - taken, gaps - 1) for taken in range(shown + 1)]
        for run in range(1, most + 1):
            sets = sum([a * b for a, b in zip(signed, shares[:: run + 1], strict=False)])
            running[run - 1] += sets * onto[shown]
    return from_cumulative(1, running)


def drawn_total(count: int, cards: Finite[int]) -> Finite[int]:
    """The total of `count` cards drawn without replacement; the weights are the copies.

    It is the y^count term of the product of (1 + y x^value)^copies, whose logarithmic derivative
    gives each term from the one before with a shift and a subtraction for each value.
    """
    if 2 * count > cards.denominator:
        everything = sum(value * copies for value, copies in cards.weights.items())
        return everything - drawn_total(cards.denominator - count, cards)
    low, high, step = shape(cards.weights)
    places = [((value - low) // (step or 1), copies) for value, copies in cards.weights.items()]
    length = count * ((high - low) // (step or 1)) + 1
    bits = min(cards.denominator, power_bits(cards.denominator, count))
    limits.charge(
        limits.Cost(
            count * len(places) * (6 + length * (bits + 200) // 4000),
            length * len(places) * (16 + bits // 8),
        ),
        SMALLER_POOL,
    )
    # The polynomials are held as their values at a large power of 2: one fast integer each.
    slot = comb(cards.denominator, count).bit_length() // 8 + 1
    term: Any = fmpz(1)
    without = [fmpz(0)] * len(places)
    for drawn in range(1, count + 1):
        without = [
            (term - rest) << 8 * slot * place
            for (place, _), rest in zip(places, without, strict=True)
        ]
        term = (
            sum(copies * rest for (_, copies), rest in zip(places, without, strict=True)) // drawn
        )
    raw = int(term).to_bytes(slot * length, "little")
    weights = [int.from_bytes(raw[at : at + slot], "little") for at in range(0, len(raw), slot)]
    first = next(index for index, weight in enumerate(weights) if weight)
    return from_line(Line(low * count + first * step, step, fmpz_poly(weights[first:])))
