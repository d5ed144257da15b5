"""Processes that go from state to state until they end: fights to the finish, and loops."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from heapq import heapify, heappop, heappush
from itertools import chain
from math import gcd, lcm, prod
from typing import Any

from flint import fmpz

from diceodds import limits
from diceodds.engine.dist.finite import Finite, weighted
from diceodds.engine.dist.polynomial import power_bits
from diceodds.errors import DiceError

Row = dict[int, int]  # where a state leads, by weight
FEWER_STATES = "Start from smaller numbers, and check that they cannot grow for ever"


class NeverEnds(DiceError):
    """A process can reach a state from which it never ends."""

    def __init__(self, state: Hashable) -> None:
        super().__init__("This may never end.")
        self.state = state


def absorb(start: Finite[Any], step: Callable[[Any], Finite[Any]], state: type) -> Finite[Any]:
    """Where a process ends. Outcomes of the type `state` take another step; any other is an end."""
    return Process(start, step, state).ends()


class Process:
    """Every state that a process can reach, numbered, with where each leads."""

    def __init__(self, start: Finite[Any], step: Callable[[Any], Finite[Any]], state: type) -> None:
        self.start = start
        self.outcomes = list(start.weights)
        self.rows: dict[int, Row] = {}
        numbers = {outcome: number for number, outcome in enumerate(self.outcomes)}
        for number, current in enumerate(self.outcomes):  # the list grows as the loop goes
            if type(current) is not state:
                continue
            row = self.rows[number] = {}
            for after, weight in step(current).weights.items():
                if (known := numbers.get(after)) is None:
                    known = numbers[after] = len(numbers)
                    self.outcomes.append(after)
                row[known] = weight
            limits.charge(15 + 4 * len(row), FEWER_STATES)
            self._no_self_loop(number)

    def _no_self_loop(self, number: int) -> None:
        """Trying again changes nothing, so a loop on itself divides out."""
        if self.rows[number].pop(number, None) and not self.rows[number]:
            raise NeverEnds(self.outcomes[number])

    def ends(self) -> Finite[Any]:
        """One pass in order, pouring each state's weight into those that follow it."""
        rows, layers = self.rows, _layers(self.rows)
        if sum(map(len, layers)) < len(rows):
            for component in list(_components(rows)):
                self._straighten(component)
            layers = _layers(rows)
        totals = {number: sum(row.values()) for number, row in rows.items()}
        scale = _scale(list(totals.values()), len(layers), sum(map(len, rows.values())))
        limits.charge(
            limits.Cost(0, (len(self.outcomes) - len(rows)) * scale.bit_length() // 4), FEWER_STATES
        )
        held: list[Any] = [scale * weight for weight in self.start.weights.values()]
        held += [0] * (len(self.outcomes) - len(held))
        for number in chain.from_iterable(layers):
            share, held[number] = held[number] // totals[number], 0
            for after, weight in rows[number].items():
                held[after] += share * weight
        common = fmpz(0)
        for weight in filter(None, held):
            if not common or weight % common:
                common = common.gcd(weight)
        ends = zip(self.outcomes, held, strict=True)
        return weighted({end: int(weight // common) for end, weight in ends if weight})

    def _straighten(self, component: list[int]) -> None:
        """Make each state of a cycle lead only to later ones, by fraction-free elimination."""
        rows, place = self.rows, {number: index for index, number in enumerate(component)}
        for index, number in enumerate(component):
            row = rows[number]
            earlier = [place[after] for after in row if place.get(after, index) < index]
            heapify(earlier)
            while earlier:
                back = component[heappop(earlier)]
                weight, total = row.pop(back), sum(rows[back].values())
                bits = total.bit_length() + weight.bit_length()
                entries = len(row) + len(rows[back])
                limits.charge(limits.arithmetic_cost(3 * entries, bits, by=bits), FEWER_STATES)
                row = {after: own * total for after, own in row.items()}
                for after, theirs in rows[back].items():
                    if after not in row and place.get(after, index) < index:
                        heappush(earlier, place[after])
                    row[after] = row.get(after, 0) + weight * theirs
                common = gcd(*row.values())
                row = {after: own // common for after, own in row.items()}
            rows[number] = row
            self._no_self_loop(number)


def _layers(rows: dict[int, Row]) -> list[list[int]]:
    """The states by their longest path from the start. Those in or after a cycle are missing."""
    waiting = dict(Counter(chain.from_iterable(rows.values())))
    layers, ready = [], [number for number in rows if number not in waiting]
    while ready:
        layers.append(ready)
        ready = []
        for number in layers[-1]:
            for after in rows[number]:
                waiting[after] -= 1
                if not waiting[after] and after in rows:
                    ready.append(after)
    return layers


def _components(rows: dict[int, Row]) -> Iterator[list[int]]:
    """Tarjan's strongly connected components, without Python's recursion."""
    done = len(rows)
    reach: dict[Any, int] = {}
    unsettled: list[Any] = []
    for root in rows:
        if root in reach:
            continue
        reach[root] = 0
        unsettled.append(root)
        path = [(root, iter(rows[root]), 0)]
        while path:
            current, successors, place = path[-1]
            for after in successors:
                if after in reach:
                    reach[current] = min(reach[current], reach[after])
                elif after in rows:
                    reach[after] = len(unsettled)
                    path.append((after, iter(rows[after]), len(unsettled)))
                    unsettled.append(after)
                    break
            else:
                path.pop()
                if reach[current] == place:
                    component = unsettled[place:]
                    del unsettled[place:]
                    for member in component:
                        reach[member] = done
                    yield component
                else:
                    parent = path[-1][0]
                    reach[parent] = min(reach[parent], reach[current])


def _scale(totals: list[int], longest: int, moves: int) -> int | fmpz:
    """A starting weight that every division on every path leaves whole, so no gcd is needed."""
    powers = {total: min(count, longest) for total, count in Counter(totals).items()}
    bits = sum(power_bits(total, power) for total, power in powers.items())
    if len(powers) < 1000 and power_bits(common := lcm(*powers), longest) < bits:
        powers, bits = {common: longest}, power_bits(common, longest)
    # On long numbers GMP is several times as fast as Python, whose speed the meter assumes.
    widest = max(powers, default=1).bit_length()
    limits.charge(limits.arithmetic_cost(2 * moves, bits // 16, by=widest), FEWER_STATES)
    scale = prod((fmpz(total) ** power for total, power in powers.items()), start=fmpz(1))
    return scale if bits > 2000 else int(scale)


def solve(start: Finite[Any], step: Callable[[Any], Finite[Any]]) -> Finite[Any]:
    """Where a process ends. Outcomes of the same type as those of `start` take another step."""
    return absorb(start, step, type(next(iter(start.weights))))
