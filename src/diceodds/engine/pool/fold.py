"""The odds of any rule on fixed pools, by one pass down the faces.

The method is that of Liu, "Icepool: Efficient Computation of Dice Pool Probabilities", AIIDE 2022.
After each face, a table has the weight of each combination of dice dealt and state of the rule.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cache, partial
from itertools import accumulate
from math import prod
from operator import mul
from typing import Any, Generic, TypeVar

from diceodds.engine.dist.finite import Finite, weighted
from diceodds.engine.dist.outcome import in_order
from diceodds.engine.dist.polynomial import coefficients
from diceodds.engine.pool.dealer import SMALLER_POOL, Dealer
from diceodds.engine.pool.model import Face
from diceodds.limits import Cost, arithmetic_cost, charge, check_budget

S = TypeVar("S", bound=Hashable)


class Rule(Generic[S]):
    """A function of some pools that sees one face at a time, and at each face one pool at a time.

    It keeps a state, which should be small, and may score points, which the fold adds up for it.
    """

    start: S
    points: range = range(1)  # every total of points that it can pass through
    dense = False  # whether no step scores less than 0, and `points` is short
    step_cost = 5

    def step(self, state: S, face: Face, pool: int, count: int) -> tuple[S, int]:
        """The new state and the points scored, when `count` dice of a pool show this face."""
        raise NotImplementedError

    def is_settled(self, state: S, face: Face) -> bool:
        """Whether no face below this one can change the result."""
        return False

    def result(self, state: S, points: int) -> Hashable:
        return points


def fold(dealers: Sequence[Dealer], rule: Rule[Any]) -> Finite[Any]:
    """The distribution of a rule's result on the dealers' pools."""
    table = _Table(dealers, rule)
    faces = in_order(set().union(*(dealer.faces for dealer in dealers)))
    while faces and table.weights:
        face = faces.pop()
        for pool in range(len(dealers)):
            table.deal(pool, face, turns_left=len(faces) * len(dealers))
        table.take_out(partial(rule.is_settled, face=face))
    return table.results()


class _Table(Generic[S]):
    """Weights by the dice dealt from each pool, the points so far and the rule's state.

    Those are the digits of one integer key, lowest first, so that a move is an addition. Dense
    points are not in the key: a value then holds a weight for each total, `slot` bytes apart, so
    that scoring is a shift.
    """

    def __init__(self, dealers: Sequence[Dealer], rule: Rule[S]) -> None:
        self.dealers, self.rule = dealers, rule
        self.bits = sum(dealer.bits for dealer in dealers)
        self.slot = self.bits // 8 + 1
        widths = [*(dealer.states for dealer in dealers), 1 if rule.dense else len(rule.points)]
        *self.places, self.points_place, self.state_place = accumulate(widths, mul, initial=1)
        self.states = [rule.start]  # a key holds a state's place in this list
        self.weights = {-rule.points.start * self.points_place: 1}
        self.ends: dict[tuple[S, int], int] = defaultdict(int)  # by state and the key's points

    def deal(self, pool: int, face: Face, turns_left: int) -> None:
        """Give this face to each possible number of one pool's dice."""
        dealer, place = self.dealers[pool], self.places[pool]
        dealer.turn_to(face)
        entries: dict[int, list[int]] = defaultdict(list)  # by what has been dealt from this pool
        for key in self.weights:
            entries[key // place % dealer.states].append(key)
        cost = self._cost(dealer, entries)
        check_budget(cost.steps * (1 + turns_left // 2), SMALLER_POOL)
        charge(cost, SMALLER_POOL)

        numbers: dict[S, int] = {}  # of the new states
        effects: list[list[tuple[int, int]]] = [[] for _ in self.states]  # by state, then count
        following: dict[int, int] = defaultdict(int)
        for before, keys in entries.items():
            moves = [((after - before) * place, n, ways) for after, n, ways in dealer.moves(before)]
            counts = 1 + max([count for _, count, _ in moves])
            for key in keys:
                state, rest = divmod(key, self.state_place)
                weight, known = self.weights[key], effects[state]
                if len(known) < counts:
                    known += self._effects(state, face, pool, range(len(known), counts), numbers)
                for dealt, count, ways in moves:
                    added, shift = known[count]
                    following[rest + dealt + added] += weight * ways << shift
        self.weights, self.states = following, list(numbers)

    def _cost(self, dealer: Dealer, entries: dict[int, list[int]]) -> Cost:
        moves = {before: dealer.count_moves(before) for before in entries}
        sums = sum(moves[before] * len(keys) for before, keys in entries.items())
        steps = self.rule.step_cost * min(sums, len(self.states) * (dealer.most_dice + 1))
        bits = self.bits * (len(self.rule.points) if self.rule.dense else 1)
        cost = arithmetic_cost(2 * sums, bits // 2, by=self.bits // 16, kept=sums // 8)
        dealing = 100 + 60 * len(moves) + 8 * sum(moves.values())
        return cost + Cost(steps + dealing + 6 * len(self.weights))

    def _effects(
        self, state: int, face: Face, pool: int, counts: range, numbers: dict[S, int]
    ) -> Iterator[tuple[int, int]]:
        """For each count of dice, what the rule's step adds to a key and shifts a value by."""
        step, before = self.rule.step, self.states[state]
        to_key, to_shift = (0, 8 * self.slot) if self.rule.dense else (self.points_place, 0)
        for count in counts:
            after, points = step(before, face, pool, count)
            number = numbers.setdefault(after, len(numbers))
            yield number * self.state_place + points * to_key, points * to_shift

    def take_out(self, is_settled: Callable[[S], bool]) -> None:
        """Finish each entry whose state is settled, or whose pools have all their dice."""
        pools = list(zip(self.dealers, self.places, strict=True))
        is_done = cache(lambda dealt: all(one.is_done(dealt // place) for one, place in pools))
        rest = cache(lambda dealt: prod(one.rest(dealt // place) for one, place in pools))
        settled = [is_settled(state) for state in self.states]
        for key in list(self.weights):
            state, dealt = key // self.state_place, key % self.points_place
            if settled[state] or is_done(dealt):
                end = self.states[state], key % self.state_place // self.points_place
                self.ends[end] += self.weights.pop(key) * rest(dealt)

    def results(self) -> Finite[Any]:
        self.take_out(lambda _: True)
        charge(10 * len(self.ends), SMALLER_POOL)
        found: dict[Hashable, int] = defaultdict(int)
        for (state, first), value in self.ends.items():
            weights = coefficients(value, self.slot) if self.rule.dense else [value]
            for points, weight in enumerate(weights, self.rule.points.start + first):
                if weight:
                    found[self.rule.result(state, points)] += weight
        return weighted(dict(found))
