"""Building a plan in its cheapest form, so that independent parts stay independent.

Constants are folded. A named roll must be tried outcome by outcome over everything in its scope,
so each binding sinks to the smallest part that uses it. A named pool is replaced by the statistics
that are asked of it.
"""

from collections.abc import Callable, Hashable, Iterable, Sequence

from diceodds.engine import Keep
from diceodds.language.analysis import plan
from diceodds.language.analysis.operators import DIVISIONS, TIMES, TRUTH, Operator, times
from diceodds.language.analysis.plan import Constant, Measure, Node, Query, Reference, Sum, Variable
from diceodds.language.syntax.source import Mistake, Span


def number_of(node: Node) -> int | None:
    """The value of a constant number."""
    return node.value if isinstance(node, Constant) and isinstance(node.value, int) else None


def measure(span: Span, pool: Node, query: Query, number: Node | None = None) -> Measure:
    return Measure(span, pool, query, number or Constant(span, 1))


def total(pool: Node) -> Measure:
    match pool:  # p kh(k) is highest(p, k), which a named pool can answer without its dice
        case plan.Modified(modifiers=[*before, Keep(high, drop=False)], numbers=[number]) if (
            pool.computed == (len(before),)
        ):
            rest = plan.Modified(pool.span, pool.pool, tuple(before), pool.places[:-1], (), [])
            return measure(pool.span, rest if before else pool.pool, Query(plan.Best(high)), number)
    return measure(pool.span, pool, Query())


def truth(node: Node) -> Node:
    """Whether a value is anything but 0."""
    already = isinstance(node, plan.Operation) and node.operator.yes_no
    return node if already else operation(node.span, TRUTH, [node])


