"""The last pass: each named pool is replaced by the statistics that are asked of it.

Pools that meet in one question, as in `beats(a, b)`, are asked together. A question that needs the
answer to another is asked in a later stage, knowing the earlier answers. A pool's sorted rolls are
listed only where no order of stages will do.
"""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

from diceodds.engine import Keep
from diceodds.language.analysis import merging, optimise, plan, records
from diceodds.language.analysis.merging import can_fail
from diceodds.language.analysis.plan import Measure, Node, Reference, Variable
from diceodds.language.analysis.results import may_be_endless
from diceodds.language.syntax.source import Span

_QUESTIONS = Measure, plan.OverFaces
_LONGEST_SUBSTITUTE = 30  # nodes, in the value of a name that is written out where it is used


class Program(NamedTuple):
    """What a whole program has in it."""

    labels: bool
    records: bool
    explosions: bool


def with_statistics(node: Node, program: Program) -> Node:
    """The plan with no NamePool left in it, and with fields worked out alone where they can be."""
    if not node.children:
        return node
    if isinstance(node, plan.Field):
        node = records.field_alone(node.span, node.record, node.place)
    if isinstance(node, plan.Field) and isinstance(call := node.record, plan.Call):
        node = plan.Call(call.span, _for_field(call.function, node.place, program), call.arguments)
    if isinstance(node, plan.NamePool):
        values = _pools_that_meet(node, program)
        endless = any(_may_be_endless(value, program) for value in values.values())
        named = _Pools(frozenset(values), endless, {}, 0, [])
        node = _in_stages(node, named, program) or _listed(node)
        return with_statistics(node, program)
    return optimise.rebuilt(node, [with_statistics(child, program) for child in node.children])


def _for_field(function: plan.Function, place: int, program: Program) -> plan.Function:
    """A copy of a function that gives only one field. A loop that adds it up is then exact."""
    if place not in function.fields:
        copies = {
            one: plan.Function(one.name, one.parameters) for one in function.group or [function]
        }
        for one, copy in copies.items():
            one.fields[place] = copy
            copy.group = frozenset(copies[member] for member in one.group)
            copy.body = one.body  # until it has its own, which may call it
        for one, copy in copies.items():
            copy.body = with_statistics(plan.Field(one.body.span, one.body, place), program)
    return function.fields[place]


def _listed(node: plan.NamePool) -> Node:
    value = plan.SortedRoll(node.value.span, node.value, 300 if node.body.loops else 0)
    return plan.Let(node.span, node.variables, value, node.body)


def _pools_in(node: Node) -> set[Variable]:
    """The named pools whose dice, and not only whose statistics, go into a pool."""
    if isinstance(node, Reference):
        return {node.variable}
    return {one for child in node.children if child.is_pool for one in _pools_in(child)}


def _may_be_endless(pool: Node, program: Program) -> bool:
    """Whether a pool's dice, or their number, may have no end."""
    return may_be_endless(pool, names_may_be=program.explosions)


def _pools_that_meet(node: plan.NamePool, program: Program) -> dict[Variable, Node]:
    """This pool, and those named inside its body that it meets in a question or in another pool.

    The exact methods for a pool with no end take one pool at a time. So a finite pool joins it only
    where their dice are compared, for which there is no exact method anyway.
    """
    values: dict[Variable, Node] = {}
    meetings, compared = [], set[Variable]()
    for part in node.walk():
        if isinstance(part, plan.NamePool):
            values[part.variables[0]] = part.value
            meetings.append({*part.variables, *_pools_in(part.value)})
        elif isinstance(part, _QUESTIONS):
            meetings.append(set(part.free))
        if isinstance(part, (plan.Beaten, plan.Cancel, plan.OverFaces)):
            pools = _pools_in(part)
            compared |= pools if len(pools) > 1 else set()
    met, endless = set(node.variables), _may_be_endless(node.value, program)
    alike = {one for one in values if _may_be_endless(values[one], program) == endless}
    joining = alike | (compared & values.keys() if met <= compared else set())
    while new := joining & set().union(*(one for one in meetings if one & met)) - met:
        met |= new
    return {one: values[one] for one in met}


