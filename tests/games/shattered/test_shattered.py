from functools import cache

from enumeration import chance, chances, mapped, sure, then, together, uniform
from hypothesis import given, settings
from hypothesis import strategies as st

from diceodds import calc, shattered

readings = st.fixed_dictionaries(
    {"ones": st.integers(-2, 0), "misses": st.integers(-1, 0), "floor": st.booleans()}
)


@cache
def net(dice, ones, misses, floor):
    scores = {1: ones, 7: 1, 8: 1, 9: 1, 0: 2}
    one, total = mapped(uniform(range(10)), lambda face: scores.get(face, misses)), sure(0)
    for _ in range(dice):
        total = mapped(together([total, one]), sum)
    return mapped(total, lambda x: max(x, 0) if floor else x)


def margin(attack, defence, reading):
    return mapped(
        together([net(attack, **reading), net(defence, **reading)]), lambda x: x[0] - x[1]
    )


@given(st.integers(0, 6), st.integers(0, 4), readings)
def test_a_simple_test(dice, need, reading):
    assert shattered(dice, need=need, **reading)["pass"] == chance(
        net(dice, **reading), lambda x: x >= need
    )


@settings(max_examples=30)
@given(
    st.integers(0, 3),
    st.integers(0, 2),
    st.integers(-2, 2),
    st.integers(0, 2),
    readings,
    st.booleans(),
)
def test_the_margin_carries_into_the_damage_test(
    attack, defence, damage, armour, reading, ties_hit
):
    first = margin(attack, defence, reading)

    def second(won):
        if won < 1 - ties_hit:
            return sure(0)
        return mapped(margin(max(0, damage + won), armour, reading), lambda x: max(x, 0))

    got = shattered(
        attack,
        defence,
        damage=f"3{damage - 3:+}",
        armour=armour,
        ties="hit" if ties_hit else "miss",
        **reading,
    )
    assert chances(got["margin"]) == first
    assert chances(got["damage"]) == then(first, second)
    assert got["wound"] == chance(then(first, second), bool)
    assert (got["win"], got["tie"]) == (chance(first, lambda x: x > 0), first.get(0, 0))


def test_large_pools_are_paired_off_to_the_same_answer():
    die = "d{-2:1, 0:5, 1:3, 2:1}"
    for attack, defence in ((70, 60), (55, 80)):
        assert shattered(attack, defence)["margin"] == calc(f"{attack}{die} - {defence}{die}")


def test_modifiers_and_the_floor_of_no_dice():
    assert shattered("5+2", "3 + 1")["win"] == shattered(7, 4)["win"]
    assert (
        shattered("2-5", 1)["win"]
        == shattered(0, 1)["win"]
        == chance(net(1, -2, 0, False), lambda x: x < 0)
    )


def test_wounds_by_the_players_own_table(refused):
    reading = {"ones": -2, "misses": 0, "floor": False}
    margins = then(
        margin(3, 2, reading), lambda won: margin(2 + won, 2, reading) if won > 0 else sure(0)
    )
    expected = mapped(margins, lambda x: (x >= 1) + 2 * (x >= 3) + (x >= 6))
    for table in ("1,3,3,6", [1, 3, 3, 6]):
        assert chances(shattered(3, 2, damage=2, armour=2, wounds=table)["wounds"]) == expected
    assert "rising margins" in refused("shattered 3 vs 2 --damage 2 --armour 2 --wounds 3,1")
    assert "--damage" in refused("shattered 3 vs 2 --wounds 1,3")
