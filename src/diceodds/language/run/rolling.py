"""The language's pools and statistics, as the engine's."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Any

from diceodds.engine.dist.bounded import Roll
from diceodds.engine.dist.finite import Finite
from diceodds.engine.pool import modifiers
from diceodds.engine.pool.model import Deck, Keep, Pool, kept
from diceodds.engine.pool.statistics import Matches, Score, Stat, Straight, Test
from diceodds.errors import DiceError, TooLarge, counted
from diceodds.language.analysis.optimise import Ask, keep_of
from diceodds.language.syntax.hints import KEEPS, REROLLS
from diceodds.language.syntax.parse import Modifier
from diceodds.language.syntax.tree import Mistake


def listed_die(*values: Any) -> Finite[Any]:
    """A die from faces and weights in turn. A face that is listed again gains weight."""
    weights: Counter[Any] = Counter()
    for face, weight in zip(values[::2], values[1::2], strict=True):
        if not isinstance(weight, int) or weight < 0:
            raise DiceError("A weight is a whole number from 0 up, as in d{0:5, 1:3}.")
        weights[face if isinstance(face, str) else int(face)] += weight
    return Finite(weights)


def deck(count: int, cards: Finite[int]) -> Pool:
    cards.span()  # labels cannot be drawn, and say so
    if not 0 <= count <= cards.denominator:
        raise DiceError(
            f"This draws {count} from {counted(cards.denominator, 'card')}. Draw from 0 to "
            f"{cards.denominator}."
        )
    return Deck(int(count), cards)


def statistic(ask: Ask, *numbers: int) -> Stat:
    if ask.name in ("highest", "lowest"):
        if numbers[0] < 0:
            raise DiceError(f"{ask.name} cannot keep {numbers[0]} dice. Use max(0, ...).")
        return Stat(Score(), (*ask.keeps, Keep(ask.name == "highest", int(numbers[0]))))
    if ask.name == "count":
        return Stat(Score(Test(ask.detail, numbers[0])), ask.keeps)
    return Stat({"matches": Matches(), "straight": Straight()}.get(ask.name, ask.detail), ask.keeps)


def modified(pool: Pool, chain: Sequence[Modifier], fresh: Roll | None) -> Pool:
    """Modifiers apply from left to right. Added and rerolled dice are `fresh` ones."""
    for modifier in chain:
        try:
            pool = _modified(pool, modifier, fresh)
        except DiceError as error:
            raise placed(error, modifier.span) from None
    return pool


def placed(error: DiceError, span: Any) -> DiceError:
    """An error from the engine, pointed at the part of the program that met it."""
    return error if isinstance(error, Mistake | TooLarge) else Mistake(str(error), span)


def _modified(pool: Pool, modifier: Modifier, fresh: Roll | None) -> Pool:
    name, test = modifier.name, modifier.test
    if name in KEEPS:
        return kept(pool, keep_of(modifier))
    if name in ("min", "max"):
        assert test is not None
        return modifiers.clamp(pool, test.target, floor=name == "min")
    assert fresh is not None
    if name in REROLLS:
        assert test is not None
        if name == "rr" and isinstance(fresh, Finite) and all(map(test, fresh.weights)):
            raise DiceError(
                "Every face is rerolled, so the roll never ends. Leave a face that stands, or "
                "reroll once with 'ro'."
            )
        return modifiers.reroll(pool, fresh, test, once=name != "rr")
    test = test or Test("==", fresh.span()[1] or 0)
    if name == "!!":
        return modifiers.compound(pool, fresh, test)
    return modifiers.explode(pool, fresh, test, penalty=int(name == "!p"))
