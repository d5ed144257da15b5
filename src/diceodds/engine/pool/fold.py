"""A fold over a fixed pool face by face, highest first, with binomial weights.

The method is that of Liu, "Icepool: Efficient Computation of Dice Pool Probabilities", AIIDE 2022.
A pool is fixed if its counts are numbers, its dice are finite, and each keep knows its size.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from math import comb, inf, prod
from typing import Any

from diceodds import limits
from diceodds.engine.dist.finite import Finite, weighted
from diceodds.engine.dist.polynomial import power_bits
from diceodds.engine.pool.model import Cancelled, Deck, Dice, Joined, Kept, Known, Pool, size
from diceodds.engine.pool.statistics import Digits, Listing, Score, Stat

SMALLER_POOL = "Use a smaller pool, or ask fewer things of one named pool"

Dealt = tuple[int, ...]  # for each kind of dice, how many have shown a face so far
_Tallies = dict[tuple[Dealt, tuple[Any, ...]], dict[int, int]]
Through = Callable[[Dealt], int]


class _Source:
    """One kind of dice, or one deck, as it is dealt out."""

    def __init__(self, pool: Dice | Deck) -> None:
        self.deck = isinstance(pool, Deck)
        faces = pool.cards if isinstance(pool, Deck) else pool.die
        assert isinstance(pool.count, int) and isinstance(faces, Finite)
        self.count, self.weights, self.lower = pool.count, faces.weights, faces.denominator
        self.bits = power_bits(faces.denominator, pool.count)

    def choices(self, face: int, dealt: int) -> list[tuple[int, int]]:
        """How many have been dealt once this face is, and in how many ways."""
        weight, left = self.weights.get(face, 0), self.count - dealt
        if not weight:
            return [(dealt, 1)]
        if self.deck:
            counts = range(max(0, left - self.lower), min(left, weight) + 1)
            return [(dealt + count, comb(weight, count)) for count in counts]
        if not self.lower:
            return [(self.count, weight**left)]
        limits.charge(limits.arithmetic_cost(2 * left, self.bits, kept=left), SMALLER_POOL)
        found, ways = [], 1
        for count in range(left + 1):
            found.append((dealt + count, ways))
            ways = ways * (left - count) * weight // (count + 1)
        return found

    def rest(self, dealt: int) -> int:
        """The ways for all that are left to show lower faces."""
        left = self.count - dealt
        ways: int = comb(self.lower, left) if self.deck else self.lower**left
        return ways


class Dealer:
    """Deals a fixed pool out one face at a time."""

    def __init__(self, pool: Pool) -> None:
        self._sources: list[_Source] = []
        self.through = self._cumulative(pool) if size(pool) is not None else None
        self.shown = self._uncounted(pool) if self.through is None else _difference(self.through)
        self.start: Dealt = (0,) * len(self._sources)
        self.faces = {face for source in self._sources for face in source.weights}
        self.dice = sum(source.count for source in self._sources)
        self.bits = sum(source.bits for source in self._sources)

    def _cumulative(self, pool: Pool) -> Through:
        """How many dice of a pool of known size have shown a face."""
        if isinstance(pool, Dice | Deck):
            index = len(self._sources)
            self._sources.append(_Source(pool))
            return lambda dealt: dealt[index]
        if isinstance(pool, Kept):
            return windowed(self._cumulative(pool.pool), *pool.keep.window(size(pool.pool) or 0))
        assert isinstance(pool, Joined | Known)
        members = pool.parts if isinstance(pool, Joined) else pool.as_dice()
        parts = [self._cumulative(part) for part in members]
        return lambda dealt: sum([part(dealt) for part in parts])

    def _uncounted(self, pool: Pool) -> Callable[[Dealt, Dealt], int]:
        """How many dice show the current face, where cancelling leaves the size open."""
        if size(pool) is not None:
            return _difference(self._cumulative(pool))
        if isinstance(pool, Cancelled):
            mine, theirs = self._uncounted(pool.pool), self._uncounted(pool.by)
            return lambda before, after: max(0, mine(before, after) - theirs(before, after))
        assert isinstance(pool, Joined)
        parts = [self._uncounted(part) for part in pool.parts]
        return lambda before, after: sum([part(before, after) for part in parts])

    def most_rolls(self, kept: int | None) -> int:
        """At most how many sorted rolls there are, if `kept` of the dice are left."""
        apart = prod(_multisets(source.count, len(source.weights)) for source in self._sources)
        return apart if kept is None else min(apart, _multisets(kept, len(self.faces)))

    def turn_to(self, face: int) -> None:
        self._face = face
        for source in self._sources:
            source.lower -= source.weights.get(face, 0)

    def moves(self, before: Dealt) -> list[tuple[Dealt, int]]:
        """Each way that the current face can be dealt, with its weight."""
        moves: list[tuple[Dealt, int]] = [((), 1)]
        for source, dealt in zip(self._sources, before, strict=True):
            choices = source.choices(self._face, dealt)
            limits.charge(2 * len(moves) * len(choices), SMALLER_POOL)
            moves = [((*so_far, n), w * ways) for so_far, w in moves for n, ways in choices]
        return moves

    def rest(self, dealt: Dealt) -> int:
        return prod([source.rest(n) for source, n in zip(self._sources, dealt, strict=True)])


def _multisets(dice: int, faces: int) -> int:
    """The sorted rolls of like dice; where they are beyond counting, just a great many."""
    return comb(dice + faces - 1, min(dice, faces - 1, 64)) if dice else 1


def windowed(through: Through, skip: int, take: int) -> Through:
    return lambda dealt: min(take, max(0, through(dealt) - skip))


def _difference(through: Through) -> Callable[[Dealt, Dealt], int]:
    return lambda before, after: through(after) - through(before)


def _views(dealer: Dealer, count: int, stats: Sequence[Stat]) -> Iterator[tuple[Through, int]]:
    """For each statistic, how many of its dice have been dealt, and how many it has."""
    for stat in stats:
        through, left = dealer.through, count
        assert through is not None
        for keep in stat.keeps:
            skip, left = keep.window(left)
            through = windowed(through, skip, left)
        yield through, left


def fold(pool: Pool, stats: Sequence[Stat]) -> Finite[tuple[Any, ...]]:
    """The joint distribution of some statistics of a fixed pool.

    Totals and counts ride as the digits of one number, so that a face only adds to it. The states
    of the other statistics, and how many dice have been dealt, sort those numbers into tallies.
    """
    dealer, count = Dealer(pool), size(pool)
    views = [] if count is None else list(_views(dealer, count, stats))
    shown = [_difference(through) for through, _ in views] or [dealer.shown] * len(stats)
    faces = sorted(dealer.faces, reverse=True)
    scores = {at: stat.reader for at, stat in enumerate(stats) if isinstance(stat.reader, Score)}
    others = {at: stat.reader for at, stat in enumerate(stats) if at not in scores}
    digits = Digits(list(scores.values()), faces, dealer.dice)
    lowest_scoring = {at: min(filter(score, faces), default=inf) for at, score in scores.items()}
    if Listing() in others.values():
        rolls = dealer.most_rolls(count)
        limits.check_budget(limits.Cost(60 * rolls, 1000 * rolls), SMALLER_POOL)
    start = tuple(reader.start for reader in others.values())
    tallies: _Tallies = {(dealer.start, start): {0: 1}}
    finished: _Tallies = {}
    for done, face in enumerate(faces):
        dealer.turn_to(face)
        # Once no statistic can change, the rest of the dice need no dealing.
        live = [view for at, view in enumerate(views) if lowest_scoring.get(at, -inf) < face]
        moves = {before: dealer.moves(before) for before in {before for before, _ in tallies}}
        updates = sum(
            len(moves[before]) * (2 * len(tally) + 25 + 15 * len(others))
            for (before, _), tally in tallies.items()
        )
        limits.check_budget(updates * (len(faces) - done - 1) // 2, SMALLER_POOL)
        limits.charge(
            limits.arithmetic_cost(updates, dealer.bits, by=dealer.bits // 4, kept=updates // 4),
            SMALLER_POOL,
        )
        points = list(zip([shown[at] for at in scores], digits.points(face), strict=True))
        following: _Tallies = {}
        for (before, state), tally in tallies.items():
            for after, ways in moves[before]:
                added = sum([show(before, after) * worth for show, worth in points])
                new = state and tuple(
                    [
                        reader.read(own, face, shown[at](before, after))
                        for (at, reader), own in zip(others.items(), state, strict=True)
                    ]
                )
                if views and all(through(after) == last for through, last in live):
                    target, ways = finished.setdefault(((), new), {}), ways * dealer.rest(after)
                else:
                    target = following.setdefault((after, new), {})
                for number, weight in tally.items():
                    target[number + added] = target.get(number + added, 0) + weight * ways
        tallies = following
    joint: dict[tuple[Any, ...], int] = {}
    for (_, state), tally in chain(finished.items(), tallies.items()):
        values = {
            at: reader.result(own) for (at, reader), own in zip(others.items(), state, strict=True)
        }
        limits.charge(10 * len(tally), SMALLER_POOL)
        for number, weight in tally.items():
            values.update(zip(scores, digits.read(number), strict=True))
            outcome = tuple([values[at] for at in range(len(stats))])
            joint[outcome] = joint.get(outcome, 0) + weight
    return weighted(joint)


def beats(first: Pool, second: Pool) -> Finite[int]:
    """Pair two fixed pools high to low: how many pairs the first wins outright.

    The sides are dealt in turn, not together, and the weights of each number of wins ride in one
    big integer, a slot each, so that a win is a shift.
    """
    mine, theirs = Dealer(first), Dealer(second)
    assert mine.through is not None and theirs.through is not None
    pairs = min(size(first) or 0, size(second) or 0)
    slot = mine.bits + theirs.bits + (size(first) or 0) // 8 + (size(second) or 0) // 8 + 8
    table: dict[Dealt, dict[Dealt, int]] = {mine.start: {theirs.start: 1}}
    faces = sorted(mine.faces | theirs.faces, reverse=True)
    for done, face in enumerate(faces):
        mine.turn_to(face)
        theirs.turn_to(face)
        my_moves = {before: mine.moves(before) for before in table}
        their_moves = {b: theirs.moves(b) for b in {b for row in table.values() for b in row}}
        reached = {after: theirs.through(after) for m in their_moves.values() for after, _ in m}
        updates = len(table) * sum(map(len, their_moves.values()))
        updates += len(reached) * sum(map(len, my_moves.values()))
        each = 2 + pairs * slot // 2000
        limits.check_budget(updates * each * (len(faces) - done - 1), SMALLER_POOL)
        limits.charge(
            limits.Cost(updates * each, len(table) * len(reached) * pairs * slot // 4), SMALLER_POOL
        )
        following: dict[Dealt, dict[Dealt, int]] = {}
        for before, row in table.items():
            dealt: dict[Dealt, int] = {}
            for their_before, wins in row.items():
                for after, ways in their_moves[their_before]:
                    dealt[after] = dealt.get(after, 0) + wins * ways
            start = mine.through(before)
            entries = [(after, wins, max(start, reached[after])) for after, wins in dealt.items()]
            for after, ways in my_moves[before]:
                target, end = following.setdefault(after, {}), min(pairs, mine.through(after))
                for their_after, wins, blocked in entries:
                    won = wins * ways << slot * (end - blocked) if end > blocked else wins * ways
                    target[their_after] = target.get(their_after, 0) + won
        table = following
    packed = sum(wins for row in table.values() for wins in row.values())
    return Finite({won: packed >> slot * won & (1 << slot) - 1 for won in range(pairs + 1)})
