"""Code for constants, names, sums, operators and `if`."""

from collections.abc import Callable, Sequence
from functools import partial
from operator import itemgetter
from typing import Any, NoReturn

from diceodds import engine
from diceodds.engine import CutoffTooLow, Finite, NotLinear, Pending, Roll, Tail, Value, certain
from diceodds.language.analysis import operators, optimise, plan
from diceodds.language.analysis.plan import Reference, Variable
from diceodds.language.run.compiler import Code, Site, compile_node
from diceodds.language.run.norms import with_norm
from diceodds.language.run.tails import Env, Run
from diceodds.language.syntax.source import Mistake


@compile_node.register
def _constant(node: plan.Constant, site: Site) -> Code:
    value = node.value
    return Code(lambda env: value, True)


@compile_node.register
def _reference(node: Reference, site: Site) -> Code:
    variable = node.variable
    if site.context.tails:
        return Code(lambda env: site.compiler.tail_uses.use(variable, env[variable]), False)
    return Code(itemgetter(variable), True)


@compile_node.register
def _sum(node: plan.Sum, site: Site) -> Code:
    if site.context.tails and (merged := _with_tails_merged(node, site)):
        return merged
    codes = [(factor, site.number(term)) for factor, term in node.pairs]
    offset = _plain_sum([(k, code.run) for k, code in codes if code.plain], node.constant)
    rolled = [(k, code.run) for k, code in codes if not code.plain]
    if not rolled:
        return Code(offset, True)
    return Code(lambda env: _add([_scaled(k, run(env)) for k, run in rolled], offset(env)), False)


def _plain_sum(terms: Sequence[tuple[int, Run]], constant: int) -> Run:
    """Short sums are written out, since a fight works them out in every state."""
    match terms:
        case []:
            return lambda env: constant
        case [(1, a)]:
            return lambda env: a(env) + constant
        case [(1, a), (1 | -1 as k, b)]:
            return lambda env: a(env) + k * b(env) + constant
        case [(1, a), (1 | -1 as k, b), (1 | -1 as m, c)]:
            return lambda env: a(env) + k * b(env) + m * c(env) + constant
    return lambda env: sum([operators.times(k, run(env)) for k, run in terms], constant)


def _scaled(factor: int, value: Value) -> Value:
    if factor == 1:
        return value
    if isinstance(value, Pending):
        return value.apply(partial(_scaled, factor))
    return -value if factor == -1 else operators.multiply(value, certain(factor))


def _add(terms: Sequence[Value], constant: int) -> Value:
    pending = [term for term in terms if isinstance(term, Pending)]
    if len(pending) > 1:
        raise NotLinear
    total = engine.add_all([term for term in terms if not isinstance(term, Pending)])
    total = engine.add(total, certain(constant)) if constant else total
    return pending[0].apply(total) if pending else total


def _with_tails_merged(node: plan.Sum, site: Site) -> Code | None:
    """A sum in which several statistics of one tail, which rise in step, count as one use of it."""
    by_source: dict[Variable, dict[Reference, int]] = {}
    for factor, term in node.pairs:
        if isinstance(term, Reference) and term.variable in site.context.tails:
            by_source.setdefault(term.variable.source, {})[term] = factor
    source, factors = max(by_source.items(), key=lambda pair: len(pair[1]), default=(None, {}))
    if source is None or len(factors) < 2:
        return None
    merged = Variable(source.name, source)
    terms = [(1, Reference(node.span, merged)), *(p for p in node.pairs if p[1] not in factors)]
    context = site.context._replace(tails=site.context.tails | {merged})
    run = site.compiler.code(optimise.flat_sum(node.span, terms, node.constant), context).run

    def merging(env: Env) -> Any:
        tails: list[tuple[int, Tail]] = [(k, env[term.variable]) for term, k in factors.items()]
        base = tails[0][1].base
        if not base.exact or any(tail.base is not base for _, tail in tails):
            raise CutoffTooLow
        start = sum(k * tail.start for k, tail in tails)
        env[merged] = Tail(base, start, sum(k * tail.slope for k, tail in tails))
        return run(env)

    return Code(merging, False)


@compile_node.register
def _operation(node: plan.Operation, site: Site) -> Code:
    takes_labels = node.operator.comparison in engine.EQUALITIES
    codes = [site.operand(one) if takes_labels else site.number(one) for one in node.operands]
    if all(code.plain for code in codes):
        return Code(_plain_operation(node, codes[0].run, codes[-1].run), True)
    runs, on_rolls = [code.as_roll() for code in codes], node.operator.on_rolls
    if node.operator in operators.DIVISIONS:
        on_rolls = partial(_divide, node)

    def operating(env: Env) -> Value:
        operands = [run(env) for run in runs]
        site.note_operands(operands)
        return _operate(on_rolls, operands)

    return Code(operating, False)


def _plain_operation(node: plan.Operation, first: Run, last: Run) -> Run:
    apply = node.operator.on_values
    if len(node.operands) == 1:
        return lambda env: apply(first(env))
    if node.operator in operators.DIVISIONS:
        return lambda env: apply(first(env), last(env) or _division_by_zero(node))
    if (number := optimise.number_of(node.operands[1])) is not None:
        return lambda env: apply(first(env), number)
    return lambda env: apply(first(env), last(env))


def _operate(on_rolls: Callable[..., Roll], operands: Sequence[Value]) -> Value:
    """An operation on rolls, of which one may be pending."""
    pending = [operand for operand in operands if isinstance(operand, Pending)]
    if len(pending) > 1:
        raise NotLinear
    if not pending:
        return on_rolls(*operands)
    return pending[0].apply(lambda roll: on_rolls(*[roll if x in pending else x for x in operands]))


def _divide(node: plan.Operation, a: Roll, b: Roll) -> Roll:
    return _division_by_zero(node) if engine.can_be_zero(b) else node.operator.on_rolls(a, b)


def _division_by_zero(node: plan.Operation) -> NoReturn:
    divisor = node.operands[1].span
    problem = "This can be 0, and nothing can be divided by 0."
    raise Mistake(f"{problem} Write max(1, {divisor.text}).", divisor)


@compile_node.register
def _if(node: plan.If, site: Site) -> Code:
    test, plain_test = site.number(node.condition)
    branches = site.branch(node.yes), site.branch(node.no)
    plain = plain_test and all(branch.plain for branch in branches)
    yes, no = (branch.run if plain else branch.as_roll() for branch in branches)
    if plain_test:
        return Code(lambda env: yes(env) if test(env) else no(env), plain)

    def choosing(env: Env) -> Value:
        site.note_operands([condition := test(env)])
        holds = _operate(operators.TRUTH.on_rolls, [condition])
        # Other kinds of roll take their branches later, when the variables may have changed.
        now = env if isinstance(holds, Finite) else dict(env)
        return with_norm(engine.then(holds, lambda x: yes(now) if x else no(now)), site, now)

    return Code(choosing, False)
