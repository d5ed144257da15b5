"""Several statistics of finite pools together, by the first method that fits them."""

from collections.abc import Callable, Sequence
from functools import partial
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


def _plain_dice(pool: Pool) -> list[PlainDice] | None:
    """The kinds of dice in a pool that has nothing else."""
    parts = model.children(pool) if isinstance(pool, Rolled) else model.parts_of(pool)
    kinds = [part for part in parts if isinstance(part, PlainDice)]
    return kinds if len(kinds) == len(list(parts)) else None


def _scores_of_each_die(pools: Sequence[Pool], statistics: Sequence[Statistic]) -> Joint | None:
    """With no keep the dice are independent, so their scores add up as a record's fields do."""
    # For each pool and each statistic, the scores that it takes of that pool, with their factors.
    sums: list[list[list[tuple[int, Score]]]] = [[[] for _ in statistics] for _ in pools]
    for at, one in enumerate(statistics):
        for factor, term in one.terms if isinstance(one, LinearSum) else ((1, one),):
            if not (isinstance(term, Measured) and isinstance(term.measure, Score)):
                return None
            for part in model.parts_of(term.pools[0]):
                if not isinstance(part, Named):
                    return None
                sums[part.place][at].append((factor, term.measure))
    groups = []
    for pool, scores in zip(pools, sums, strict=True):
        if (kinds := _plain_dice(pool)) is None:
            return None
        groups += [(certain(x.count), x.die.map(partial(_scored, scores), steps=8)) for x in kinds]
    has_records = not all(numeric(values) for _, die in groups for values in die.weights)
    return None if has_records or not groups else records.total(groups)


def _scored(sums: Sequence[Sequence[tuple[int, Score]]], face: Face) -> tuple[int, ...]:
    return tuple([sum([factor * score(face) for factor, score in terms]) for terms in sums])


def _extremes(pools: Sequence[Pool], statistics: Sequence[Statistic]) -> Joint | None:
    """Highest and lowest values together. They are within some limits when every die is."""
    ranks = [rank for one in statistics if (rank := _rank(one))]
    if len(ranks) < len(statistics) or len(pools) > 1:
        return None
    if not (kinds := [kind for kind in _plain_dice(pools[0]) or () if kind.count]):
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
