"""Weight flowing through a process whose counters each run one way, a layer at a time.

Every move leads to a later layer. The weights of a row are a polynomial, so a run of states that
move alike is moved by one product, and the step is traced only once for each cell.
"""

from heapq import heappop, heappush
from math import lcm, prod
from operator import add
from typing import Any

from flint import fmpz, fmpz_poly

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


_Run = tuple[Rule, Weights, RowKey, int]  # states that move alike, with the last one's place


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
        self._moves = self._unpaid = 0
        points = [[*[state[at] for at in signs], *[0] * spare] for state in start.weights]
        columns = zip(self._signs, zip(*points, strict=True), strict=True)
        self._origin = [max(column) if sign < 0 else min(column) for sign, column in columns]
        states = prod([abs(x) if abs(x) > 1 else _RISES for x in self._origin[: len(signs)]])
        if states <= _FEW_STATES:
            raise Irregular
        self._rules = Rules(tracer, self._origin, self._signs, states, advice)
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
                runs: list[_Run] = []
                for key, row in rows.items():
                    self._split(key, row, runs)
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
        return search_steps(self._rules.uses, self._moves) > limits.scaled(limits.OPEN_ENDED_STEPS)

    def _layer(self, later: int) -> Layer:
        """The layer this many after the present one, on the present scale."""
        distance = self._distance + later
        if (layer := self._layers.get(distance)) is None:
            layer = self._layers[distance] = Layer(self._scale)
            heappush(self._order, distance)
        elif layer.scale is not self._scale:
            self._unpaid += layer.rescale(self._scale)
        return layer

    def _split(self, key: RowKey, row: Row, runs: list[_Run]) -> None:
        """Take a row apart into runs and single states."""
        find, gone = self._rules.find, self._distance - sum(key[1])
        if row.singles and (row.poly is not None or len(row.singles) >= SHORTEST_RUN):
            row.gather()
        for place, weight in row.singles.items():
            runs.append((find(key, gone, place)[0], weight, key, place))
        poly = row.poly
        while poly:
            rule, lowest = find(key, gone, place := poly.degree())
            if place - lowest < SHORTEST_RUN or not rule.takes_runs:
                runs.append((rule, poly[place], key, place))
                poly[place] = 0
            else:
                rest = poly.truncate(lowest)
                runs.append((rule, poly - rest if rest else poly, key, place))
                poly = rest

    def _pass_on(self, runs: list[_Run]) -> None:
        """Share out the weight of a layer, on a scale that keeps every share whole."""
        self._ahead.clear()
        factor = _missing_factor(runs)
        if factor > 1:
            self._scale *= factor
        for rule, share, key, place in runs:
            if factor % rule.total:
                share = share // rule.total * factor
            elif factor > rule.total:
                share *= factor // rule.total
            if type(share) is fmpz:
                self._move_one(rule, share, key[1], place)
            else:
                self._move_run(rule, share, key[1])
            if rule.ends or rule.stops:
                self._finish(rule, share, key, place)

    def _rows_ahead(self, row: RowKey, later: Point) -> Ahead:
        key = (row[0], tuple(map(add, later, row[1]))) if later else row
        if (rows := self._ahead.get(key)) is None:
            rows = self._ahead[key] = Ahead(key, self._layer)
        return rows

    def _move_one(self, rule: Rule, share: fmpz, later: Point, at: int) -> None:
        for row, firsts, seconds in rule.blocks:
            rows = (not later and self._ahead.get(row)) or self._rows_ahead(row, later)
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

    def _finish(self, rule: Rule, shares: Weights, key: RowKey, last: int) -> None:
        """Give the ends their part of the shares."""
        single = type(shares) is fmpz
        for end, weight in rule.ends:
            self._add_to_end(end, (shares if single else shares(1)) * weight)
        if rule.stops:
            gone = self._distance - sum(key[1])
            for at, share in [(last, shares)] if single else enumerate(shares.coeffs()):
                for stop, weight in rule.stops if share else ():
                    self._add_to_end(stop.at(self._rules.point(key, gone - at, at)), share * weight)

    def _add_to_end(self, end: Any, weight: fmpz) -> None:
        if known := self._ends.get(end):
            earlier, scale = known
            weight += earlier if scale is self._scale else earlier * (self._scale // scale)
        self._ends[end] = weight, self._scale

    def _charge(self, runs: list[_Run]) -> None:
        """Pay for a layer. The ends count as memory, at the size that they have in the answer."""
        steps, states, moves, products, total = 100 + self._unpaid, 0, 0, 0, 1
        for rule, weights, _, place in runs:
            if type(weights) is fmpz:
                count, passes = 1, 3 * rule.size + 6
                steps += rule.steps
            else:
                count, passes = place + 1, rule.size // 2 + 2 * len(rule.targets)
                steps += 100 + 80 * len(rule.targets) + 40 * count * len(rule.stops)
            states, moves = states + count, moves + count * rule.size
            products += count * passes
            total |= rule.total
        self._rules.uses += states
        self._moves, self._unpaid = self._moves + moves, 0
        bits = self._scale.bit_length() + total.bit_length()
        limits.charge(steps + product_steps(products, bits, total.bit_length()), FEWER_STATES)
        if (memory := len(self._ends) * bits // 4) > limits.MEMORY:
            limits.check_budget(limits.Cost(memory=memory), self._advice)


def _missing_factor(runs: list[_Run]) -> int:
    """What all weights must be multiplied by, so that each run's divide by its rule's total."""
    factor = 1
    for rule, weights, _, place in runs:
        if factor % (total := rule.total):
            single = type(weights) is fmpz
            if (weights if single else weights[place]) % total or (not single and weights % total):
                factor = lcm(factor, total)
    return factor
