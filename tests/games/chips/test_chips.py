from itertools import combinations, groupby, pairwise, product

import pytest
from enumeration import chance, chances, mapped, uniform

from diceodds import chips


def streaks(order, side=None):
    return [len(list(run)) for own, run in groupby(order) if side in (None, own)]


def figures(draws, nth):
    return {
        "opening": lambda order: len(order) - len(order.lstrip("A")),
        "closing": lambda order: len(order) - len(order.rstrip("A")),
        "run": lambda order: max(streaks(order, "A"), default=0),
        "longest-run": lambda order: max(streaks(order)),
        "switches": lambda order: sum(a != b for a, b in pairwise(order)),
        "drawn": lambda order: order[:draws].count("A"),
        **(
            {"position": lambda order: order.replace("A", "x", nth - 1).index("A") + 1}
            if nth
            else {}
        ),
    }


def alternating(own, enemy, turn):
    left, order = {"A": own, "B": enemy}, ""
    while any(left.values()):
        order += turn * bool(left[turn])
        left[turn] -= bool(left[turn])
        turn = "B" if turn == "A" else "A"
    return order


@pytest.mark.parametrize(("own", "enemy"), list(product((0, 1, 2, 5, 7), (0, 1, 3, 6)))[1:])
def test_every_figure_against_every_order(own, enemy):
    size = own + enemy
    cup = [
        "".join("A" if at in mine else "B" for at in range(size))
        for mine in combinations(range(size), own)
    ]
    ways = {
        "": cup,
        "initiative-": ["A" * own + "B" * enemy, "B" * enemy + "A" * own],
        "alternation-": [alternating(own, enemy, first) for first in "AB"],
    }
    draws, nth = (size + 1) // 2, (own + 1) // 2
    got = chips(own, enemy, draws=draws, nth=nth or None)
    for prefix, orders in ways.items():
        assert got[f"{prefix}first"] == chance(uniform(orders), lambda order: order[0] == "A")
        assert got[f"{prefix}last"] == chance(uniform(orders), lambda order: order[-1] == "A")
        for name, figure in figures(draws, nth).items():
            assert chances(got[prefix + name]) == mapped(uniform(orders), figure), prefix + name


def test_two_chip_units_and_spent_chips_change_the_cup():
    got = chips(5, 4, two_chip=2, enemy_two_chip=1, spent=1, enemy_spent=2)
    assert got["longest-run"] == chips(6, 3)["longest-run"]
