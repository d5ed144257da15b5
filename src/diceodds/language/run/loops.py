"""Functions that call themselves, solved exactly and with no recursion of Python's own."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from diceodds import limits
from diceodds.engine.dist import bounded
from diceodds.engine.dist import operations as algebra
from diceodds.engine.dist.bounded import Bounded, Cut, Roll
from diceodds.engine.dist.finite import Finite, certain
from diceodds.engine.dist.infinite import geometric
from diceodds.engine.numbers.rational import ONE, ZERO, Rational
from diceodds.engine.process.chain import FEWER_STATES, NeverEnds, absorb
from diceodds.errors import DiceError

_MOST_VALUES = 2_000  # that a loop's result may pass through before it counts as having no end
_NO_CAP = "Put a cap on the loop's result, as in min(20, 1 + f())"


class Call(tuple[Any, ...]):
    """A function and its arguments."""

    __slots__ = ()

    def __str__(self) -> str:
        shown = (
            f'"{arg}"' if isinstance(arg, str) else str(arg + 0) if isinstance(arg, int) else "..."
            for arg in self[1:]
        )
        return f"{self[0].name}({', '.join(shown)})"


class Branches(DiceError):
    def __init__(self) -> None:
        super().__init__(
            "This loop branches: one pass can need the loop's own result more than once, which "
            "has no exact answer here. Make it call itself once at most, or pass a number that "
            "counts down."
        )


# What is done with a call's result: nothing, adding a roll to it, or anything else.
Kernel = Roll | Callable[[Any], Any] | None


def _applied(kernel: Kernel, value: Value) -> Value:
    if kernel is None:
        return value
    if isinstance(value, Open):
        return value.then(kernel)
    result = kernel(value) if callable(kernel) else algebra.add(value, kernel)
    if isinstance(result, Open):
        raise Branches
    return result


def _composed(first: Kernel, second: Kernel) -> Kernel:
    if first is None or second is None:
        return second if first is None else first
    if callable(first) or callable(second):
        return lambda roll: _applied(second, _applied(first, roll))
    return algebra.add(first, second)


def _either(options: Sequence[tuple[Rational, Kernel]]) -> Kernel:
    kernels = algebra.whole_weights(options)
    if len(kernels) == 1 or all(kernel is None for _, kernel in kernels):
        return kernels[0][1]
    if any(callable(kernel) for _, kernel in kernels):
        return lambda roll: mix([(weight, _applied(kernel, roll)) for weight, kernel in kernels])
    return mix([(weight, kernel or certain(0)) for weight, kernel in kernels])  # type: ignore[misc, return-value]


class Open:
    """A result that waits on calls still being worked out, and is linear in each of them.

    Each term has a chance and, under a call, a kernel; under None, a roll that waits on nothing.
    """

    def __init__(self, terms: dict[Call | None, tuple[Rational, Any]]) -> None:
        self.terms = terms

    def then(self, kernel: Kernel) -> Value:
        parts: list[tuple[Rational, Value]] = []
        for call, (chance, inner) in self.terms.items():
            if call is not None:
                parts.append((chance, Open({call: (ONE, _composed(inner, kernel))})))
            else:  # what follows may itself call the loop, which is no branch on this path
                parts.append(
                    (chance, kernel(inner) if callable(kernel) else _applied(kernel, inner))
                )
        return mix(algebra.whole_weights(parts))

    def _others(self, call: Call | None) -> list[tuple[Rational, Value]]:
        return [
            (chance, inner if other is None else Open({other: (ONE, inner)}))
            for other, (chance, inner) in self.terms.items()
            if other != call
        ]

    def knowing(self, call: Call, value: Value) -> Value:
        chance, kernel = self.terms[call]
        return mix(algebra.whole_weights([*self._others(call), (chance, _applied(kernel, value))]))

    def solved_for(self, call: Call) -> Value:
        """The call is its own result: leave the loop some way, after any number of passes."""
        again, kernel = self.terms[call]
        if again == 1:
            raise NeverEnds(call)
        exits = mix(algebra.whole_weights(self._others(call)))
        if kernel is None or callable(kernel):
            return _applied(kernel and partial(_looped, again, kernel), exits)
        return _applied(algebra.repeat(geometric(again), kernel), exits)

    def without_zero(self, rejected: Rational) -> Value:
        chance, roll = self.terms[None]
        left = chance - rejected
        kept = [(left, algebra.without_zero(roll, left / chance))] if left else []
        return mix(algebra.whole_weights([*self._others(None), *kept]))


Value = Roll | Open


def mix(parts: Sequence[tuple[int, Value]]) -> Value:
    if not any(isinstance(value, Open) for _, value in parts):
        return algebra.mix(parts)  # type: ignore[arg-type]
    limits.charge(60 * len(parts), FEWER_STATES)
    total = sum(weight for weight, _ in parts)
    grouped: dict[Call | None, list[tuple[Rational, Any]]] = {}
    for weight, value in parts:
        terms = value.terms if isinstance(value, Open) else {None: (ONE, value)}
        for call, (chance, inner) in terms.items():
            grouped.setdefault(call, []).append((chance * weight / total, inner))
    return Open(
        {
            call: (
                sum((chance for chance, _ in options), ZERO),
                _either(options) if call is not None else mix(algebra.whole_weights(options)),
            )
            for call, options in grouped.items()
        }
    )


class _Passing(NamedTuple):
    value: Any


class _NoEnd(Exception):
    """The values that a loop's result passes through do not close."""


