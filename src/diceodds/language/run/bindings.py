"""Code for named rolls, named pools and `given`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from diceodds import limits
from diceodds.engine.dist import bounded
from diceodds.engine.dist import operations as algebra
from diceodds.engine.dist.bounded import Bounded, Cut, OutOfReach
from diceodds.engine.dist.finite import Finite, joint, weighted
from diceodds.engine.dist.polynomial import FEWER_DICE
from diceodds.engine.pool import evaluate as measure
from diceodds.engine.pool import model as pools
from diceodds.engine.pool.expand import Unending, fold_any
from diceodds.engine.pool.exploding import Slope, survey
from diceodds.language.run import loops, tails
from diceodds.language.run.code import Code, Env, Mode, bind, blaming, closed, finite
from diceodds.language.run.dice import described
from diceodds.language.run.loops import Open, Value
from diceodds.language.syntax.tree import Mistake, Node

if TYPE_CHECKING:
    from diceodds.language.run.compiler import Evaluator


def let_code(evaluator: Evaluator, node: Node, mode: Mode) -> Code:
    var, value, body = node.value, evaluator.child(node, 0, mode), evaluator.child(node, 1, mode)
    first, then, cost = value.run, body.run, node.args[1].size // 2 + 2
    if value.direct:

        def setting(env: Env) -> Any:
            env[var] = first(env)
            return then(env)

        return Code(setting, body.direct)

    def rolling_it(env: Env) -> Value:
        roll = first(env)
        if not isinstance(roll, Finite):
            return _let_endless(evaluator, node, mode, dict(env), roll)
        if not body.direct:
            return _each(evaluator, node, mode, env, roll, lambda outcome: (outcome,))
        limits.charge(limits.Cost(cost * len(roll.weights), 100 * len(roll.weights)), FEWER_DICE)
        results: dict[Any, int] = {}
        for env[var], weight in roll.weights.items():
            result = then(env)
            results[result] = results.get(result, 0) + weight
        return weighted(results)

    return Code(rolling_it, False)


def _under(evaluator: Evaluator, node: Node, mode: Mode, env: Env, values: Sequence[Any]) -> Value:
    """The body of a binding, with these values for its names. Some may be tails."""
    env.update(zip(node.binds, values, strict=True))
    endless = {var for var in node.binds if isinstance(env[var], Slope)}
    limits.charge(node.args[-1].size + 25, FEWER_DICE)
    value: Value = evaluator.child(node, -1, mode._replace(tails=mode.tails | endless)).rolled()(
        env
    )
    return value


def _each(
    evaluator: Evaluator,
    node: Node,
    mode: Mode,
    env: Env,
    roll: Finite[Any],
    values: Callable[[Any], Sequence[Any]],
) -> Value:
    run, names = evaluator.child(node, -1, mode).rolled(), node.binds
    limits.charge((node.args[-1].size // 2 + 8) * len(roll.weights), FEWER_DICE)
    parts = []
    for outcome, weight in limits.metered(roll.weights.items(), FEWER_DICE):
        env.update(zip(names, values(outcome), strict=True))
        parts.append((weight, run(env)))
    return loops.mix(parts)


def _let_endless(evaluator: Evaluator, node: Node, mode: Mode, env: Env, roll: Value) -> Value:
    if isinstance(roll, Open):
        return roll.then(
            lambda known: bind(known, lambda x: _under(evaluator, node, mode, dict(env), (x,)))
        )

    def cut(reach: int) -> Cut:
        found = bounded.cut(roll, reach)
        return Cut(found.dist.map(lambda outcome: (outcome,)), found.error)

    return _by_tails(evaluator, node, mode, env, lambda reach: tails.split(roll, reach), cut)


def track_code(evaluator: Evaluator, node: Node, mode: Mode) -> Code:
    pool = described(evaluator, node, 0, mode)
    asks = [evaluator.child(node, at, mode) for at in range(1, len(node.args) - 1)]

    def tracking(env: Env) -> Value:
        whole = pool(env)
        wanted = joint(finite(ask.rolled()(env)) for ask in asks)
        return bind(wanted, lambda stats: tracked(env, whole, stats))

    def tracked(env: Env, whole: pools.Pool, stats: Sequence[Any]) -> Value:
        try:
            together = fold_any(whole, stats)
        except Unending:
            return _by_tails(
                evaluator,
                node,
                mode,
                dict(env),
                lambda reach: survey(whole, stats, reach),
                lambda reach: measure.cut_stats(whole, stats, reach),
            )
        return _each(evaluator, node, mode, env, together, lambda values: values)

    return Code(tracking, False)


def _by_tails(
    evaluator: Evaluator,
    node: Node,
    mode: Mode,
    env: Env,
    split: Callable[[int], Any],
    cut: Callable[[int], Cut],
) -> Value:
    """A named roll with no end: its first outcomes one by one, and all the rest at once.

    That is exact if the body uses the tail's value once at most. If not, it is bounded.
    """
    for reach in tails.reaches(evaluator.largest, [env[var] for var in node.free]):
        try:
            if (cases := split(reach)) is None:
                break
            parts = []
            for weight, values in limits.metered(tails.tails_first(cases), FEWER_DICE):
                if isinstance(value := _under(evaluator, node, mode, env, values), Bounded):
                    raise OutOfReach
                parts.append((weight, value))
            return loops.mix(parts)
        except OutOfReach:
            continue
    followed = bounded.follow(
        cut, lambda values: closed(_under(evaluator, node, mode, env, values))
    )
    return evaluator.sized(followed, node, env, mode)


def given_code(evaluator: Evaluator, node: Node, mode: Mode) -> Code:
    value, condition = (evaluator.child(node, at, mode).rolled() for at in (0, 1))

    def conditioning(env: Env) -> Value:
        holds = closed(condition(env))
        if isinstance(holds, Finite) and not holds.chance():
            raise Mistake(
                "This condition is never met, so there is nothing to give odds on.", node.span
            )
        guarded = value(env)
        if isinstance(guarded, Open):
            return (
                guarded.without_zero(finite(holds).exactly(False))
                if None in guarded.terms
                else guarded
            )
        return algebra.without_zero(guarded, holds.chance() if isinstance(holds, Finite) else holds)

    return Code(blaming(node, conditioning), False)
