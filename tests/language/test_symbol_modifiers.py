"""Modifiers whose bracket holds a label or a record, against odds worked out by hand."""

from fractions import Fraction
from math import comb

import pytest

from diceodds import calc

FACES = '{"hit", "crit", "miss"}'


@pytest.mark.parametrize(
    ("text", "each"),
    [
        (f'3d{FACES}cs("hit")', Fraction(1, 3)),
        (f'3d{FACES}ro("miss")cs("hit")', Fraction(1, 3) + Fraction(1, 9)),
        (f'3d{FACES}ro(=="miss")cs("hit")', Fraction(1, 3) + Fraction(1, 9)),
        (f'3d{FACES}ro(!="hit")cs("hit")', Fraction(1, 3) + Fraction(2, 9)),
        (f'3d{FACES}rr("miss")cs("hit")', Fraction(1, 2)),
        (f'def f(x) = count(3d{FACES}rr(x), "hit"); f("miss")', Fraction(1, 2)),
        # Each chain ends in one hit or one miss, which are equally likely.
        (f'count(3d{FACES}!("crit"), "hit")', Fraction(1, 2)),
        (f'count(3d{FACES}!o("crit"), "hit")', Fraction(1, 3) + Fraction(1, 9)),
        ("(3d{(a: 1), (b: 1), 0}ro((b: 1))).a", Fraction(1, 3) + Fraction(1, 9)),
        ("3d{(a: 1), (b: 1), 0}!((b: 1))cs((a: 1))", Fraction(1, 2)),
    ],
)
def test_three_dice_that_each_hit_with_a_known_chance(text, each):
    odds = calc(text)
    for hits in range(4):
        assert odds.exactly(hits) == comb(3, hits) * each**hits * (1 - each) ** (3 - hits)


def test_the_faces_that_explode_are_counted_too():
    odds = calc(f'count(2d{FACES}!("crit"), "crit")')
    for crits in range(6):  # they can be shared between the two chains in crits + 1 ways
        assert odds.exactly(crits) == (crits + 1) * Fraction(1, 3) ** crits * Fraction(4, 9)


def test_failures_may_be_a_label():
    odds = calc(f'2d{FACES}cs("hit")f("miss")')
    assert [9 * odds.exactly(net) for net in range(-2, 3)] == [1, 2, 3, 2, 1]
