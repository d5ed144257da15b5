"""Random functions that call each other, against following the calls to a fixed depth."""

import random
from fractions import Fraction
from functools import cache

import pytest
from enumeration import chance, chances, mapped, sure, then, together, uniform
from naive import lost

from diceodds import Rational, calc

DEPTH = 19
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
STEPS = {
    "n": sure,
    "2 - n": lambda n: sure(2 - n),
    "d3 - 1": lambda n: mapped(D3, lambda face: face - 1),
    "max(0, n - d2)": lambda n: mapped(D2, lambda face: max(0, n - face)),
}
SEEDS = range(60)
# These nest `1 + f()` and `max(d2, f())`, which docs/calc.md says can be too large with no cap.
TOO_LARGE = {47, 49}
# This one adds or subtracts a d2 without end, for which docs/calc.md promises only bounds.
BOUNDED = {22}


def loop(seed, *, capped):
    """A program in which f and g call each other, and its chances as far as DEPTH calls."""
    chooser = random.Random(seed)
    uses = chooser.sample(list(USES), 2)
    plans = {
        name: [
            (chooser.choice(uses), chooser.choice("fg"), chooser.choice(list(STEPS))) for _ in "ab"
        ]
        for name in "fg"
    }
    text = ""
    for name, plan in plans.items():
        first, second = (use.format(f"{callee}({step})") for use, callee, step in plan)
        body = f"if d2 == 1 then n + d2 else if n == 1 then {first} else {second}"
        text += (
            f"def {name}(n) = max(-3, min(6, ({body}))); "
            if capped
            else f"def {name}(n) = {body}; "
        )

    @cache
    def followed(name, n, depth):
        use, callee, step = plans[name][n != 1]
        inner = then(STEPS[step](n), lambda m: followed(callee, m, depth - 1) if depth else {})
        again = mapped(together([inner, D2]), lambda pair: USES[use](*pair))
        roll = then(D2, lambda face: mapped(D2, lambda d: n + d) if face == 1 else again)
        return mapped(roll, lambda result: max(-3, min(6, result))) if capped else roll

    expected = then(D3, lambda face: followed("f", face - 1, DEPTH))
    assert lost(expected) == Fraction(1, 2 ** (DEPTH + 1))
    return text + "f(d3 - 1)", expected


@pytest.mark.parametrize("seed", [seed for seed in SEEDS if seed not in TOO_LARGE])
def test_loops_agree_within_what_the_depth_lost(seed):
    text, expected = loop(seed, capped=False)
    got = calc(text)
    for outcome in range(-1, 5):
        figure = got.at_most(outcome)
        assert isinstance(figure, Rational) or seed in BOUNDED, text
        low, high = next(figure.enclosures())
        least = chance(expected, lambda x, outcome=outcome: x <= outcome)
        assert high >= least and low <= least + lost(expected) and high - low < 0.001, text


@pytest.mark.parametrize("seed", sorted({*SEEDS[:20], *TOO_LARGE, *BOUNDED}))
def test_loops_with_a_cap_are_exact(seed):
    text, expected = loop(seed, capped=True)
    got = chances(calc(text))
    assert got.keys() == expected.keys(), text
    assert all(0 <= got[outcome] - expected[outcome] <= lost(expected) for outcome in got), text
