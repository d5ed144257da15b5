"""The rules that the fold runs: several statistics of one pool, and pairing off two pools."""

from collections.abc import Collection, Sequence
from typing import Any

from diceodds.engine.dist.finite import Finite
from diceodds.engine.dist.outcome import Packing, in_order
from diceodds.engine.pool.dealer import SMALLER_POOL, Dealer
from diceodds.engine.pool.fold import Rule, fold
from diceodds.engine.pool.model import Face, Keep, Pool, kept, window
from diceodds.engine.pool.statistics import Measure, Score, SortedRoll, Statistic
from diceodds.limits import Cost, check_budget


def fold_statistics(pool: Pool, statistics: Sequence[Statistic]) -> Finite[tuple[Any, ...]]:
    """The joint distribution of some statistics of a fixed pool."""
    dealer = Dealer(pool)
    if any(statistic.measure == SortedRoll() for statistic in statistics):
        rolls = dealer.most_sorted_rolls()
        check_budget(Cost(60 * rolls, 1000 * rolls), SMALLER_POOL)
    return fold([dealer], _Statistics(statistics, dealer))


def fold_measure(pool: Pool, measure: Measure) -> Finite[Any]:
    """The distribution of one measure of a fixed pool."""
    return fold_statistics(pool, [Statistic(measure)]).map(lambda values: values[0])


def fold_pairs(first: Pool, second: Pool) -> Finite[int]:
    """Two fixed pools of known size, paired high to low: how many pairs the first wins."""
    theirs, mine = Dealer(second), Dealer(first)
    if mine.most_dice > theirs.most_dice:  # dice with no partner win nothing
        mine = Dealer(kept(first, Keep(True, theirs.most_dice)))
    return fold([theirs, mine], _Pairing(mine.most_dice))


def score_packing(scores: Sequence[tuple[Score, int]], faces: Collection[Face]) -> Packing:
    """A packing for the totals of some scores, each over at most so many dice with these faces."""
    return Packing(
        (dice * min([0, *map(score, faces)]), dice * max([0, *map(score, faces)]))
        for score, dice in scores
    )


_MOST_DENSE_BITS = 50_000  # a longer row of weights is mostly zeros, and slower than separate keys
_State = tuple[int, tuple[Any, ...]]


class _Statistics(Rule[_State]):
    """Several statistics of one pool. Its scores are packed into the fold's points.

    The state is how many dice have been seen, where a keep needs to know, and the state of each
    measure that is not a score.
    """

    def __init__(self, statistics: Sequence[Statistic], dealer: Dealer) -> None:
        faces, dice = dealer.faces, dealer.most_dice
        # Each measure, with how many dice of the sorted roll it skips and how many it then takes.
        windows = [(measure, *window(keeps, dice)) for measure, keeps in statistics]
        scores = [(m, skip, take) for m, skip, take in windows if isinstance(m, Score)]
        self._others = [(m, skip, take) for m, skip, take in windows if not isinstance(m, Score)]
        self._is_score = [isinstance(measure, Score) for measure, _ in statistics]
        self._most_seen = max((skip + take for _, skip, take in windows if take < dice), default=0)
        self._packing = packing = score_packing([(score, take) for score, _, take in scores], faces)
        self._worth: dict[Face, list[tuple[int, int, int]]] = {}  # points for a die, by score
        self._needed: dict[Face, int] = {}  # the dice to see before no lower face can matter
        needed = max((skip + take for _, skip, take in self._others), default=0)
        for face in in_order(faces):
            places = zip(scores, packing.places, strict=True)
            worth = [(m(face) * place, skip, take) for (m, skip, take), place in places if m(face)]
            self._worth[face], self._needed[face] = worth, needed
            needed = max([needed, *(skip + take for _, skip, take in worth)])
        self.start = 0, tuple(measure.start for measure, _, _ in self._others)
        self.points = range(packing.least, packing.least + packing.size)
        self.dense = packing.least == 0 and packing.size * dealer.bits <= _MOST_DENSE_BITS
        self.step_cost = 8 + 4 * len(scores) + 8 * len(self._others)

    def step(self, state: _State, face: Face, pool: int, count: int) -> tuple[_State, int]:
        (seen, before), points, after = state, 0, []
        for worth, skip, take in self._worth[face]:
            points += worth * _taken(seen - skip, count, take)
        for (measure, skip, take), own in zip(self._others, before, strict=True):
            after.append(measure.read(own, face, _taken(seen - skip, count, take)))
        return (min(seen + count, self._most_seen), tuple(after)), points

    def is_settled(self, state: _State, face: Face) -> bool:
        return state[0] >= self._needed[face]

    def result(self, state: _State, points: int) -> tuple[Any, ...]:
        scores = iter(self._packing.unpack(points))
        others = (m.result(own) for (m, _, _), own in zip(self._others, state[1], strict=True))
        return tuple([next(scores if is_score else others) for is_score in self._is_score])


def _taken(first: int, count: int, take: int) -> int:
    """How many of `count` places, from `first` on, are among the places 0 to `take` - 1."""
    if first >= 0 and first + count <= take:
        return count
    return max(0, min(first + count, take) - max(first, 0))


class _Pairing(Rule[int]):
    """How many pairs the second pool wins. The state is how many more of its dice have been seen.

    A die wins if its partner has not been seen by the time that it is. The opponent's dice come
    first at each face, so a tie is no win.
    """

    start, dense, step_cost = 0, True, 3

    def __init__(self, pairs: int) -> None:
        self.points = range(pairs + 1)

    def step(self, state: int, face: Face, pool: int, count: int) -> tuple[int, int]:
        if pool == 0:
            return state - count, 0
        return state + count, count if state >= 0 else max(0, state + count)
