"""The fold's table: the weight of each combination of dice dealt, state and points."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import accumulate
from math import prod
from operator import mul
from typing import Any

from flint import fmpz

from diceodds.engine.pool.dealer import SMALLER_POOL, Dealer
from diceodds.engine.pool.memo import Memo, Numbering
from diceodds.engine.pool.rows import HighestRow, Move, Row, ScoringRow
from diceodds.engine.pool.rule import JointRule, State, Transition
from diceodds.engine.pool.views import Memories, Turn, Turns, Views
from diceodds.limits import Cost, arithmetic_cost, charge, check_budget, check_trend

_LONG_NUMBER = 30_000  # bits, from which GMP is faster than Python
_ROOM_FOR_MOVES = 30_000_000  # bytes, up to which the moves of one face are kept for the next

# A key has a digit for the dice that each dealer has dealt, then one for the rule's packed sums,
# and then the number of the views' memories. So a move is an addition.
Rows = dict[int, Row]


class Table:
    """It is dealt one face after another, and entries leave it as soon as they are settled."""

    def __init__(self, views: Views, rule: JointRule, faces: int, widest: int) -> None:
        self._faces, self._face, self._steps = faces, 0, 0  # those dealt so far, and their cost
        self._views, self._rule, self._dealers = views, rule, views.dealers
        self.slot = 8 * (sum([dealer.bits for dealer in self._dealers]) // 8 + 1)
        sizes = [*[dealer.size + 1 for dealer in self._dealers], rule.packing.size]
        *self._digits, self._memories_digit = accumulate(sizes, mul, initial=1)
        self._sums_digit = self._digits[-1]
        self._memories = Numbering[Memories](tuple([view.start for view in views.views]))
        # The views do not look at the face, so these hold for all of them.
        self._turns = Memo[int, Turns](lambda number: views.turns(self._memories.listed[number]))
        self._shows, self._spent = Memo(self._show), Memo(self._spent_views)
        self._shown = Numbering[tuple[Any, ...]](())
        is_long = rule.scoring and min(rule.scoring.spread, widest) * self.slot > _LONG_NUMBER
        self.kind = HighestRow if rule.highest else ScoringRow if rule.pairs_points else Row
        first = self.kind(0, {0: fmpz(1) if is_long else 1})
        self.rows: Rows = {-rule.packing.least * self._sums_digit: first}
        self._ends: Rows = {}  # by the sums
        self._ending = {0: (0, 0, Memo[State, Any](rule.results))}
        self._dealing: object = None
        self._entries = 1  # at the last turn

    def deal(self, *, new_face: bool) -> None:
        """Give the current face to each possible number of dice, turn by turn."""
        self._earlier, self._face = (self._face, self._steps), self._face + 1
        if new_face:
            self._effects = Memo(self._effect)
        dealing = [dealer.likeness for dealer in self._dealers]
        if dealing != self._dealing:
            self._moves = Memo[Turn, Any](lambda turn: Memo(partial(self._moves_from, turn)))
            self._choices = Memo[Turn, Any](lambda turn: Memo(partial(self._choices_from, turn)))
            self._dealing = dealing
        by_turns: dict[Turns, Rows] = defaultdict(dict)
        if self._views.has_one_order:
            by_turns[self._turns[0]] = self.rows
        else:
            for key, row in self.rows.items():
                by_turns[self._turns[key // self._memories_digit]][key] = row
        self.rows = {}
        for turns, rows in by_turns.items():
            for turn in turns:
                following = self.rows if turn is turns[-1] else {}
                self._deal_turn(rows, turn, following, (self._faces - self._face) * len(turns))
                rows = following

    def _deal_turn(self, rows: Rows, turn: Turn, following: Rows, turns_left: int) -> None:
        # A row's moves depend on two parts of its key: what these dealers dealt, and the memories.
        low, high = self._digits[turn.dealers.start], self._digits[turn.dealers.stop]
        places = [key - key % self._memories_digit + key % high - key % low for key in rows]
        choices, moves = self._choices[turn], self._moves[turn]
        cost = self._cost(rows, list(map(choices.__getitem__, places)))
        new = {*places} - moves.keys()
        listing = self._listing_cost(new, list(map(choices.__getitem__, new))) if new else Cost()
        cost += listing
        self._steps += cost.steps
        check_budget(cost.steps * (1 + turns_left // 2), SMALLER_POOL)
        # The last face takes whatever dice are left, which is quick.
        check_trend(self._earlier, (self._face, self._steps), self._faces - 1, SMALLER_POOL)
        charge(cost, SMALLER_POOL)
        slot, effects, moves_from = self.slot, self._effects, moves.__getitem__
        if listing.memory > _ROOM_FOR_MOVES and len(new) == len(rows):
            moves_from = partial(self._moves_from, turn)
        for (key, row), place in zip(rows.items(), places, strict=True):
            row.move(key, moves_from(place), effects, following, slot)

    def _listing_cost(self, places: set[int], choices: list[int]) -> Cost:
        """Of listing the moves from some places for the first time."""
        moves = sum(choices)
        memories = len({place // self._memories_digit for place in places})
        shows = min(moves, memories * max(choices)) - len(self._shows)
        steps = 5 * moves + 30 * len(places) + max(0, shows) * 8 * len(self._views.views)
        return Cost(steps, moves * (100 + self.slot // 8))

    def _cost(self, rows: Rows, choices: list[int]) -> Cost:
        """Of a turn in which each row has so many moves."""
        weights = [row.weights for row in rows.values()]
        each = list(map(mul, choices, map(len, weights)))
        sums, lengths = sum(each), [next(iter(one.values())).bit_length() for one in weights]
        bits = sum(map(mul, each, lengths)) // sums
        states = len(set().union(*weights))
        stepping = (6 + self._rule.cost) * min(sums, states * max(choices) * len(self._dealers))
        steps = arithmetic_cost(sums, bits // 3, by=self.slot // 4).steps + stepping
        # The table seldom grows more than it did last time, or than there are moves for an entry.
        entries = sum(map(len, weights))
        kept, self._entries = min(sums, 2 * entries * -(-entries // self._entries)), entries
        return Cost(steps + 60 + 3 * sum(choices) + 8 * len(rows), kept * (250 + bits // 4))

    def _dealt(self, key: int, dealers: Iterable[int]) -> list[tuple[Dealer, int]]:
        """Some dealers, each with how many dice it has dealt."""
        digits = self._digits
        return [(self._dealers[at], key % digits[at + 1] // digits[at]) for at in dealers]

    def _choices_from(self, turn: Turn, place: int) -> int:
        ranges = [dealer.counts(dealt) for dealer, dealt in self._dealt(place, turn.dealers)]
        return prod([counts.stop - counts.start for counts in ranges])

    def _moves_from(self, turn: Turn, place: int) -> list[Move]:
        (dealer, dealt), *others = self._dealt(place, turn.dealers)
        moves: list[tuple[tuple[int, ...], int]] = [((n,), ways) for n, ways in dealer.moves(dealt)]
        for dealer, dealt in others:
            own = dealer.moves(dealt)
            moves = [((*counts, n), ways * w) for counts, ways in moves for n, w in own]
        shows, memories = self._shows, place // self._memories_digit
        return [(ways, *shows[turn, memories, counts]) for counts, ways in moves]

    def _show(self, key: tuple[Turn, int, tuple[int, ...]]) -> tuple[int, int]:
        """What it adds to a key to deal these counts, and the number of what the views show."""
        turn, before, counts = key
        after, shown = self._views.deal(self._memories.listed[before], turn, counts)
        dealt = sum(map(mul, counts, self._digits[turn.dealers.start :]))
        return (self._memories[after] - before) * self._memories_digit + dealt, self._shown[shown]

    def _effect(self, shown: int) -> tuple[int, int, Transition]:
        gain, points, after = self._rule.effect(self._shown.listed[shown])
        return gain * self._sums_digit, points, after

    def _spent_views(self, key: int) -> tuple[bool, ...]:
        dealt = self._dealt(key, range(len(self._dealers)))
        finished = tuple([count == dealer.size for dealer, count in dealt])
        return self._views.spent(self._memories.listed[key // self._memories_digit], finished)

    def take_out_settled(self) -> None:
        """Finish each entry whose result no lower face can change."""
        settled, everyone = Memo(self._rule.settled), range(len(self._dealers))
        for key, row in list(self.rows.items()):
            sums = key % self._memories_digit - key % self._sums_digit
            if (is_settled := settled[self._spent[key - sums]]) is None:
                continue
            if states := list(filter(is_settled, row.weights)):
                ended = Row(row.low, {state: row.weights.pop(state) for state in states})
                ways = prod([dealer.rest(dealt) for dealer, dealt in self._dealt(key, everyone)])
                ended.move(sums, [(ways, 0, 0)], self._ending, self._ends, self.slot)
                if not row.weights:
                    del self.rows[key]

    def ends(self) -> Iterator[tuple[tuple[int, ...], Row]]:
        """The values of the rule's sums, each with a row of weights by the other results."""
        packing = self._rule.packing
        for sums, row in self._ends.items():
            slots = sum([weight.bit_length() for weight in row.weights.values()]) // self.slot
            charge(10 * len(row.weights) + 2 * slots, SMALLER_POOL)
            yield packing.unpack(sums // self._sums_digit + packing.least), row
