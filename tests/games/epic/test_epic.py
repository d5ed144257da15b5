from fractions import Fraction

import pytest
from enumeration import D6, chance, chances, mapped, sure, then, together, uniform
from games.epic import oracle
from hypothesis import given, settings
from hypothesis import strategies as st

from diceodds import epic, epic_assault

ABILITIES = {
    "disrupt": "Disrupt",
    "lance": "Lance",
    "sniper": "Sniper",
    "ignore_cover": "Ignore Cover",
}
saves = st.one_of(st.none(), st.integers(3, 6))
hits = st.builds(
    lambda force, abilities: {"force": force, **dict.fromkeys(abilities, True)},
    st.sampled_from([None, None, "MW", "TK"]),
    st.sets(st.sampled_from(list(ABILITIES)), max_size=2),
)
weapons = st.lists(st.tuples(st.integers(1, 2), st.integers(2, 6), hits), min_size=1, max_size=3)
units = st.builds(
    lambda save, reinforced, **rest: {
        "save": save,
        "reinforced": reinforced and bool(save),
        **rest,
    },
    saves,
    st.booleans(),
    invulnerable=st.booleans(),
    thick_rear=st.booleans(),
)


def words(hit):
    return " ".join(name for key, name in ABILITIES.items() if hit.get(key))


def line(shots, value, hit, damage=""):
    values = f"MW{value}+" if hit["force"] else f"AP{value}+/AT{value}+"
    return f"{shots}x {values} {f'TK{damage}' * (hit['force'] == 'TK')} {words(hit)}"


@settings(max_examples=150)
@given(
    weapons,
    units,
    st.integers(1, 3),
    saves,
    st.booleans(),
    st.integers(-1, 3),
    st.integers(0, 2),
    st.booleans(),
    st.one_of(st.none(), hits),
)
def test_a_volley_on_a_formation(
    volley, unit, count, cover_save, crossfire, modifiers, markers, first, barrage
):
    def needed(value, hit):
        return value + modifiers + bool(cover_save and not hit.get("ignore_cover"))

    dice = [(needed(value, hit), hit, None) for shots, value, hit in volley for _ in range(shots)]
    options = {"weapon": [line(*weapon) for weapon in volley]}
    if barrage:
        options["under"] = min(2, count)
        options["weapon"].append(f"2BP {barrage['force'] or ''} {words(barrage)}")
        dice += [(needed(5, barrage), barrage, under) for under in range(options["under"])]
    if any(hit.get("disrupt") for _, hit, _ in dice):
        options["disrupt_saves"] = "first" if first else "last"
    position = {"cover_save": cover_save, "crossfire": crossfire}
    expected = oracle.shoot([unit] * count, dice, markers, disrupt_first=first, **position)
    got = epic(units=count, modifiers=modifiers, markers=markers, **options, **position, **unit)
    assert chances(got["kills"]) == mapped(expected, lambda toll: toll[0])
    assert chances(got["markers"]) == mapped(expected, lambda toll: toll[1])
    assert got["broken"] == chance(expected, lambda toll: toll[1] >= count - toll[0])


@given(weapons, units, st.booleans())
def test_with_no_units_every_unsaved_hit_is_a_kill(volley, unit, crossfire):
    dice = [(value, hit, None) for shots, value, hit in volley for _ in range(shots)]
    expected = oracle.shoot([unit] * len(dice), dice, crossfire=crossfire)
    got = epic(weapon=[line(*weapon) for weapon in volley], crossfire=crossfire, **unit)
    if len({bool(hit["force"]) for _, hit, _ in dice}) == 1:  # else MW could fall on a survivor
        assert chances(got["markers"]) == mapped(expected, lambda toll: toll[1])
    assert got["kills.mean"] == sum(
        oracle.to_hit(n) * oracle.gets_through(unit, hit, crossfire=crossfire) for n, hit, _ in dice
    )


