"""Code for numbers, names, operators and `if`."""

from __future__ import annotations

from operator import itemgetter
from typing import TYPE_CHECKING, Any

from diceodds.engine.dist.finite import Finite
from diceodds.language.analysis.optimise import OPERATIONS
from diceodds.language.run import operators, tails
from diceodds.language.run.code import Code, Env, Mode, bind
from diceodds.language.run.loops import Value
from diceodds.language.syntax.tree import Node, Var

if TYPE_CHECKING:
    from diceodds.language.run.compiler import Evaluator


def const_code(evaluator: Evaluator, node: Node, mode: Mode) -> Code:
    value = node.value
    return Code(lambda env: value, True)


def ref_code(evaluator: Evaluator, node: Node, mode: Mode) -> Code:
    var = node.value
    if mode.tails:
        return Code(lambda env: evaluator.dependence.use(var, env[var]), False)
    return Code(itemgetter(var), True)


def sum_code(evaluator: Evaluator, node: Node, mode: Mode) -> Code:
    if mode.tails and (merged := tails.merged_sum(node, mode.tails)):
        return _merged_sum(evaluator, *merged, mode)
    codes, (factors, constant) = evaluator.children(node, mode), node.value
    plain = [(k, code.run) for k, code in zip(factors, codes, strict=True) if code.direct]
    rolled = [(k, code.run) for k, code in zip(factors, codes, strict=True) if not code.direct]
    offset = operators.plain_sum(plain, constant)
    if not rolled:
        return Code(offset, True)
    return Code(lambda env: operators.add([(k, run(env)) for k, run in rolled], offset(env)), False)


def _merged_sum(
    evaluator: Evaluator, rest: Node, var: Var, terms: list[tuple[int, Var]], mode: Mode
) -> Code:
    run = evaluator.code(rest, mode._replace(tails=mode.tails | {var})).run

    def merging(env: Env) -> Any:
        env[var] = tails.combined([(factor, env[own]) for factor, own in terms])
        return run(env)

    return Code(merging, False)


def op_code(evaluator: Evaluator, node: Node, mode: Mode) -> Code:
    symbol = node.value
    codes = evaluator.children(node, mode, number=symbol not in ("==", "!="))
    if not all(code.direct for code in codes):
        runs = [code.rolled() for code in codes]
        return Code(lambda env: operators.apply(node, [run(env) for run in runs]), False)
    apply, first, last = OPERATIONS[symbol], codes[0].run, codes[-1].run
    if len(codes) == 1:
        return Code(lambda env: apply(first(env)), True)
    if symbol == "/":
        return Code(lambda env: first(env) // (last(env) or operators.by_zero(node)), True)
    if node.args[1].kind == "const" and not evaluator.labels:
        value = node.args[1].value
        return Code(lambda env: apply(first(env), value), True)
    return Code(lambda env: apply(first(env), last(env)), True)


def if_code(evaluator: Evaluator, node: Node, mode: Mode) -> Code:
    condition = evaluator.child(node, 0, mode, number=True)
    branches = evaluator.child(node, 1, mode), evaluator.child(node, 2, mode)
    direct = condition.direct and all(branch.direct for branch in branches)
    test, (yes, no) = condition.run, (b.run if direct else b.rolled() for b in branches)
    if condition.direct:
        return Code(lambda env: yes(env) if test(env) else no(env), direct)

    def choosing(env: Env) -> Value:
        roll = operators.truth(test(env))
        seen = env if isinstance(roll, Finite) else dict(env)
        chosen = bind(roll, lambda holds: yes(seen) if holds else no(seen))
        return evaluator.sized(chosen, node, seen, mode)

    return Code(choosing, False)
