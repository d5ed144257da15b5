"""Dealing out a fixed pool one face at a time, highest first, with binomial weights."""

from collections.abc import Callable
from functools import cache
from math import comb, prod

from diceodds.engine.dist.polynomial import power_bits
from diceodds.engine.pool.model import Cancelled, Deck, Face, Kept, PlainDice, Pool, children, size

SMALLER_POOL = "Use a smaller pool, or ask fewer things of one named pool"

# For each kind of dice in a pool, how many have been given a face so far, packed into one number.
Dealt = int


class _Kind:
    """One kind of dice, or one deck. Its digit in a Dealt has the value `place`."""

    def __init__(self, pool: PlainDice | Deck, place: int) -> None:
        self.is_deck = isinstance(pool, Deck)
        faces = pool.cards if isinstance(pool, Deck) else pool.die
        self.count, self.weights, self.place = pool.count, faces.weights, place
        self.lower = faces.denominator  # the weight of the faces that are still to come
        self.bits = power_bits(self.lower, self.count) + self.count // 16 + 1

    def dealt(self, dealt: Dealt) -> int:
        return dealt // self.place % (self.count + 1)

    def counts(self, face: Face, dealt: Dealt) -> range:
        """How many of those that are left can show this face."""
        weight, left = self.weights[face], self.count - self.dealt(dealt)
        if self.is_deck:
            return range(max(0, left - self.lower), min(left, weight) + 1)
        return range(0 if self.lower else left, left + 1)

    def choices(self, face: Face, dealt: Dealt) -> list[tuple[int, int]]:
        """Each of those counts, with the ways that it can happen."""
        weight, left = self.weights[face], self.count - self.dealt(dealt)
        counts = self.counts(face, dealt)
        if self.is_deck:
            return [(count, comb(weight, count)) for count in counts]
        found, ways = [], weight**counts.start
        for count in counts:
            found.append((count, ways))
            ways = ways * (left - count) * weight // (count + 1)
        return found

    def rest(self, dealt: Dealt) -> int:
        left = self.count - self.dealt(dealt)
        ways: int = comb(self.lower, left) if self.is_deck else self.lower**left
        return ways


class Dealer:
    """Gives the dice of a fixed pool their faces. `turn_to` each face in turn, then ask `moves`."""

    def __init__(self, pool: Pool) -> None:
        self._kinds: list[_Kind] = []
        self.states = 1  # how many values a Dealt can take
        self.size = size(pool)
        self._showing = self._counter(pool)
        self.faces = {face for kind in self._kinds for face in kind.weights}
        self.most_dice = sum(kind.count for kind in self._kinds) if self.size is None else self.size
        self.bits = sum(kind.bits for kind in self._kinds)  # no weight has more

    def _progress(self, pool: Pool) -> Callable[[Dealt], int]:
        """For a pool of known size, how many of its dice have a face so far."""
        if isinstance(pool, PlainDice | Deck):
            self._kinds.append(_Kind(pool, self.states))
            self.states *= pool.count + 1
            return self._kinds[-1].dealt
        if isinstance(pool, Kept):
            inner = self._progress(pool.pool)
            skip, take = pool.keep.window(size(pool.pool) or 0)
            return lambda dealt: min(take, max(0, inner(dealt) - skip))
        parts = [self._progress(part) for part in children(pool)]
        return lambda dealt: sum([part(dealt) for part in parts])

    def _counter(self, pool: Pool) -> Callable[[Dealt, Dealt], int]:
        """How many dice of a pool show a face, from what was dealt before it and after."""
        if size(pool) is not None:
            progress = cache(self._progress(pool))
            return lambda before, after: progress(after) - progress(before)
        parts = [self._counter(part) for part in children(pool)]
        if isinstance(pool, Cancelled):
            return lambda before, after: max(0, parts[0](before, after) - parts[1](before, after))
        return lambda before, after: sum([part(before, after) for part in parts])

    def most_sorted_rolls(self) -> int:
        apart = prod(_multisets(kind.count, len(kind.weights)) for kind in self._kinds)
        return apart if self.size is None else min(apart, _multisets(self.size, len(self.faces)))

    def turn_to(self, face: Face) -> None:
        self._face, self._with_face = face, [kind for kind in self._kinds if face in kind.weights]
        for kind in self._with_face:
            kind.lower -= kind.weights[face]

    def count_moves(self, before: Dealt) -> int:
        counts = [kind.counts(self._face, before) for kind in self._with_face]
        return prod([one.stop - one.start for one in counts])

    def moves(self, before: Dealt) -> list[tuple[Dealt, int, int]]:
        """Each way to deal the current face: what is then dealt, how many show it, its weight."""
        moves = [(before, 1)]
        for kind in self._with_face:
            choices = kind.choices(self._face, before)
            moves = [(at + n * kind.place, w * ways) for at, w in moves for n, ways in choices]
        return [(after, self._showing(before, after), ways) for after, ways in moves]

    def is_done(self, dealt: Dealt) -> bool:
        """Whether no lower face can add a die to the pool."""
        return self.size is not None and self._showing(0, dealt) == self.size

    def rest(self, dealt: Dealt) -> int:
        """The ways for all the dice that are left to show lower faces."""
        return prod([kind.rest(dealt) for kind in self._kinds])


def _multisets(dice: int, faces: int) -> int:
    """How many sorted rolls like dice have. It is too low only where that is past any budget."""
    return comb(dice + faces - 1, min(dice, faces - 1, 64)) if dice else 1