def _looped(again: Rational, kernel: Kernel, roll: Roll) -> Roll:
    """A roll after a geometric number of passes through a kernel."""
    more, total = again.as_integer_ratio()
    visited = 0

    def step(state: _Passing) -> Finite[Any]:
        nonlocal visited
        after = _applied(kernel, certain(state.value))
        visited += 1
        too_big = isinstance(state.value, int) and state.value.bit_length() > 200
        if visited > _MOST_VALUES or too_big or not isinstance(after, Finite):
            raise _NoEnd
        return algebra.mix([(total - more, certain(state.value)), (more, after.map(_Passing))])  # type: ignore[return-value]

    def at(reach: int) -> Cut:
        passes: list[tuple[Rational, Any]] = [(1 - again, roll)]
        with limits.open_ended(_NO_CAP):
            for _ in range(reach):
                passes.append((passes[-1][0] * again, _applied(kernel, passes[-1][1])))
            dist, error, _ = bounded.mix_cuts(algebra.whole_weights(passes), reach)
        return Cut(dist, error + again ** (reach + 1))

    try:
        if isinstance(roll, Finite):
            with limits.open_ended(_NO_CAP):
                return absorb(roll.map(_Passing), step, _Passing)
    except _NoEnd:
        pass
    return Bounded(at)


class _Needs(Exception):
    """A body cannot go on until this call has been worked out."""


class Solver:
    """Works out calls depth first on a stack of its own. That order eliminates loops as it goes."""

    def __init__(self, evaluate: Callable[[Call], Value]) -> None:
        self._evaluate = evaluate
        self._known: dict[Call, Value] = {}
        self._waiting: dict[Call, set[Call]] = {}  # for a call in progress, the results open on it
        self._driving = False

    def result(self, call: Call) -> Value:
        if call in self._known:
            return self._known[call]
        if call in self._waiting:
            return Open({call: (ONE, None)})
        if self._driving:
            raise _Needs(call)
        with limits.one_question() as meter:
            self._drive(call, meter)
        return self._known[call]

    def _drive(self, root: Call, meter: limits.Meter) -> None:
        stack, searching = [root], 0
        try:
            while stack:
                call, before = stack[-1], meter.spent
                self._waiting.setdefault(call, set())
                self._driving = True
                try:
                    value = self._evaluate(call)
                except _Needs as need:
                    stack.append(need.args[0])
                    # Only the search for an end is open-ended; the way back can be estimated.
                    searching += meter.spent - before + 100
                    if searching > limits.scaled(limits.OPEN_ENDED_STEPS):
                        raise limits.too_large(FEWER_STATES) from None
                    continue
                finally:
                    self._driving = False
                self._settle(call, value)
                stack.pop()
        except BaseException:
            self._waiting.clear()
            self._known = {c: v for c, v in self._known.items() if not isinstance(v, Open)}
            raise

    def _settle(self, call: Call, value: Value) -> None:
        limits.charge(60, FEWER_STATES)
        if isinstance(value, Open) and call in value.terms:
            value = value.solved_for(call)
        self._store(call, value)
        for user in self._waiting.pop(call):
            partial_result = self._known[user]
            assert isinstance(partial_result, Open)
            self._store(user, partial_result.knowing(call, value))

    def _store(self, call: Call, value: Value) -> None:
        self._known[call] = (
            value.reduced() if isinstance(value, Finite) and len(value.weights) < 9 else value
        )
        for needed in value.terms if isinstance(value, Open) else ():
            if needed is not None:
                self._waiting[needed].add(call)
