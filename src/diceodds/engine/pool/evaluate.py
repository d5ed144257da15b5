"""The odds of what is asked of a pool, by the first method that fits it."""

from collections.abc import Callable, Sequence
from operator import itemgetter

from diceodds.engine.dist.bounded import Bounded, Roll, norm_of_sum, product_if_known, sum_if_known
from diceodds.engine.dist.finite import Finite, Truncation, certain, joint, mix
from diceodds.engine.dist.operations import add, add_all, apply_tests, as_roll, repeat
from diceodds.engine.dist.polynomial import spacing
from diceodds.engine.dist.tails import Tail
from diceodds.engine.numbers.rational import ZERO
from diceodds.engine.pool import counting, expand, exploding, model
from diceodds.engine.pool.keep import kept_total
from diceodds.engine.pool.model import Deck, Dice, Joined, Kept, OneOf, PlainDice, Pool, Rolled
from diceodds.engine.pool.rules import fold_measure, fold_pairs
from diceodds.engine.pool.statistics import TOTAL, Matches, Measure, Score, Statistic, Straight


def evaluate(pool: Pool, measure: Measure) -> Roll:
    """The distribution of a measure of a pool."""
    for method in _EXACT_METHODS:
        if (roll := method(pool, measure)) is not None:
            return roll
    return _bounded([pool], lambda finite: evaluate(finite, measure), total=measure == TOTAL)


def joint_statistics(pool: Pool, statistics: Sequence[Statistic]) -> Roll:
    """The distribution of the tuple of some statistics of a pool."""
    if finite := expand.finite_form(pool):
        return expand.finite_statistics(finite, statistics)
    return _bounded([pool], lambda finite: expand.finite_statistics(finite, statistics))


def beats(first: Pool, second: Pool) -> Roll:
    """Pair two pools high to low: how many pairs the first wins outright."""
    model.require_order(Joined((first, second)))
    if isinstance(first, Rolled) and isinstance(second, Rolled):
        return certain(sum(a > b for a, b in zip(first.faces, second.faces, strict=False)))
    if (mine := expand.finite_form(first)) and (theirs := expand.finite_form(second)):
        both = joint(map(expand.expand_to_known_size, (mine, theirs)))
        return both.then(lambda pair: _pairs_won(*pair))
    return _bounded([first, second], beats)


def _pairs_won(first: Pool, second: Pool) -> Finite[int]:
    if isinstance(first, PlainDice) and isinstance(second, PlainDice):
        return counting.pairs_won(first, second)
    return fold_pairs(first, second)


def _of_each_case(pool: Pool, measure: Measure) -> Roll | None:
    """Dice that are rolled already, or a choice of pools."""
    if isinstance(pool, OneOf):
        return pool.options.then(lambda option: evaluate(option, measure))
    return certain(measure.of(pool.faces)) if isinstance(pool, Rolled) else None


def _sum_of_scores(pool: Pool, score: Measure) -> Roll | None:
    """With no keep or cancel, a total or a count adds up die by die."""
    if not isinstance(score, Score):
        return None
    match pool:
        case Dice(1, die) if score == TOTAL:  # so a lone die may show a label
            return die
        case Dice(count, die):
            return repeat(count, _scored(die, score))
        case model.Exploding(count, first, added):
            further = repeat(expand.further_explosions(added, 1), _scored(added.explode, score))
            exploded = add(_scored(first.explode, score), add(further, _scored(added.stop, score)))
            stopped = _scored(first.stop, score)
            parts = (first.stop_weight, stopped), (first.explode_weight, exploded)
            return repeat(count, mix([(weight, roll) for weight, roll in parts if weight]))
        case Deck(count, cards):
            scores = cards.map(score)
            low, high, step = spacing(scores.weights)
            far_apart = high - low > 64 * len(scores.weights) * step
            return None if far_apart else counting.drawn_total(count, scores)
        case Joined(members):
            return add_all([evaluate(member, score) for member in members])
    return None


def _scored(die: Roll, score: Score) -> Roll:
    if score == TOTAL:
        return die
    scored = apply_tests(die, score, score.tests)
    return scored.reduced() if isinstance(scored, Finite) else scored


