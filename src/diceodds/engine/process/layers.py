"""Weight flowing through a process whose counters each run one way, a layer at a time.

Every move leads to a later layer. The weights of a row are a polynomial, so a run of states that
move alike is moved by one product, and the step is traced only once for each cell.
"""

from collections.abc import Iterator
from heapq import heappop, heappush
from math import lcm, prod
from operator import add, mul
from typing import Any

from flint import fmpz, fmpz_poly
from flint.utils.flint_exceptions import DomainError

from diceodds import limits
from diceodds.engine.dist.finite import Finite, certain
from diceodds.engine.process.cells import Point
from diceodds.engine.process.chain import FEWER_STATES, in_lowest_terms, search_steps
from diceodds.engine.process.moves import Irregular, Slot, Tracer
from diceodds.engine.process.rows import SHORTEST_RUN, Ahead, Layer, Row, RowKey, product_steps
from diceodds.engine.process.rules import Rule, Rules, WrongWay
from diceodds.errors import DiceError, TooLarge

_FEW_STATES = 100  # which a Chain is done with before tracing would pay
_ALLOWANCES = 4  # times OPEN_ENDED_STEPS, for more states than a Chain could search
_RISES = 200  # a guess at how far a counter goes from 0 or 1

Weights = Any  # an fmpz for one state, or an fmpz_poly for a run of them


def solve_by_layers(start: Finite[Any], tracer: Tracer, advice: str) -> Finite[Any] | None:
    """Where a process ends, or None if it is irregular or has a mistake for a Chain to report."""
    states = start.weights
    places = tracer.counters(next(iter(states)))
    # Each counter is taken to fall, failing that to rise, and failing that to be part of the mode.
    signs = {at: -1 for at in places if all(type(state[at]) is int for state in states)}
    while signs:
        try:
            return _Flow(start, tracer, signs, advice).ends()
        except WrongWay as wrong:
            place = list(signs)[wrong.args[0]]
            if signs[place] < 0:
                signs[place] = 1
            else:
                del signs[place]
        except TooLarge:
            raise
        except (Irregular, DiceError):
            break
    return None


# States that move alike: their rule, weights, row, the row's point at 0, and the last one's place.
_Run = tuple[Rule, Weights, RowKey, Point, int]


