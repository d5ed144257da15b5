"""Code for dice, pools and what is asked of them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

from diceodds import engine
from diceodds.engine import Finite, Infinite, Keep, Pool, Roll, Value, certain
from diceodds.errors import DiceError, counted, quoted
from diceodds.language.analysis import plan
from diceodds.language.run.compiler import Code, Site, compile_node
from diceodds.language.syntax.source import with_error_span


def _dice(count: Roll, die: Roll) -> Pool:
    if engine.can_be_negative(count):
        problem = "The number of dice can be negative here."
        raise DiceError(f"{problem} Keep it at 0 or more, as in max(0, n).")
    return engine.dice(count, die)


def _listed_die(values: Sequence[int | str]) -> Finite[Any]:
    """A die from its faces and then their weights. A face that is listed again gains weight."""
    weights: Counter[int | str] = Counter()
    for face, weight in zip(values, values[len(values) // 2 :], strict=False):
        if not isinstance(weight, int) or weight < 0:
            raise DiceError("A weight is a whole number from 0 up, as in d{0:5, 1:3}.")
        weights[engine.as_number(face)] += weight
    return Finite(weights)


@compile_node.register
def _numbered_dice(node: plan.NumberedDice, site: Site) -> Code:
    def make(count: Roll, sides: int) -> Pool:
        if sides < 1:
            raise DiceError(f"A die has 1 or more sides, not {int(sides)}. Try d6.")
        return _dice(count, engine.die(int(sides)))

    return site.apply(make, site.odds(site.number(node.count)), site.number(node.sides))


@compile_node.register
def _listed_dice(node: plan.ListedDice, site: Site) -> Code:
    count = site.odds(site.number(node.count))
    values = map(site.operand, node.faces + node.weights)
    return site.apply(lambda count, *values: _dice(count, _listed_die(values)), count, *values)


@compile_node.register
def _repeated_rolls(node: plan.RepeatedRolls, site: Site) -> Code:
    each = site.operand(node.each, may_use_tails=False)  # every die would be a use of its own
    return site.apply(_dice, site.odds(site.number(node.count)), site.odds(each))


@compile_node.register
def _draw(node: plan.Draw, site: Site) -> Code:
    def make(count: int, *values: int) -> Pool:
        cards = _listed_die(values)
        if not 0 <= count <= cards.denominator:
            deck = counted(cards.denominator, "card")
            raise DiceError(f"This draws {count} from {deck}. Draw from 0 to {cards.denominator}.")
        return engine.Deck(int(count), cards)

    return site.apply(make, *map(site.number, node.children))


@compile_node.register
def _members(node: plan.Members, site: Site) -> Code:
    def one_die(roll: Roll) -> Pool:
        return engine.Rolled((roll.span()[0],)) if engine.is_certain(roll) else engine.dice(1, roll)

    members = [site.odds(site.number(member)) for member in node.members]
    return site.apply(lambda *rolls: engine.joined(map(one_die, rolls)), *members)


@compile_node.register
def _join(node: plan.Join, site: Site) -> Code:
    return site.apply(lambda *pools: engine.joined(pools), *map(site.pool, node.pools))


@compile_node.register
def _cancel(node: plan.Cancel, site: Site) -> Code:
    return site.apply(engine.cancelled, site.pool(node.pool), site.pool(node.by))


@compile_node.register
def _modified(node: plan.Modified, site: Site) -> Code:
    adds_dice = any(isinstance(one, engine.Explode) and not one.compound for one in node.modifiers)
    keeps = [one for one in node.modifiers if isinstance(one, Keep) and not adds_dice]

    def make(pool: Pool) -> Pool:
        _note_too_few_dice(site, pool, keeps)
        fresh = pool.die if isinstance(pool, engine.Dice) else None
        for modifier, place in zip(node.modifiers, node.places, strict=True):
            pool = with_error_span(place, engine.modify)(pool, modifier, fresh)
        return pool

    return site.apply(make, site.operand(node.pool))


def _note_too_few_dice(site: Site, pool: Pool, keeps: Iterable[Keep]) -> None:
    if (size := engine.size(pool)) is None:
        return
    for keep in keeps:
        if keep.number > size:
            verb, text = "drop" if keep.drop else "keep", quoted(site.node.span.text)
            notice = f"{text} can have too few dice to {verb}, and then {verb}s them all."
            site.compiler.notices[notice] = None
        size = keep.window(size)[1]


@compile_node.register
def _measure(node: plan.Measure, site: Site) -> Code:
    pool, number = site.pool(node.pool), site.number(node.number)

    def measure(pool: Pool, number: int) -> Roll:
        asked, keeps = node.query.statistic(number)
        if number > 1:
            _note_too_few_dice(site, pool, keeps)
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
def _beats(node: plan.Beats, site: Site) -> Code:
    return site.apply(engine.beats, site.pool(node.first), site.pool(node.second), plain=False)


@compile_node.register
def _sorted_roll(node: plan.SortedRoll, site: Site) -> Code:
    roll = partial(engine.evaluate, measure=engine.SortedRoll())
    return site.apply(roll, site.pool(node.pool), plain=False)
