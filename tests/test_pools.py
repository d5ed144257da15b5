"""The library's pools, its fold and its records, against listing every roll."""

import pickle
from collections import Counter, namedtuple
from fractions import Fraction
from itertools import combinations

import pytest
from enumeration import chances, mapped, together, uniform

from diceodds import DiceError, Pool, TooLarge, calc, die, fold

D4, D6 = die(4), die(6)


def rolls(*sides):
    return together([uniform(range(1, count + 1)) for count in sides])


def pairs(found, face, n):
    return found + n // 2


def test_a_rule_over_mixed_dice():
    expected = mapped(rolls(4, 4, 6, 6), lambda roll: sum(n // 2 for n in Counter(roll).values()))
    assert chances(fold(pairs, 0, Pool(D4, 2) + Pool(D6, 2))) == expected


def test_a_rule_sees_only_the_faces_shown_from_the_highest_down():
    got = fold(lambda seen, face, n: (*seen, face), (), Pool(D4, 3))
    assert chances(got) == mapped(rolls(4, 4, 4), lambda roll: tuple(sorted({*roll})[::-1]))


def test_each_use_of_a_pool_is_a_roll_of_its_own():
    pool = Pool(D4, 2)
    got = fold(lambda left, face, a, b: left + max(0, a - b), 0, pool, pool)
    left = mapped(rolls(4, 4, 4, 4), lambda roll: (Counter(roll[:2]) - Counter(roll[2:])).total())
    assert chances(got) == left


def test_a_hand_of_cards():
    deck = ["ace"] * 3 + ["king"] * 2 + [("ten", "red")]
    expected = uniform(max(Counter(hand).values()) for hand in combinations(deck, 3))
    for cards in (deck, Counter(deck)):
        assert chances(fold(lambda most, _, n: max(most, n), 0, Pool.draw(3, cards))) == expected


def test_kept_dice_and_a_rolled_count():
    got = fold(lambda total, face, n: total + face * n, 0, Pool(D4, die([1, 3])).keep(lowest=2))
    one, three = (mapped(rolls(*[4] * n), lambda roll: sum(sorted(roll)[:2])) for n in (1, 3))
    assert chances(got) == {x: (one.get(x, 0) + three.get(x, 0)) / 2 for x in one | three}


def test_exploding_dice_get_bounds_and_no_mean():
    got = fold(pairs, 0, Pool(D4.explode(), 2))
    alike = Fraction(3, 16) / (1 - Fraction(1, 16))  # both stop on one face, after as many fours
    for copy in (got, pickle.loads(pickle.dumps(got))):
        assert all(low <= alike <= high for low, high in copy.exactly(1).enclosures())
    with pytest.raises(DiceError, match="No bound on the mean"):
        got.mean()


def test_dice_whose_faces_are_records_add_field_by_field():
    faces = [(1, 0), (1, 1), (0, -2)]
    one = uniform(faces)
    expected = mapped(
        together([one] * 3), lambda r: tuple(2 * a + b - c for a, b, c in zip(*r, strict=True))
    )
    assert chances(2 * die(faces) + die(faces) - die(faces)) == expected
    total = mapped(together([one] * 3), lambda r: tuple(map(sum, zip(*r, strict=True))))
    assert chances(die(faces).total(3)) == total
    assert chances(sum([die(faces)] * 3)) == total


def test_named_records_keep_their_names():
    Face = namedtuple("Face", "hits surges")
    total = die([Face(1, 0), Face(1, 1)]).total(2)
    assert total.chance(lambda face: face.surges == face.hits) == Fraction(1, 4)
    again = pickle.loads(pickle.dumps(calc("(index: d2, b: 1)") * 2))
    assert [(x.index, x.b) for x in again.outcomes()] == [(2, 2), (4, 2)]


def test_a_joint_result_is_compared_field_by_field():
    joint = calc("a = d4; (low: a, high: a + d2)")
    listed = mapped(rolls(4, 2), lambda roll: (roll[0], sum(roll)))
    assert joint.at_least((1, 5)) == sum(p for (_, high), p in listed.items() if high >= 5)
    assert joint.at_most((3, 3)) == sum(p for (_, high), p in listed.items() if high <= 3)
    assert chances(joint + (1, 0) - (0, 2)) == mapped(listed, lambda x: (x[0] + 1, x[1] - 2))  # noqa: RUF005
    assert repr(joint.outcomes()[0]) == "(low=1, high=2)"


def test_a_field_that_a_loop_adds_up_is_exact():
    text = "def f() = if d6 == 6 then (hits: 1, sixes: 1) + f() else (hits: d2 - 1); f().hits"
    assert calc(text).mean() == Fraction(1, 5) + Fraction(1, 2)


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        (lambda: Pool(5, D6), r"Pool\(die\(6\), 5\)"),
        (lambda: Pool(D6, -1), "from 0 up"),
        (lambda: Pool.draw(3, [1, 2]), "draw 0 to 2"),
        (lambda: Pool.draw(3, 52), "A deck is"),
        (lambda: Pool(D6, 3).keep(), "highest=3"),
        (lambda: Pool(die(["a", "b"]), 3).keep(highest=1), "label"),
        (lambda: fold(pairs, 0, D6), "one pool or more"),
        (lambda: fold(pairs, 0), "one pool or more"),
        (lambda: fold(lambda *_: [], 0, Pool(D6)), "not hashable"),
        (lambda: fold(lambda *_: 0.5, 0, Pool(D6)), "not floats"),
        (lambda: die([(1, 0)]) + die([(1, 0, 0)]), "same fields"),
        (lambda: calc("(a: d2, b: 0)") + calc("(b: d2, a: 0)"), "same fields"),
        (lambda: fold(lambda *_: D6, 0, Pool(D6)), "not a roll"),
        (lambda: calc("(a: d2, b: d2)").median(), "no order"),
        (lambda: calc("(a: d2, b: d2)").at_least(1), "for each field"),
        (lambda: die([(1, 0)]) + 1, "adds a number to a record"),
        (lambda: die([(1, "a")]).total(2), "label"),
    ],
)
def test_mistakes(wrong, message):
    with pytest.raises(DiceError, match=message):
        wrong()


def test_a_rule_that_keeps_every_roll_apart_is_refused():
    with pytest.raises(TooLarge):
        fold(lambda seen, face, n: (seen, face, n), (), Pool(die(20), 200))
