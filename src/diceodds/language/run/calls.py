"""Code for calls of a program's own functions."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from math import prod
from typing import TYPE_CHECKING, Any

from diceodds import limits
from diceodds.engine.dist import operations as algebra
from diceodds.engine.dist.bounded import Bounded, OutOfReach
from diceodds.engine.dist.finite import Finite, certain, joint, weighted
from diceodds.engine.dist.polynomial import FEWER_DICE
from diceodds.engine.pool.exploding import Slope
from diceodds.engine.process.chain import FEWER_STATES, NeverEnds, Process
from diceodds.errors import DiceError, NoAnswer
from diceodds.language.analysis.functions import Function
from diceodds.language.run import loops, operators, tails
from diceodds.language.run.code import Code, Env, Mode, bind, blaming
from diceodds.language.run.loops import Call, Open, Solver, Value
from diceodds.language.syntax.tree import Node

if TYPE_CHECKING:
    from diceodds.language.run.compiler import Evaluator

_GROWING = (
    "Start from smaller numbers, and check that they cannot grow for ever: count with 1 + f(), "
    "not with f(n + 1)"
)


def _bulk(call: Call) -> int:
    """The cost of arguments that have grown huge, which are hashed again and again."""
    return sum([arg.bit_length() >> 6 for arg in call if type(arg) is int])


def _only_jumps(node: Node, group: frozenset[Function], last: bool = True) -> bool:
    if node.kind == "call" and node.value in group and not last:
        return False
    first_last = {"if": 1, "let": 1, "track": len(node.args) - 1}.get(node.kind, len(node.args))
    return all(
        _only_jumps(arg, group, last and at >= first_last) for at, arg in enumerate(node.args)
    )


def call_code(evaluator: Evaluator, node: Node, mode: Mode) -> Code:
    function, codes = node.value, evaluator.children(node, mode, number=False)
    if function in mode.jumps and all(code.direct for code in codes):
        return Code(operators.plain_call(function, [code.run for code in codes]), True)
    rolled, named = [code.rolled() for code in codes], certain(function)

    def called(args: Sequence[Any]) -> Value:
        calls = joint([named, *args], Call)
        return calls if function in mode.jumps else _results(evaluator, calls)

    def one_by_one(done: list[Finite[Any]], args: Sequence[Value]) -> Value:
        if not args:
            return called(done)
        return bind(args[0], lambda value: one_by_one([*done, certain(value)], args[1:]))

    def calling(env: Env) -> Value:
        args = [run(env) for run in rolled]
        if all([isinstance(arg, Finite) for arg in args]):  # noqa: C419  (a list is faster here)
            return called(args)
        if (value := _by_tails(evaluator, function, args, called, mode)) is not None:
            return value
        if function in mode.jumps:
            raise NoAnswer
        return one_by_one([], args)

    return Code(blaming(node, calling), False)


class _Tail:
    """An argument's tail among its single outcomes."""

    def __init__(self, slope: Slope) -> None:
        self.slope = slope


def _parted(roll: Value, reach: int) -> Finite[Any]:
    if isinstance(roll, Finite):
        return roll
    cases = None if isinstance(roll, Open) else algebra.split(roll, reach)
    if cases is None:
        raise OutOfReach
    return weighted({x if isinstance(x, int) else _Tail(Slope(0, 1, x)): w for w, x in cases})


def _by_tails(
    evaluator: Evaluator,
    function: Function,
    args: Sequence[Value],
    called: Callable[[Sequence[Any]], Value],
    mode: Mode,
) -> Value | None:
    """Arguments with no end, as in f(wounds - d6!). The body takes each tail whole.

    That is exact if the tail soon meets a branch that calls no further, as overkill does.
    """

    def with_tails(values: Sequence[Any]) -> Value:
        env = dict(zip(function.parameters, values, strict=True))
        ends = {var: x.slope for var, x in env.items() if isinstance(x, _Tail)}
        limits.charge(20 * function.body.size, FEWER_DICE)
        run = evaluator.code(function.body, mode._replace(tails=frozenset(ends))).rolled()
        with evaluator.dependence.apart():
            value: Value = run(env | ends)
        if isinstance(value, Bounded):
            raise OutOfReach
        return value

    for reach in (1, *tails.reaches(evaluator.largest, ())):
        try:
            for arg in args:
                if (id(arg), reach) not in evaluator.parted:  # the roll is kept, so its id is too
                    evaluator.parted[id(arg), reach] = arg, _parted(arg, reach)
            parted = [evaluator.parted[id(arg), reach][1].weights for arg in args]
            cases = joint(map(weighted, parted)).weights.items()
            parts = [(w, with_tails(case)) for case, w in cases if _Tail in map(type, case)]
            plain = [{x: w for x, w in one.items() if type(x) is not _Tail} for one in parted]
            if weight := prod(sum(one.values()) for one in plain):
                parts.append((weight, called(list(map(weighted, plain)))))
            return loops.mix(parts)
        except OutOfReach:
            if evaluator.dependence.depth:  # the call that began it will try a further reach
                raise
    return None


def _body(evaluator: Evaluator, call: Call) -> Any:
    function = call[0]
    limits.charge(function.body.size // 2 + 10 + _bulk(call), FEWER_DICE)
    env = dict(zip(function.parameters, call[1:], strict=True))
    return evaluator.code(function.body, Mode()).rolled()(env)


def _results(evaluator: Evaluator, calls: Finite[Call]) -> Value:
    """What comes of one of several calls of a function."""
    group = next(iter(calls.weights))[0].group
    if not group:
        for call in limits.metered(calls.weights, FEWER_DICE):
            if call not in evaluator.results:
                evaluator.results[call] = _body(evaluator, call)
        return bind(calls, evaluator.results.__getitem__)
    try:
        if group not in evaluator.solvers:
            if (ends := evaluator.results.get(calls) or _process(evaluator, calls)) is not None:
                evaluator.results[calls] = ends
                return ends
            evaluator.solvers[group] = Solver(partial(_body, evaluator))
        return bind(calls, evaluator.solvers[group].result)
    except NeverEnds as error:
        raise DiceError(
            f"This may never end: once it reaches {error.state}, it cannot stop. Give it a "
            "branch that does not call again."
        ) from None


def _process(evaluator: Evaluator, calls: Finite[Call]) -> Finite[Any] | None:
    """Where every call is the last thing done, the weight can simply flow from call to call."""
    group = next(iter(calls.weights))[0].group
    if not all(_only_jumps(function.body, group) for function in group):
        return None
    bodies = {
        function: (
            evaluator.code(function.body, Mode(jumps=group)).rolled(),
            [None, *function.parameters],
            function.body.size // 3,
        )
        for function in group
    }

    def step(state: Call) -> Finite[Any]:
        run, names, cost = bodies[state[0]]
        limits.charge(cost + _bulk(state), FEWER_STATES)
        if not isinstance(after := run(dict(zip(names, state, strict=True))), Finite):
            raise NoAnswer
        return after

    try:
        with limits.open_ended(_GROWING):
            process = Process(calls, step, Call)
    except NoAnswer:  # an end that is itself endless, which only the solver can carry
        return None
    return process.ends()
