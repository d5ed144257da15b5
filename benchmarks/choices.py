"""Games with choices, each in the dice language and in icepool.

icepool has no choices of its own, so each solution is a cached recursion over its dice. An option
is a mean and a `Die`, worked out once. Python's `max` and `min` take the first of equals, as we do.
"""

from functools import cache
from itertools import combinations
from operator import itemgetter

from real import Question

YAHTZEE = (
    "def turn(hand, left) = if left == 0 then matches(hand) == {0} else "
    "best(turn(pool(kept, ({0} - size(kept))d6), left - 1) for kept in subsets(hand)); "
    "turn({0}d6, 2)"
)


def option(die):
    return die.mean(), die


def best(options):
    return max(options, key=itemgetter(0))


@cache
def subsets(hand):
    """Of a hand that has its highest dice first: the largest parts first, then the highest."""
    sizes = range(len(hand), -1, -1)
    return tuple(dict.fromkeys(part for size in sizes for part in combinations(hand, size)))


def hands(lib, die, count):
    return die.pool(count).expand(lib.Order.Descending)


def yahtzee(lib, dice):
    rolls = [hands(lib, lib.d6, count) for count in range(dice + 1)]

    @cache
    def turn(hand, left):
        if not left:
            return hand[0] == hand[-1]
        return best(keep(kept, left - 1) for kept in subsets(hand))[1]

    @cache
    def keep(kept, left):
        def after(new):
            return turn(tuple(sorted(kept + new, reverse=True)), left)

        return option(rolls[dice - len(kept)].map(after, star=False))

    return keep((), 2)[1]


def ironsworn(lib):
    @cache
    def reroll(action, count, beaten):
        return option(count @ (lib.d10 < action + 2) + beaten)

    @cache
    def hits(action, kept):
        return reroll(action, 2 - len(kept), sum(face < action + 2 for face in kept))

    @cache
    def new_action(kept):
        return option(lib.d6.map(lambda action: hits(action, kept)[1]))

    def play(action, challenge):
        return best(best((hits(action, kept), new_action(kept))) for kept in subsets(challenge))[1]

    return lib.map(play, lib.d6, hands(lib, lib.d10, 2), star=False)


def threes(lib):
    die = lib.Die([0, 1, 2, 4, 5, 6])

    @cache
    def keep(total, left):
        return option(play(left) + total)

    @cache
    def play(n):
        def choose(hand):
            options = (keep(sum(hand[-k:]), n - k) for k in range(1, n + 1))
            return min(options, key=itemgetter(0))[1]

        return hands(lib, die, n).map(choose, star=False) if n else lib.Die([0])

    return play(5)


CHOICES = {
    "Yahtzee, five alike in three rolls": Question(
        YAHTZEE.format(5), lambda lib: yahtzee(lib, 5), 10
    ),
    "Yahtzee, eight alike in three rolls": Question(
        YAHTZEE.format(8), lambda lib: yahtzee(lib, 8), 10
    ),
    "Ironsworn with the best reroll": Question(
        "def hits(action, kept) = count(pool(kept, (2 - size(kept))d10), < action + 2); "
        "action = d6; challenge = 2d10; "
        "best(best(hits(action, kept), hits(d6, kept)) for kept in subsets(challenge))",
        ironsworn,
        1,
    ),
    "Threes with five dice": Question(
        "def play(n) = if n == 0 then 0 else (p = (n)d{0, 1, 2, 4, 5, 6}; "
        "worst(lowest(p, k) + play(n - k) for k in 1..n)); play(5)",
        threes,
        1,
    ),
}
