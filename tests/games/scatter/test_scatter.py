import json
import math
from fractions import Fraction
from itertools import product

import pytest
import sympy
from enumeration import D6, chance, chances, gathered, mapped, together

from diceodds import DiceError, scatter_arrow, scatter_compare, scatter_fast, scatter_friendly

STEPS = 20_000
DIRECTIONS = [
    (math.cos(a), math.sin(a)) for a in (math.pi * (k + 0.5) / STEPS for k in range(STEPS))
]


def integrated(test, skill=0, always=False):
    """The chance of a test on the landing point, by the midpoint rule over half a circle."""
    moved = mapped(together([D6, D6]), lambda roll: max(0, sum(roll) - skill))
    moving = sum(
        p * sum(test(r * x, r * y) for x, y in DIRECTIONS) / STEPS for r, p in moved.items()
    )
    return pytest.approx(moving if always else (2 * moving + test(0, 0)) / 3, abs=1e-4)


def within(radius, offset):
    return lambda x, y: math.hypot(x - offset, y) <= radius + 1e-9


@pytest.mark.parametrize(
    ("skill", "always", "radius", "offset"),
    [(4, False, 2.5, 3), (0, True, 3, 0), (0, False, 6, 2), (3, True, 2, 2), (0, False, 1.5, 20)],
)
def test_the_arrow_against_numerical_integration(skill, always, radius, offset):
    got = scatter_arrow(bs=skill, always=always, radius=radius, offset=offset, edge=offset)
    assert float(got["hit"]) == integrated(within(radius, offset), skill, always)
    assert float(got["off-table"]) == integrated(lambda x, y: x > offset, skill, always)


def landing(reach, always=False):
    steps = [step for step in range(-reach, reach + 1) if step]
    scatter = Fraction(1 if always else 2, 1 if always else 3)
    return gathered(
        [
            ((0, 0), 1 - scatter),
            *((point, scatter / len(steps) ** 2) for point in product(steps, steps)),
        ]
    )


@pytest.mark.parametrize(
    ("reach", "always", "radius", "offset"),
    [(4, False, 5, 0), (3, True, 2.5, 1.5), (1, False, 1, 2), (6, True, 5, 1)],
)
def test_friendly_scatter(reach, always, radius, offset):
    points = landing(reach, always)
    got = scatter_friendly(reach=reach, always=always, radius=radius, offset=offset, edge=offset)
    assert got["hit"] == chance(points, lambda point: within(radius, offset)(*point))
    assert got["off-table"] == chance(points, lambda point: point[0] > offset)
    assert got["distance.at-most.2.5"] == chance(points, lambda point: math.hypot(*point) <= 2.5)
    assert got["distance.exactly.5"] == chance(points, lambda point: math.hypot(*point) == 5)
    mean = sum(sympy.Rational(p) * sympy.sqrt(x * x + y * y) for (x, y), p in points.items())
    assert sympy.sympify(got["distance.mean"]) == mean


def test_fast_blast():
    expected = mapped(D6, lambda roll: sum(far <= roll + 3 for far in (4, 7.5, 9, 12)))
    assert chances(scatter_fast(bs=3, targets="4, 7.5, 9, 12")["choices"]) == expected


@pytest.mark.parametrize("offset", [2, 6.5])
def test_compare(offset):
    got = scatter_compare(radius=2.5, offset=offset, bs=2, reach=3)
    aim, other = within(2.5, 0), within(2.5, offset)
    reached = Fraction(2, 3) * chance(D6, lambda roll: offset <= roll + 2)
    fast = gathered([((0, 0), Fraction(1, 3)), ((offset, 0), reached)])
    for name, test in {
        "hit": aim,
        "neighbour": other,
        "either": lambda x, y: aim(x, y) or other(x, y),
    }.items():
        assert float(got[name]["Scatter die"]) == integrated(test, 2)
        assert got[name]["Friendly, reach 3"] == chance(
            landing(3), lambda point, test=test: test(*point)
        )
        assert got[name]["Fast Blast"] == chance(fast, lambda point, test=test: test(*point))


def test_json_carries_the_closed_form_beside_the_decimal(cli):
    figure = json.loads(cli("scatter arrow --always --distance 8 --edge 5 --format json").out)[
        "figures"
    ][0]
    assert figure["exact"] == "acos(5/8)/pi"
    assert figure["decimal"] == str((sympy.acos(sympy.Rational(5, 8)) / sympy.pi).evalf(20))


def test_a_distance_can_be_compared_with_any_number_and_nothing_else():
    distance = scatter_friendly(reach=1)["distance"]  # 0 one time in three, and else the root of 2
    assert (distance.at_least(-2), distance.at_most(-2), distance.exactly(-1)) == (1, 0, 0)
    assert (distance.at_least(1.4) * 3, distance.at_least(1.5)) == (2, 0)
    assert distance.variance() * 9 == 4
    with pytest.raises(DiceError, match="is a number"):
        distance.at_least("far")
