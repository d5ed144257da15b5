"""What each option of a choice gives and is worth, worked out once for all that leads to it."""

from collections.abc import Callable, Iterator
from operator import itemgetter
from typing import Any, NamedTuple

from diceodds import engine
from diceodds.engine import FEWER_OPTIONS, CutoffTooLow, Number, Pending, Rational, Value
from diceodds.language.analysis import optimise, plan
from diceodds.language.analysis.plan import Node
from diceodds.language.run.compiler import Callee, Site, tuple_of
from diceodds.language.run.measures import in_parts
from diceodds.language.run.options import mean_of
from diceodds.language.run.tails import Env, Run
from diceodds.language.syntax.source import with_error_span
from diceodds.limits import charge

Worth = Callable[[Env], Number | None]  # None while it waits on a loop's own result
_ALL_CHILDREN_ONCE = plan.Operation, plan.Call, plan.Measure, plan.NewPool  # are worked out


class WorthRange(NamedTuple):
    """They differ only where a name holds a tail, and None is an end that is not known."""

    least: Any
    most: Any


def is_plain(choice: plan.Choice, site: Site) -> bool:
    """Whether a choice gives one value and not a roll. A pool is one, even before it is rolled."""
    return choice.is_pool or not site.may_roll(choice)


def callee_of(pending: Pending) -> Callee:
    """A function of the loop that a result waits on."""
    state: Any = next(iter(pending.terms))
    callee: Callee = state[0]
    return callee


class OptionCode:
    """One option as it is compiled. `worth` is given if it is known without the option's roll."""

    def __init__(
        self, node: Node, choice: plan.Choice, site: Site, worth: Worth | None = None
    ) -> None:
        self._node, self._decision, self._is_plain = node, choice.decision, is_plain(choice, site)
        self._code = site.pool(node) if node.is_pool else site.branch(node)
        self._run = self._code.run if self._is_plain else self._code.as_roll()
        self._uses_tails = not site.context.tails.isdisjoint(node.free)
        self._key = tuple_of(tuple, None, [] if self._uses_tails else list(_inputs(node, site)))
        self._worth = with_error_span(node.span, worth or self._worth_of_result)
        self._steps = 10 + node.size // 2
        self._results: dict[object, Any] = {}
        self._worths: dict[object, Number] = {}

    def result(self, env: Env) -> Any:
        """A roll, or if the choice is plain a value."""
        if self._uses_tails:
            return self._run(env)
        known = self._results.get(key := self._key(env))
        is_stale = isinstance(known, Pending) and not callee_of(known).process.is_open(known)
        if known is None or is_stale:
            known = self._results[key] = self._run(env)
        return known

    def worth(self, env: Env) -> Number | None:
        if (worth := self._worths.get(key := self._key(env))) is None:
            charge(self._steps, FEWER_OPTIONS)
            if (worth := self._worth(env)) is not None:
                self._worths[key] = worth
        return worth

    def worth_range(self, env: Env) -> WorthRange:
        if not self._uses_tails:
            return WorthRange(worth := self.worth(env), worth)
        roll = self._roll(env)
        if isinstance(roll, Pending) or not roll.numeric:
            raise CutoffTooLow
        return WorthRange(*[end if end is None else Rational(end) for end in roll.span()])

    def _roll(self, env: Env) -> Value:
        """What it is ranked by."""
        result = self.result(env)
        if self._node.is_pool:
            return engine.evaluate(engine.TOTAL, result)
        roll: Value = engine.certain(result) if self._is_plain else result
        return roll

    def _worth_of_result(self, env: Env) -> Number | None:
        roll = self._roll(env)
        return None if isinstance(roll, Pending) else mean_of(self._decision, roll)


def _inputs(node: Node, site: Site) -> Iterator[Run]:
    """The code for all that an option depends on: for `kept + (n)d6`, kept's total and n."""
    node = in_parts(node, site) if node.rolls else node
    if not node.free:
        return
    if not node.rolls and not node.loops:
        yield site.operand(node).run
    elif isinstance(node, plan.Sum):
        known = [(factor, term) for factor, term in node.pairs if not (term.rolls or term.loops)]
        others = [term for term in node.terms if term.rolls or term.loops]
        for part in optimise.flat_sum(node.span, known), *others:
            yield from _inputs(part, site)
    elif isinstance(node, _ALL_CHILDREN_ONCE) and not node.repeated:
        for child in node.children:
            yield from _inputs(child, site)
    else:
        yield from (itemgetter(variable) for variable in node.free)
