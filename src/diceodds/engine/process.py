"""Processes that go from state to state until they end: fights to the finish, and loops."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from heapq import heapify, heappop, heappush
from math import gcd, lcm, prod
from typing import Any

from flint import fmpz

from diceodds import limits
from diceodds.engine.dist import Dist, weighted
from diceodds.errors import DiceError

Row = dict[Any, int]  # where a state leads, by weight
FEWER_STATES = "Start from smaller numbers, and check that they cannot grow for ever"


class NeverEnds(DiceError):
    """A process can reach a state from which it never ends."""

    def __init__(self, state: Hashable) -> None:
        super().__init__("This may never end.")
        self.state = state


def absorb(start: Dist[Any], step: Callable[[Any], Dist[Any]], state: type) -> Dist[Any]:
    """Where a process ends. Outcomes of the type `state` take another step; any other is an end."""
    return finish(start, explore(start, step, state))


def explore(start: Dist[Any], step: Callable[[Any], Dist[Any]], state: type) -> dict[Any, Row]:
    """Every state that the process can reach, with where each leads."""
    rows: dict[Any, Row] = {}
    waiting = [outcome for outcome in start.weights if type(outcome) is state]
    while waiting:
        current = waiting.pop()
        if current not in rows:
            row = rows[current] = step(current).weights
            limits.spend(25 + 3 * len(row), FEWER_STATES)
            waiting += [after for after in row if type(after) is state and after not in rows]
    return rows


def finish(start: Dist[Any], rows: dict[Any, Row]) -> Dist[Any]:
    """Where an explored process ends: one pass, pouring each state's weight into the next."""
    order: list[Any] = []
    for component in reversed(list(_components(rows))):
        _straighten(component, rows)
        order += component
    totals = [sum(rows[current].values()) for current in order]
    scale = _scale(order, rows, totals)
    held: dict[Any, Any] = {outcome: scale * weight for outcome, weight in start.weights.items()}
    for current, total in zip(order, totals, strict=True):
        if share := held.pop(current, 0):
            share //= total
            for after, weight in rows[current].items():
                held[after] = held[after] + share * weight if after in held else share * weight
    common = fmpz(0)
    for weight in held.values():
        if not common or weight % common:
            common = common.gcd(weight)
    return weighted({end: int(weight // common) for end, weight in held.items()})


def _components(rows: dict[Any, Row]) -> Iterator[list[Any]]:
    """Tarjan's strongly connected components, the last first, without Python's recursion."""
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


def _straighten(component: list[Any], rows: dict[Any, Row]) -> None:
    """Rewrite a cycle so that each state leads only to later ones: fraction-free elimination."""
    if len(component) == 1 and component[0] not in rows[component[0]]:
        return
    place = {current: index for index, current in enumerate(component)}
    for index, current in enumerate(component):
        row = dict(rows[current])
        earlier = [place[after] for after in row if place.get(after, index) < index]
        heapify(earlier)
        while earlier:
            back = component[heappop(earlier)]
            weight, total = row.pop(back), sum(rows[back].values())
            bits = total.bit_length() + weight.bit_length()
            limits.spend_arithmetic(3 * (len(row) + len(rows[back])), bits, FEWER_STATES, by=bits)
            row = {after: own * total for after, own in row.items()}
            for after, theirs in rows[back].items():
                if after not in row and place.get(after, index) < index:
                    heappush(earlier, place[after])
                row[after] = row.get(after, 0) + weight * theirs
            common = gcd(*row.values())
            row = {after: own // common for after, own in row.items()}
        row.pop(current, None)  # trying again changes nothing, so a loop on itself divides out
        if not row:
            raise NeverEnds(current)
        rows[current] = row


def _scale(order: list[Any], rows: dict[Any, Row], totals: list[int]) -> fmpz:
    """A starting weight that every division on every path leaves whole, so no gcd is needed."""
    depth = dict.fromkeys(order, 1)
    for current in order:
        deeper = depth[current] + 1
        for after in rows[current]:
            if depth.get(after, deeper) < deeper:
                depth[after] = deeper
    longest = max(depth.values(), default=0)
    powers = {total: min(count, longest) for total, count in Counter(totals).items()}
    bits = sum((total.bit_length() - 1) * power + power // 2 for total, power in powers.items())
    if len(powers) < 1000 and (common := lcm(*powers)).bit_length() * longest < bits:
        powers, bits = {common: longest}, common.bit_length() * longest
    # GMP multiplies several times as fast as Python, whose speed the meter assumes.
    moves = sum(map(len, rows.values()))
    widest = max(powers, default=1).bit_length()
    limits.spend_arithmetic(moves, bits // 8, FEWER_STATES, by=widest)
    limits.spend(2 * moves, FEWER_STATES, bits // 8 * max(map(len, rows.values()), default=0))
    return prod((fmpz(total) ** power for total, power in powers.items()), start=fmpz(1))
