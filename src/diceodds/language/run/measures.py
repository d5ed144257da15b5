"""Code for what is asked of a pool."""

from functools import partial

from diceodds import engine
from diceodds.engine import Infinite, Pool, Roll, Value, certain
from diceodds.language.analysis import plan
from diceodds.language.run.compiler import Code, Site, compile_node
from diceodds.language.run.dice import note_too_few_dice
from diceodds.language.syntax.modifiers import with_targets


@compile_node.register
def _measure(node: plan.Measure, site: Site) -> Code:
    pool, number = site.pool(node.pool), site.number(node.number)

    def measure(pool: Pool, number: int) -> Roll:
        asked, keeps = node.query.statistic(number)
        if number > 1:
            note_too_few_dice(site, pool, keeps)
        return engine.evaluate(engine.kept(pool, *keeps), asked)

    def for_each_number(pool: Pool, numbers: Roll) -> Value:
        # Beyond all that the pool can reach, a test or a keep is the same however far beyond.
        if isinstance(numbers, Infinite) and (reach := engine.pool_reach(pool)) is not None:
            site.note_operands([numbers, certain(reach)])
            numbers = numbers.clamp(-reach - 1, reach + 1)
        return engine.then(numbers, partial(measure, pool))

    if not number.plain:
        return site.apply(for_each_number, pool, site.odds(number), plain=False)
    if isinstance(node.pool, plan.Reference) and not site.context.tails:  # it is rolled already
        return site.apply(lambda *values: measure(*values).outcomes()[0], pool, number)
    return site.apply(measure, pool, number, plain=False)


@compile_node.register
def _successes(node: plan.Successes, site: Site) -> Code:
    def count(pool: Pool, *targets: int) -> Roll:
        return engine.evaluate(pool, with_targets(node.score, targets))

    return site.apply(count, site.pool(node.pool), *map(site.number, node.targets), plain=False)


@compile_node.register
def _beats(node: plan.Beats, site: Site) -> Code:
    return site.apply(engine.beats, site.pool(node.first), site.pool(node.second), plain=False)


@compile_node.register
def _sorted_roll(node: plan.SortedRoll, site: Site) -> Code:
    roll = partial(engine.evaluate, measure=engine.SortedRoll())
    return site.apply(roll, site.pool(node.pool), plain=False)
