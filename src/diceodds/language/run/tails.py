"""Named rolls with no end, such as x = d6!.

Past some reach, the whole tail is bound to the name at once, as a roll. Each use then counts as
an independent roll, which is right as long as one use at most still depends on it.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from diceodds.engine.dist import bounded
from diceodds.engine.dist import operations as algebra
from diceodds.engine.dist.bounded import OutOfReach, Roll, known_product, known_sum
from diceodds.engine.dist.finite import certain
from diceodds.engine.numbers.rational import Rational
from diceodds.engine.pool import evaluate as measure
from diceodds.engine.pool.exploding import Slope, Survey
from diceodds.engine.pool.model import Known
from diceodds.errors import DiceError
from diceodds.language.analysis.optimise import summed
from diceodds.language.run.code import Env, Run
from diceodds.language.syntax.tree import Node, Var

if TYPE_CHECKING:
    from diceodds.language.run.compiler import Evaluator

_FURTHEST, _MOST_CALLS = 2_000, 3


class Dependence:
    """Follows which tails each result still depends on, and stops where two uses would meet."""

    def __init__(self) -> None:
        self.depth = 0
        self._live: set[Var] = set()
        self._seen: list[dict[Var, set[int]]] = []  # for each open node, who uses each tail

    @contextmanager
    def apart(self) -> Iterator[None]:
        """A function's body under tails of its own. A tail that is passed on for ever is no use."""
        if self.depth >= _MOST_CALLS:
            raise OutOfReach
        outer, self._live, self.depth = self._live, set(), self.depth + 1
        try:
            yield
        finally:
            self._live, self.depth = outer, self.depth - 1

    def use(self, var: Var, tail: Slope) -> Roll:
        self._live.add(var.source)
        return tail.roll()

    def watching(self, run: Run) -> Run:
        def watched(env: Env) -> Any:
            self._seen.append({})
            try:
                return run(env)
            finally:
                self._seen.pop()

        return watched

    def reporting(self, node: Node, at: int, run: Run) -> Run:
        """The argument `at` of a node. Once its result is certain, it depends on nothing."""
        place = min(at, 1) if node.kind == "if" else at  # only one branch is ever taken
        never = node.kind == "repeated" or (node.kind, at) == ("given", 1)

        def reported(env: Env) -> Any:
            outer, self._live = self._live, set()
            try:
                value = run(env)
                own = (
                    set() if algebra.is_certain(value) and not node.args[at].is_pool else self._live
                )
            finally:
                self._live = outer
            own &= {var.source for var in node.free}
            for source in own:
                if not self._seen:  # a cut, worked out long after: nothing is known of the others
                    raise OutOfReach
                users = self._seen[-1].setdefault(source, set())
                users.add(place)
                if never or len(users) > 1:
                    raise OutOfReach
            outer |= own
            return value

        return reported


def split(roll: Roll, reach: int) -> Survey | None:
    cases = algebra.split(roll, reach)
    if cases is None:
        return None
    return [(Rational(w), (x if isinstance(x, int) else Slope(0, 1, x),)) for w, x in cases]


def tails_first(cases: Survey) -> list[tuple[int, tuple[Any, ...]]]:
    """If a tail is going to fail, it should do so before the other work."""
    weighted = algebra.whole_weights(cases)
    return sorted(weighted, key=lambda case: not any(isinstance(x, Slope) for x in case[1]))


def reaches(literal: int, values: Sequence[Any]) -> Iterator[int]:
    """Where to try starting the tail: past the numbers that it may be compared with."""
    largest = max([literal, *(abs(value) for value in values if isinstance(value, int))])
    yield 8
    if largest >= 8:
        yield min(largest + 1, _FURTHEST)
    yield min(4 * largest + 32, _FURTHEST)


def merged_sum(node: Node, tails: frozenset[Var]) -> tuple[Node, Var, list[tuple[int, Var]]] | None:
    """A sum in which several statistics of one tail, which rise in step, are taken as one."""
    factors, constant = node.value
    named = [
        (k, arg.value)
        for k, arg in zip(factors, node.args, strict=True)
        if arg.kind == "ref" and arg.value in tails
    ]
    for _, first in named:
        terms = [(k, var) for k, var in named if var.source is first.source]
        if len(terms) > 1:
            merged = Var(first.name, first.source)
            rest = [
                (k, arg)
                for k, arg in zip(factors, node.args, strict=True)
                if (k, arg.value) not in terms
            ]
            parts = [Node("ref", node.span, value=merged), *(arg for _, arg in rest)]
            return summed(node.span, parts, [1, *(k for k, _ in rest)], constant), merged, terms
    return None


def combined(terms: Sequence[tuple[int, Slope]]) -> Slope:
    base = terms[0][1].base
    if any(tail.base is not base for _, tail in terms) or isinstance(base, bounded.Bounded):
        raise OutOfReach
    start = sum(k * tail.start for k, tail in terms)
    return Slope(start, sum(k * tail.slope for k, tail in terms), base)


def growth(node: Node, power: int, known: dict[Var, Any], evaluator: Evaluator) -> int | None:
    """A bound on the p-th root of the mean of |result|^p, or None if there is none.

    The inequalities of Minkowski and Hölder need no independence, so a name is simply bounded as
    the roll that it names.
    """

    def size(part: Node, p: int, names: dict[Var, Node]) -> int | None:
        if p > 256:
            return None
        if part.free <= known.keys() and part is not node:
            return _closed_size(part, p, known, evaluator)
        args = part.args
        if part.kind == "ref":
            return size(names[part.value], p, names)
        if part.kind in ("let", "track"):
            return size(args[-1], p, names | dict.fromkeys(part.binds, args[0]))
        if part.kind == "sum":
            terms = [
                known_product(abs(k), size(arg, p, names))
                for k, arg in zip(part.value[0], args, strict=True)
            ]
            return known_sum([*terms, abs(part.value[1])])
        if part.kind == "op" and part.value not in ("*", "/", "min", "max", "abs"):
            return 1
        if part.kind == "dice" or part.value == "*":
            second = known_sum([size(args[1], 2 * p, names), part.kind == "dice"])
            return known_product(size(args[0], 2 * p, names), second)
        if part.kind in ("call", "given", "modified", "draw"):
            return None
        counted = args[1:] if part.kind == "if" else args[:1] if part.kind == "measure" else args
        return known_sum([*(size(arg, p, names) for arg in counted), len(args)])

    return size(node, power, {})


def _closed_size(part: Node, power: int, known: dict[Var, Any], evaluator: Evaluator) -> int | None:
    """The size of a part whose names all have values, which is found by working it out."""
    try:
        roll = evaluator.evaluate(part, dict(known))
    except DiceError:  # it stands in a branch that is never taken with these values
        return None
    if part.is_pool:
        return known_sum(
            [measure.pool_norm(pool)(power) for pool in getattr(roll, "weights", [])] or [None]
        )
    if part.kind in ("sides", "faces", "repeated"):
        return known_sum(
            [bounded.norm(box.roll, power) for box in getattr(roll, "weights", [])] or [None]
        )
    if part.kind == "listing" and not isinstance(roll, bounded.Bounded):
        rolls: list[Known] = roll.outcomes()  # type: ignore[assignment]
        return bounded.norm(
            certain(max(measure.pool_norm(one)(power) or 0 for one in rolls)), power
        )
    return bounded.norm(roll, power)
