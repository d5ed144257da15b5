"""Each closed form for pools against the fold, and the fold against enumeration."""

from collections import Counter
from itertools import combinations, product

import pytest
from enumeration import chances, mapped, together, uniform
from hypothesis import given
from hypothesis import strategies as st
from naive import longest_run

from diceodds import engine
from diceodds.engine import TOTAL, Deck, Keep, Matches, Score, Statistic, Straight, die
from diceodds.engine.pool import counting
from diceodds.engine.pool.dealer import Dealer
from diceodds.engine.pool.fold import Rule, fold
from diceodds.engine.pool.keep import kept_total
from diceodds.engine.pool.rules import fold_measure, fold_pairs


def dice_of(faces):
    return st.dictionaries(faces, st.integers(1, 3), min_size=1, max_size=4).map(die)


small = dice_of(st.integers(-1, 5))
groups = st.lists(st.tuples(st.integers(0, 2), small), min_size=1, max_size=2)
far_apart = dice_of(st.sampled_from([-(10**9), 0, 1, 3, 10**6, 10**9]))
any_groups = st.lists(st.tuples(st.integers(0, 2), small | far_apart), min_size=1, max_size=2)


def pool_and_rolls(kinds):
    rolls = together([chances(one) for count, one in kinds for _ in range(count)])
    pool = engine.joined(engine.dice(*kind) for kind in kinds)
    return pool, mapped(rolls, lambda roll: tuple(sorted(roll)[::-1]))


@given(any_groups)
def test_the_fold_gives_statistics_jointly(kinds):
    pool, rolls = pool_and_rolls(kinds)
    middle = Statistic(TOTAL, (Keep(True, 1, drop=True), Keep(True, 2)))
    wanted = [middle, Statistic(Matches()), Statistic(Straight())]
    assert chances(engine.joint_statistics(pool, wanted)) == mapped(
        rolls, lambda r: (sum(r[1:3]), max(Counter(r).values(), default=0), longest_run(r))
    )


@given(groups)
def test_totals_and_counts_together(kinds):
    pool, rolls = pool_and_rolls(kinds)
    wanted = [Statistic(TOTAL), Statistic(Score(engine.Test(">=", 3), engine.Test("==", 1)))]
    assert chances(engine.joint_statistics(pool, wanted)) == mapped(
        rolls, lambda r: (sum(r), sum((x >= 3) - (x == 1) for x in r))
    )


@given(any_groups, st.integers(0, 4), st.integers(0, 4))
def test_any_window_of_mixed_dice(kinds, skip, take):
    _, rolls = pool_and_rolls(kinds)
    size = sum(count for count, _ in kinds)
    skip = min(skip, size)
    take = min(take, size - skip)
    expected = mapped(rolls, lambda roll: sum(roll[skip : skip + take]))
    assert chances(kept_total(kinds, skip, take)) == expected


@given(groups, groups)
def test_beats(mine, theirs):
    (first, a), (second, b) = pool_and_rolls(mine), pool_and_rolls(theirs)
    expected = mapped(
        together([a, b]), lambda pair: sum(x > y for x, y in zip(*pair, strict=False))
    )
    assert chances(engine.beats(first, second)) == expected


@given(st.integers(0, 7), small, st.integers(0, 7), small)
def test_paired_plain_dice_match_the_fold(count, first, other_count, second):
    mine, theirs = engine.dice(count, first), engine.dice(other_count, second)
    assert counting.pairs_won(mine, theirs) == fold_pairs(mine, theirs)


class SharedFaces(Rule):
    """How many faces all three pools show. The state is whether each so far shows this one."""

    start, points = True, range(8)

    def step(self, state, face, pool, count):
        shown = state and count > 0
        return (True, int(shown)) if pool == 2 else (shown, 0)

    def result(self, state, points):
        return points


@pytest.mark.parametrize("dense", [False, True])
@given(st.lists(st.tuples(st.integers(0, 2), small), min_size=3, max_size=3))
def test_a_rule_over_three_pools(dense, kinds):
    pools, rolls = zip(*(pool_and_rolls([kind]) for kind in kinds), strict=True)
    rule = SharedFaces()
    rule.dense = dense
    expected = mapped(together(rolls), lambda three: len(set.intersection(*map(set, three))))
    assert chances(fold([Dealer(pool) for pool in pools], rule)) == expected


@pytest.mark.parametrize(("count", "sides"), list(product((1, 2, 5, 9, 14), (1, 2, 3, 6, 11))))
def test_counted_sets_and_straights_match_the_fold(count, sides):
    pool = engine.dice(count, die(sides))
    assert counting.largest_set(count, sides) == fold_measure(pool, Matches())
    assert counting.longest_run(count, sides) == fold_measure(pool, Straight())


@given(small, st.integers(0, 12))
def test_drawn_totals(cards, count):
    deck = [value for value, copies in cards.items() for _ in range(copies)]
    count = min(count, len(deck))
    expected = uniform(map(sum, combinations(deck, count)))
    assert chances(counting.drawn_total(count, cards)) == expected
    assert chances(fold_measure(Deck(count, cards), TOTAL)) == expected