def operation(span: Span, operator: Operator, operands: list[Node]) -> Node:
    if len(operands) > 2:  # min and max, in halves so that a long list is not a deep tree
        halves = operands[: len(operands) // 2], operands[len(operands) // 2 :]
        operands = [one[0] if len(one) == 1 else operation(span, operator, one) for one in halves]
    values = [number_of(operand) for operand in operands]
    if None not in values and (operator not in DIVISIONS or values[1]):
        return Constant(span, operator.on_values(*values))
    if operator is TIMES:
        for factor, other in zip(values, operands[::-1], strict=True):
            if factor:
                return flat_sum(span, [(factor, other)])
    return plan.Operation(span, operator, operands)


def flat_sum(span: Span, terms: Iterable[tuple[int, Node]], constant: int = 0) -> Node:
    """One sum of terms with their factors, in which each name stands once: x + x is 2x."""
    flat: dict[Variable | int, tuple[int, Node]] = {}
    for outer, term in terms:
        constant += times(outer, term.constant) if isinstance(term, Sum) else 0
        for inner, part in term.pairs if isinstance(term, Sum) else [(1, term)]:
            if (number := number_of(part)) is not None:
                constant += times(times(outer, inner), number)
            else:
                key = part.variable if isinstance(part, Reference) else len(flat)
                flat[key] = times(outer, inner) + flat.get(key, (0, part))[0], part
    if not flat:
        return Constant(span, constant)
    factors, parts = zip(*flat.values(), strict=True)
    return Sum(span, factors, list(parts), constant)


def _rewritten(node: Node, variable: Variable, change: Callable[[Node], Node | None]) -> Node:
    """The tree with parts that use a variable changed, outermost first."""
    if variable not in node.free:
        return node
    if (changed := change(node)) is not None:
        return changed
    new = node.with_children([_rewritten(child, variable, change) for child in node.children])
    return flat_sum(new.span, new.pairs, new.constant) if isinstance(new, Sum) else new


def with_totals(node: Node) -> Node:
    """Where a name that holds a pool is used as a number, make it the pool's total."""

    def totalled(part: Node) -> Node | None:
        if isinstance(part, Reference) and not part.as_pool:
            return total(Reference(part.span, part.variable, as_pool=True))
        return None

    for variable in node.free:
        if variable.is_pool:
            node = _rewritten(node, variable, totalled)
    return node


def bind(variables: Sequence[Variable], body: Node) -> Node:
    """A body under the bindings of some variables to their values."""
    for variable in reversed(_pools_last(variables)):
        body = with_totals(body)
        if variable.value and variable in body.free:
            body = _sunk(variable, variable.value, body) or _let(variable, variable.value, body)
    return with_totals(body)


def given(span: Span, variables: Sequence[Variable], value: Node, condition: Node) -> Node:
    """`given` is two questions: the value or else 0, and how often the condition holds."""
    rolled = {one for one in variables if one.value and (one.value.rolls or one.value.free)}
    if not condition.free & rolled:
        raise Mistake(
            "The condition must use a roll that is made and named in the same brackets, as in "
            "(x = d6; x given x > 2).",
            condition.span,
        )
    guarded = bind(variables, plan.If(span, condition, value, Constant(span, False)))
    return plan.Given(condition.span, guarded, bind(variables, truth(condition)))


def _pools_last(variables: Sequence[Variable]) -> list[Variable]:
    """Numbers move ahead of the pools that they do not need, so that a query can use them."""
    early: list[Variable] = []
    late: list[Variable] = []
    for one in variables:
        waits = one.is_pool or (one.value is not None and not one.value.free.isdisjoint(late))
        (late if waits else early).append(one)
    return early + late


def _sunk(variable: Variable, value: Node, node: Node) -> Node | None:
    """The node with the binding placed inside it, or None if it must stay outside."""
    if isinstance(node, Reference):
        return value
    users = [child for child in node.children if variable in child.free]
    if isinstance(node, Sum) and 1 < len(users) < len(node.terms):
        own = flat_sum(node.span, [(k, term) for k, term in node.pairs if term in users])
        others = [(k, term) for k, term in node.pairs if term not in users]
        return flat_sum(node.span, [(1, _let(variable, value, own)), *others], node.constant)
    inner = users[0]
    repeated = isinstance(node, plan.RepeatedRolls) and inner is node.each
    in_query = isinstance(node, plan.LetStatistics) and inner in node.numbers  # which cannot roll
    if len(users) > 1 or repeated or in_query:
        return None
    placed = _sunk(variable, value, inner)
    if placed is None and inner.is_pool:
        return None
    placed = placed or _let(variable, value, inner)
    return node.with_children([placed if child is inner else child for child in node.children])


def _let(variable: Variable, value: Node, body: Node) -> Node:
    """A binding just outside a body. Of a pool, it holds only the statistics that the body asks."""
    if not variable.is_pool:
        return plan.Let(body.span, (variable,), value, body)
    bound_inside = {one for part in body.walk() for one in part.binds} | {variable}
    asked: dict[Hashable, tuple[Variable, Query, Node]] = {}

    def named_statistic(node: Node) -> Node | None:
        if not isinstance(node, Measure) or node.number.rolls or node.number.free & bound_inside:
            return None
        if (query := _query_of(variable, node)) is None:
            return None
        new = Variable(variable.name, variable), query, node.number
        return Reference(node.span, asked.setdefault((query, _shape(node.number)), new)[0])

    rewritten = _rewritten(body, variable, named_statistic)
    if variable in rewritten.free:  # something needs the dice themselves
        return plan.Let(body.span, (variable,), plan.SortedRoll(value.span, value), body)
    names, queries, numbers = zip(*asked.values(), strict=True)
    if len(names) > 1:
        return plan.LetStatistics(body.span, names, value, rewritten, queries, list(numbers))
    names[0].value = Measure(value.span, value, queries[0], numbers[0])
    return bind(names, rewritten)


def _query_of(variable: Variable, node: Measure) -> Query | None:
    """What a measure asks of a named pool, if it is of that pool or of dice kept from it."""
    pool, query = node.pool, node.query
    if isinstance(pool, plan.Modified) and not pool.numbers:
        keeps = [modifier for modifier in pool.modifiers if isinstance(modifier, Keep)]
        if len(keeps) == len(pool.modifiers):
            pool, query = pool.pool, query._replace(keeps=(*keeps, *query.keeps))
    return query if isinstance(pool, Reference) and pool.variable is variable else None


def _shape(node: Node) -> tuple[object, ...]:
    """Equal for nodes that say the same thing, wherever they were typed."""
    own = [field for field in node.fields() if not isinstance(field, Span | Node | list)]
    return type(node), *own, *map(_shape, node.children)