def _total_of_kept(pool: Pool, measure: Measure) -> Roll | None:
    """The total of some of a constant number of dice."""
    if measure != TOTAL or not isinstance(pool, Kept):
        return None
    keeps: list[model.Keep] = []
    while isinstance(pool, Kept):
        keeps.insert(0, pool.keep)
        pool = pool.pool
    parts = [part for part in model.walk(pool) if not isinstance(part, Joined | Rolled)]
    groups = [(p.count, p.die) for p in parts if isinstance(p, Dice) and isinstance(p.count, int)]
    if len(groups) < len(parts):
        return None
    skip, take = model.window(keeps, sum(count for count, _ in groups))
    finite = [(count, die) for count, die in groups if isinstance(die, Finite)]
    if len(finite) == len(groups):
        return kept_total(finite, skip, take)
    return exploding.kept_total_of_any(groups, skip, take)


def _set_or_straight(pool: Pool, measure: Measure) -> Roll | None:
    """Sets and straights of dice whose faces are equally likely."""
    if not isinstance(pool, PlainDice) or not pool.count or len({*pool.die.weights.values()}) > 1:
        return None
    sides = len(pool.die.weights)
    if measure == Matches():
        return counting.largest_set(pool.count, sides)
    if measure == Straight() and pool.die.span()[1] - pool.die.span()[0] + 1 == sides:
        return counting.longest_run(pool.count, sides)
    return None


def _by_folding(pool: Pool, measure: Measure) -> Roll | None:
    """Any measure of finite dice."""
    if model.is_fixed(pool):
        return fold_measure(pool, measure)
    finite = expand.finite_form(pool)
    return expand.expand(finite).then(lambda fixed: evaluate(fixed, measure)) if finite else None


def _by_tails(pool: Pool, measure: Measure) -> Roll | None:
    """A measure of exploding dice that, past some point, stays the same or rises evenly."""
    cases = exploding.split_statistics(pool, [Statistic(measure)], 0)
    if cases is None:
        return None
    values = cases.map(itemgetter(0))
    roll = values.then(lambda value: value.roll() if isinstance(value, Tail) else certain(value))
    return roll if roll.exact else None


# The closed forms come before the fold, and the methods for exploding dice after it.
_EXACT_METHODS = (
    _of_each_case,
    _sum_of_scores,
    _total_of_kept,
    _set_or_straight,
    _by_folding,
    exploding.total_dropping_lowest,
    _by_tails,
)


def _bounded(pools: list[Pool], of_finite: Callable[..., Roll], *, total: bool = False) -> Bounded:
    """A result within the first pool's `pool_norm`, such as its `total`, from truncated pools."""

    def truncate(cutoff: int) -> Truncation:
        finite, errors = zip(*(expand.truncate_pool(pool, cutoff) for pool in pools), strict=True)
        exact = total and _is_exact_below(pools[0], cutoff)
        return Truncation(of_finite(*finite).truncate(cutoff).dist, sum(errors, ZERO), exact)

    return Bounded(truncate, lambda power: pool_norm(pools[0], power))


def _is_exact_below(pool: Pool, cutoff: int) -> bool:
    """A total of kept dice is below the cutoff only if each of them is."""
    if isinstance(pool, Dice):
        return pool.finite_count and pool.die.truncate(cutoff).exact_below_cutoff
    is_group = isinstance(pool, Kept | Joined | OneOf)
    return is_group and all(_is_exact_below(child, cutoff) for child in model.children(pool))


def pool_reach(pool: Pool) -> int | None:
    """A bound on a finite pool's number of dice and on the size of any of its faces."""
    finite = model.has_finite_faces(pool) and model.size(pool) is not None
    return pool_norm(pool, 1) if finite else None


def pool_norm(pool: Pool, power: int) -> int | None:
    """A Norm for any of the built-in measures of a pool: no die adds more than its size plus 1."""
    faces: Sequence[Roll]
    match pool:
        case Dice(count, die) | Deck(count, die):
            most, faces = as_roll(count).norm(power), [die]
        case model.Exploding(count, first, added):
            chain = sum_if_known([expand.further_explosions(added, 1).norm(power), 2])
            most = product_if_known(as_roll(count).norm(power), chain)
            faces = [first.stop, first.explode, added.stop, added.explode]
        case _:
            return sum_if_known(pool_norm(part, power) for part in model.children(pool))
    return product_if_known(most, norm_of_sum(*faces, certain(1))(power))
