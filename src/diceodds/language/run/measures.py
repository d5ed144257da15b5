"""Code for what is asked of a pool."""

from collections.abc import Callable
from functools import partial
from typing import Any, cast

from diceodds import engine
from diceodds.engine import Finite, Infinite, Pool, Roll, Value, certain
from diceodds.language.analysis import plan
from diceodds.language.run.compiler import Code, Site, compile_node
from diceodds.language.run.dice import note_too_few_dice
from diceodds.language.run.norms import with_norms
from diceodds.language.syntax.modifiers import with_targets

_LOOP_STEPS = 300  # about the least that loops spend on one roll


def number_of(node: plan.Measure, site: Site) -> Code:
    """The number that goes with a query. Where a count tests for equality, it may be a label."""
    asks = node.query.asks
    takes_any = isinstance(asks, plan.Count) and asks.symbol in engine.EQUALITIES
    return site.operand(node.number) if takes_any else site.number(node.number)


def measured(node: plan.Measure, site: Site, pool: Pool, number: Any) -> engine.Measured:
    measure, keeps = node.query.measure(number)
    if isinstance(node.query.asks, plan.Best) and number > 1:
        note_too_few_dice(site, pool, keeps)
    return engine.Measured(measure, (engine.kept(pool, *keeps),))


def of_pools(site: Site, roll_of: Callable[..., Value], *operands: Code) -> Code:
    """The code for a roll that is asked of pools. If they are rolled already, it has one value."""
    if site.may_roll(site.node):
        return site.apply(roll_of, *operands, plain=False)
    return site.apply(
        lambda *values: next(iter(cast("Finite[Any]", roll_of(*values)).weights)), *operands
    )


@compile_node.register
def _measure(node: plan.Measure, site: Site) -> Code:
    pool, number = site.pool(node.pool), number_of(node, site)

    def measure(pool: Pool, number: Any) -> Roll:
        asked, pools = measured(node, site, pool, number)
        return engine.evaluate(asked, *pools)

    def for_each_number(pool: Pool, numbers: Roll) -> Value:
        # Beyond all that the pool can reach, a test or a keep is the same however far beyond.
        if isinstance(numbers, Infinite) and (reach := engine.pool_reach(pool)) is not None:
            site.note_operands([numbers, certain(reach)])
            numbers = numbers.clamp(-reach - 1, reach + 1)
        return engine.then(numbers, partial(measure, pool))

    if not number.plain:
        return site.apply(for_each_number, pool, site.odds(number), plain=False)
    return of_pools(site, measure, pool, number)


@compile_node.register
def _successes(node: plan.Successes, site: Site) -> Code:
    def count(pool: Pool, *targets: int) -> Roll:
        return engine.evaluate(with_targets(node.score, targets), pool)

    return with_norms(
        of_pools(site, count, site.pool(node.pool), *map(site.number, node.targets)), site
    )


@compile_node.register
def _sorted_roll(node: plan.SortedRoll, site: Site) -> Code:
    return of_pools(
        site,
        partial(engine.evaluate, engine.SortedRoll(_LOOP_STEPS if node.for_loops else 0)),
        site.pool(node.pool),
    )
