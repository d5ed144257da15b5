from fractions import Fraction
from functools import cache
from math import comb

import pytest
from enumeration import chance, chances, mapped, mean, together, uniform
from hypothesis import given, settings
from hypothesis import strategies as st

from diceodds import arc

RULES = {
    "margin": lambda a, d: max(0, a - d),
    "ratio": lambda a, d: a // d if a > d else 0,
    "2,3,6": lambda a, d: (a - d >= 2) + (a - d >= 3) + (a - d >= 6),
}
pools = st.tuples(
    st.lists(st.sampled_from([4, 6, 8, 10, 12]), min_size=1, max_size=3), st.integers(-5, 2)
)


def written(pool):
    return "".join(f"d{sides}" for sides in pool[0]) + f"{pool[1]:+}"


def rolled(pool):
    """The result, and the primary die."""
    dice, modifier = pool
    rolls = together([uniform(range(1, sides + 1)) for sides in dice])
    return mapped(rolls, lambda roll: (max(1, max(roll) + modifier), roll[dice.index(max(dice))]))


def result(pool):
    return mapped(rolled(pool), lambda both: both[0])


@given(pools, pools, st.sampled_from(list(RULES)), st.integers(0, 12), st.booleans())
def test_one_exchange(attack, defence, rule, unload, below):
    both = together([rolled(attack), result(defence)])
    ends = mapped(both, lambda x: (RULES[rule](x[0][0], x[1]), x[0][1] < unload + (not below)))
    reading = "below" if below else "at-most"
    got = arc(
        written(attack),
        written(defence),
        hits=rule,
        unload=unload,
        unload_rule=reading,
        suppress=2,
        stun=3,
    )
    assert chances(got["hits"]) == mapped(ends, lambda end: end[0])
    assert chances(got["margin"]) == mapped(both, lambda x: x[0][0] - x[1])
    assert got["unload"] == chance(ends, lambda end: end[1])
    assert got["hit-and-unload"] == chance(ends, all)
    for name, least in (("hit", 1), ("suppressed", 2), ("stunned", 3)):
        assert got[name] == chance(ends, lambda end, least=least: end[0] >= least)


@settings(max_examples=15)
@given(pools, st.lists(pools, min_size=2, max_size=3), st.sampled_from(list(RULES)))
def test_an_explosive_is_one_roll_against_all(attack, defences, rule):
    rolls = together([result(attack), *map(result, defences)])
    got = arc(written(attack), [written(one) for one in defences], hits=rule)
    expected = mapped(rolls, lambda r: sum(RULES[rule](r[0], defence) > 0 for defence in r[1:]))
    assert chances(got["defenders-hit"]) == expected
    assert len(got["hit"]) == len(defences)


def test_shots_until_dry_are_negative_binomial():
    shots, p = arc("d12d4:5", "d8d6", reloads=4)["shots"], Fraction(5, 12)
    assert arc("d12d4:5", "d8d6")["shots.mean"] == 1 / p
    for n in (4, 5, 12, 400):
        assert shots.exactly(n) == comb(n - 1, 4) * p**5 * (1 - p) ** (n - 5)


@pytest.mark.parametrize(
    ("turns", "reloads", "pause"),
    [(1, 0, 1), (6, 0, 1), (9, 2, 1), (9, 2, 0), (9, 1, 2), (3, 7, 1)],
)
def test_the_best_mode_against_a_search(turns, reloads, pause):
    modes = [(([10, 4], 0), Fraction(1, 10)), (([12, 4], 0), Fraction(6, 12))]
    defence = result(([8, 6], 0))
    means = [
        mean(mapped(together([result(pool), defence]), lambda x: RULES["margin"](*x)))
        for pool, _ in modes
    ]

    @cache
    def best(left, spare, loaded):
        if left <= 0 or not (loaded or spare):
            return 0
        if not loaded:
            return best(left - pause, spare - 1, True)
        return max(
            hits + p * best(left - 1, spare, False) + (1 - p) * best(left - 1, spare, True)
            for hits, (_, p) in zip(means, modes, strict=True)
        )

    got = arc(["d10d4:1", "d12d4:6"], "d8d6", turns=turns, reloads=reloads, reload_turns=pause)
    assert got["best-hits"] == best(turns, reloads, True)


def test_a_sweep_of_reloads_shows_what_they_change(cli):
    rows = [line.split() for line in cli("arc d12d4:5 vs d8d6 --reloads 1..3").out.splitlines()]
    # A load lasts 12/5 shots on average, and the weapon starts with one.
    shots = {row[0]: row[-1] for row in rows if row and row[0].isdigit()}
    assert shots == {"1": "4.80", "2": "7.20", "3": "9.60"}


def test_the_plan_saves_the_burst_for_the_last_turn(cli):
    rows = [line.split() for line in cli("arc d10d4:1 d12d4:6 vs d8d6 --turns 8").out.splitlines()]
    assert ["1", "d12d4:6"] in rows
    assert ["2", "to", "8", "d10d4:1"] in rows
