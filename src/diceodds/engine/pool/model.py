"""Pools of dice, described but not rolled. `measure` finds the odds of what is asked of them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from diceodds.engine.dist.bounded import Roll
from diceodds.engine.dist.finite import Finite, certain


class Keep(NamedTuple):
    """Keep, or drop, the highest or the lowest few."""

    high: bool
    number: int
    drop: bool = False

    def window(self, size: int) -> tuple[int, int]:
        """How many of `size` dice to skip from the top, and how many then to take."""
        named = min(self.number, size)
        if self.drop:
            return (named if self.high else 0), size - named
        return (0 if self.high else size - named), named


@dataclass(frozen=True, eq=False)
class Dice:
    """Dice of one kind. The count may be a roll, and the die may have no end."""

    count: int | Roll
    die: Roll


@dataclass(frozen=True, eq=False)
class Deck:
    """Cards drawn without replacement. The weights are the copies of each value."""

    count: int
    cards: Finite[int]


@dataclass(frozen=True)
class Known:
    """Dice that have been rolled, highest first."""

    faces: tuple[int, ...]

    def as_dice(self) -> list[Dice]:
        return [Dice(count, certain(face)) for face, count in Counter(self.faces).items()]


class Throw(NamedTuple):
    """One die of an exploding pool: the weight and the faces on which it stops, or goes on."""

    stops: int
    stop: Roll
    goes: int
    go: Roll


@dataclass(frozen=True, eq=False)
class Exploding:
    """Dice that add more dice. Those added are fresh, so they may differ from the first."""

    count: int | Roll
    first: Throw
    added: Throw


@dataclass(frozen=True, eq=False)
class Joined:
    parts: tuple[Pool, ...]


@dataclass(frozen=True, eq=False)
class Kept:
    pool: Pool
    keep: Keep


@dataclass(frozen=True, eq=False)
class Cancelled:
    """A pool after each die of another has removed one equal die."""

    pool: Pool
    by: Pool


@dataclass(frozen=True, eq=False)
class Either:
    """One of several pools, picked by weight."""

    options: tuple[tuple[int, Pool], ...]


Leaf = Dice | Deck | Known | Exploding
Pool = Leaf | Joined | Kept | Cancelled | Either


def joined(parts: Sequence[Pool]) -> Pool:
    flat = [
        inner for part in parts for inner in (part.parts if isinstance(part, Joined) else [part])
    ]
    known = [face for part in flat if isinstance(part, Known) for face in part.faces]
    like: Counter[Finite[int]] = Counter()  # equal dice are one kind, however they were written
    merged: list[Pool] = []
    for part in flat:
        if isinstance(part, Dice) and isinstance(part.count, int) and isinstance(part.die, Finite):
            like[part.die] += part.count
        elif not isinstance(part, Known):
            merged.append(part)
    merged += [Dice(count, die) for die, count in like.items() if count]
    if known or not merged:
        merged.append(Known(tuple(sorted(known, reverse=True))))
    return merged[0] if len(merged) == 1 else Joined(tuple(merged))


def kept(pool: Pool, *keeps: Keep) -> Pool:
    for keep in keeps:
        if isinstance(pool, Known):
            skip, take = keep.window(len(pool.faces))
            pool = Known(pool.faces[skip : skip + take])
        elif isinstance(pool, Either):
            pool = either([(weight, kept(option, keep)) for weight, option in pool.options])
        else:
            pool = Kept(pool, keep)
    return pool


def cancelled(pool: Pool, by: Pool) -> Pool:
    if isinstance(pool, Known) and isinstance(by, Known):
        return Known(tuple((Counter(pool.faces) - Counter(by.faces)).elements()))
    return Cancelled(pool, by)


def either(options: Sequence[tuple[int, Pool]]) -> Pool:
    return options[0][1] if len(options) == 1 else Either(tuple(options))


def children(pool: Pool) -> Sequence[Pool]:
    match pool:
        case Joined(parts):
            return parts
        case Kept(inner):
            return (inner,)
        case Cancelled(inner, by):
            return inner, by
        case Either(options):
            return [option for _, option in options]
    return ()


def within(pool: Pool) -> Iterator[Pool]:
    """The pool and everything in it."""
    yield pool
    for child in children(pool):
        yield from within(child)


def rebuilt(pool: Pool, change: Callable[[Pool], Pool]) -> Pool:
    """The pool with each of its own parts changed."""
    match pool:
        case Joined(parts):
            return joined([change(part) for part in parts])
        case Kept(inner, keep):
            return kept(change(inner), keep)
        case Cancelled(inner, by):
            return cancelled(change(inner), change(by))
        case Either(options):
            return either([(weight, change(option)) for weight, option in options])
    return pool


def with_dice(pool: Pool, change: Callable[[Dice], Pool]) -> Pool:
    """The pool with every kind of dice in it changed."""
    if isinstance(pool, Dice):
        return change(pool)
    return rebuilt(pool, lambda part: with_dice(part, change))


def size(pool: Pool) -> int | None:
    """How many dice a pool has, if that is always the same."""
    match pool:
        case Dice(int(count)) | Deck(count):
            return count
        case Known(faces):
            return len(faces)
        case Joined(parts):
            sizes = [size(part) for part in parts]
            return None if None in sizes else sum(count or 0 for count in sizes)
        case Kept(inner, keep) if (before := size(inner)) is not None:
            return keep.window(before)[1]
    return None
