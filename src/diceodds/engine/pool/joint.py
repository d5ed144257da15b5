"""Several statistics of finite pools together, by the first method that fits them."""

from collections.abc import Callable, Sequence
from itertools import product
from math import prod
from typing import Any

from diceodds.engine.dist import records
from diceodds.engine.dist.finite import Finite, certain, joint, weighted
from diceodds.engine.dist.outcome import number, numeric
from diceodds.engine.dist.polynomial import power_bits
from diceodds.engine.pool import model
from diceodds.engine.pool.dealer import SMALLER_POOL
from diceodds.engine.pool.expand import expand
from diceodds.engine.pool.fold import fold
from diceodds.engine.pool.model import Face, Keep, Kept, Named, PlainDice, Pool, Rolled
from diceodds.engine.pool.statistics import TOTAL, Extreme, LinearSum, Measured, Score, Statistic
from diceodds.limits import arithmetic_cost, charge

Joint = Finite[tuple[Any, ...]]


def finite_statistics(pools: Sequence[Pool], statistics: Sequence[Statistic]) -> Joint:
    """The joint distribution of some statistics of pools that are in their `finite_form`."""
    if all(map(model.is_fixed, pools)):
        return _fixed_statistics(pools, statistics)
    return joint(map(expand, pools)).then(lambda fixed: _fixed_statistics(fixed, statistics))


def _fixed_statistics(pools: Sequence[Pool], statistics: Sequence[Statistic]) -> Joint:
    for method in (_of_rolled_dice, _scores_of_each_die, _extremes):
        if (found := method(pools, statistics)) is not None:
            return found
    return fold(pools, statistics)


def _of_rolled_dice(pools: Sequence[Pool], statistics: Sequence[Statistic]) -> Joint | None:
    measured = [one for one in statistics if isinstance(one, Measured)]
    if len(measured) < len(statistics) or not all(isinstance(pool, Rolled) for pool in pools):
        return None

    def faces(pool: Pool) -> Sequence[Face]:
        rolled = model.with_named(pool, pools)
        assert isinstance(rolled, Rolled)
        return rolled.faces

    return certain(tuple([measure.of(*map(faces, own)) for measure, own in measured]))


def _plain_dice(pools: Sequence[Pool]) -> list[PlainDice] | None:
    """The kinds of dice in a lone pool that has nothing else, and has some dice."""
    parts = model.parts_of(pools[0]) if len(pools) == 1 else ()
    kinds = [part for part in parts if isinstance(part, PlainDice) and part.count]
    return kinds if kinds and len(kinds) == len(parts) else None


def _scores_of_each_die(pools: Sequence[Pool], statistics: Sequence[Statistic]) -> Joint | None:
    """With no keep the dice are independent, so their scores add up as a record's fields do."""
    sums: list[list[tuple[int, Score]]] = []
    for one in statistics:
        terms = one.terms if isinstance(one, LinearSum) else ((1, one),)
        sums.append([(k, score) for k, term in terms if (score := _score_of_all_dice(term))])
        if len(sums[-1]) < len(terms):
            return None
    if not (kinds := _plain_dice(pools)):
        return None

    def scored(face: Face) -> tuple[int, ...]:
        return tuple([sum([k * score(face) for k, score in terms]) for terms in sums])

    scores = [(certain(kind.count), kind.die.map(scored, steps=4 * len(sums))) for kind in kinds]
    if not all(numeric(record) for _, die in scores for record in die.weights):
        return None  # one of the totals is itself a record
    return records.total(scores)


def _score_of_all_dice(statistic: Statistic) -> Score | None:
    match statistic:
        case Measured(Score() as score, [Named()]):
            return score
    return None


def _extremes(pools: Sequence[Pool], statistics: Sequence[Statistic]) -> Joint | None:
    """Highest and lowest values together. They are within some limits when every die is."""
    ranks = [rank for one in statistics if (rank := _rank(one))]
    if len(ranks) < len(statistics) or not (kinds := _plain_dice(pools)):
        return None
    dice = [
        kind.die.map(lambda face: tuple([k * value(face) for k, value in ranks])) for kind in kinds
    ]
    axes = [
        sorted({point[at] for die in dice for point in die.weights}) for at in range(len(ranks))
    ]
    cells, faces = prod(map(len, axes)), sum(len(die.weights) for die in dice)
    if cells > faces**2:  # too few of the cells could be reached
        return None
    bits = sum(power_bits(kind.die.denominator, kind.count) for kind in kinds)
    charge(
        arithmetic_cost(4 * cells * len(axes) * (len(kinds) + 1), bits, kept=cells), SMALLER_POOL
    )
    points = list(product(*axes))
    within = [1] * cells
    for kind, die in zip(kinds, dice, strict=True):
        one = _along_each_axis([die.weights.get(point, 0) for point in points], axes, 1)
        within = [others * own**kind.count for others, own in zip(within, one, strict=True)]
    exactly = zip(points, _along_each_axis(within, axes, -1), strict=True)
    signs = [sign for sign, _ in ranks]
    return weighted({tuple(map(int.__mul__, signs, x)): weight for x, weight in exactly if weight})


def _rank(statistic: Statistic) -> tuple[int, Callable[[Face], int]] | None:
    """For the highest value of any die, 1 and that value; for the lowest, -1 and that value."""
    match statistic:
        case Measured(Extreme() as extreme, [Named()]):
            return (1 if extreme.highest else -1), extreme.value
        case Measured(measure, [Kept(Named(), Keep(high, 1, False))]) if measure == TOTAL:
            return (1 if high else -1), number
    return None


def _along_each_axis(grid: list[int], axes: Sequence[Sequence[int]], sign: int) -> list[int]:
    """Running sums of a flattened grid in every direction; with the sign -1, their inverse."""
    stride = 1
    for axis in reversed(axes):
        for cell in range(len(grid))[::sign]:
            if cell // stride % len(axis):
                grid[cell] += sign * grid[cell - stride]
        stride *= len(axis)
    return grid
