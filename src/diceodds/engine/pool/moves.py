"""The keys of the fold's table, and the moves from one key to others when a face is dealt.

A key has a digit for the dice that each dealer has dealt, then one for the rule's packed sums, and
then the number of the views' memories. So to make a move is to add a number to a key.
"""

from collections.abc import Iterable
from functools import partial
from itertools import accumulate
from math import prod
from operator import mul
from typing import Any

from diceodds.engine.memo import Memo, Numbering
from diceodds.engine.pool.dealer import Dealer
from diceodds.engine.pool.rows import Move
from diceodds.engine.pool.views import Memories, Turn, Turns, Views
from diceodds.limits import Cost


class Moves:
    """The views do not look at the face, so faces that are equally likely have the same moves."""

    def __init__(self, views: Views, sums: int, weight_bits: int) -> None:
        self._views, self._dealers, self._weight_bits = views, views.dealers, weight_bits
        sizes = [*[dealer.size + 1 for dealer in self._dealers], sums]
        *self._digits, self._memories_digit = accumulate(sizes, mul, initial=1)
        self.sums_digit = self._digits[-1]
        self._memories = Numbering[Memories](tuple([view.start for view in views.views]))
        self.shown = Numbering[tuple[Any, ...]](())  # what the views show, in some move
        self._turns = Memo[int, Turns](lambda number: views.turns(self._memories.listed[number]))
        self._shows = Memo(self._show)
        self.spent = Memo(self._spent_views)  # by key, with no sums in it
        # For each turn, by start: the moves at the current face, and how many there are.
        self.listed = Memo[Turn, Any](lambda turn: Memo(partial(self.starting_at, turn)))
        self.counted = Memo[Turn, Any](lambda turn: Memo(partial(self._count, turn)))
        self._likeness: object = None

    def next_face(self) -> None:
        """Forget the moves, unless the dealers deal their new face as they did the last."""
        if (likeness := [dealer.likeness for dealer in self._dealers]) != self._likeness:
            self._likeness = likeness
            self.listed.clear()
            self.counted.clear()

    def turns(self, key: int) -> Turns:
        return self._turns[key // self._memories_digit]

    def sums(self, key: int) -> int:
        """The part of a key that holds the sums."""
        return key % self._memories_digit - key % self.sums_digit

    def starts(self, turn: Turn, keys: Iterable[int]) -> list[int]:
        """The part of each key that its moves depend on: these dealers' dice, and the memories."""
        low, high = self._digits[turn.dealers.start], self._digits[turn.dealers.stop]
        return [key - key % self._memories_digit + key % high - key % low for key in keys]

    def dealt(self, key: int, dealers: range | None = None) -> list[tuple[Dealer, int]]:
        """Some dealers, or all, each with how many dice it has dealt."""
        digits, places = self._digits, dealers or range(len(self._dealers))
        return [(self._dealers[at], key % digits[at + 1] // digits[at]) for at in places]

    def listing_cost(self, turn: Turn, starts: Iterable[int]) -> Cost:
        """Of listing the moves from those of some starts that are new."""
        if not (new := {*starts} - self.listed[turn].keys()):
            return Cost()
        counts = list(map(self.counted[turn].__getitem__, new))
        memories = len({start // self._memories_digit for start in new})
        shows = max(0, min(sum(counts), memories * max(counts)) - len(self._shows))
        steps = 5 * sum(counts) + 30 * len(new) + 8 * shows * len(self._views.views)
        return Cost(steps, sum(counts) * (100 + self._weight_bits // 8))

    def _count(self, turn: Turn, start: int) -> int:
        ranges = [dealer.counts(dealt) for dealer, dealt in self.dealt(start, turn.dealers)]
        return prod([counts.stop - counts.start for counts in ranges])

    def starting_at(self, turn: Turn, start: int) -> list[Move]:
        (dealer, dealt), *others = self.dealt(start, turn.dealers)
        moves: list[tuple[tuple[int, ...], int]] = [((n,), ways) for n, ways in dealer.moves(dealt)]
        for dealer, dealt in others:
            own = dealer.moves(dealt)
            moves = [((*counts, n), ways * w) for counts, ways in moves for n, w in own]
        shows, memories = self._shows, start // self._memories_digit
        return [(ways, *shows[turn, memories, counts]) for counts, ways in moves]

    def _show(self, key: tuple[Turn, int, tuple[int, ...]]) -> tuple[int, int]:
        """What it adds to a key to deal these counts, and the number of what the views show."""
        turn, before, counts = key
        after, shown = self._views.deal(self._memories.listed[before], turn, counts)
        dealt = sum(map(mul, counts, self._digits[turn.dealers.start :]))
        return (self._memories[after] - before) * self._memories_digit + dealt, self.shown[shown]

    def _spent_views(self, key: int) -> tuple[bool, ...]:
        finished = tuple([count == dealer.size for dealer, count in self.dealt(key)])
        return self._views.spent(self._memories.listed[key // self._memories_digit], finished)
