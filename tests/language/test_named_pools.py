"""Questions of named pools that are hard to ask in stages, against listing every roll."""

from fractions import Fraction

import pytest
from enumeration import chances, mapped, then, uniform
from naive import merged

from diceodds import DiceError, calc


def dice(count, sides):
    return merged([uniform((face,) for face in range(1, sides + 1))] * count)


def of_two(rule, first, second):
    """A rule of two pools, where `second` gives the second pool's chances for each first pool."""
    return then(first, lambda a: mapped(second(a), lambda b: rule(a, b)))


@pytest.mark.parametrize("unused", ["", "def loop() = loop();", "def wild() = d6!;"])
@pytest.mark.parametrize(
    ("text", "rule"),
    [
        (
            "b * count(a, 1) + max(a, count(if 3 then a else b, 1))",
            lambda a, b: sum(b) * a.count(1) + max(sum(a), a.count(1)),
        ),
        (
            "max(count(b, 3) - count(a, 1) - count(b, 1), a - b)",
            lambda a, b: max(b.count(3) - a.count(1) - b.count(1), sum(a) - sum(b)),
        ),
        (
            "if count(a, 1) then count(b, 2 / count(a, 1)) else 4",
            lambda a, b: b.count(2 // a.count(1)) if 1 in a else 4,
        ),
        (
            "if count(a, 2) then highest(b, count(a, 2) - 1) else 9",
            lambda a, b: sum(b[: a.count(2) - 1]) if 2 in a else 9,
        ),
    ],
)
def test_a_question_stays_under_its_guard(unused, text, rule):
    expected = of_two(rule, dice(2, 2), lambda a: dice(2, 3))
    assert chances(calc(f"{unused} a = 2d2; b = 2d3; {text}")) == expected


def test_an_inner_condition_holds_for_each_outer_roll():
    expected = of_two(lambda a, b: b, dice(1, 3), lambda a: uniform(range(a[0] + 1, 5)))
    assert chances(calc("a = d3; (b = d4; b given beats(b, a))")) == expected


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("x = count(pool(b, b), highest(a)); x", lambda a, b: 2 * b.count(a[0])),
        ("size(b) + count(b, count(a, 1))", lambda a, b: len(b) + b.count(a.count(1))),
        ("all(count(a, 1) < b - 3 for face, n in b)", lambda a, b: a.count(1) < sum(b) - 3),
    ],
)
def test_a_pool_that_another_counts_out_can_meet_it_again(text, rule):
    expected = of_two(rule, dice(2, 2), lambda a: dice(sum(a), 3))
    assert chances(calc(f"a = 2d2; b = (a)d3; {text}")) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('p = d{"a", "b", "b"}; count(p, "a") + (p == "a")', {0: "2/3", 2: "1/3"}),
        ('p = d{"a", "b", "b"}; if count(p, "a") then p else "z"', {"a": "1/3", "z": "2/3"}),
        (
            'p = 2d2; count(p, > (if highest(p) > 0 then 1 else "x"))',
            {0: "1/4", 1: "1/2", 2: "1/4"},
        ),
        ("(2d{(a: 1), 0..0}).a", {0: "1/4", 1: "1/2", 2: "1/4"}),
        ("p = 2d2; 0 + (count(p, 2) > 0 and count(p, 2 / count(p, 2)) > 0)", {0: "1/2", 1: "1/2"}),
    ],
)
def test_labels_records_and_guards_in_questions_of_one_pool(text, expected):
    assert chances(calc(text)) == {outcome: Fraction(one) for outcome, one in expected.items()}


def test_a_loop_over_a_pool_that_another_counts_out_lists_no_rolls():
    text = "p = 40d12; q = (count(p, 1) > 0)d12; sum(a * (face == 2) for face, a, b in p, q)"
    assert calc(text).mean() == Fraction(40, 12)


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("p + q", lambda p, q: sum(p + q)),
        ("pool(p, q, p)", lambda p, q: sum(p + q + p)),
        ("p + 3 * count(q, <= 2)", lambda p, q: sum(p) + 3 * sum(x <= 2 for x in q)),
        ("p - q", lambda p, q: sum(p) - sum(q)),
    ],
)
def test_a_total_goes_on_after_the_other_statistics_are_settled(text, rule):
    expected = of_two(
        lambda p, q: max(p + q) * (rule(p, q) + 100) ** 2,
        merged([dice(2, 5), dice(1, 3), dice(1, 2)]),
        lambda p: dice(2, 4),
    )
    pools = f"p = pool(2d5, d3, d2); q = 2d4; r = (top: highest(pool(p, q)), whole: {text})"
    assert chances(calc(f"{pools}; r.top * (r.whole + 100) * (r.whole + 100)")) == expected


def test_the_highest_of_labels_is_refused_when_questions_are_merged():
    with pytest.raises(DiceError, match="labels allow only"):
        calc('p = 3d6; max(if count(p, 1) then "a" else "b", if count(p, 2) then "a" else "b")')


def test_ranges_inside_each_other_are_not_all_written_out():
    text = "count(p, 1)"
    for name in "abceghijklmn":
        text = f"sum({text} for {name} in 1..2)"
    assert calc(f"p = 2d2; {text}").mean() == 2**12


@pytest.mark.parametrize(
    ("count", "number"),
    [
        ("count(a, 1)", lambda a: a.count(1)),
        ("2 * count(a, 3)", lambda a: 2 * a.count(3)),
        ("3 - matches(a)", lambda a: 3 - max(map(a.count, a))),
        ("count(a, count(a, 2))", lambda a: a.count(a.count(2))),
    ],
)
@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("matches(pool(a, b))", lambda a, b: max(map((a + b).count, a + b))),
        ("lowest(pool(a, b), 2)", lambda a, b: sum(sorted(a + b)[:2])),
        ("highest(pool(a, b), 2) + b", lambda a, b: sum(sorted(a + b)[-2:]) + sum(b)),
        ("beats(b, a)", lambda a, b: sum(map(int.__gt__, b, a))),
        ("count(b, highest(a))", lambda a, b: b.count(a[0])),
    ],
)
def test_dice_whose_number_follows_from_another_pool(count, number, text, rule):
    expected = of_two(rule, dice(3, 3), lambda a: dice(number(a), 2))
    assert chances(calc(f"a = 3d3; b = ({count})d2; {text}")) == expected


@pytest.mark.parametrize("counts", [(0, 2, 2, 5), (3, 4)])
def test_a_rule_over_a_rolled_number_of_dice(counts):
    rolls = then(uniform(counts), lambda count: dice(count, 3))
    expected = mapped(rolls, lambda roll: sum(roll.count(face) // 2 * face for face in {*roll}))
    pool = f"(d{{{', '.join(map(str, counts))}}})d3"
    assert chances(calc(f"sum(n / 2 * face for face, n in {pool})")) == expected