@given(weapons, units, st.integers(1, 4), st.integers(0, 3))
def test_a_war_engine(volley, unit, capacity, shields):
    state = sure((shields, 0))
    for shots, value, hit in sorted(
        volley, key=lambda weapon: [None, "MW", "TK"].index(weapon[2]["force"])
    ):
        through = oracle.coin(oracle.gets_through(unit, hit))

        def point(now, through=through):
            return (
                sure((now[0] - 1, now[1]))
                if now[0]
                else mapped(through, lambda t: (0, min(capacity, now[1] + t)))
            )

        def shot(now, value=value, hit=hit, point=point):
            damage = uniform((1, 2, 3)) if hit["force"] == "TK" else sure(1)

            def points(count):
                return then(points(count - 1), point) if count else sure(now)

            return then(
                then(oracle.coin(oracle.to_hit(value)), lambda lands: damage if lands else sure(0)),
                points,
            )

        for _ in range(shots):
            state = then(state, shot)
    damage = mapped(state, lambda now: now[1])
    got = epic(
        weapon=[line(*weapon, "(D3)") for weapon in volley],
        capacity=capacity,
        shields=shields,
        **unit,
    )
    assert chances(got["damage"]) == damage
    assert got["destroyed"] == damage.get(capacity, 0)
    assert got["critical"] == chance(
        then(damage, lambda n: together([D6] * n)), lambda roll: 6 in roll
    )


sides = st.tuples(st.integers(1, 3), st.integers(2, 6), saves, st.integers(0, 2))


@settings(max_examples=25)
@given(sides, sides, st.integers(-2, 2))
def test_a_whole_assault(ours, theirs, bonus):
    forces = [[{"firefight": hit, "save": save}] * count for count, hit, save, _ in (ours, theirs)]
    expected = oracle.assault(*forces, "firefight", (ours[3], theirs[3]), bonus)
    names = ("s", "_hit", "_save", "_markers")
    options = {
        who + name: value
        for who, side in (("attacker", ours), ("defender", theirs))
        for name, value in zip(names, side, strict=True)
    }
    got = epic_assault(bonus=bonus, **options)
    assert got["win"] == 1 - got["lose"] == chance(expected, lambda end: end[0])
    assert chances(got["attackers-lost"]) == mapped(expected, lambda end: end[1])
    assert chances(got["defenders-lost"]) == mapped(expected, lambda end: end[2])


def test_the_result_roll():
    assert chances(epic_assault(bonus=-1)["margin"]) == mapped(
        oracle.RESULT, lambda margin: margin - 1
    )


@pytest.mark.parametrize(
    ("points", "target", "hit", "markers"),
    [
        (1, "infantry", 1, 1),
        (2, "infantry", 2, 1),
        (2, "vehicle", 1, 1),
        (5, "light", 3, 1),
        (6, "vehicle", 2, 2),
        (10, "infantry", 3, 3),
        (13, "infantry", 3, 4),
        (15, "infantry", 3, 4),
        (16, "infantry", 3, 5),
        (40, "infantry", 3, 5),
    ],
)
def test_the_barrage_table(points, target, hit, markers):
    got = epic(weapon=f"{points}BP", target=target, under=1)
    assert (got["hit"], got["markers"].span()[0]) == (Fraction(hit, 6), markers)


@pytest.mark.parametrize(
    ("typed", "target", "mean_hits"),
    [
        ("4× AP3+/AT5+", "vehicle", Fraction(4, 3)),
        ("2 x ap 5+ / at 6+", "light", Fraction(2, 3)),
        ("(D3+1)x AP4+", "infantry", Fraction(3, 2)),
        ("2 x Missile Launcher 45cm AP5+/AT6+ —", "infantry", Fraction(2, 3)),
        ("Storm Bolters 30 cm 2x AP5+, IC", "infantry", Fraction(2, 3)),
        ("AP4+ Dis\u00adrupt", "infantry", Fraction(1, 2)),
        ("AT4+/AA4+", "vehicle", Fraction(1, 2)),
        ("MW2+, Titan Killer (D3)", "infantry", Fraction(5, 6)),
        ("“2x\u00a0AP4+”", "infantry", 1),
    ],
)
def test_stat_lines(typed, target, mean_hits):
    assert epic(weapon=typed, target=target)["hits.mean"] == mean_hits


def test_actions_side_by_side():
    got = epic(hit=5, action="advance,double,sustained")["hit"]
    assert got == {"advance": Fraction(1, 3), "double": Fraction(1, 6), "sustained": Fraction(1, 2)}


def test_a_weapon_with_no_value_is_left_out_with_a_notice():
    got = epic(weapon=["AT4+", "AP5+"])
    assert got["hits.mean"] == Fraction(1, 3)
    assert "'AT4+' has no value" in got.notices[0]


def test_a_volley_with_nothing_to_fire_gives_no_marker():
    assert epic(weapon="8x AT4+", units=1)["broken"] == 0


def test_marines_need_two_markers_a_unit():
    assert epic(hit=4, shots=0, units=2, markers=2)["broken"] == 1
    assert epic(hit=4, shots=0, units=2, markers=2, markers_per_unit=2)["broken"] == 0
