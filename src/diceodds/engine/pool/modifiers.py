"""Changes to each die of a pool: rerolling, clamping and exploding."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from diceodds.engine.dist import bounded
from diceodds.engine.dist import operations as algebra
from diceodds.engine.dist.bounded import Bounded, Cut, Roll
from diceodds.engine.dist.finite import Finite, certain
from diceodds.engine.dist.infinite import Infinite
from diceodds.engine.numbers.rational import Rational
from diceodds.engine.pool.evaluate import additive
from diceodds.engine.pool.expand import listed
from diceodds.engine.pool.model import (
    Cancelled,
    Deck,
    Dice,
    Exploding,
    Kept,
    Known,
    Pool,
    Throw,
    joined,
    rebuilt,
)
from diceodds.engine.pool.statistics import Score, Test
from diceodds.errors import DiceError

FaceTest = Callable[[Any], object]


def _each(pool: Pool, change: Callable[[Dice], Pool]) -> Pool:
    """Change the dice of a pool. After a keep, that takes knowing which dice are left."""
    if isinstance(pool, Kept | Cancelled):
        pool = listed(pool)
    if isinstance(pool, Known):
        return joined([change(dice) for dice in pool.as_dice()])
    if isinstance(pool, Dice):
        return change(pool)
    if isinstance(pool, Exploding):

        def die(faces: Roll) -> Roll:
            changed = change(Dice(1, faces))
            if not isinstance(changed, Dice):
                raise DiceError("These dice explode already. Use one '!', as in d6!>=5.")
            return changed.die

        first, added = (
            t._replace(stop=die(t.stop), go=die(t.go)) for t in (pool.first, pool.added)
        )
        return Exploding(pool.count, first, added)
    return rebuilt(pool, lambda part: _each(part, change))


def _parts(die: Finite[int] | Infinite, test: Test) -> list[tuple[Rational, Any, bool]]:
    """A die below, at and above a test's target: the chance, the die there, and if it passes."""
    form, at = Infinite.of(die), test.target
    ranges = ((None, at - 1, at - 1), (at, at, at), (at + 1, None, at + 1))
    return [(*form.between(low, high), test(face)) for low, high, face in ranges]


def _rerolled(die: Roll, fresh: Roll, test: Test) -> Roll:
    if isinstance(die, Finite):
        return algebra.then(die, lambda face: fresh if test(face) else certain(face))
    if isinstance(die, Bounded):
        size = bounded.norm_of_sum((die, fresh))
        return bounded.lift(lambda a, b: _rerolled(a, b, test), (die, fresh), size)  # type: ignore[arg-type, return-value]
    parts = [(chance, fresh if passes else part) for chance, part, passes in _parts(die, test)]
    return algebra.mix(algebra.whole_weights(parts))


def _clear(fresh: Roll, test: Test) -> Roll:
    """A die rolled until it fails the test."""
    if isinstance(fresh, Bounded):

        def at(reach: int) -> Cut:
            dist, error, _ = fresh.cut(reach)
            clear = dist.chance(lambda face: not test(face))
            return Cut(dist.reroll(test, once=False), 2 * error / clear)

        return Bounded(at)
    if isinstance(fresh, Finite):
        return fresh.reroll(test, once=False)
    parts = [(chance, part) for chance, part, passes in _parts(fresh, test) if not passes]
    return algebra.mix(algebra.whole_weights(parts))


def reroll(pool: Pool, fresh: Roll, test: Test, *, once: bool) -> Pool:
    again = fresh if once else _clear(fresh, test)
    return _each(pool, lambda dice: Dice(dice.count, _rerolled(dice.die, again, test)))


def clamp(pool: Pool, bound: int, *, floor: bool) -> Pool:
    """Hold each die to a floor or a ceiling."""
    limit, pick = (algebra.maximum, max) if floor else (algebra.minimum, min)
    if isinstance(pool, Deck):
        return Deck(pool.count, pool.cards.map(lambda value: pick(value, bound)))
    if isinstance(pool, Dice | Known | Exploding | Cancelled):
        return _each(pool, lambda dice: Dice(dice.count, limit(dice.die, certain(bound))))
    # Clamping leaves the dice in their order, so it can come before a keep.
    return rebuilt(pool, lambda part: clamp(part, bound, floor=floor))


def _throw(die: Roll, test: FaceTest, penalty: int = 0) -> Throw:
    if not isinstance(die, Finite):
        raise DiceError("These dice explode already. Use one '!', as in d6!>=5.")
    goes = sum(weight for face, weight in die.weights.items() if test(face))
    stops = die.denominator - goes
    stop = die.given(lambda face: not test(face)) - penalty if stops else certain(0)
    return Throw(stops, stop, goes, die.given(test) - penalty if goes else certain(0))


def _exploding(dice: Dice, fresh: Roll, test: FaceTest, penalty: int = 0) -> Exploding:
    added = _throw(fresh, test, penalty)
    if not added.stops:
        raise DiceError("Every face explodes, so the roll never ends. Leave a face that stops it.")
    return Exploding(dice.count, _throw(dice.die, test), added)


def explode(pool: Pool, fresh: Roll, test: FaceTest, penalty: int = 0) -> Pool:
    """Each die that passes the test adds a fresh die, which counts `penalty` less."""
    return _each(pool, lambda dice: _exploding(dice, fresh, test, penalty))


def chain(first: Roll, fresh: Roll, test: FaceTest) -> Roll:
    """One die and all that it adds, added up."""
    total = additive(_exploding(Dice(1, first), fresh, test), Score())
    assert total is not None
    return total


def compound(pool: Pool, fresh: Roll, test: FaceTest) -> Pool:
    return _each(pool, lambda dice: Dice(dice.count, chain(dice.die, fresh, test)))
