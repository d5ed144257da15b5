"""The commonest choice: keep some dice and roll the rest again, to the same number of dice.

Where an option uses the kept dice only as `pool(kept, (5 - size(kept))d6)`, it is worked out once
for each full hand, and the engine finds the best keep from all the hands at once.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from typing import Any

from diceodds import engine
from diceodds.engine import BestRerolls, Finite, Hands, Rational, Rolled
from diceodds.errors import DiceError, TooLarge
from diceodds.language.analysis import optimise, plan
from diceodds.language.analysis.plan import Node, Reference, Variable
from diceodds.language.run.compiler import Context, Site
from diceodds.language.run.options import Option, preferred, rank
from diceodds.language.run.tails import Env, Run
from diceodds.language.syntax.source import with_error_span
from diceodds.limits import charge

_NOTHING = Rolled(())


class Rerolls:
    """A choice of that form: `fresh` are the dice rolled again, and `after` needs the `hand`."""

    def __init__(
        self, site: Site, node: plan.Choice, fresh: Node, hand: Variable, after: Node
    ) -> None:
        self._site, self._node, self._fresh = site, node, fresh
        self._hand, self._after = hand, after
        self._sign = 1 if node.decision.highest else -1
        self._names = list((after.free | fresh.free) - {hand, *node.variables})
        self._hands: dict[tuple[int, Finite[Any]], Hands] = {}
        self._by_names: dict[object, BestRerolls | None] = {}
        self._by_hands: dict[object, BestRerolls | None] = {}
        self._so_far: dict[object, list[Finite[Any]]] = {}

    def _code(self, node: Node) -> Run:
        return self._site.compiler.code(node, Context()).run

    @cached_property
    def _source(self) -> Run:
        return self._code(*self._node.sources)

    def result(self, env: Env) -> Finite[Any] | None:
        """None where this way does not work, so that each option must be tried in turn."""
        solved = self._solved(env)
        hand = solved.hands.code(self._source(env)) if solved else None
        return solved.result(hand) if solved and hand is not None else None

    def worths(self, env: Env, options: Sequence[Option]) -> list[Rational] | None:
        if not self.result(env) or not (solved := self._solved(env)):
            return None
        charge(15 * len(options), engine.FEWER_TO_KEEP)
        means = [solved.mean_rank(*option.names.values()) for option in options]
        return means if self._sign > 0 else [-mean for mean in means]

    def _solved(self, env: Env) -> BestRerolls | None:
        """None where some dice have no end, or where the play can come back to the same hands."""
        key = tuple([env[name] for name in self._names])
        if key not in self._by_names:
            hands = self._hands_for(env)
            self._by_names[key] = self._solve(hands, dict(env)) if hands else None
        return self._by_names[key]

    def _hands_for(self, env: Env) -> Hands | None:
        try:
            dice = self._code(self._fresh)(env | {self._node.variables[0]: _NOTHING})
        except TooLarge:
            raise
        except DiceError:  # an `if` may guard these dice
            return None
        if not isinstance(dice, engine.PlainDice):
            return None
        if (key := (dice.count, dice.die)) not in self._hands:
            self._hands[key] = Hands(dice, partial(preferred, self._node.decision))
        return self._hands[key]

    def _solve(self, hands: Hands, env: Env) -> BestRerolls | None:
        key = hands, *[env[name] for name in self._after.free - {self._hand}]
        if key in self._by_hands:
            return self._by_hands[key]
        self._by_hands[key] = None  # for any play that comes back here
        # The solver may stop a call and start it again, so the results so far are kept.
        results = self._so_far.setdefault(key, [])
        try:
            self._add_results(self._after, self._hand, env, hands, results)
        finally:
            del self._by_hands[key]
        solved = None
        if len(results) == len(hands.full):
            ranked = with_error_span(self._node.options[0].span, partial(rank, self._node.decision))
            solved = BestRerolls(hands, results, lambda outcome: self._sign * ranked(outcome))
        del self._so_far[key]
        return self._by_hands.setdefault(key, solved)

    def _add_results(
        self, node: Node, hand: Variable, env: Env, hands: Hands, results: list[Finite[Any]]
    ) -> None:
        """Add a part's result for each hand that has none yet, as far as those are finite."""
        node, hand, env = self._without_calls(node, hand, env)
        if node is self._node and self._is_subsets_of(hand):
            solved = self._solved(env)
            if solved and solved.hands is hands:
                results[:] = map(solved.result, hands.full_codes)
                return
        if not results:
            charge((10 + node.size) * len(hands.full), engine.FEWER_TO_KEEP)
        roll = self._site.compiler.code(node, Context()).as_roll()
        for at in range(len(results), len(hands.full)):
            env[hand] = hands.full[at]
            if not isinstance(result := roll(env), Finite):
                return
            results.append(result)

    def _is_subsets_of(self, hand: Variable) -> bool:
        (source,) = self._node.sources[0].children
        return isinstance(source, Reference) and source.variable is hand and hand not in self._names

    def _without_calls(self, node: Node, hand: Variable, env: Env) -> tuple[Node, Variable, Env]:
        """Where a call passes the hand on, the part of its body that every hand reaches."""
        if not isinstance(node, plan.Call) or any(one.rolls for one in node.arguments):
            return node, hand, env
        given = dict(zip(node.function.parameters, node.arguments, strict=True))
        if not node.function.body.free <= given.keys():  # an ordinary call reports the letter
            return node, hand, env
        match [(name, one) for name, one in given.items() if hand in one.free]:
            case [(inner, plan.SortedRoll(pool=Reference()))]:
                env = {x: self._code(one)(env) for x, one in given.items() if x is not inner}
                node, hand = node.function.body, inner
        while isinstance(node, plan.If) and _is_known(node.condition, hand):
            node = node.yes if self._site.number(node.condition).run(env) else node.no
        return node, hand, env


