"""The odds of a statistic of a pool, by the fastest exact method that fits it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from diceodds import limits
from diceodds.engine.dist import bounded
from diceodds.engine.dist import operations as algebra
from diceodds.engine.dist.bounded import Bounded, Cut, Roll
from diceodds.engine.dist.finite import Finite, certain
from diceodds.engine.dist.infinite import Infinite
from diceodds.engine.dist.polynomial import shape
from diceodds.engine.pool import counting
from diceodds.engine.pool import fold as faces
from diceodds.engine.pool.expand import Unending, cut_pool, extra_dice, fixed, fold_any, sized
from diceodds.engine.pool.keep import keep_highest, keep_lowest
from diceodds.engine.pool.model import (
    Deck,
    Dice,
    Either,
    Exploding,
    Joined,
    Kept,
    Known,
    Pool,
    children,
    kept,
    size,
    within,
)
from diceodds.engine.pool.statistics import Matches, Reader, Score, Stat, Straight


def measure(pool: Pool, stat: Stat) -> Roll:
    pool, reader = kept(pool, *stat.keeps), stat.reader
    if isinstance(pool, Known):
        return certain(reader.of(pool.faces))
    if isinstance(pool, Either):
        options = limits.metered(pool.options, faces.SMALLER_POOL)
        return algebra.mix([(weight, measure(option, Stat(reader))) for weight, option in options])
    if isinstance(reader, Score) and (total := additive(pool, reader)) is not None:
        return total
    try:
        return fixed(pool).then(lambda one: _of_fixed(one, reader))
    except Unending:
        from diceodds.engine.pool.exploding import measure_unending

        return measure_unending(pool, reader) or _bounded(pool, reader)


def additive(pool: Pool, score: Score) -> Roll | None:
    """A total or a count that adds up part by part, or None where a keep or a cancel binds all."""
    match pool:
        case Dice(count, die):
            return algebra.repeat(count, _scored(die, score))
        case Exploding(count, first, added):
            exploded = algebra.repeat(extra_dice(added, 1), _scored(added.go, score))
            rest = algebra.add(exploded, _scored(added.stop, score))
            parts = [
                (first.stops, _scored(first.stop, score)),
                (first.goes, algebra.add(_scored(first.go, score), rest)),
            ]
            return algebra.repeat(count, algebra.mix([part for part in parts if part[0]]))
        case Deck(count, cards):
            scores = cards.map(score)
            low, high, step = shape(scores.weights)
            close = high - low <= 64 * len(scores.weights) * step
            return counting.drawn_total(count, scores) if close else None
        case Joined(members):
            return algebra.add_all([measure(member, Stat(score)) for member in members])
    return None


def _scored(die: Roll, score: Score) -> Roll:
    if score.success is None:
        return die
    if isinstance(die, Infinite):
        die = die.clamped(min(score.targets) - 1, max(score.targets) + 1)
    elif isinstance(die, Bounded):
        die = algebra.minimum(die, certain(max(score.targets) + 1))
    if isinstance(die, Finite):
        return die.map(score).reduced()
    return bounded.lift(lambda finite: finite.map(score), (die,), lambda _: 1)


def _of_fixed(pool: Pool, reader: Reader) -> Finite[Any]:
    if isinstance(pool, Known):
        return certain(reader.of(pool.faces))
    if reader == Score() and isinstance(pool, Kept) and (total := _kept_total(pool)) is not None:
        return total
    if isinstance(pool, Dice) and isinstance(pool.die, Finite) and isinstance(pool.count, int):
        sides, (low, high) = len(pool.die.weights), pool.die.span()
        if pool.count and len(set(pool.die.weights.values())) == 1:
            if isinstance(reader, Matches):
                return counting.largest_set(pool.count, sides)
            if isinstance(reader, Straight) and high - low + 1 == sides:
                return counting.longest_run(pool.count, sides)
    return faces.fold(pool, [Stat(reader)]).map(lambda values: values[0])


def window_of(pool: Pool) -> tuple[list[tuple[int, Any]], int, int] | None:
    """Keeps of plain dice as the kinds of dice, how many to skip, and how many to take."""
    if isinstance(pool, Kept):
        inner = window_of(pool.pool)
        if inner is None:
            return None
        skip, take = pool.keep.window(inner[2])
        return inner[0], inner[1] + skip, take
    groups = []
    for part in pool.parts if isinstance(pool, Joined) else (pool,):
        for dice in part.as_dice() if isinstance(part, Known) else (part,):
            if not isinstance(dice, Dice) or not isinstance(dice.count, int):
                return None
            groups.append((dice.count, dice.die))
    return groups, 0, size(pool) or 0


def _kept_total(pool: Kept) -> Finite[int] | None:
    if window := window_of(pool):
        groups, skip, take = window
        if skip == 0:
            return keep_highest(groups, take)
        if skip + take == sum(count for count, _ in groups):
            return keep_lowest(groups, take)
    return None


def pool_norm(pool: Pool) -> bounded.Norm:
    """A bound on any statistic of a pool: no die can add more than its size and 1."""

    def bound(power: int) -> int | None:
        if isinstance(pool, Known):
            return sum(abs(face) + 1 for face in pool.faces)
        if isinstance(pool, Deck):
            return pool.count * (max(map(abs, pool.cards.span())) + 1)
        if not isinstance(pool, Dice | Exploding):
            return bounded.known_sum([pool_norm(child)(power) for child in children(pool)])
        count = pool.count if isinstance(pool.count, int) else bounded.norm(pool.count, power)
        if isinstance(pool, Dice):
            dice: Sequence[Roll] = [pool.die]
        else:
            dice = [pool.first.stop, pool.first.go, pool.added.stop, pool.added.go]
            extra = bounded.norm(extra_dice(pool.added, 1), power)
            count = bounded.known_product(count, bounded.known_sum([extra, 2]))
        return bounded.known_product(count, bounded.norm_of_sum([*dice, certain(1)])(power))

    return bound


def _bounded(pool: Pool, reader: Reader) -> Bounded:
    def faithful(reach: int) -> bool:
        """A total of kept dice is below the reach only if each of them is."""
        return reader == Score() and all(
            isinstance(part, Kept | Joined | Either)
            or (
                isinstance(part, Dice)
                and isinstance(part.count, int | Finite)
                and bounded.cut(part.die, reach).faithful
            )
            for part in within(pool)
        )

    def at(reach: int) -> Cut:
        finite, error = cut_pool(pool, reach)
        return Cut(fixed(finite).then(lambda one: _of_fixed(one, reader)), error, faithful(reach))

    return Bounded(at, pool_norm(pool))


def cut_stats(pool: Pool, stats: Sequence[Stat], reach: int) -> Cut:
    """The joint distribution of some statistics of a finite stand-in for a pool."""
    finite, error = cut_pool(pool, reach)
    return Cut(fold_any(finite, stats), error)


def beats(first: Pool, second: Pool) -> Roll:
    """Pair two pools high to low: how many pairs the first wins outright."""
    if isinstance(first, Known) and isinstance(second, Known):
        return certain(sum(a > b for a, b in zip(first.faces, second.faces, strict=False)))

    def finite(mine: Pool, theirs: Pool) -> Finite[int]:
        others = sized(theirs)
        return sized(mine).then(lambda a: others.then(lambda b: faces.beats(a, b)))

    try:
        return finite(first, second)
    except Unending:

        def at(reach: int) -> Cut:
            (mine, error), (theirs, other) = cut_pool(first, reach), cut_pool(second, reach)
            return Cut(finite(mine, theirs), error + other)

        return Bounded(at, pool_norm(first))
