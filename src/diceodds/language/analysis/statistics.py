"""The last pass: each named pool is replaced by the statistics that are asked of it.

Pools that meet in one question, as in `beats(a, b)`, are asked together. A question that needs the
answer to another is asked in a later stage, knowing the earlier answers. A pool's sorted rolls are
listed only where no order of stages will do.
"""

from diceodds.language.analysis import optimise, plan, records
from diceodds.language.analysis.kinds import Kinds
from diceodds.language.analysis.plan import QUESTIONS, Function, Node, Reference, Variable
from diceodds.language.analysis.stage import Group, Stage, pools_in


def with_statistics(node: Node, kinds: Kinds) -> Node:
    """The plan with no NamePool left in it, and with fields worked out alone where they can be."""
    if not node.children:
        return node
    if isinstance(node, plan.Field):
        node = records.field_alone(node.span, node.record, node.place)
    if isinstance(node, plan.Field) and isinstance(call := node.record, plan.Call):
        node = plan.Call(call.span, _for_field(call.function, node.place, kinds), call.arguments)
    if isinstance(node, plan.NamePool):
        return with_statistics(_in_stages(node, _group(node, kinds), kinds) or _listed(node), kinds)
    return optimise.rebuilt(node, [with_statistics(child, kinds) for child in node.children])


def _for_field(function: Function, place: int, kinds: Kinds) -> Function:
    """A copy of a function that gives only one field. A loop that adds it up is then exact."""
    if place not in function.fields:
        copies = {one: Function(one.name, one.parameters) for one in function.group or [function]}
        for one, copy in copies.items():
            one.fields[place] = copy
            copy.group = frozenset(copies[member] for member in one.group)
            copy.body = one.body  # until it has its own, which may call it
        for one, copy in copies.items():
            copy.body = with_statistics(plan.Field(one.body.span, one.body, place), kinds)
    return function.fields[place]


def _listed(node: plan.NamePool) -> Node:
    value = plan.SortedRoll(node.value.span, node.value, for_loops=node.body.loops)
    return plan.Let(node.span, node.variables, value, node.body)


def _group(node: plan.NamePool, kinds: Kinds) -> Group:
    """This pool, and those named inside its body that it meets in a question or in another pool.

    The exact methods for a pool with no end take one pool at a time. So a finite pool joins it only
    where their dice are compared, for which there is no exact method anyway.
    """
    endless: dict[Variable, bool] = {}
    meetings, compared = [], set[Variable]()
    for part in node.walk():
        if isinstance(part, plan.NamePool):
            endless[part.variables[0]] = kinds.may_be_endless(part.value)
            meetings.append({*part.variables, *pools_in(part.value)})
        elif isinstance(part, QUESTIONS):
            meetings.append(set(part.free))
        if isinstance(part, (plan.Beaten, plan.Cancel, plan.OverFaces)):
            pools = pools_in(part)
            compared |= pools if len(pools) > 1 else set()
    (first,) = node.variables
    may_join = {x for x in endless if endless[x] == endless[first] or {x, first} <= compared}
    met = {first}
    while new := may_join & set().union(*(one for one in meetings if one & met)) - met:
        met |= new
    return Group(frozenset(met), any(endless[one] for one in met), {})


def _in_stages(node: Node, group: Group, kinds: Kinds) -> Node | None:
    """The node with no use of a group's pools left in it, or None if that takes listing them."""
    if group.values and not group.is_used_in(node):
        return node
    if isinstance(node, plan.NamePool) and group.is_named_by(node) and group.is_view(node.value):
        values = group.values | {node.variables[0]: node.value}
        return _in_stages(node.body, group._replace(values=values), kinds)
    users = [child for child in node.children if group.is_used_in(child)]
    if _can_ask_inside(node, users) and not group.is_named_by(node):
        children = [_in_stages(x, group, kinds) if x in users else x for x in node.children]
        done = [child for child in children if child is not None]
        return optimise.rebuilt(node, done) if len(done) == len(children) else None
    stage = None if node.is_pool else _first_stage(node, group, kinds)
    return stage.binding(lambda body, later: _in_stages(body, later, kinds)) if stage else None


def _can_ask_inside(node: Node, users: list[Node]) -> bool:
    """Whether only one of the children that use a pool is worked out, and that only once."""
    if isinstance(node, Reference | plan.Choice):  # the player has seen the pool before choosing
        return False
    if any(x.is_pool or type(x) is plan.Statistics for x in users):
        return False
    return node.repeated not in users and (len(users) == 1 or {*users} <= {*node.branches})


def _first_stage(node: Node, group: Group, kinds: Kinds) -> Stage | None:
    """The questions that others need, or failing those, all that can be asked."""
    if not group.endless:  # which has only one stage
        stage = Stage(node, group, kinds, needed_only=True)
        if stage.take_out_questions():
            return stage
    stage = Stage(node, group, kinds, needed_only=False)
    return stage if stage.take_out_questions() else None
