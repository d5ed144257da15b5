"""Programs with a letter for a number of dice, as formulas."""

from __future__ import annotations

from typing import Any

from diceodds.engine.dist import operations as algebra
from diceodds.engine.dist.bounded import Bounded
from diceodds.engine.dist.finite import certain
from diceodds.engine.dist.symbolic import Extreme, Summed, SumOfDice, YesNo, no_formula
from diceodds.engine.dist.symbolic import symbol as letter
from diceodds.engine.pool.model import Keep
from diceodds.errors import DiceError
from diceodds.language.analysis.optimise import const, keep_of
from diceodds.language.run.compiler import Evaluator
from diceodds.language.syntax.hints import KEEPS
from diceodds.language.syntax.tree import Mistake, Node


def _none(node: Node) -> DiceError:
    name = min(var.name for var in node.free)
    return Mistake(
        "There is no formula for this, only for sums, counts and the highest or lowest die. "
        f"Give the letter a value or a range: --set {name}=3, or --set {name}=1..12.",
        node.span,
    )


def formula(node: Node, evaluator: Evaluator) -> Any:
    if node.kind == "op" and node.value in algebra.COMPARISONS:
        left, right = node.args
        symbol = node.value if left.free else algebra.SWAPPED[node.value]
        rolled, target = (left, right) if left.free else (right, left)
        if target.kind == "const" and isinstance(target.value, int):
            return YesNo(formula(rolled, evaluator), symbol, target.value)
    if node.kind == "sum":
        return _sum(node, evaluator)
    if node.kind != "measure" or any(arg.free or arg.rolls for arg in node.args[1:]):
        raise _none(node)
    return _measured(node, evaluator)


def _exact(node: Node, evaluator: Evaluator) -> Any:
    roll = evaluator.evaluate(node)
    if isinstance(roll, Bounded):
        raise no_formula("a roll that is known only within bounds")
    return roll


def _sum(node: Node, evaluator: Evaluator) -> Any:
    terms = list(zip(node.value[0], node.args, strict=True))
    lettered = [(factor, formula(arg, evaluator)) for factor, arg in terms if arg.free]
    fixed = [
        algebra.multiply(_exact(arg, evaluator), certain(k)) for k, arg in terms if not arg.free
    ]
    plus: Any = algebra.add_all([*fixed, certain(node.value[1])])
    (factor, first), alone = lettered[0], len(lettered) == 1
    if alone and isinstance(first, SumOfDice):
        die: Any = algebra.multiply(first.die, certain(factor))
        return SumOfDice(first.count, die, plus)
    if alone and isinstance(first, Extreme) and not fixed:
        moved: Any = algebra.add(algebra.multiply(first.die, certain(factor)), plus)
        return Extreme(first.count, moved, highest=first.highest == (factor > 0))
    return Summed([*lettered, (1, plus)])


def _count(node: Node) -> Any:
    """A number of dice such as n, or 2 * n + 1."""
    if node.kind == "ref":
        return letter(node.value.name)
    if node.kind != "sum" or any(arg.kind != "ref" for arg in node.args):
        raise _none(node)
    return (
        sum(k * _count(arg) for k, arg in zip(node.value[0], node.args, strict=True))
        + node.value[1]
    )


def _measured(node: Node, evaluator: Evaluator) -> Any:
    """The formula follows from what one die gives, which is the same node with a count of 1."""
    pool, ask = node.args[0], node.value
    chain = pool.value if pool.kind == "modified" else ()
    dice = pool.args[0] if chain else pool
    if dice.kind != "dice" or dice.args[1].free or ask.name in ("matches", "straight"):
        raise _none(node)
    keeps = [*(keep_of(modifier) for modifier in chain if modifier.name in KEEPS), *ask.keeps]
    if ask.name in ("highest", "lowest"):
        keeps.append(Keep(ask.name == "highest", node.args[1].value))
    counts = ask.name == "count" or (ask.name == "score" and ask.detail.success)
    kept_last = not any(modifier.name in KEEPS for modifier in chain[:-1])
    if keeps and (len(keeps) > 1 or keeps[0][1:] != (1, False) or counts or not kept_last):
        raise _none(node)
    if dice.args[1].kind != "repeated" and dice.args[1].rolls:  # one size is rolled for all
        raise _none(node)
    one = dice.with_args([const(1, dice.span), dice.args[1]])
    each = _exact(
        node.with_args([pool.with_args([one]) if chain else one, *node.args[1:]]), evaluator
    )
    count = _count(dice.args[0]) if dice.args[0].free else None
    return Extreme(count, each, highest=keeps[0].high) if keeps else SumOfDice(count, each)