class _Pools(NamedTuple):
    """The pools that are asked together, as they stand between two stages."""

    variables: frozenset[Variable]
    endless: bool
    values: dict[Variable, Node]  # of those named so far: made of Slots, once they have been asked
    slots: int
    known: list[Node]  # the variable that holds the earlier answers, if there are any


def _in_stages(node: Node, pools: _Pools, program: Program) -> Node | None:
    """The node with no use of these pools left in it, or None if that takes listing them."""
    if pools.values and node.free.isdisjoint(pools.values):
        return node
    if _names(node, pools) and isinstance(node, plan.NamePool) and _is_view(node.value, pools):
        values = pools.values | {node.variables[0]: node.value}
        return _in_stages(node.body, pools._replace(values=values), program)
    users = [child for child in node.children if not child.free.isdisjoint(pools.values)]
    exclusive = len(users) == 1 or all(user in node.branches for user in users)
    is_inside = not any(
        x.is_pool or x is node.repeated or type(x) is plan.Statistics for x in users
    )
    if exclusive and is_inside and not _names(node, pools) and not isinstance(node, Reference):
        children = [_in_stages(x, pools, program) if x in users else x for x in node.children]
        done = [child for child in children if child is not None]
        return optimise.rebuilt(node, done) if len(done) == len(children) else None
    if node.is_pool:
        return None
    for needed_only in [False] if pools.endless else [True, False]:
        stage = _Stage(node, pools, program, needed_only=needed_only)
        if stage.asked:
            return stage.binding()
    return None


def _names(node: Node, pools: _Pools) -> bool:
    return isinstance(node, plan.NamePool) and node.variables[0] in pools.variables


def _is_view(pool: Node, pools: _Pools) -> bool:
    """Whether a pool is made of named pools, and of others, in a way that the fold can follow."""
    if pool.free.isdisjoint(pools.values) or isinstance(pool, Reference):
        return True
    if isinstance(pool, plan.Modified) and pool.only_keeps:
        numbers = pool.numbers
        is_known = not any(one.rolls or not one.free.isdisjoint(pools.values) for one in numbers)
        return is_known and _is_view(pool.pool, pools)
    if isinstance(pool, plan.Join) and pools.endless:  # listed, its tails may be exact
        return False
    is_made = isinstance(pool, plan.Join | plan.Cancel | plan.Beaten)
    return is_made and all(_is_view(child, pools) for child in pool.children)


class _Place(NamedTuple):
    """Where a part stands, seen from the start of a stage."""

    guarded: bool = False  # it may not be reached
    repeated: bool = False  # its dice are its own: it is reached many times, or under 'given'
    needed: bool = False  # another question needs its value


