"""Whether a named exploding roll is exact depends on the values that it meets, not on the text."""

from fractions import Fraction

import pytest

from diceodds import Rational, calc


def mean_above(least):
    """The mean of a d6! that counts as 0 unless it is over `least`."""
    below = [
        (6 * sixes + face) * Fraction(1, 6 ** (sixes + 1))
        for sixes in range(least)
        for face in range(1, 6)
        if 6 * sixes + face <= least
    ]
    return Fraction(21, 5) - sum(below)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x = d6!; if x > 100 then x else 0", mean_above(100)),
        ("x = d6!; if x > 10*10 then x else 0", mean_above(100)),
        ("x = d6!; if x - 9 * 9 - 19 > 0 then x else 0", mean_above(100)),
        ("x = d6!; if x / 10 > 10 then x else 0", mean_above(109)),
        ("x = d6!; if x > 9d{9, 9} then x else 0", mean_above(81)),
        ("def most() = 9 * 9 * 9; x = d6!; if x > most() then x else 0", mean_above(729)),
        ("x = d6!; if max(x, 9 * 9) == 9 * 9 then 0 else x", mean_above(81)),
        ("x = -d6!; if x < -9 * 9 then x else 0", -mean_above(81)),
        ("x = d6!; y = d2 * 9 * 9; (x > y) * x", (mean_above(81) + mean_above(162)) / 2),
        ("p = 1d6!; if p > 9 * 9 and count(p, 6) > 0 then p else 0", mean_above(81)),
        ("def f(x, n) = if n then f(d6!, 0) else (x > 9 * 9) * x; f(0, 1)", mean_above(81)),
    ],
)
def test_the_tail_starts_past_whatever_it_is_compared_with(text, expected):
    mean = calc(text).mean()
    assert isinstance(mean, Rational) and mean == expected


def test_a_tail_that_is_used_twice_is_bounded():
    square = calc("x = d2!; x * x").mean()
    assert not isinstance(square, Rational) and f"{square:.9f}" == "17.000000000"
