"""The fold's table: the weight of each combination of dice dealt, state and points."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate, compress
from math import prod
from operator import mul
from typing import Any

from flint import fmpz

from diceodds.engine.pool.dealer import SMALLER_POOL
from diceodds.engine.pool.rows import HighestRow, Move, Row
from diceodds.engine.pool.rule import JointRule, Memo, Numbering, State, Transition
from diceodds.engine.pool.views import Dealers, Memories, Views
from diceodds.limits import Cost, arithmetic_cost, charge, check_budget

_LONG_NUMBER = 30_000  # bits, from which GMP is faster than Python

# A key has a digit for the dice that each dealer has dealt, then one for the rule's packed sums,
# and then the number of the views' memories. So a move is an addition.
Rows = dict[int, Row]
_Turn = tuple[int, Dealers]  # whose turn it is, and which dealers have yet to deal the face


class Table:
    """It is dealt one face after another, and entries leave it as soon as they are settled."""

    def __init__(self, views: Views, rule: JointRule, widest: int) -> None:
        self._views, self._rule, self._dealers = views, rule, views.dealers
        self._slot = 8 * max(8, sum([dealer.bits for dealer in self._dealers]) // 8 + 1)
        sizes = [*[dealer.size + 1 for dealer in self._dealers], rule.packing.size]
        *self._digits, self._sums_digit, self._memories_digit = accumulate(sizes, mul, initial=1)
        self._memories = Numbering[Memories](tuple([view.start for view in views.views]))
        # The views do not look at the face, so these hold for all of them.
        self._shown, self._spent = Memo(self._show), Memo(self._spent_views)
        self._turns = Memo(self._turns_in_order)
        is_long = rule.scoring and min(rule.scoring.spread, widest) * self._slot > _LONG_NUMBER
        first = (HighestRow if rule.highest else Row)(0, {0: fmpz(1) if is_long else 1})
        self.rows: Rows = {-rule.packing.least * self._sums_digit: first}
        self._ends: Rows = {}  # by the sums
        self._results = Memo[State, tuple[Any, int]](lambda state: (rule.results(state), 0))
        self._dealing: object = None

    def deal(self, faces_left: int, *, new_face: bool) -> None:
        """Give the current face to each possible number of dice, one dealer at a time."""
        if new_face:
            self._effects = Memo(self._effect)
        dealing = [dealer.likeness for dealer in self._dealers]
        if new_face or dealing != self._dealing:
            self._moves, self._dealing = Memo(self._moves_from), dealing
        by_turns: dict[tuple[_Turn, ...], Rows] = defaultdict(dict)
        for key, row in self.rows.items():
            by_turns[self._turns[key // self._memories_digit]][key] = row
        self.rows = {}
        for turns, rows in by_turns.items():
            for turn in turns:
                following = self.rows if turn is turns[-1] else {}
                self._deal_turn(rows, turn, following, faces_left * len(turns))
                rows = following

    def _turns_in_order(self, memories: int) -> tuple[_Turn, ...]:
        order = self._views.turn_order(self._memories.listed[memories])
        return tuple([(one, sum([1 << x for x in order[at:]])) for at, one in enumerate(order, 1)])

    def _deal_turn(self, rows: Rows, turn: _Turn, following: Rows, turns_left: int) -> None:
        dealer, digit = self._dealers[turn[0]], self._digits[turn[0]]
        dealt = [key // digit % (dealer.size + 1) for key in rows]
        cost = self._cost(rows, list(map(Memo(dealer.choices).__getitem__, dealt)))
        check_budget(cost.steps * (1 + turns_left // 2), SMALLER_POOL)
        charge(cost, SMALLER_POOL)
        moves, slot, memories_digit = self._moves, self._slot, self._memories_digit
        for (key, row), before in zip(rows.items(), dealt, strict=True):
            row.move(key, moves[turn, key // memories_digit, before], following, slot)

    def _cost(self, rows: Rows, choices: list[int]) -> Cost:
        """Of a turn in which each row has so many moves."""
        weights = [row.weights for row in rows.values()]
        each = list(map(mul, choices, map(len, weights)))
        sums, lengths = sum(each), [next(iter(one.values())).bit_length() for one in weights]
        bits = sum(map(mul, each, lengths)) // sums
        new_states = min(sums, len(set().union(*weights)) * max(choices) * len(self._dealers))
        arithmetic = arithmetic_cost(sums, bits // 3, by=self._slot // 4, kept=sums // 8)
        return arithmetic + Cost(
            60 + 2 * sum(choices) + 8 * len(rows) + self._rule.cost * new_states
        )

    def _moves_from(self, key: tuple[_Turn, int, int]) -> list[Move]:
        turn, memories, dealt = key
        moves = []
        for count, ways in self._dealers[turn[0]].moves(dealt):
            added, points, after = self._effects[turn, memories, count]
            moves.append((added, ways, points, after))
        charge(arithmetic_cost(3 * len(moves), self._slot, kept=2 * len(moves)), SMALLER_POOL)
        return moves

    def _effect(self, key: tuple[_Turn, int, int]) -> tuple[int, int, Transition]:
        """On the key, the points and the states."""
        added, shown = self._shown[key]
        gain, points, after = self._rule.effect(shown)
        return added + gain * self._sums_digit, points, after

    def _show(self, key: tuple[_Turn, int, int]) -> tuple[int, list[Any]]:
        (dealer, waiting), before, count = key
        after, shown = self._views.deal(self._memories.listed[before], dealer, count, waiting)
        remembered = (self._memories[after] - before) * self._memories_digit
        return remembered + count * self._digits[dealer], shown

    def _dealt(self, key: int) -> list[int]:
        pairs = zip(self._dealers, self._digits, strict=True)
        return [key // digit % (dealer.size + 1) for dealer, digit in pairs]

    def _spent_views(self, key: int) -> tuple[bool, ...]:
        pairs = enumerate(zip(self._dealers, self._dealt(key), strict=True))
        finished = sum([1 << place for place, (dealer, dealt) in pairs if dealt == dealer.size])
        return self._views.spent(self._memories.listed[key // self._memories_digit], finished)

    def take_out_settled(self) -> None:
        """Finish each entry whose result no lower face can change."""
        settled = Memo(self._rule.settled)
        for key, row in list(self.rows.items()):
            sums = key % self._memories_digit // self._sums_digit
            is_settled = settled[self._spent[key - sums * self._sums_digit]]
            if is_settled and (states := list(filter(is_settled, row.weights))):
                ended = type(row)(row.low, {state: row.weights.pop(state) for state in states})
                ways = prod(
                    [one.rest(n) for one, n in zip(self._dealers, self._dealt(key), strict=True)]
                )
                ended.move(sums, [(0, ways, 0, self._results)], self._ends, self._slot)
                if not row.weights:
                    del self.rows[key]

    def ends(self) -> Iterator[tuple[tuple[Any, ...], Iterator[int], Iterator[int]]]:
        """Each end: the sums and the other results, then the points and their weights."""
        for sums, row in self._ends.items():
            values = self._rule.packing.unpack(sums + self._rule.packing.least)
            for results, packed in row.weights.items():
                charge(packed.bit_length() // self._slot * 2, SMALLER_POOL)
                weights = row.unpacked(int(packed), self._slot)
                points = compress(range(row.low, row.low + len(weights)), weights)
                yield values + results, points, filter(None, weights)
