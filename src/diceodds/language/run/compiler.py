"""Evaluation. Each node is made into code once, and after that is only called."""

from __future__ import annotations

from collections.abc import Callable
from operator import itemgetter
from typing import Any

from diceodds.engine.dist.bounded import Bounded, Roll
from diceodds.engine.dist.finite import Finite
from diceodds.language.analysis.functions import Function
from diceodds.language.run import bindings, calls, dice, expressions, operators, tails
from diceodds.language.run.code import Code, Env, Mode, Run
from diceodds.language.run.loops import Call, Open, Solver, Value
from diceodds.language.run.tails import Dependence
from diceodds.language.syntax.tree import POOLS, Node

_DESCRIBED = POOLS | {"sides", "faces"}
_MAKERS: dict[str, Callable[[Evaluator, Node, Mode], Code]] = {
    "const": expressions.const_code,
    "ref": expressions.ref_code,
    "sum": expressions.sum_code,
    "op": expressions.op_code,
    "if": expressions.if_code,
    "let": bindings.let_code,
    "track": bindings.track_code,
    "given": bindings.given_code,
    "sides": dice.sides_code,
    "faces": dice.faces_code,
    "repeated": dice.repeated_code,
    "dice": dice.dice_code,
    "modified": dice.modified_code,
    "members": dice.members_code,
    "join": dice.join_code,
    "cancel": dice.cancel_code,
    "draw": dice.draw_code,
    "ask": dice.ask_code,
    "measure": dice.measure_code,
    "beats": dice.beats_code,
    "listing": dice.listing_code,
    "call": calls.call_code,
}


class Evaluator:
    def __init__(self, *, labels: bool, largest: int) -> None:
        self.labels, self.largest = labels, largest  # of the program's literals
        self.dependence = Dependence()
        self._codes: dict[tuple[Node, Mode, bool], Code] = {}
        self.solvers: dict[frozenset[Function], Solver] = {}
        self.results: dict[Call | Finite[Call], Value] = {}
        self.parted: dict[tuple[int, int], tuple[Value, Finite[Any]]] = {}
        self.notices: dict[str, None] = {}

    def evaluate(self, node: Node, env: Env | None = None) -> Roll:
        roll: Roll = self.code(node, Mode()).rolled()(env or {})
        return roll

    def code(self, node: Node, mode: Mode, *, remember: bool = False) -> Code:
        mode = mode._replace(tails=mode.tails & node.free) if mode.tails else mode
        if (node, mode, remember) not in self._codes:
            code = _MAKERS[node.kind](self, node, mode)
            if mode.tails:
                code = Code(self.dependence.watching(code.run), code.direct)
            elif remember and not code.direct:
                code = Code(self._remembered(node, code.run), False)
            self._codes[node, mode, remember] = code
        return self._codes[node, mode, remember]

    def child(self, node: Node, at: int, mode: Mode, *, number: bool = False) -> Code:
        """A part that uses fewer names than its parent will meet the same values again."""
        child = node.args[at]
        again = len(child.free) < len(node.free) + len(node.binds) * (child is node.args[-1])
        code = self.code(child, mode, remember=again or child.kind in ("measure", "beats"))
        if mode.tails & child.free:
            code = Code(self.dependence.reporting(node, at % len(node.args), code.run), code.direct)
        if number and self.labels:
            code = Code(operators.numbers_only(child, code.run), code.direct)
        return code

    def children(self, node: Node, mode: Mode, *, number: bool = True) -> list[Code]:
        return [self.child(node, at, mode, number=number) for at in range(len(node.args))]

    def _remembered(self, node: Node, run: Run) -> Run:
        parts, memo = self._inputs(node), {}

        key_of = operators.plain_call(None, parts, tuple)

        def remembering(env: Env) -> Any:
            key = key_of(env)
            if key not in memo:
                if isinstance(value := run(env), Open):
                    return value
                memo[key] = value
            return memo[key]

        return remembering

    def _inputs(self, node: Node) -> list[Run]:
        """All that a result depends on. For dice it is their counts, not the names in them."""
        if node.free and node.kind in (*_DESCRIBED, "measure", "beats"):
            return [part for arg in node.args for part in self._inputs(arg)]
        if (
            node.free
            and not node.rolls
            and node.kind in ("sum", "op")
            and self.code(node, Mode()).direct
        ):
            return [self.code(node, Mode()).run]
        return [itemgetter(var) for var in node.free]

    def sized(self, value: Value, node: Node, env: Env, mode: Mode) -> Value:
        """Give a bounded roll the bound on its size that its mean needs."""
        if not isinstance(value, Bounded) or mode.tails:
            return value
        known = {var: env[var] for var in node.free}
        return Bounded(
            value.cut,
            lambda power: value.norm(power) or tails.growth(node, power, known, self),
            value.low,
        )