class _Stage:
    """Takes out of a node the questions that can be asked before it is worked out.

    If it is for `needed_only` ones, it leaves those whose answers no other question needs, since
    each later stage is worked out for every combination of the earlier answers.
    """

    def __init__(self, node: Node, pools: _Pools, program: Program, *, needed_only: bool) -> None:
        self._earlier, self._program, self._needed_only = pools, program, needed_only
        self._pools = pools._replace(values=dict(pools.values))
        self._source = Variable(next(iter(pools.variables)).name)
        self._new_pools: list[Node] = []
        self._numbers: list[Variable] = []  # that are rolled for the questions
        self._by_shape: dict[Hashable, Variable] = {}
        self.asked: dict[Variable, Node] = {}
        self._unknown = {one for part in node.walk() for one in part.binds}  # as the stage starts
        self._needed = _needed_to_ask(node, pools.variables)
        self._body = self._taken_out(node, _Place())

    def _mentions_pools(self, node: Node) -> bool:
        return not node.free.isdisjoint(self._pools.values)

    def _is_known(self, node: Node) -> bool:
        return self._unknown.isdisjoint(node.free)

    def _taken_out(self, node: Node, place: _Place) -> Node:
        """The node with a variable in place of each question that this stage asks."""
        if isinstance(node, plan.NamePool) and self._can_join(node, place):
            self._pools.values[node.variables[0]] = node.value
            self._unknown.discard(node.variables[0])
            return self._taken_out(node.body, place)
        if not self._mentions_pools(node):
            return node
        if isinstance(node, plan.Let) and (body := self._written_out(node)):
            return self._taken_out(body, place)
        if isinstance(node, _QUESTIONS) and (answer := self._answer(node, place)):
            return answer
        children = [self._taken_out(x, self._place_of(x, node, place)) for x in node.children]
        return optimise.rebuilt(node, children)

    def _place_of(self, child: Node, node: Node, place: _Place) -> _Place:
        repeated = child is node.repeated or isinstance(node, plan.Given)
        guarded = repeated or (isinstance(node, plan.If) and child is not node.condition)
        if isinstance(node, plan.Binding):
            needed = child is node.value and not self._needed.isdisjoint(node.variables)
        else:
            needed = isinstance(node, _QUESTIONS) and any(map(self._holds_dice, node.children))
        return _Place(place.guarded or guarded, place.repeated or repeated, place.needed or needed)

    def _holds_dice(self, node: Node) -> bool:
        return node.is_pool and not _pools_in(node).isdisjoint(self._pools.variables)

    def _can_join(self, node: plan.NamePool, place: _Place) -> bool:
        value = node.value
        is_safe = not place.repeated and not (place.guarded and can_fail(value))
        is_ready = self._is_known(value) and _is_view(value, self._pools)
        return _names(node, self._pools) and is_safe and is_ready

    def _written_out(self, node: plan.Let) -> Node | None:
        """The body with the value in place of the name, where it is only a few statistics."""
        value, (variable,) = node.value, node.variables
        if value.rolls or variable.is_pool or not self._mentions_pools(value):
            return None
        is_wanted = isinstance(value, Measure) or variable in self._needed
        if not is_wanted or value.size > _LONGEST_SUBSTITUTE:
            return None
        return _substituted(node.body, variable, value)

    def _answer(self, question: Measure | plan.OverFaces, place: _Place) -> Node | None:
        """What stands for a question that this stage can ask: its answer, unless it is left."""
        asked = self._as_dependent_count(question) or question
        if not self._can_ask(asked, place):
            return None
        if self._needed_only and not place.needed:
            return question
        key = _shape(question) if not question.rolls else object()
        if (variable := self._by_shape.get(key)) is None:
            variable = self._by_shape[key] = Variable(self._source.name, self._source)
            self._unknown.add(variable)
            self.asked[variable] = self._with_slots(asked)
            variable.is_number = isinstance(question, Measure) and question.query != plan.Query()
        answer = Reference(question.span, variable)
        rolls_dice = question.repeated is not None and question.repeated.rolls
        return plan.RollOf(question.span, answer) if rolls_dice else answer

    def _can_ask(self, question: Node, place: _Place) -> bool:
        pools = [child for child in question.children if child.is_pool]
        others = [child for child in question.children if not child.is_pool]
        if not any(map(self._holds_dice, pools)) or any(map(self._mentions_pools, others)):
            return False
        if not self._is_known(question) or not all(_is_view(one, self._pools) for one in pools):
            return False
        if question.rolls and place.repeated:
            return False
        is_conditional = place.guarded or self._earlier.known
        if is_conditional and isinstance(question, plan.OverFaces) and self._may_fail(question):
            return False
        if self._pools.endless:  # its tails can be taken whole only for numbers that are known
            is_apt = not any(one.rolls for one in others if one is not question.repeated)
        else:
            is_apt = not any(
                _may_be_endless(one, self._program) for one in question.children if one.rolls
            )
        return is_apt and not (place.guarded and can_fail(question))

    def _may_fail(self, loop: plan.OverFaces) -> bool:
        """A loop is run on every roll, and so on those that an `if` would have kept from it."""
        meets_labels = self._program.labels and loop.face in loop.body.free
        return meets_labels or can_fail(loop.body)

    def _as_dependent_count(self, question: Node) -> Node | None:
        """A count whose target follows from one high die, which needs no stage of its own."""
        if not isinstance(question, Measure) or not isinstance(question.query.asks, plan.Count):
            return None
        inner = [part for part in question.number.walk() if isinstance(part, _QUESTIONS)]
        if len(set(map(_shape, inner))) != 1 or not (keeps := _one_high_die(inner[0])):
            return None
        deciding = inner[0].children[0]
        is_named = self._holds_dice(question.pool) and self._holds_dice(deciding)
        if not is_named or question.number.rolls or can_fail(question.number):
            return None
        die = Variable("die")
        die.is_number = True

        def named(part: Node) -> Node:
            if part in inner:
                return Reference(part.span, die)
            return optimise.rebuilt(part, [named(child) for child in part.children])

        symbol, target = question.query.asks.symbol, named(question.number)
        return plan.DependentCount(
            question.span, question.pool, deciding, keeps, symbol, die, target
        )

    def _with_slots(self, question: Node) -> Node:
        def prepared(child: Node) -> Node:
            if child.is_pool:
                return self._view(child)
            if not child.rolls or child is question.repeated:
                return child
            self._numbers.append(number := Variable("number"))
            number.value = child
            return Reference(child.span, number)

        return question.with_children(map(prepared, question.children))

    def _view(self, pool: Node) -> Node:
        """A pool as it is made of Slots."""
        values = self._pools.values
        if isinstance(pool, Reference) and pool.variable in values:
            values[pool.variable] = self._view(values[pool.variable])
            return values[pool.variable]
        if self._mentions_pools(pool) or plan.Slot in map(type, pool.walk()):
            return optimise.rebuilt(
                pool, [self._view(x) if x.is_pool else x for x in pool.children]
            )
        self._new_pools.append(pool)
        return plan.Slot(pool.span, self._earlier.slots + len(self._new_pools) - 1)

    def binding(self) -> Node | None:
        """The node, under this stage's answers and with the later stages inside it."""
        body, span = self._body, self._body.span
        known = [Variable("known", self._source)] if self._mentions_pools(body) else []
        if not known and not self._earlier.known and (alone := self._lone_question()):
            return optimise.bind([*self._numbers, alone], body)
        if known and self._pools.endless:
            return None
        if not self._pools.endless:  # or it would lose exact tails, and bounds on its mean
            unknown = {*self._unknown, *self._pools.values} - self.asked.keys()
            body = merging.merged(body, self.asked, unknown, totals=not self._program.records)
        slots = self._earlier.slots + len(self._new_pools)
        later = self._pools._replace(slots=slots, known=[Reference(span, one) for one in known])
        if (rest := _in_stages(body, later, self._program)) is None:
            return None
        asked = list(self.asked.values())
        value = plan.Statistics(span, self._earlier.known, self._new_pools, asked, bool(known))
        bound: Node = plan.LetStatistics(span, (*self.asked, *known), value, rest)
        for number in self._numbers:
            assert number.value is not None
            bound = plan.Let(span, (number,), number.value, bound)
        return bound

    def _lone_question(self) -> Variable | None:
        """The answer as an ordinary named roll, if only one question takes each pool only once."""
        (variable, question), *others = self.asked.items()
        slots = sum(isinstance(part, plan.Slot) for part in question.walk())
        is_ordinary = isinstance(question, _QUESTIONS) and slots == len(self._new_pools)
        if others or not is_ordinary or (question.repeated and question.repeated.rolls):
            return None
        variable.value = plan.with_pools(question, self._new_pools)
        return variable


