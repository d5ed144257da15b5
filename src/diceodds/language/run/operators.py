"""The language's operators on rolls, on results that wait for a loop, and on plain numbers."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NoReturn

from diceodds.engine.dist import operations as algebra
from diceodds.engine.dist.bounded import FIRST_REACH, Bounded, Roll
from diceodds.engine.dist.finite import Finite, certain
from diceodds.errors import quoted
from diceodds.language.analysis.optimise import times
from diceodds.language.run.code import Run
from diceodds.language.run.loops import Branches, Call, Open, Value
from diceodds.language.syntax.tree import Mistake, Node


def plain_sum(terms: Sequence[tuple[int, Run]], constant: int) -> Run:
    """The short sums have forms of their own, since a fight works them out in every state."""
    match terms:
        case []:
            return lambda env: constant
        case [(1, a)]:
            return lambda env: a(env) + constant
        case [(1, a), (1 | -1 as k, b)]:
            return lambda env: a(env) + k * b(env) + constant
        case [(1, a), (1 | -1 as k, b), (1 | -1 as m, c)]:
            return lambda env: a(env) + k * b(env) + m * c(env) + constant
    return lambda env: sum([times(k, run(env)) for k, run in terms], constant)


def plain_call(head: object, args: Sequence[Run], kind: Callable[[Any], Any] = Call) -> Run:
    """A tuple of `head` and the arguments' values, with short forms for the same reason."""
    match args:
        case [a]:
            return lambda env: kind((head, a(env)))
        case [a, b]:
            return lambda env: kind((head, a(env), b(env)))
    return lambda env: kind([head, *[run(env) for run in args]])


def _multiply(a: Roll, b: Roll) -> Roll:
    if isinstance(a, Finite) and isinstance(b, Finite):
        times(max(map(abs, a.span())), max(map(abs, b.span())))  # refuses numbers beyond reason
    return algebra.multiply(a, b)


def add(terms: Sequence[tuple[int, Value]], constant: int) -> Value:
    rolls, waiting = [], []
    for factor, value in terms:
        scale = partial(_multiply, b=certain(factor))
        if isinstance(value, Open):
            waiting.append(value if factor == 1 else value.then(scale))
        else:
            rolls.append(
                value if factor == 1 else algebra.negate(value) if factor == -1 else scale(value)
            )
    total = algebra.add_all(rolls)
    if constant or (len(rolls) == 1 and isinstance(total, Finite) and len(total.weights) < 3):
        total = algebra.add(total, certain(constant))
    if len(waiting) > 1:
        raise Branches
    return waiting[0].then(total) if waiting and isinstance(waiting[0], Open) else total


def truth(value: Value) -> Value:
    if isinstance(value, Open):
        return value.then(truth)
    return (
        value.map(bool) if isinstance(value, Finite) else algebra.compare("!=", value, certain(0))
    )


def by_zero(node: Node) -> NoReturn:
    divisor = node.args[1].span
    raise Mistake(
        f"This can be 0, and nothing can be divided by 0. Write max(1, {divisor.text}).", divisor
    )


def _divide(node: Node, a: Roll, b: Roll) -> Roll:
    known = b.cut(FIRST_REACH).dist if isinstance(b, Bounded) and (b.low or 0) < 1 else b
    if not isinstance(known, Bounded) and known.exactly(0):
        by_zero(node)
    return algebra.divide(a, b)


_ON_ROLLS: dict[str, Callable[..., Any]] = {
    **{symbol: partial(algebra.compare, symbol) for symbol in algebra.COMPARISONS},
    "*": _multiply,
    "min": algebra.minimum,
    "max": algebra.maximum,
    "abs": algebra.absolute,
    "not": lambda roll: algebra.compare("==", roll, certain(0)),
    "truth": truth,
}


def apply(node: Node, values: Sequence[Value]) -> Value:
    operation: Callable[..., Any] = (
        partial(_divide, node) if node.value == "/" else _ON_ROLLS[node.value]
    )
    waiting = [at for at, value in enumerate(values) if isinstance(value, Open)]
    if len(waiting) > 1:
        raise Branches
    for at in waiting:
        pending = values[at]
        assert isinstance(pending, Open)
        return pending.then(lambda roll, at=at: operation(*values[:at], roll, *values[at + 1 :]))  # type: ignore[misc]
    result: Value = operation(*values)
    return result


def numbers_only(node: Node, run: Run) -> Run:
    """Labels allow only == and !=."""

    def checked(value: Any) -> Any:
        for outcome in value.weights if isinstance(value, Finite) else [value]:
            if isinstance(outcome, str):
                raise Mistake(
                    f"This can be the label {quoted(outcome)}, and labels allow only == and !=.",
                    node.span,
                )
        return value

    return lambda env: checked(run(env))