class _Flow:
    """One pass over the layers. All weights in it are whole numbers, out of a growing `scale`."""

    def __init__(
        self, start: Finite[Any], tracer: Tracer, signs: dict[int, int], advice: str
    ) -> None:
        spare = len(signs) == 1  # a row needs a second counter, even one that never moves
        self._signs = [*signs.values(), *[1] * spare]
        self._layers: dict[int, Layer] = {}
        self._order: list[int] = []
        self._distance = 0  # of the present layer
        self._ahead: dict[RowKey, Ahead] = {}
        self._ends: dict[Any, tuple[fmpz, fmpz]] = {}  # a weight, and the scale that it is out of
        self._scale, self._advice = fmpz(1), advice
        self._states = self._moves = 0
        points = [[*[state[at] for at in signs], *[0] * spare] for state in start.weights]
        columns = zip(self._signs, zip(*points, strict=True), strict=True)
        self._origin = [max(column) if sign < 0 else min(column) for sign, column in columns]
        states = prod([abs(x) if abs(x) > 1 else _RISES for x in self._origin[: len(signs)]])
        if states <= _FEW_STATES:
            raise Irregular
        self._rules = Rules(tracer, self._signs, states, advice)
        slots = {at: Slot(counter) for counter, at in enumerate(signs)}
        for (state, weight), point in zip(start.weights.items(), points, strict=True):
            gone = [abs(x - first) for x, first in zip(point, self._origin, strict=True)]
            mode = tuple([slots.get(at, x) for at, x in enumerate(state)])
            self._layer(sum(gone)).rows[mode, tuple(gone[2:])].singles[gone[1]] = fmpz(weight)

    def ends(self) -> Finite[Any]:
        with limits.one_question() as meter:
            allowance = meter.spent + _ALLOWANCES * limits.scaled(limits.OPEN_ENDED_STEPS)
            halfway = (meter.spent + meter.ceiling) // 2
            while self._order:
                self._distance = heappop(self._order)
                rows = self._layer(0).rows
                del self._layers[self._distance]
                runs = [run for key, row in rows.items() for run in self._runs(key, row)]
                self._charge(runs)
                if meter.spent > allowance and self._has_many_states():
                    raise limits.too_large(self._advice)
                if meter.spent > halfway:  # few states but very long weights: a Chain may fit
                    raise Irregular
                self._pass_on(runs)
        weights = {end: own * (self._scale // scale) for end, (own, scale) in self._ends.items()}
        ends = in_lowest_terms(weights)
        if Finite in map(type, weights):
            return ends.then(lambda end: end if type(end) is Finite else certain(end))
        return ends

    def _has_many_states(self) -> bool:
        """Whether a Chain would have given up the search for them by now."""
        return search_steps(self._states, self._moves) > limits.scaled(limits.OPEN_ENDED_STEPS)

    def _layer(self, later: int) -> Layer:
        """The layer this many after the present one, on the present scale."""
        distance = self._distance + later
        if (layer := self._layers.get(distance)) is None:
            layer = self._layers[distance] = Layer(self._scale)
            heappush(self._order, distance)
        elif layer.scale is not self._scale:
            layer.rescale(self._scale)
        return layer

    def _point(self, first: Point, at: int) -> Point:
        """The point at a place in a row, from the one at place 0."""
        return (first[0] - self._signs[0] * at, first[1] + self._signs[1] * at, *first[2:])

    def _runs(self, key: RowKey, row: Row) -> Iterator[_Run]:
        """A row, taken apart into runs and single states."""
        mode, later = key
        gone = self._distance - sum(later), 0, *later
        first = tuple(map(add, self._origin, map(mul, self._signs, gone)))
        row.gather()
        for at, weight in row.singles.items():
            yield self._rules.at(mode, self._point(first, at)), weight, key, first, at
        poly = row.poly
        while poly:
            at = poly.degree()
            rule = self._rules.at(mode, point := self._point(first, at))
            length = self._rules.run_length(rule, point, at + 1) if rule.takes_runs else 1
            if length < SHORTEST_RUN:
                yield rule, poly[at], key, first, at
                poly[at] = 0
            else:
                rest = poly.truncate(at + 1 - length)
                yield rule, poly - rest if rest else poly, key, first, at
                poly = rest

    def _pass_on(self, runs: list[_Run]) -> None:
        """Share out the weight of a layer, on a scale that keeps every share whole."""
        self._ahead.clear()
        shares = [_exact_quotient(run[1], run[0].total) for run in runs]
        uneven = [run for run, share in zip(runs, shares, strict=True) if share is None]
        factor = lcm(*[run[0].total for run in uneven])
        if factor > 1:
            self._scale *= factor
        for (rule, weights, key, first, at), share in zip(runs, shares, strict=True):
            share, times = (weights, factor // rule.total) if share is None else (share, factor)
            if times > 1:
                share *= times
            if type(share) is fmpz:
                self._move_one(rule, share, key[1], at)
            else:
                self._move_run(rule, share, key[1])
            if rule.ends or rule.stops:
                self._finish(rule, share, first, at)

    def _rows_ahead(self, row: RowKey, later: Point) -> Ahead:
        key = (row[0], tuple(map(add, later, row[1]))) if later else row
        if (rows := self._ahead.get(key)) is None:
            rows = self._ahead[key] = Ahead(key, self._layer)
        return rows

    def _move_one(self, rule: Rule, share: fmpz, later: Point, at: int) -> None:
        for row, firsts, seconds in rule.blocks:
            rows = self._rows_ahead(row, later)
            for shift, own in seconds:
                part, to = share * own if own > 1 else share, at + shift
                for layers, weight in firsts:
                    singles = rows[layers + shift].singles
                    singles[to] = singles[to] + part * weight if to in singles else part * weight

    def _move_run(self, rule: Rule, shares: fmpz_poly, later: Point) -> None:
        for key, layers, factors in rule.targets:
            row = self._rows_ahead(key, later)[layers]
            for shift, factor in factors:
                moved = (shares * factor).left_shift(shift) if shift else shares * factor
                row.poly = moved if row.poly is None else row.poly + moved

    def _finish(self, rule: Rule, shares: Weights, first: Point, last: int) -> None:
        """Give the ends their part of the shares."""
        single = type(shares) is fmpz
        for end, weight in rule.ends:
            self._add_to_end(end, (shares if single else shares(1)) * weight)
        if rule.stops:
            for at, share in [(last, shares)] if single else enumerate(shares.coeffs()):
                for stop, weight in rule.stops if share else ():
                    self._add_to_end(stop.at(self._point(first, at)), share * weight)

    def _add_to_end(self, end: Any, weight: fmpz) -> None:
        if known := self._ends.get(end):
            earlier, scale = known
            weight += earlier if scale is self._scale else earlier * (self._scale // scale)
        self._ends[end] = weight, self._scale

    def _charge(self, runs: list[_Run]) -> None:
        """Pay for a layer. The ends count as memory, at the size that they have in the answer."""
        steps, products, weight_bits = 100, 0, 0
        for rule, weights, _, _, _ in runs:
            if type(weights) is fmpz:
                states, passes = 1, 3 * rule.size + 6
                steps += 70 + 5 * rule.size
            else:
                states, passes = len(weights), rule.size // 2 + 2 * len(rule.targets)
                steps += 100 + 80 * len(rule.targets)
            self._states += states
            self._moves += states * rule.size
            steps += 40 * states * len(rule.stops)
            products += states * passes
            weight_bits = max(weight_bits, rule.total.bit_length())
        bits = self._scale.bit_length() + weight_bits
        limits.charge(steps + product_steps(products, bits, weight_bits), FEWER_STATES)
        if (memory := len(self._ends) * bits // 4) > limits.MEMORY:
            limits.check_budget(limits.Cost(memory=memory), self._advice)


def _exact_quotient(weights: Weights, total: int) -> Weights | None:
    if total == 1:
        return weights
    if type(weights) is fmpz:
        return None if weights % total else weights // total
    try:
        return None if weights.leading_coefficient() % total else weights / total
    except DomainError:
        return None
