"""Code for the statistics of named pools, asked together and in stages."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial, singledispatch
from typing import Any, NamedTuple

from diceodds import engine
from diceodds.engine import Bounded, Finite, Measured, Pool, Roll, Statistic, Test
from diceodds.language.analysis import plan
from diceodds.language.analysis.plan import Node
from diceodds.language.run.compiler import Code, Site, compile_node
from diceodds.language.run.loops import REDUCTIONS, rule_of
from diceodds.language.run.measures import measured, number_of
from diceodds.language.run.tails import Env, Split, cutoff_too_low
from diceodds.limits import charge

Values = tuple[Any, ...]  # one for each statistic


class _Asked:
    """Some finite pools, and all that has been asked of them."""

    def __init__(self, pools: Sequence[Pool], statistics: Sequence[Statistic]) -> None:
        self.pools, self.statistics = pools, statistics


class _Found(NamedTuple):
    """What earlier stages found."""

    asked: _Asked
    values: Values


_NOTHING_FOUND = _Found(_Asked((), ()), ())


class ExplodingStatistics(Bounded):
    """Statistics of pools with no end. They may be exact with their tails taken whole."""

    def __init__(self, joint: Bounded, split: Split) -> None:
        super().__init__(joint.truncate)
        self.split = split


@compile_node.register
def _statistics(node: plan.Statistics, site: Site) -> Code:
    pools = [site.pool(pool).run for pool in node.pools]
    asked = [_statistic(one, site).run for one in node.asked]
    if node.is_last and not node.earlier:
        return Code(lambda env: _together([x(env) for x in pools], [x(env) for x in asked]), False)
    if site.context.tails:  # stages are only for finite pools
        return Code(cutoff_too_low, False)
    found_of = site.operand(*node.earlier).run if node.earlier else lambda _: _NOTHING_FOUND
    inputs_of = site.compiler.inputs([*node.pools, *node.asked])
    stages: dict[object, dict[Values, Finite[Values]]] = {}

    def given_earlier(env: Env) -> Roll:
        earlier, values = found_of(env)
        if (key := (earlier, inputs_of(env))) not in stages:
            new = [run(env) for run in pools], [run(env) for run in asked]
            stages[key] = _by_earlier_values(earlier, *new, is_last=node.is_last)
        return stages[key][values]

    return Code(given_earlier, False)


def _together(pools: Sequence[Pool], statistics: Sequence[Statistic]) -> Roll:
    joint = engine.over_finite_pools(
        pools, partial(engine.finite_statistics, statistics=statistics)
    )
    if not isinstance(joint, Bounded):
        return joint
    return ExplodingStatistics(joint, partial(engine.split_statistics, pools, statistics))


def _by_earlier_values(
    earlier: _Asked, pools: list[Pool], statistics: list[Statistic], *, is_last: bool
) -> dict[Values, Finite[Values]]:
    """More statistics of the same rolls, which are worked out with the earlier ones and sorted."""
    asked = _Asked([*earlier.pools, *pools], [*earlier.statistics, *statistics])
    joint, before = engine.finite_statistics(asked.pools, asked.statistics), len(earlier.statistics)
    charge(8 * len(joint.weights), engine.SMALLER_POOL)
    found: dict[Values, dict[Values, int]] = defaultdict(dict)
    for values, weight in joint.weights.items():
        new = values[before:] if is_last else (*values[before:], _Found(asked, values))
        found[values[:before]][new] = weight
    return {old: engine.weighted(new) for old, new in found.items()}


@singledispatch
def _statistic(node: Node, site: Site) -> Code:
    """The code whose value is the engine's Statistic for something that is asked."""
    raise NotImplementedError


def _made(site: Site, node: Node, make: Callable[..., Statistic], *operands: Code) -> Code:
    if not all(code.plain for code in operands):  # a number is a tail
        return Code(cutoff_too_low, True)
    return site.at(node).apply(make, *operands)


@_statistic.register
def _measure(node: plan.Measure, site: Site) -> Code:
    make = partial(measured, node, site.at(node))
    return _made(site, node, make, site.pool(node.pool), number_of(node, site))


@_statistic.register
def _over_faces(node: plan.OverFaces, site: Site) -> Code:
    def make(*values: Any) -> Statistic:
        make_rule, *start = values[len(node.sources) :]
        return Measured(make_rule(*start), values[: len(node.sources)])

    return _made(site, node, make, *map(site.pool, node.sources), *rule_of(node, site))


@_statistic.register
def _sum(node: plan.Sum, site: Site) -> Code:
    def make(*terms: Measured) -> Statistic:
        return engine.LinearSum(tuple(zip(node.factors, terms, strict=True)))

    return _made(site, node, make, *[_statistic(term, site) for term in node.terms])


@_statistic.register
def _dependent_count(node: plan.DependentCount, site: Site) -> Code:
    def make(pool: Pool, deciding: Pool, target: Callable[[int], int]) -> Statistic:
        die = engine.kept(deciding, *node.keeps)
        return engine.DependentCount(pool, die, lambda face: Test(node.symbol, target(face)))

    pools = site.pool(node.pool), site.pool(node.deciding)
    return _made(site, node, make, *pools, site.function(node.target, [node.variable]))


@_statistic.register
def _combination(node: plan.Combination, site: Site) -> Code:
    scores = {variable: place for place, variable in enumerate(node.variables)}
    places = [tuple([scores[one] for one in term.free if one in scores]) for term in node.terms]
    join, _, _, final = REDUCTIONS[node.function]

    def make(*values: Any) -> Statistic:
        terms = tuple(map(engine.Term, values, places))
        return engine.Combination(join, terms, values[len(terms) :], final)

    functions = [site.function(term, [scores]) for term in node.terms]
    return _made(site, node, make, *functions, *[_statistic(one, site) for one in node.scores])


@compile_node.register
def _slot(node: plan.Slot, site: Site) -> Code:
    named = engine.Named(node.place)
    return Code(lambda env: named, True)


@compile_node.register
def _roll_of(node: plan.RollOf, site: Site) -> Code:
    return Code(site.operand(node.odds).run, False)
