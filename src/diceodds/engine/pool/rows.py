"""A row of the fold's table: for each state, a weight for every number of points.

Those weights are the digits of one integer, `slot` bits each, so that a whole list of them is
moved with a shift or two.
"""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any

from diceodds.engine.dist.polynomial import coefficients

# The ways that it can happen, what it adds to a row's key, and the number of what it shows.
Move = tuple[int, int, int]
# At this face, what that adds to the key and to the points, and where it takes each state.
Effects = Mapping[int, tuple[int, int, Mapping[Any, tuple[Any, int]]]]


class Row:
    """For points that add up. The first slot is for `low` points."""

    __slots__ = ("low", "weights")

    def __init__(self, low: int, weights: dict[Any, Any]) -> None:
        self.low, self.weights = low, weights

    def move(
        self, key: int, moves: Sequence[Move], effects: Effects, rows: dict[int, "Row"], slot: int
    ) -> None:
        """Add this row, after each move, to the row that the move leads to."""
        entries, low = self.weights.items(), self.low
        for ways, dealt, shown in moves:
            gain, points, after = effects[shown]
            if (target := rows.get(new_key := key + dealt + gain)) is None:
                target = rows[new_key] = Row(low + points, {})
            weights, above = target.weights, low + points - target.low
            if above < 0:
                for state, weight in weights.items():
                    weights[state] = weight << -above * slot
                target.low, above = low + points, 0
            for state, weight in entries:
                state, own = after[state]
                weight = weight * ways << (above + own) * slot if above or own else weight * ways
                weights[state] = weights[state] + weight if state in weights else weight

    @staticmethod
    def unpacked(weight: int, slot: int) -> Sequence[int]:
        """The weight of each number of points, from `low` up."""
        return coefficients(weight, slot // 8)


class HighestRow(Row):
    """For points of which only the highest counts. Slot k has the weight of k points or more."""

    __slots__ = ()

    def move(
        self, key: int, moves: Sequence[Move], effects: Effects, rows: dict[int, Row], slot: int
    ) -> None:
        first_slot = (1 << slot) - 1
        entries = [(state, weight, weight & first_slot) for state, weight in self.weights.items()]
        for ways, dealt, shown in moves:
            gain, points, after = effects[shown]
            if (target := rows.get(new_key := key + dealt + gain)) is None:
                target = rows[new_key] = HighestRow(0, {})
            weights = target.weights
            for state, weight, whole in entries:
                state, own = after[state]
                if least := own or points:  # every roll now has that many points or more
                    bits = (least + 1) * slot
                    weight = (weight >> bits << bits) + whole * _ones(least + 1, slot)
                weight *= ways
                weights[state] = weights[state] + weight if state in weights else weight

    @staticmethod
    def unpacked(weight: int, slot: int) -> Sequence[int]:
        return [a - b for a, b in pairwise([*coefficients(weight, slot // 8), 0])]


@lru_cache(maxsize=512)
def _ones(count: int, slot: int) -> int:
    """A 1 in each of the first few slots."""
    return ((1 << count * slot) - 1) // ((1 << slot) - 1)
