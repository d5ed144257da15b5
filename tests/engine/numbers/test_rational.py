import math
import operator
import pickle
from fractions import Fraction

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from diceodds import Rational, calc, scatter_arrow

fractions = st.fractions(-50, 50, max_denominator=40)
OPERATORS = ["add", "sub", "mul", "truediv", "floordiv", "mod", "lt", "le", "eq", "ne", "ge", "gt"]


@given(
    fractions,
    st.one_of(fractions, st.integers(-9, 9), st.floats(-9, 9).map(lambda x: round(x, 2))),
    st.sampled_from(OPERATORS),
)
def test_it_behaves_as_a_fraction_does(a, b, name):
    apply = getattr(operator, name)
    if b:
        assert apply(Rational(a), b) == pytest.approx(apply(a, b), rel=0, abs=0)
    if a:
        assert apply(b, Rational(a)) == pytest.approx(apply(b, a), rel=0, abs=0)


@given(fractions)
def test_conversions(a):
    for convert in (float, int, str, hash, bool, abs, round, math.floor, math.ceil, Fraction):
        assert convert(Rational(a)) == convert(a)
    assert round(Rational(a), 1) == round(a, 1)
    assert pickle.loads(pickle.dumps(Rational(a))) == a
    assert sympy.sympify(Rational(a)) == sympy.Rational(a.numerator, a.denominator)


@pytest.mark.parametrize(
    ("value", "spec", "text"),
    [
        (Rational(665, 1152), ".2%", "57.73%"),
        (Rational(1, 3), ".25f", "0.3333333333333333333333333"),
        (Rational(1, 3), ">8.3f", "   0.333"),
        (Rational(1, 3), "f", "0.333333"),
        (Rational(1, 3), ">5", "  1/3"),
        (Rational(1, 8), ".2f", "0.12"),
        (Rational(10**30 + 8, 8 * 10**30), ".2f", "0.13"),
        (Rational(1, 10**500), ".1e", "1.0e-500"),
    ],
)
def test_formats_round_the_exact_value(value, spec, text):
    assert format(value, spec) == text


def test_closed_forms_and_bounds_are_numbers_too():
    half_circle = scatter_arrow(always=True, distance=4, radius=4, offset=5)["hit"]
    expected = math.acos(25 / 40) / math.pi
    assert float(half_circle) == pytest.approx(expected, rel=1e-14)
    assert half_circle < 0.5 and Rational(1, 4) < half_circle
    assert f"{1 - half_circle:.2%}" == f"{1 - expected:.2%}"
    bounded = calc("d6! * d6!").mean()
    assert 17.63 < bounded < 17.65
    assert f"{bounded * 2:.3f}" == "35.280"
