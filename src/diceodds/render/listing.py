"""Listing a distribution: what it costs, and the figures that go with the list."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from diceodds import limits
from diceodds.engine import Number, Odds, Rational
from diceodds.errors import NoAnswer
from diceodds.render.numbers import Outcome


def listing_cost(rows: int, bits: int) -> limits.Cost:
    """Writing out chances whose denominators have this many bits. Printing is quadratic."""
    return limits.Cost(rows * (900 + bits // 4 + bits * bits // 400_000), rows * (600 + 3 * bits))


def charge_for_listing(dist: Odds, outcomes: Sequence[Outcome]) -> None:
    """Writing every chance out in full can cost more than finding them."""
    typical = dist.exactly(outcomes[len(outcomes) // 2]) if outcomes else None
    bits = typical.denominator.bit_length() if isinstance(typical, Rational) else 0
    advice = "Ask for one figure with --get, or for the table without --all"
    limits.charge(listing_cost(len(outcomes), bits), advice)


def summaries(dist: Odds, *names: str) -> dict[str, Number | int]:
    """Those of the named figures, such as "mean", that this distribution has."""
    found = {}
    for name in names if dist.numeric else ():
        with suppress(NoAnswer):
            found[name] = getattr(dist, name)()
    return found


def unlisted_tails(dist: Odds, outcomes: Sequence[Outcome]) -> Iterator[tuple[str, int, Number]]:
    """For each tail with no end: the query that covers it, that query's outcome, and its chance."""
    if not (outcomes and dist.numeric):
        return
    low, high = dist.span()
    if low is None and isinstance(first := outcomes[0], int):
        yield "at-most", first - 1, dist.at_most(first - 1)
    if high is None and isinstance(last := outcomes[-1], int):
        yield "at-least", last + 1, dist.at_least(last + 1)
