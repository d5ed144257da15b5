"""Code for `best` and `worst`: the option with the best mean is taken, and then it is rolled."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from operator import itemgetter
from types import NoneType
from typing import Any, NamedTuple

from diceodds import engine
from diceodds.engine import FEWER_OPTIONS, CutoffTooLow, Number, Pending, Ranking, Rational, Value
from diceodds.errors import DiceError
from diceodds.language.analysis import optimise, plan
from diceodds.language.analysis.plan import Node
from diceodds.language.run.compiler import Callee, Code, Site, compile_node
from diceodds.language.run.measures import in_parts
from diceodds.language.run.options import Option, mean_of, options_of
from diceodds.language.run.rerolls import rerolls_of
from diceodds.language.run.tails import Env
from diceodds.language.syntax.source import with_error_span
from diceodds.limits import charge

_MOST_REMEMBERED = 64  # options in a list that is kept for next time
_Worth = Callable[[Env], Number | None]  # None while it waits on a loop's own result


class WorthRange(NamedTuple):
    """They differ only where a name holds a tail, and None is an end that is not known."""

    least: Any
    most: Any


class Advice(NamedTuple):
    """What to take in one situation. There is no next best where there is only one option."""

    option: Option
    is_first: bool
    worth: WorthRange
    next_best: WorthRange | None


@compile_node.register
def _choice(node: plan.Choice, site: Site) -> Code:
    if site.compiler.on_choice:
        return Code(partial(site.compiler.on_choice, node, site.context), _is_plain(node, site))
    return Code(with_error_span(node.span, chooser_for(node, site).result), _is_plain(node, site))


def _is_plain(node: plan.Choice, site: Site) -> bool:
    """A pool is one description, even if its dice are still to be rolled."""
    return node.is_pool or not site.may_roll(node)


def chooser_for(node: plan.Choice, site: Site) -> "Chooser":
    choosers, key = site.compiler.choosers, (node, site.context)
    if key not in choosers:
        choosers[key] = Chooser(node, site)
    chooser: Chooser = choosers[key]
    return chooser


class Chooser:
    """One choice, in whatever situation its names put it."""

    def __init__(self, node: plan.Choice, site: Site) -> None:
        self._node, self._site = node, site
        self._ranking = Ranking(partial(mean_of, node.decision), node.decision.highest)
        source = site.number if node.over is plan.OverRange else site.operand
        self._sources = [source(one) for one in node.sources]
        self._rerolls = rerolls_of(node, site)
        self._listed = [] if node.over else options_of(node, ())
        self._options: dict[tuple[Any, ...], list[Option]] = {}  # by the values of the sources

    @cached_property
    def _codes(self) -> list["_OptionCode"]:
        return [_OptionCode(one, self._node, self._site) for one in self._node.options]

    def result(self, env: Env) -> Any:
        if self._rerolls and (found := self._rerolls.result(env)):
            return found
        options, env = self._options_in(env), dict(env)
        if self._site.context.tails:
            best = self._best_throughout(self._worth_ranges(env, options))
        elif NoneType in map(type, worths := self._worths(env, options)):
            return self._in_loop(env, options)
        else:
            best = self._ranking.first_best(worths)
        env.update(options[best].names)
        return self._codes[options[best].place].result(env)

    def worth(self, env: Env) -> Number | None:
        """That of its best option, for a choice that is itself an option."""
        if self._rerolls and (found := self._rerolls.result(env)):
            return mean_of(self._node.decision, found)
        best: Number | None = self._best(self._worths(dict(env), self._options_in(env)))
        return best

    def advice(self, env: Env) -> Advice:
        """It is asked only after the program has been worked out, so no loop is open."""
        options, env = self._options_in(env), dict(env)
        if self._site.context.tails:
            best = self._best_throughout(ranges := self._worth_ranges(env, options))
            worth, ends = ranges.pop(best), map(self._best, zip(*ranges, strict=True))
            return Advice(options[best], best == 0, worth, WorthRange(*ends) if ranges else None)
        worths = self._rerolls and self._rerolls.worths(env, options)
        worths = worths or self._worths(env, options)
        first = worths.pop(best := self._ranking.first_best(worths))
        second = WorthRange(*[self._best(worths)] * 2) if worths else None
        return Advice(options[best], best == 0, WorthRange(first, first), second)

    def _best(self, worths: Sequence[Any]) -> Any:
        """The best of some worths, or None if one is not known."""
        return None if NoneType in map(type, worths) else worths[self._ranking.first_best(worths)]

    def _options_in(self, env: Env) -> list[Option]:
        if self._listed:
            return self._listed
        if self._site.context.tails and not all(code.plain for code in self._sources):
            raise CutoffTooLow
        sources = tuple([code.run(env) for code in self._sources])
        if not (options := self._options.get(sources) or options_of(self._node, sources)):
            raise DiceError(
                "This can be a choice among nothing. Put it under an 'if' that makes sure of at "
                "least one option."
            )
        if len(options) <= _MOST_REMEMBERED:
            self._options[sources] = options
        charge(15 + 8 * len(options), FEWER_OPTIONS)
        return options

    def _worths(self, env: Env, options: Sequence[Option]) -> list[Any]:
        worths, codes = [], self._codes
        for place, names in options:
            env.update(names)
            worths.append(codes[place].worth(env))
        return worths

    def _in_loop(self, env: Env, options: Sequence[Option]) -> Value:
        """Some options wait on a call that is being solved, so its process makes the choice."""
        values = [self._codes[place].result(env | {**names}) for place, names in options]
        call: Any = next(x for one in values if isinstance(one, Pending) for x in one.terms)
        callee: Callee = call[0]
        situation = callee, self._node, *[env[one] for one in self._node.free]
        choice = engine.OpenChoice(values, self._ranking)
        return callee.process.choose(situation, choice)

    def _worth_ranges(self, env: Env, options: Sequence[Option]) -> list[WorthRange]:
        return [self._codes[place].worth_range(env | {**names}) for place, names in options]

    def _best_throughout(self, ranges: Sequence[WorthRange]) -> int:
        """The option that is taken whatever the tails hold. Failing that, they must start later."""
        for at, (least, most) in enumerate(ranges):
            # Each option at its worst, against all the others at their best.
            worths = [one.most if self._ranking.highest else one.least for one in ranges]
            worths[at] = least if self._ranking.highest else most
            if NoneType not in map(type, worths) and self._ranking.first_best(worths) == at:
                return at
        ends = [abs(round(end)) for one in ranges for end in one if end is not None]
        self._site.compiler.tail_uses.note_shortfall(self._site.context.tails, max([0, *ends]))
        raise CutoffTooLow


class _OptionCode:
    """One option as it is compiled. Its `result` is a roll, unless the whole choice is plain."""

    def __init__(self, node: Node, choice: plan.Choice, site: Site) -> None:
        self._node, self._site, self._decision = node, site, choice.decision
        code = site.pool(node) if node.is_pool else site.branch(node)
        self.result = code.run if _is_plain(choice, site) else code.as_roll()
        self._roll: Callable[[Env], Value] = code.as_roll()
        if node.is_pool:
            self._roll = lambda env: engine.evaluate(engine.TOTAL, code.run(env))
        self._worth = with_error_span(node.span, self._worth_code(in_parts(node, site)))
        self._key = itemgetter(*node.free) if node.free else lambda _: None
        self._worths: dict[object, Number] = {}

    def worth(self, env: Env) -> Number | None:
        if (worth := self._worths.get(key := self._key(env))) is None:
            charge(10 + 2 * self._node.size, FEWER_OPTIONS)
            if (worth := self._worth(env)) is not None:
                self._worths[key] = worth
        return worth

    def worth_range(self, env: Env) -> WorthRange:
        if self._site.context.tails.isdisjoint(self._node.free):
            return WorthRange(worth := self.worth(env), worth)
        roll = self._roll(env)
        if isinstance(roll, Pending) or not roll.numeric:
            raise CutoffTooLow
        return WorthRange(*[end if end is None else Rational(end) for end in roll.span()])

    def _worth_code(self, node: Node) -> _Worth:
        """Of a sum or of another choice, the mean is known without the whole distribution."""
        if not self._site.context.tails and not node.is_pool:
            if isinstance(node, plan.Choice):
                return chooser_for(node, self._site.at(node)).worth
            if isinstance(node, plan.Sum) and self._site.compiler.kinds.is_number(node):
                return self._worth_of_sum(node)
        return self._worth_of_roll

    def _worth_of_roll(self, env: Env) -> Number | None:
        roll = self._roll(env)
        return None if isinstance(roll, Pending) else mean_of(self._decision, roll)

    def _worth_of_sum(self, node: plan.Sum) -> _Worth:
        site = self._site.at(node)
        fixed = [(factor, term) for factor, term in node.pairs if not term.rolls]
        offset = site.operand(optimise.flat_sum(node.span, fixed, node.constant)).run
        terms = [(k, site.operand(term).as_roll()) for k, term in node.pairs if term.rolls]

        def worth(env: Env) -> Number | None:
            total: Number = offset(env) if terms else Rational(offset(env))
            for factor, term in terms:
                if isinstance(roll := term(env), Pending):
                    return None
                total = (roll.mean() if factor == 1 else roll.mean() * factor) + total
            return total

        return worth
