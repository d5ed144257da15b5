"""Code for calls of a program's own functions."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from diceodds import limits
from diceodds.engine.dist import Dist, certain, joint
from diceodds.engine.lines import FEWER_DICE
from diceodds.engine.process import FEWER_STATES, NeverEnds, Process
from diceodds.errors import DiceError, NoAnswer
from diceodds.notation import operators
from diceodds.notation.code import Code, Env, Mode, strict
from diceodds.notation.functions import Function
from diceodds.notation.loops import Call, Solver, Value
from diceodds.notation.nodes import Node

if TYPE_CHECKING:
    from diceodds.notation.evaluate import Evaluator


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
    if function not in mode.jumps:
        return strict(
            node, codes, lambda *args: _result(evaluator, Call((function, *args))), direct=False
        )
    if all(code.direct for code in codes):
        return Code(operators.plain_call(function, [code.run for code in codes]), True)
    rolled, named = [code.rolled() for code in codes], certain(function)

    def jumping(env: Env) -> Dist[Call]:
        args = [run(env) for run in rolled]
        if not all(isinstance(arg, Dist) for arg in args):
            raise NoAnswer
        return joint([named, *args], Call)

    return Code(jumping, False)


def _body(evaluator: Evaluator, call: Call, mode: Mode) -> Any:
    function = call[0]
    limits.spend(function.body.size // 2 + 10 + _bulk(call), FEWER_DICE)
    return evaluator.code(function.body, mode).rolled()(
        dict(zip(function.parameters, call[1:], strict=True))
    )


def _result(evaluator: Evaluator, call: Call) -> Value:
    if call in evaluator.results:
        return evaluator.results[call]
    group = call[0].group
    try:
        if not group:
            value: Value = _body(evaluator, call, Mode())
        elif group in evaluator.solvers or (value := _process(evaluator, call)) is None:  # type: ignore[assignment]
            solver = evaluator.solvers.setdefault(
                group, Solver(lambda one: _body(evaluator, one, Mode()))
            )
            return solver.result(call)
    except NeverEnds as error:
        raise DiceError(
            f"This may never end: once it reaches {error.state}, it cannot stop. Give it a "
            "branch that does not call again."
        ) from None
    evaluator.results[call] = value
    return value


def _process(evaluator: Evaluator, call: Call) -> Dist[Any] | None:
    """Where every call is the last thing done, the weight can simply flow from call to call."""
    group = call[0].group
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

    def step(state: Call) -> Dist[Any]:
        run, names, cost = bodies[state[0]]
        limits.spend(cost + _bulk(state), FEWER_STATES)
        if not isinstance(after := run(dict(zip(names, state, strict=True))), Dist):
            raise NoAnswer
        return after

    try:
        with limits.open_ended(FEWER_STATES):
            process = Process(certain(call), step, Call)
    except NoAnswer:  # an end that is itself endless, which only the solver can carry
        return None
    return process.ends()