def _needed_to_ask(node: Node, pools: frozenset[Variable]) -> set[Variable]:
    """The names that the questions of some pools need, directly or through other names."""
    parts = list(node.walk())
    questions = [part for part in parts if isinstance(part, _QUESTIONS) and part.free & pools]
    needed = set().union(*(question.free for question in questions))
    for part in reversed(parts):
        if isinstance(part, plan.Binding) and not needed.isdisjoint(part.variables):
            needed |= part.value.free
    return needed


def _one_high_die(question: Node) -> tuple[Keep, ...]:
    """For `highest(p)` or `nth(p, 2)`, the keeps that leave just that die."""
    if not isinstance(question, Measure) or (number := optimise.number_of(question.number)) is None:
        return ()
    asks = question.query.asks
    is_one = asks == plan.Nth() or (asks == plan.Best(high=True) and number == 1)
    return question.query.measure(number)[1] if is_one else ()


def _substituted(node: Node, variable: Variable, value: Node) -> Node:
    return optimise.rewritten(node, variable, lambda x: value if isinstance(x, Reference) else None)


def _shape(node: Node) -> tuple[object, ...]:
    """Equal for nodes that say the same thing, wherever they were typed."""
    fields: Sequence[object] = node.fields()
    own = [field for field in fields if not isinstance(field, Span | Node | list)]
    if isinstance(node, plan.Modified):
        own = [node.modifiers, node.computed]
    return type(node), *own, *map(_shape, node.children)
