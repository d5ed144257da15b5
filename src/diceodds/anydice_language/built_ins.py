"""AnyDice's built-in functions. Those with a closed form take a pool whole, without expanding."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import NamedTuple

from diceodds import engine, limits
from diceodds.anydice_language.operators import kept
from diceodds.anydice_language.values import (
    EMPTY,
    Dice,
    Sequence,
    Value,
    as_dice,
    members,
    paid_for,
)
from diceodds.engine import Rational


@dataclass
class Settings:
    highest_first: bool = True
    explode_depth: int = 2
    function_depth: int = 10
    # The chance that the last die to explode was cut short, until the caller takes note of it.
    exploded: list[Rational] = field(default_factory=list)


def _absolute(_: Settings, number: Value) -> Value:
    if isinstance(number, int):
        return abs(number)
    dice = as_dice(number)
    return EMPTY if dice.is_empty else Dice(dice.total.map(abs))


def _count(_: Settings, wanted: int | Sequence, among: Value) -> Value:
    if isinstance(among, Dice):
        return _count_dice(members(wanted), among)
    if isinstance(wanted, int):
        return members(among).count(wanted)
    if len(wanted) < 8:
        return sum(map(members(among).count, wanted))
    return sum(map(Counter(paid_for(wanted)).__getitem__, members(among)))


@lru_cache(maxsize=256)
def _count_dice(wanted: Sequence, among: Dice) -> Dice:
    if among.is_empty:
        return EMPTY
    return Dice(among.die.map(Counter(paid_for(wanted)).__getitem__).reduced().total(among.count))


def _contains(settings: Settings, among: Value, number: int | Sequence) -> Value:
    if not isinstance(number, int):  # a sequence for a number gives a die, as if it were expanded
        return as_dice(_contains(settings, among, sum(paid_for(number))))
    if not isinstance(among, Dice):
        return int(number in members(among))
    return (
        EMPTY if among.is_empty else Dice(_count_dice((number,), among).total.map(partial(min, 1)))
    )


def _explode(settings: Settings, dice: Dice) -> Value:
    if dice.is_empty:
        return EMPTY
    exploded, cut = _exploded(dice, settings.explode_depth)
    settings.exploded.append(cut)
    return exploded


@lru_cache(maxsize=256)
def _exploded(dice: Dice, depth: int) -> tuple[Dice, Rational]:
    """The die, and the chance that its last roll would have exploded too."""
    once = result = dice.total.reduced()
    top = once.span()[1]
    limits.check_budget(50 * depth, "Set a smaller explode depth")
    stops = {face: weight for face, weight in once.weights.items() if face != top}
    for _ in limits.growing(range(depth), "Set a smaller explode depth"):
        parts = [(sum(stops.values()), engine.weighted(stops))] if stops else []
        result = engine.mix([*parts, (once.weights[top], result + top)])
    return Dice(result), once.exactly(top) ** (depth + 1)


@lru_cache(maxsize=256)
def _some_of(which: str, count: int, *pools: Dice) -> Dice:
    """The total of the highest, the lowest or the middle dice."""
    if any(one.is_empty for one in pools):
        return EMPTY
    size = sum(one.count for one in pools)
    take = max(0, min(count, size))
    skip = {"highest": 0, "middle": (size - take) // 2, "lowest": size - take}[which]
    return kept(engine.joined(one.pool for one in pools), skip, take)


def _highest_of_two(_: Settings, a: Value, b: Value) -> Value:
    if isinstance(a, int) and isinstance(b, int):
        return a if a > b else b
    return _some_of("highest", 1, _added_up(a), _added_up(b))


def _lowest_of_two(_: Settings, a: Value, b: Value) -> Value:
    if isinstance(a, int) and isinstance(b, int):
        return a if a < b else b
    return _some_of("lowest", 1, _added_up(a), _added_up(b))


def _added_up(value: Value) -> Dice:
    dice = as_dice(value)
    return Dice(dice.total) if dice.count > 1 else dice


def _maximum(_: Settings, dice: Dice) -> Value:
    return 0 if dice.is_empty else dice.die.span()[1] * dice.count


def _reverse(_: Settings, value: Value) -> Value:
    """Each roll of a pool would be added up again, so its order is of no account."""
    return _added_up(value) if isinstance(value, Dice) else members(value)[::-1] or 0


def _sort(settings: Settings, value: Value) -> Value:
    if isinstance(value, Dice):
        return _added_up(value)
    return tuple(sorted(members(value), reverse=settings.highest_first))


class BuiltIn(NamedTuple):
    """Unless it has a parameter of type d, it takes any numbers and sequences as they are."""

    types: str  # a letter for each parameter, with ? for any type
    work_out: Callable[..., Value]


def _keeping(which: str, pools: int) -> BuiltIn:
    return BuiltIn("n" + "d" * pools, lambda _, *arguments: _some_of(which, *arguments))


# By their patterns, with _ for each parameter.
BUILT_INS = {
    "absolute _": BuiltIn("?", _absolute),
    "_ contains _": BuiltIn("?n", _contains),
    "count _ in _": BuiltIn("s?", _count),
    "explode _": BuiltIn("d", _explode),
    "highest of _ and _": BuiltIn("??", _highest_of_two),
    "lowest of _ and _": BuiltIn("??", _lowest_of_two),
    "maximum of _": BuiltIn("d", _maximum),
    "middle _ of _": _keeping("middle", 1),
    "reverse _": BuiltIn("?", _reverse),
    "sort _": BuiltIn("?", _sort),
    **{
        f"{which} _ of _{' and _' * more}": _keeping(which, 1 + more)
        for which in ("highest", "lowest")
        for more in range(3)
    },
}
