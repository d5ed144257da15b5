"""Exact methods for pools whose dice, or whose number of dice, have no end."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache, reduce
from itertools import product
from math import comb, lcm, prod
from typing import Any, NamedTuple

from diceodds import limits
from diceodds.engine.dist import bounded
from diceodds.engine.dist import operations as algebra
from diceodds.engine.dist.bounded import Bounded, Roll
from diceodds.engine.dist.finite import Finite, certain
from diceodds.engine.dist.infinite import Infinite, geometric
from diceodds.engine.dist.series import SIMPLER
from diceodds.engine.numbers.rational import ONE, Rational
from diceodds.engine.pool.evaluate import measure, window_of
from diceodds.engine.pool.expand import (
    Unending,
    endless_counts,
    endless_dice,
    fold_any,
    unfolded,
    with_count,
)
from diceodds.engine.pool.model import (
    Cancelled,
    Deck,
    Dice,
    Either,
    Keep,
    Kept,
    Known,
    Pool,
    children,
    joined,
    with_dice,
    within,
)
from diceodds.engine.pool.statistics import Matches, Reader, Score, Stat, Straight


class Slope(NamedTuple):
    """The tail of a statistic: `start`, and `slope` more for each point of a roll with no end."""

    start: int
    slope: int
    base: Roll

    def roll(self) -> Roll:
        scaled = self.base if self.slope == 1 else algebra.multiply(self.base, certain(self.slope))
        return algebra.add(scaled, certain(self.start)) if self.start else scaled


Survey = list[tuple[Rational, tuple[Any, ...]]]


def measure_unending(pool: Pool, reader: Reader) -> Roll | None:
    """The exact odds of a statistic, or None if there is no method."""
    if reader == Score():
        if (window := window_of(pool)) and (total := _kept_total(*window)) is not None:
            return total
        if (total := _dropping_stops(pool)) is not None:
            return total
    found = survey(pool, [Stat(reader)], 0)
    if found is None:
        return None
    rolls = [(chance, certain(x) if isinstance(x, int) else x.roll()) for chance, (x,) in found]
    if any(isinstance(roll, Bounded) for _, roll in rolls):
        return None
    return algebra.mix(algebra.whole_weights(rolls))


def _dropping_stops(pool: Pool) -> Roll | None:
    """Dropping the lowest of an exploding pool never touches the dice that exploded."""
    if not (isinstance(pool, Kept) and pool.keep.drop and not pool.keep.high):
        return None
    try:
        parts = children(unfolded(pool.pool))
    except Unending:
        return None
    match parts:
        case (
            Dice(Infinite(), Finite() as go) as extra,
            Dice(int(count), Finite() as stop) as rest,
        ) if count >= pool.keep.number and go.span()[0] >= stop.span()[1]:
            return algebra.add(
                measure(extra, Stat(Score())), measure(rest, Stat(Score(), (pool.keep,)))
            )
    return None


def _kept_total(groups: list[tuple[int, Roll]], skip: int, take: int) -> Roll | None:
    groups = [(count, die) for count, die in groups if count]
    dice = sum(count for count, _ in groups)
    if take in (0, dice):
        return algebra.add_all([algebra.repeat(*group) for group in groups] if take else [])
    if take == 1 and skip in (0, dice - 1):
        best = algebra.maximum if skip == 0 else algebra.minimum
        limits.check_budget(dice**3 * 20, SIMPLER)
        return reduce(best, [die for count, die in groups for _ in range(count)])
    if any(isinstance(die, Bounded) or die.span()[0] is None for _, die in groups):
        return None
    return _by_period([(count, Infinite.of(die)) for count, die in groups], skip, take)  # type: ignore[arg-type]


def _by_period(groups: list[tuple[int, Infinite]], skip: int, take: int) -> Roll | None:
    """Keep some of dice that start afresh each period, as a die does when its top face explodes.

    The dice that get past the first period outrank all the others, and are the same problem
    again. Where all of them do, the problem repeats itself, which is a geometric series.
    """
    low = min(die.origin for _, die in groups)
    period = lcm(*(die.up.bottom.deflation()[1] for _, die in groups))
    tallest = max(die.origin + len(die.up.top) for _, die in groups) - low
    period *= -(-tallest // period)
    stages = [[die for _, die in groups]]
    while len(stages) < 3:  # a reroll or a clamp makes the first period differ from the later ones
        tails = [die.between(low + period, None)[1] for die in stages[-1]]
        afresh = [
            die if tail is None else Infinite.of(tail - period)
            for die, tail in zip(stages[-1], tails, strict=True)
        ]
        if afresh == stages[-1]:
            break
        stages.append(afresh)
    else:
        return None
    heads = [[die.between(None, low + period - 1)[1] for die in stage] for stage in stages]
    again = [[die.at_least(low + period) for die in stage] for stage in stages]
    limits.check_budget(prod((count + 1) ** 2 for count, _ in groups) * period * take * 10, SIMPLER)

    def taken(dice: int) -> int:
        return max(0, min(take, dice - skip))

    @cache
    def total(counts: tuple[int, ...], stage: int) -> Roll:
        if not taken(sum(counts)):
            return certain(0)
        parts: list[tuple[Rational, Roll]] = []
        loop, following = Rational(0), min(stage + 1, len(stages) - 1)
        for past in product(*(range(count + 1) for count in counts)):
            each = zip(counts, past, again[stage], strict=True)
            chance = prod((comb(n, k) * p**k * (1 - p) ** (n - k) for n, k, p in each), start=ONE)
            if (past, following) == (counts, stage):
                loop = chance
            elif chance:
                above, kinds = taken(sum(past)), zip(counts, past, heads[stage], strict=True)
                rest = joined([Dice(n - k, head) for n, k, head in kinds if head is not None])
                keeps = Keep(True, max(0, skip - sum(past)), drop=True), Keep(True, take - above)
                below = algebra.add(measure(rest, Stat(Score(), keeps)), certain(period * above))
                parts.append((chance, algebra.add(total(past, following), below)))
        rounds = algebra.multiply(geometric(loop), certain(period * taken(sum(counts))))
        return algebra.add(algebra.mix(algebra.whole_weights(parts)), rounds)

    return total(tuple(count for count, _ in groups), 0)


def survey(pool: Pool, stats: Sequence[Stat], reach: int) -> Survey | None:
    """Some statistics together, by chance. From about `reach` on, one may be left as a tail."""
    try:
        pool = unfolded(pool)
    except Unending:
        return None
    if isinstance(pool, Either):
        total, found = sum(weight for weight, _ in pool.options), []
        for weight, option in pool.options:
            if (part := survey(option, stats, reach)) is None:
                return None
            found += [(chance * weight / total, values) for chance, values in part]
        return found
    counts, dice = endless_counts(pool), endless_dice(pool)
    if not counts and not dice:
        return _chances(fold_any(pool, stats))
    if any(isinstance(part, Cancelled) for part in within(pool)) or (counts and dice):
        return None
    return _of_endless_dice(pool, stats, reach) if dice else _of_endless_count(pool, stats, reach)


def _chances(dist: Finite[tuple[Any, ...]], share: Rational = ONE) -> Survey:
    return [(share * Rational(w, dist.denominator), values) for values, w in dist.weights.items()]


def _of_endless_dice(pool: Pool, stats: Sequence[Stat], reach: int) -> Survey | None:
    """Faces beyond every target all count alike, and make a total at least as high."""
    scores = [stat.reader for stat in stats if isinstance(stat.reader, Score)]
    if len(scores) < len(stats):
        return None
    reach = max([reach, *(target + 1 for score in scores for target in score.targets)])
    capped = with_dice(pool, lambda d: Dice(d.count, algebra.minimum(d.die, certain(reach))))
    if endless_dice(capped):
        return None
    if Score() in scores and any(_lowest_face(part) < 0 for part in within(capped)):
        return None

    def told(values: tuple[int, ...]) -> tuple[Any, ...]:
        pairs = zip(scores, values, strict=True)
        return tuple(None if score == Score() and x >= reach else x for score, x in pairs)

    high = Slope(0, 1, bounded.beyond(reach))
    found = _chances(fold_any(capped, stats).map(told))
    return [(chance, tuple(high if x is None else x for x in values)) for chance, values in found]


def _lowest_face(pool: Pool) -> int:
    if isinstance(pool, Dice | Deck):
        return (pool.die if isinstance(pool, Dice) else pool.cards).span()[0] or 0
    return min(pool.faces, default=0) if isinstance(pool, Known) else 0


def _of_endless_count(pool: Pool, stats: Sequence[Stat], reach: int) -> Survey | None:
    """Once there are enough equal dice, each further one adds the same to every statistic."""
    (extra, *others), keeps = endless_counts(pool), _keeps_above(pool)
    if others or keeps is None or not isinstance(extra.count, Infinite):
        return None
    if not algebra.is_certain(extra.die):
        return None
    face = extra.die.span()[0] or 0
    slopes = []
    for stat in stats:
        if isinstance(stat.reader, Straight) or not all(k.drop for k in keeps + stat.keeps):
            slopes.append(0)
        elif isinstance(stat.reader, Score | Matches):
            slopes.append(stat.reader(face) if isinstance(stat.reader, Score) else 1)
        else:
            return None
    enough = 1 + sum(keep.number for keep in keeps)
    enough += max(sum(keep.number for keep in stat.keeps) for stat in stats)
    if any(isinstance(stat.reader, Matches) for stat in stats):
        enough += sum(_most_dice(part) for part in within(pool) if part is not extra)
    enough = max([enough, *(reach // abs(slope) for slope in slopes if slope)])
    found: Survey = []
    for count in limits.metered(range(enough), SIMPLER):
        if chance := extra.count.exactly(count):
            found += _chances(fold_any(with_count(pool, extra, count), stats), chance)
    chance, tail = extra.count.between(enough, None)
    assert isinstance(tail, Infinite)
    more = tail - enough
    for share, values in _chances(fold_any(with_count(pool, extra, enough), stats), chance):
        pairs = zip(values, slopes, strict=True)
        found.append((share, tuple(Slope(x, slope, more) if slope else x for x, slope in pairs)))
    return found


def _keeps_above(pool: Pool) -> tuple[Keep, ...] | None:
    """The keeps that an endless number of dice passes through, if it always does."""
    if isinstance(pool, Either):
        return None
    inner = next((child for child in children(pool) if endless_counts(child)), None)
    keeps = () if inner is None else _keeps_above(inner)
    return (*keeps, pool.keep) if keeps is not None and isinstance(pool, Kept) else keeps


def _most_dice(pool: Pool) -> int:
    if isinstance(pool, Dice | Deck):
        return pool.count if isinstance(pool.count, int) else pool.count.span()[1] or 0
    return len(pool.faces) if isinstance(pool, Known) else 0
