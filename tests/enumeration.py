"""Plain enumeration with fractions: the oracle that the fast code is held against."""

from collections import defaultdict
from fractions import Fraction


def chances(dist):
    """A Dist as {outcome: Fraction}."""
    total = sum(weight for _, weight in dist.items())
    return {outcome: Fraction(weight, total) for outcome, weight in dist.items()}


def uniform(outcomes):
    outcomes = list(outcomes)
    return gathered((outcome, Fraction(1, len(outcomes))) for outcome in outcomes)


def gathered(pairs):
    found = defaultdict(Fraction)
    for outcome, chance in pairs:
        if chance:
            found[outcome] += chance
    return dict(found)


def sure(outcome):
    return {outcome: Fraction(1)}


def then(first, second):
    return gathered((b, p * q) for a, p in first.items() for b, q in second(a).items())


def mapped(roll, change):
    return gathered((change(outcome), chance) for outcome, chance in roll.items())


def together(rolls):
    """Every way that some independent rolls can fall, as tuples."""
    found = sure(())
    for roll in rolls:
        found = gathered(((*a, b), p * q) for a, p in found.items() for b, q in roll.items())
    return found


def chance(roll, test):
    return sum((p for outcome, p in roll.items() if test(outcome)), Fraction(0))


def mean(roll):
    return sum(outcome * p for outcome, p in roll.items())


D6 = uniform(range(1, 7))
