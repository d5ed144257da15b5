"""The fold's table: the weight of each combination of dice dealt, state and points."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import accumulate, compress
from math import prod
from operator import add, mul
from typing import Any

from flint import fmpz

from diceodds.engine.dist.polynomial import coefficients
from diceodds.engine.pool.dealer import SMALLER_POOL
from diceodds.engine.pool.rule import JointRule, Memo, Numbering, State, Transition
from diceodds.engine.pool.views import Dealers, Memories, Views
from diceodds.limits import Cost, arithmetic_cost, charge, check_budget

_LONG_NUMBER = 30_000  # bits, from which GMP is faster than Python


class Row:
    """The weights of some states. Each has a slot for every total of points from `low` to `high`.

    The slots are the digits of one integer, so that to score points is to shift.
    """

    __slots__ = ("high", "low", "weights")

    def __init__(self, low: int, high: int, weights: dict[Any, Any]) -> None:
        self.low, self.high, self.weights = low, high, weights

    def add(self, other: "Row", ways: int, points: int, after: Transition, slot: int) -> None:
        """Take in another row, times `ways`, with more points and with its states changed."""
        weights, shift = self.weights, (other.low + points - self.low) * slot
        if other.high + points > self.high:
            self.high = other.high + points
        if shift < 0:
            for state, weight in weights.items():
                weights[state] = weight << -shift
            self.low, shift = other.low + points, 0
        for state, weight in other.weights.items():
            if after is not None:
                state = after[state]
            weight = weight * ways << shift if shift else weight * ways
            weights[state] = weights[state] + weight if state in weights else weight


# A row's place has a digit for the dice that each dealer has dealt, and one for the views' memory.
# Points that are far apart stand in different bands, so that the slots between them take no room.
_Sums = tuple[int, ...]  # those of the rule that are not the points
Rows = dict[tuple[int, _Sums, int], Row]  # by place, sums and band
_Effect = tuple[int, int, _Sums, Transition]  # on the place, the points, the sums and the states


class Table:
    """It is dealt one face after another, and entries leave it as soon as they are settled."""

    def __init__(self, views: Views, rule: JointRule, faces: int) -> None:
        self._views, self._rule, self._dealers = views, rule, views.dealers
        self._slot = 8 * max(8, sum(dealer.bits for dealer in self._dealers) // 8 + 1)
        self._band = 4 * faces * sum(dealer.size for dealer in self._dealers) + 256
        sizes = [dealer.size + 1 for dealer in self._dealers]
        *self._digits, self._memories_digit = accumulate(sizes, mul, initial=1)
        self._memories = Numbering[Memories](tuple([view.start for view in views.views]))
        self._shown = Memo(self._show)  # views do not look at the face, so this holds for them all
        self._turn_orders = Memo[Memories, tuple[int, ...]](views.turn_order)
        spread = min(rule.sums[0].spread, self._band // 4) if rule.sums else 1
        one = fmpz(1) if spread * self._slot > _LONG_NUMBER else 1
        self.rows: Rows = {(0, (0,) * len(rule.sums[1:]), 0): Row(0, 0, {0: one})}
        # Each settled row stands with the ways to roll the dice that it left.
        self._settled: dict[_Sums, list[tuple[Row, int]]] = defaultdict(list)

    def deal(self, faces_left: int) -> None:
        """Give the current face to each possible number of dice, one dealer at a time."""
        by_order: dict[tuple[int, ...], Rows] = defaultdict(dict)
        for key, row in self.rows.items():
            memories = self._memories.listed[key[0] // self._memories_digit]
            by_order[self._turn_orders[memories]][key] = row
        self.rows = {}
        for order, rows in by_order.items():
            waiting = (1 << len(order)) - 1
            for turn in order:
                waiting -= 1 << turn
                cost = self._cost(rows, turn)
                check_budget(cost.steps * (1 + faces_left * len(order) // 2), SMALLER_POOL)
                charge(cost, SMALLER_POOL)
                rows = self._deal_turn(rows, turn, waiting, {} if waiting else self.rows)

    def _dealt(self, place: int, turn: int) -> int:
        return place // self._digits[turn] % (self._dealers[turn].size + 1)

    def _cost(self, rows: Rows, turn: int) -> Cost:
        dealer, moves, sums, slots = self._dealers[turn], 0, 0, 0
        for (place, _, _), row in rows.items():
            counts = dealer.counts(self._dealt(place, turn))
            moves += counts.stop - counts.start
            sums += (own := (counts.stop - counts.start) * len(row.weights))
            slots += own * (row.high - row.low + 1)
        states = len(set().union(*[row.weights for row in rows.values()]))
        new_states = min(sums, states * (dealer.size + 1) ** min(2, len(self._dealers)))
        bits = slots * self._slot // sums
        arithmetic = arithmetic_cost(sums, bits // 3, by=self._slot // 4, kept=sums // 8)
        return arithmetic + Cost(60 + 4 * moves + 10 * len(rows) + self._rule.cost * new_states)

    def _deal_turn(self, rows: Rows, turn: int, waiting: Dealers, following: Rows) -> Rows:
        dealer, slot, band = self._dealers[turn], self._slot, self._band
        moves = Memo(dealer.moves).__getitem__ if len(rows) > dealer.size + 1 else dealer.moves
        effects: Memo[int, Memo[int, _Effect]]  # by memories, and then by count
        effects = Memo(lambda number: Memo(partial(self._effect, turn, waiting, number)))
        for (place, sums, _), row in rows.items():
            by_count, middle = effects[place // self._memories_digit], row.low + band // 2
            for count, ways in moves(self._dealt(place, turn)):
                moved, points, gains, after = by_count[count]
                new_sums = tuple(map(add, sums, gains)) if gains else sums
                key = place + moved, new_sums, (middle + points) // band
                if (target := following.get(key)) is None:
                    target = following[key] = Row(row.low + points, row.high + points, {})
                target.add(row, ways, points, after, slot)
        return following

    def _effect(self, turn: int, waiting: Dealers, memories: int, count: int) -> _Effect:
        moved, shown = self._shown[turn, waiting, memories, count]
        points, *gains = self._rule.gains(shown) or [0]
        return moved, points, tuple(gains) if any(gains) else (), self._rule.transition(shown)

    def _show(self, key: tuple[int, Dealers, int, int]) -> tuple[int, list[Any]]:
        turn, waiting, before, count = key
        charge(8 * len(self._views.views), SMALLER_POOL)
        after, shown = self._views.deal(self._memories.listed[before], turn, count, waiting)
        moved = (self._memories[after] - before) * self._memories_digit
        return moved + count * self._digits[turn], shown

    def take_out_settled(self) -> None:
        """Finish each entry whose result no lower face can change."""
        spent = Memo[tuple[int, Dealers], tuple[bool, ...]](
            lambda key: self._views.spent(self._memories.listed[key[0]], key[1])
        )
        settled, turns = Memo(self._rule.settled), range(len(self._dealers))
        for key, row in list(self.rows.items()):
            dealt = [(self._dealers[turn], self._dealt(key[0], turn)) for turn in turns]
            finished = sum([1 << turn for turn, (one, n) in enumerate(dealt) if n == one.size])
            is_settled = settled[spent[key[0] // self._memories_digit, finished]]
            if is_settled and (states := list(filter(is_settled, row.weights))):
                ended = Row(row.low, row.high, {state: row.weights.pop(state) for state in states})
                self._settled[key[1]].append((ended, prod([dealer.rest(n) for dealer, n in dealt])))
                if not row.weights:
                    del self.rows[key]

    def ends(self) -> Iterator[tuple[tuple[Any, ...], Iterator[int], Iterator[int]]]:
        """Each end: the other sums and the results, then the points and their weights."""
        results: Memo[State, Any] = Memo(self._rule.results)
        for (_, sums, _), row in self.rows.items():  # only if there was no face to deal
            self._settled[sums].append((row, 1))
        for sums, rows in self._settled.items():
            for row in self._merged(rows, results):
                charge(len(row.weights) * (20 + 2 * (row.high - row.low)), SMALLER_POOL)
                for result, packed in row.weights.items():
                    weights = coefficients(int(packed), self._slot // 8)
                    points = compress(range(row.low, row.high + 1), weights)
                    yield (*sums, *result), points, filter(None, weights)

    def _merged(self, rows: list[tuple[Row, int]], results: Transition) -> list[Row]:
        """Rows by result, no two of which have any points in common."""
        merged: list[Row] = []
        for row, ways in sorted(rows, key=lambda pair: pair[0].low):
            if not merged or row.low > merged[-1].high:
                merged.append(Row(row.low, row.high, {}))
            bits = (row.high - merged[-1].low) * self._slot
            charge(arithmetic_cost(2 * len(row.weights), bits // 3, by=self._slot), SMALLER_POOL)
            merged[-1].add(row, ways, 0, results, self._slot)
        return merged
