from math import ceil

import pytest
from enumeration import D6, chance, chances, mapped, together
from games.epic.oracle.hits import coin
from hypothesis import given
from hypothesis import strategies as st

from diceodds import epic_action, epic_rally, epic_regroup

marker_counts = st.integers(0, 9)
leader_counts = st.integers(0, 2)
markers_per_unit = st.integers(1, 2)
rolls = st.fixed_dictionaries(
    {"initiative": st.integers(1, 6), "modifiers": st.integers(-2, 2), "reroll": st.booleans()}
)


def passes(harder, initiative, modifiers, reroll):
    tries = together([D6] * (1 + reroll))
    return chance(tries, lambda dice: max(dice) >= initiative + modifiers + harder)


@given(rolls, st.integers(0, 3), st.booleans(), st.booleans())
def test_an_action(roll, markers, retain, aircraft):
    harder = retain + (markers if aircraft else markers > 0)
    report = epic_action(markers=markers, retain=retain, aircraft=aircraft, **roll)
    assert report["pass"] == passes(harder, **roll)


@given(
    rolls,
    marker_counts,
    leader_counts,
    markers_per_unit,
    st.fixed_dictionaries(
        {
            "units": st.integers(1, 6),
            "capacity": st.sampled_from([None, 3]),
            "broken": st.booleans(),
            "enemy_near": st.booleans(),
        }
    ),
)
def test_a_rally(roll, markers, leaders, per_unit, formation):
    strength = formation["units"] * (formation["capacity"] or 1)
    broken = formation["broken"] or markers >= per_unit * strength
    before = strength if broken else markers
    half = 0 if broken and per_unit > 1 else ceil(before / 2)
    after = max(0, before - half - leaders * per_unit)
    rallies = passes(2 * broken + formation["enemy_near"], **roll)
    report = epic_rally(
        markers=markers, leaders=leaders, markers_per_unit=per_unit, **formation, **roll
    )
    assert report["pass"] == rallies
    assert chances(report["markers"]) == mapped(coin(rallies), {True: after, False: before}.get)


@given(marker_counts, leader_counts, markers_per_unit)
def test_a_regroup(markers, leaders, per_unit):
    left = mapped(together([D6, D6]), lambda dice: max(0, markers - max(dice) - leaders * per_unit))
    report = epic_regroup(markers=markers, leaders=leaders, markers_per_unit=per_unit)
    assert chances(report["markers"]) == left


@pytest.mark.parametrize(
    ("line", "word"),
    [
        ("action --initiative 7", "--initiative"),
        ("action --initiative 0", "--initiative"),
        ("rally --initiative 2 --broken", "--units"),
        ("regroup --markers -1", "--markers"),
    ],
)
def test_tests_that_make_no_sense(refused, line, word):
    assert word in refused(f"epic {line}")
