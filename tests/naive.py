"""What pools and modifiers mean, by listing every roll. Nothing here uses the package.

A pool is a tuple of dice, highest first. An explosion is followed only so far, and then its chance
is simply lost, so the chances that remain are lower bounds and fall short of 1 by the error.
"""

from collections import Counter
from fractions import Fraction
from itertools import groupby
from math import prod

from enumeration import gathered, mapped, sure, then, together

DEPTH = 7


class TooSlow(Exception):
    """There are too many rolls to list."""


def lost(roll):
    """The chance of the rolls that were not followed to their end."""
    return 1 - sum(roll.values(), Fraction(0))


def combined(function, rolls):
    """A function of independent rolls."""
    if prod(map(len, rolls)) > 4000:
        raise TooSlow
    return mapped(together(rolls), lambda values: function(*values))


def ordered(dice):
    return tuple(sorted(dice, reverse=True))


def merged(pools):
    found = sure(())
    for pool in pools:
        found = combined(lambda a, b: ordered(a + b), [found, pool])
    return found


def each_die(roll, change):
    return then(roll, lambda dice: merged([change(face) for face in dice]))


def rerolled_ones(roll, fresh, *, once):
    """A pool whose 1s are replaced by the `fresh` die: once, or until it is not a 1."""
    clear = {face: p for face, p in fresh.items() if once or face != 1}
    again = gathered(((face,), p / sum(clear.values())) for face, p in clear.items())
    return each_die(roll, lambda face: again if face == 1 else sure((face,)))


def exploded(roll, fresh, mark, test, depth=DEPTH):
    """A pool after `!`, `!!` or `!p`, with at most `depth` more rolls for each die."""
    penalty = int(mark == "!p")

    def added(face, depth):
        if not test(face):
            return sure(())
        if not depth:
            return {}
        return then(
            fresh, lambda new: mapped(added(new, depth - 1), lambda rest: (new - penalty, *rest))
        )

    def grown(face):
        if mark == "!!":
            return mapped(added(face, depth), lambda more: (face + sum(more),))
        return mapped(added(face, depth), lambda more: (face, *more))

    return each_die(roll, grown)


def longest_run(dice):
    runs = groupby(enumerate(sorted(set(dice))), key=lambda pair: pair[1] - pair[0])
    return max((len(list(run)) for _, run in runs), default=0)


def largest_set(dice):
    return max(Counter(dice).values(), default=0)


def cancelled(dice, others):
    return ordered((Counter(dice) - Counter(others)).elements())


def pairs_won(dice, others):
    return sum(a > b for a, b in zip(dice, others, strict=False))
