"""What a node becomes: a function of the names in force."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from diceodds import limits
from diceodds.engine.dist import bounded
from diceodds.engine.dist.bounded import OutOfReach, Roll
from diceodds.engine.dist.finite import Finite, certain, joint, weighted
from diceodds.engine.dist.polynomial import FEWER_DICE
from diceodds.errors import DiceError, NoAnswer
from diceodds.language.analysis.functions import Function
from diceodds.language.run import loops, rolling
from diceodds.language.run.loops import Branches, Open, Value
from diceodds.language.syntax.tree import Node, Var

Env = dict[Any, Any]
Run = Callable[[Env], Any]


class Code(NamedTuple):
    """`run` gives a plain value if the code is `direct`, and otherwise a distribution of them."""

    run: Run
    direct: bool

    def rolled(self) -> Run:
        run = self.run
        return (lambda env: weighted({run(env): 1})) if self.direct else run


class Mode(NamedTuple):
    tails: frozenset[Var] = frozenset()  # names bound to the tail of a roll, not to one outcome
    jumps: frozenset[Function] = frozenset()  # calls that are steps of a process, not results


def strict(
    node: Node, codes: Sequence[Code], make: Callable[..., Any], *, direct: bool = True
) -> Code:
    """A node that needs one value of each argument at a time. `make` gives a value or a roll."""
    runs = [code.run for code in codes]
    if all(code.direct for code in codes):
        return Code(blaming(node, lambda env: make(*[run(env) for run in runs])), direct)
    rolled = [code.rolled() for code in codes]

    def finish_with(values: tuple[Any, ...], rolls: Sequence[Value]) -> Value:
        if rolls and all(isinstance(roll, Finite) for roll in rolls):
            together = joint(map(finite, rolls))
            if direct:
                return together.map(lambda rest: make(*values, *rest))
            return bind(together, lambda rest: make(*values, *rest))
        if rolls:
            return bind(rolls[0], lambda value: finish_with((*values, value), rolls[1:]))
        made = blaming(node, lambda _: make(*values))({})
        return certain(made) if direct else made

    return Code(blaming(node, lambda env: finish_with((), [run(env) for run in rolled])), False)


def bind(roll: Value, then: Callable[[Any], Value]) -> Value:
    """A roll that depends on the outcome of another, of whatever kind."""
    if isinstance(roll, Finite):
        outcomes = (
            limits.metered(roll.weights.items(), FEWER_DICE)
            if len(roll.weights) > 2
            else roll.weights.items()
        )
        return loops.mix([(weight, then(outcome)) for outcome, weight in outcomes])
    if isinstance(roll, Open):
        return roll.then(lambda known: bind(known, then))
    return bounded.follow(lambda reach: bounded.cut(roll, reach), lambda x: closed(then(x)))


def closed(value: Value) -> Roll:
    if isinstance(value, Open):
        raise Branches
    return value


def finite(value: Value) -> Finite[Any]:
    if not isinstance(closed(value), Finite):
        raise OutOfReach
    return value  # type: ignore[return-value]


def blaming(node: Node, run: Run) -> Run:
    def blaming(env: Env) -> Any:
        try:
            return run(env)
        except NoAnswer:
            raise
        except DiceError as error:
            raise rolling.placed(error, node.span) from None

    return blaming
