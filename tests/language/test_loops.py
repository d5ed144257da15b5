"""Random functions that call each other, against following the calls to a fixed depth."""

import random
from fractions import Fraction
from functools import cache

import pytest
from enumeration import chance, mapped, sure, then, together, uniform
from naive import lost

from diceodds import TooLarge, calc

DEPTH = 14
D2, D3 = uniform((1, 2)), uniform((1, 2, 3))
# What is done with a call's result, and the same with the result r and a fresh d2.
USES = {
    "{}": lambda r, d: r,
    "1 + {}": lambda r, d: 1 + r,
    "{} + d2": lambda r, d: r + d,
    "{} - d2": lambda r, d: r - d,
    "3 - {}": lambda r, d: 3 - r,
    "max(d2, {})": lambda r, d: max(d, r),
    "min(4, {} + d2)": lambda r, d: min(4, r + d),
    "(r = {}; if r > d2 then r / 2 else r + 1)": lambda r, d: r // 2 if r > d else r + 1,
    "({} > 1 or d2 == 1)": lambda r, d: r > 1 or d == 1,
}
ADDING = {"1 + {}", "{} + d2", "{} - d2"}
STEPS = {
    "n": sure,
    "2 - n": lambda n: sure(2 - n),
    "d3 - 1": lambda n: mapped(D3, lambda face: face - 1),
    "max(0, n - d2)": lambda n: mapped(D2, lambda face: max(0, n - face)),
}


@pytest.mark.parametrize("seed", range(60))
def test_loops_agree_within_what_the_depth_lost(seed):
    chooser = random.Random(seed)
    uses = chooser.sample(list(USES), 2)
    plans = {
        name: [
            (chooser.choice(uses), chooser.choice("fg"), chooser.choice(list(STEPS))) for _ in "ab"
        ]
        for name in "fg"
    }
    text = "".join(
        "def {}(n) = if d2 == 1 then n + d2 else if n == 1 then {} else {}; ".format(
            name, *(use.format(f"{callee}({step})") for use, callee, step in plan)
        )
        for name, plan in plans.items()
    )

    @cache
    def followed(name, n, depth):
        use, callee, step = plans[name][n != 1]
        inner = then(STEPS[step](n), lambda m: followed(callee, m, depth - 1) if depth else {})
        again = mapped(together([inner, D2]), lambda pair: USES[use](*pair))
        return then(D2, lambda face: mapped(D2, lambda d: n + d) if face == 1 else again)

    try:
        got = calc(text + "f(d3 - 1)")
    except TooLarge:  # allowed only where a result both grows without end and is not just added to
        assert len(ADDING.intersection(uses)) == 1, text
        return
    expected = then(D3, lambda face: followed("f", face - 1, DEPTH))
    assert lost(expected) == Fraction(1, 2 ** (DEPTH + 1))
    for outcome in range(-1, 5):
        low, high = next(got.at_most(outcome).enclosures())
        least = chance(expected, lambda x, outcome=outcome: x <= outcome)
        assert high >= least and low <= least + lost(expected) and high - low < 0.001, text
