from fractions import Fraction

import pytest

from diceodds import DiceError, Rational
from diceodds.inputs.printed import read_printed


@pytest.mark.parametrize(
    ("printed", "inside", "outside"),
    [
        ("42%", ["83/200", "17/40"], ["4149/10000", "4251/10000"]),
        ("42 %", ["5/12"], ["43/100"]),
        ("~42%", ["5/12"], ["43/100"]),
        ("41,7%", ["5/12"], ["21/50"]),
        ("41.70%", ["417/1000"], ["5/12"]),
        (".046", ["5/108"], ["1/20"]),
        ("0,046", ["5/108"], ["1/20"]),
        ("0.50", ["101/200"], ["51/100"]),
        ("13,782/46,656", ["2297/7776"], ["2954/10000"]),
        ("1 in 36", ["1/36"], ["10/361"]),
        ("about 1 in 22", ["5/108"], ["1/21"]),
        ("1 in 21.6", ["5/108"], ["1/22"]),
        ("1 in 1,296", ["1/1296"], ["1/1297"]),
        ("<1%", ["1/101"], ["1/100"]),
        (">99.9 %", ["1"], ["999/1000"]),
        ("12", ["12"], ["1201/100"]),
        ("−0.2", ["-1/5"], ["1/5"]),
        ("2.5e-3", ["1/400"], ["1/380"]),
    ],
)
def test_what_a_printed_figure_can_stand_for(printed, inside, outside):
    agrees = read_printed(printed).agrees
    assert all(agrees(Rational(Fraction(value))) for value in inside)
    assert not any(agrees(Rational(Fraction(value))) for value in outside)


@pytest.mark.parametrize(
    ("printed", "cause"),
    [
        ("1,234", "thousands"),
        ("12-May", "date"),
        ("5/12/2026", "date"),
        ("1/0", "divides"),
        ("", "empty"),
        ("likely", "Cannot read"),
        ("%", "Cannot read"),
    ],
)
def test_unreadable_figures(printed, cause):
    with pytest.raises(DiceError, match=cause):
        read_printed(printed)
