"""Turning any pool into a choice of fixed ones, which can be folded face by face."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from flint import fmpq

from diceodds import limits
from diceodds.engine.dist import bounded
from diceodds.engine.dist import operations as algebra
from diceodds.engine.dist.bounded import Roll
from diceodds.engine.dist.finite import Finite, certain, joint, mix
from diceodds.engine.dist.infinite import Infinite, geometric
from diceodds.engine.numbers.rational import ZERO, Rational
from diceodds.engine.pool.fold import SMALLER_POOL, fold
from diceodds.engine.pool.model import (
    Cancelled,
    Dice,
    Either,
    Exploding,
    Joined,
    Keep,
    Kept,
    Known,
    Pool,
    Throw,
    cancelled,
    children,
    either,
    joined,
    kept,
    rebuilt,
    size,
    with_dice,
    within,
)
from diceodds.engine.pool.statistics import Digits, Listing, Score, Stat
from diceodds.errors import DiceError


class Unending(DiceError):
    """The pool holds dice, or a number of dice, with no end."""

    def __init__(self) -> None:
        super().__init__(
            "Dice with no end cannot be changed one by one after a keep or a cancel. Put the "
            "reroll or the '!' first, as in 4d6ro1!dl1."
        )


def fixed(pool: Pool) -> Finite[Any]:
    """The fixed pools that a pool can be."""
    match pool:
        case Exploding():
            return fixed(unfolded(pool))
        case Dice(count, die):
            if not isinstance(die, Finite) or not isinstance(count, int | Finite):
                raise Unending
            return certain(pool) if isinstance(count, int) else count.map(lambda n: Dice(n, die))
        case Either(options):
            return mix([(weight, fixed(option)) for weight, option in options])
        case Joined(parts):
            return joint([fixed(part) for part in parts]).map(joined)
        case Cancelled(inner, by):
            return fixed(inner).combine(fixed(by), cancelled)
        case Kept(inner, keep):
            return sized(inner if keep.drop else _trimmed(inner, keep)).map(lambda p: kept(p, keep))
    return certain(pool)


def sized(pool: Pool) -> Finite[Any]:
    """As `fixed`, but each pool has a known size: one left open by cancelling is listed."""
    return fixed(pool).then(lambda one: certain(one) if size(one) is not None else rolls_of(one))


def rolls_of(pool: Pool) -> Finite[Known]:
    """Every sorted roll of a fixed pool."""
    return fold(pool, [Stat(Listing())]).map(lambda values: values[0])


def listed(pool: Pool) -> Pool:
    """The pool as a choice of every roll that it can show."""
    return either([(weight, roll) for roll, weight in fixed(pool).then(rolls_of).weights.items()])


def extra_dice(added: Throw, chains: int) -> Roll:
    """How many added dice go on to explode, in this many chains."""
    return algebra.repeat(chains, geometric(Rational(added.goes, added.goes + added.stops)))


def unfolded(pool: Pool) -> Pool:
    """The pool with exploding dice told as those that stop, and a rolled number that do not."""
    if not isinstance(pool, Exploding):
        return rebuilt(pool, unfolded)
    count, first, added = pool.count, pool.first, pool.added
    if isinstance(count, Finite):
        options = count.weights.items()
        return either([(weight, unfolded(Exploding(n, first, added))) for n, weight in options])
    if not isinstance(count, int):
        raise Unending
    if first == added:
        return joined([Dice(count, added.stop), Dice(extra_dice(added, count), added.go)])

    def given(chains: int) -> Pool:
        parts = [Dice(count - chains, first.stop), Dice(chains, first.go), Dice(chains, added.stop)]
        return joined([*parts, Dice(extra_dice(added, chains), added.go)])

    exploded = Finite({0: first.stops, 1: first.goes}).total(count)
    return either([(weight, given(chains)) for chains, weight in exploded.items()])


def _trimmed(pool: Pool, keep: Keep) -> Pool:
    """Under a keep, only the best few of an endless number of dice can matter."""
    if isinstance(pool, Exploding):
        return _trimmed(unfolded(pool), keep)
    if isinstance(pool, Joined | Either):
        return rebuilt(pool, lambda part: _trimmed(part, keep))
    if isinstance(pool, Dice) and isinstance(pool.count, Infinite) and isinstance(pool.die, Finite):
        return _best_few(pool.count, pool.die, keep)
    return pool


def _best_few(count: Infinite, die: Finite[int], keep: Keep) -> Pool:
    """The best few of a rolled number of dice, from the derivatives of that number's series.

    Given dice show the best faces, and all the others worse ones, with the chance
    G^(n)(worse) times p^c / c! for each of those faces, where n is the sum of the counts c.
    """
    series, worse = count.at(0).up, fmpq(1)
    short: dict[tuple[int, ...], fmpq] = {(): fmpq(1)} if keep.number else {}
    chances = dict(short)
    found: list[tuple[Rational, tuple[int, ...]]] = [] if keep.number else [(Rational(1), ())]
    for face in sorted(die.weights, reverse=keep.high):
        limits.charge(30 * len(short) * keep.number, SMALLER_POOL)
        chance = fmpq(die.weights[face], die.denominator)
        worse -= chance
        taylor = series.taylor(worse, max(0, keep.number - 1))
        longer, following = {}, {}
        for dice, factor in short.items():
            filled = chances[dice]
            for shown in range(keep.number - len(dice)):
                more = dice + (face,) * shown
                longer[more], following[more] = factor, factor * taylor[len(more)]
                filled -= following[more]
                factor = factor * chance * (len(more) + 1) / (shown + 1)
            found.append((Rational(filled), dice + (face,) * (keep.number - len(dice))))
        short, chances = longer, following
    found += [(Rational(chance), dice) for dice, chance in chances.items()]
    options = algebra.whole_weights(found)
    return either([(w, Known(tuple(sorted(dice, reverse=True)))) for w, dice in options])


def cut_pool(pool: Pool, reach: int) -> tuple[Pool, Rational]:
    """A finite stand-in for a pool, and a bound on the chance that it differs."""
    if isinstance(pool, Dice | Exploding) and not isinstance(pool.count, int | Finite):
        # Each further die costs far more than a further pip does, and is far less likely.
        count, error, _ = bounded.cut(pool.count, reach // 4)
        shorter = (
            Dice(count, pool.die)
            if isinstance(pool, Dice)
            else Exploding(count, pool.first, pool.added)
        )
        finite, more = cut_pool(shorter, reach)
        return finite, error + more
    if isinstance(pool, Exploding):
        return cut_pool(unfolded(pool), reach)
    if isinstance(pool, Dice):
        die, error, _ = bounded.cut(pool.die, reach)
        return Dice(pool.count, die), error * (
            pool.count if isinstance(pool.count, int) else pool.count.mean()
        )
    cuts = {id(child): cut_pool(child, reach) for child in children(pool)}
    errors = [cuts[id(child)][1] for child in children(pool)]
    error = max(errors) if isinstance(pool, Either) else sum(errors, ZERO)
    return rebuilt(pool, lambda child: cuts[id(child)][0]), error


def endless_dice(pool: Pool) -> list[Dice]:
    """The kinds of dice, in an unfolded pool, whose faces have no end."""
    return [d for d in within(pool) if isinstance(d, Dice) and not isinstance(d.die, Finite)]


def endless_counts(pool: Pool) -> list[Dice]:
    """The kinds of dice, in an unfolded pool, whose number has no end."""
    return [
        d for d in within(pool) if isinstance(d, Dice) and not isinstance(d.count, int | Finite)
    ]


def with_count(pool: Pool, dice: Dice, count: int) -> Pool:
    return with_dice(pool, lambda other: Dice(count, other.die) if other is dice else other)


def fold_any(pool: Pool, stats: Sequence[Stat]) -> Finite[tuple[Any, ...]]:
    """The joint distribution of some statistics of any finite pool."""
    choices = sized(pool) if any(stat.keeps for stat in stats) else fixed(pool)
    return choices.then(lambda one: _fold_one(one, stats))


def _fold_one(pool: Pool, stats: Sequence[Stat]) -> Finite[tuple[Any, ...]]:
    if isinstance(pool, Known):
        return certain(tuple(stat.reader.of(kept(pool, *stat.keeps).faces) for stat in stats))  # type: ignore[union-attr]
    parts = pool.parts if isinstance(pool, Joined) else (pool,)
    scores = [stat.reader for stat in stats if isinstance(stat.reader, Score) and not stat.keeps]
    dice: list[Any] = [(part.count, part.die) for part in parts if isinstance(part, Dice)]
    if len(scores) < len(stats) or len(dice) < len(parts):
        return fold(pool, stats)
    # With no keep, the dice are independent, and their scores simply add.
    faces = {face for _, die in dice for face in die.weights}
    digits = Digits(scores, faces, size(pool) or 0)
    packed = [die.map(lambda face: sum(digits.points(face))).total(count) for count, die in dice]
    return sum(packed, certain(0)).map(digits.read)