def _is_known(node: Node, hand: Variable) -> bool:
    return not node.rolls and hand not in node.free


def rerolls_of(node: plan.Choice, site: Site) -> Rerolls | None:
    """The choice as Rerolls, if it has that form and there is more than one hand to start from."""
    if node.over is not plan.OverSubsets or node.is_pool or site.context.tails:
        return None
    (kept,), (option,), (source,) = node.variables, node.options, node.sources
    for join in _reached_once(option) if source.free else ():
        if (fresh := _dice_that_refill(join, kept)) and fresh.free <= {kept, *node.free}:
            hand = Variable("hand")
            hand.is_pool, hand.sources = True, [join]
            whole = Reference(join.span, hand, as_pool=True)
            after = optimise.rewritten(option, kept, {join: whole}.get)
            if after.free.isdisjoint({kept, *source.free}):
                return Rerolls(site, node, fresh, hand, after)
    return None


def _reached_once(node: Node) -> Iterator[Node]:
    """The parts whose dice might as well be rolled first: no loop, choice or `given` holds them."""
    yield node
    if not isinstance(node, plan.Choice | plan.Given):
        for child in node.children:
            if child is not node.repeated:
                yield from _reached_once(child)


def _dice_that_refill(node: Node, kept: Variable) -> plan.Dice | None:
    """The dice of `pool(kept, (n - size(kept))d6)`, with its two parts in either order."""
    match sorted(node.children, key=lambda part: part.size) if type(node) is plan.Join else []:
        case [Reference(variable=first), plan.Dice(count=plan.Sum() as count) as dice]:
            die = dice.children[1:]
            is_fixed = all(kept not in x.free and (x is dice.repeated or not x.rolls) for x in die)
            match [(factor, term) for factor, term in count.pairs if kept in term.free]:
                case [(-1, plan.Measure(pool=Reference(), query=plan.Query(engine.SIZE)))]:
                    return dice if first is kept and is_fixed else None
    return None
