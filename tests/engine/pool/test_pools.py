"""Each fast path for pools against the plain fold, and the fold against enumeration."""

from collections import Counter
from itertools import combinations, product

import pytest
from enumeration import chances, mapped, together, uniform
from hypothesis import given
from hypothesis import strategies as st
from naive import longest_run

from diceodds import die
from diceodds.engine.pool import counting
from diceodds.engine.pool import fold as faces
from diceodds.engine.pool import statistics as stats
from diceodds.engine.pool.expand import fold_any
from diceodds.engine.pool.model import Deck, Dice, Keep, joined
from diceodds.engine.pool.statistics import Matches, Score, Stat, Straight

small = st.dictionaries(st.integers(-1, 5), st.integers(1, 3), min_size=1, max_size=4).map(die)
groups = st.lists(st.tuples(st.integers(0, 2), small), min_size=1, max_size=2)


def pool_and_rolls(kinds):
    rolls = together([chances(one) for count, one in kinds for _ in range(count)])
    return joined([Dice(*kind) for kind in kinds]), mapped(rolls, lambda r: tuple(sorted(r)[::-1]))


def folded(pool, reader):
    return faces.fold(pool, [Stat(reader)]).map(lambda values: values[0])


@given(groups)
def test_the_fold_gives_statistics_jointly(kinds):
    pool, rolls = pool_and_rolls(kinds)
    wanted = [
        Stat(Score(), (Keep(True, 1, drop=True), Keep(True, 2))),
        Stat(Matches()),
        Stat(Straight()),
    ]
    assert chances(fold_any(pool, wanted)) == mapped(
        rolls, lambda r: (sum(r[1:3]), max(Counter(r).values(), default=0), longest_run(r))
    )


@given(groups)
def test_totals_and_counts_together(kinds):
    pool, rolls = pool_and_rolls(kinds)
    wanted = [Stat(Score()), Stat(Score(stats.Test(">=", 3), stats.Test("==", 1)))]
    assert chances(fold_any(pool, wanted)) == mapped(
        rolls, lambda r: (sum(r), sum((x >= 3) - (x == 1) for x in r))
    )


@given(groups, groups)
def test_beats(mine, theirs):
    (first, a), (second, b) = pool_and_rolls(mine), pool_and_rolls(theirs)
    expected = mapped(
        together([a, b]), lambda pair: sum(x > y for x, y in zip(*pair, strict=False))
    )
    assert chances(faces.beats(first, second)) == expected


@pytest.mark.parametrize(("count", "sides"), list(product((1, 2, 5, 9, 14), (1, 2, 3, 6, 11))))
def test_counted_sets_and_straights_match_the_fold(count, sides):
    pool = Dice(count, die(sides))
    assert counting.largest_set(count, sides) == folded(pool, Matches())
    assert counting.longest_run(count, sides) == folded(pool, Straight())


@given(small, st.integers(0, 12))
def test_drawn_totals(cards, count):
    deck = [value for value, copies in cards.items() for _ in range(copies)]
    count = min(count, len(deck))
    expected = uniform(map(sum, combinations(deck, count)))
    assert chances(counting.drawn_total(count, cards)) == expected
    assert chances(folded(Deck(count, cards), Score())) == expected
