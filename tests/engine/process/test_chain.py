from fractions import Fraction
from typing import NamedTuple

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from diceodds.engine import NeverEnds, die, solve


class At(NamedTuple):
    place: int


@given(
    st.lists(
        st.lists(st.sampled_from([0, 0, 1, 2, 5]), min_size=7, max_size=7), min_size=5, max_size=5
    )
)
def test_against_a_linear_solve(table):
    rows = [[*row[:6], row[6] + 1] for row in table]  # each state can end
    targets = [*map(At, range(5)), "win", "lose"]
    steps = sympy.Matrix([[sympy.Rational(weight, sum(row)) for weight in row] for row in rows])
    expected = (sympy.eye(5) - steps[:, :5]).LUsolve(steps[:, 5])[0]
    ends = solve(die([At(0)]), lambda at: die(dict(zip(targets, rows[at.place], strict=True))))
    assert ends.exactly("win") == Fraction(expected.p, expected.q)


def test_a_long_gamblers_ruin_needs_no_recursion():
    def step(at):
        ends = {0: "ruin", 3000: "rich"}
        return die([ends.get(after, At(after)) for after in (at.place - 1, at.place + 1)])

    assert solve(die([At(1000)]), step).exactly("rich") == Fraction(1, 3)


def test_a_trap_is_an_error():
    rows = {0: die([At(1), "end"]), 1: die([At(2)]), 2: die([At(1)])}
    with pytest.raises(NeverEnds):
        solve(die([At(0)]), lambda at: rows[at.place])
