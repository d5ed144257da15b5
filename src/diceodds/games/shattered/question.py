"""Shattered Earth: pools of d10, simple and opposed tests, and the damage test."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

from diceodds.engine import Finite, Rational, certain, die, mix
from diceodds.errors import DiceError, counted, quoted
from diceodds.inputs import text as typed
from diceodds.inputs.values import (
    IntLike,
    optional,
    read_choice,
    read_int,
    read_letter,
    reject_unused_options,
)
from diceodds.questions.report import (
    Cell,
    Chance,
    Part,
    Report,
    Step,
    Table,
    distribution,
    figure,
    lazy,
    question,
)

LIKE = "diceodds shattered 7 vs 4"


class Reading(NamedTuple):
    """What failures do, which the source leaves open."""

    ones: int = -2
    misses: int = 0
    floor: bool = False

    def __str__(self) -> str:
        return f"a 1 scores {self.ones} and a 2 to 6 scores {self.misses}"

    def floored(self, net: Finite[int]) -> Finite[int]:
        return net.map(lambda score: max(score, 0)) if self.floor else net


READINGS = (Reading(), Reading(ones=-1), Reading(ones=0), Reading(misses=-1))


@lru_cache(maxsize=16)
def score(reading: Reading) -> Finite[int]:
    """One d10: 7 to 9 is a success, and the 0 face is two."""
    return die([reading.ones, *[reading.misses] * 5, 1, 1, 1, 2])


def net(dice: int | Finite[int], reading: Reading) -> Finite[int]:
    if isinstance(dice, int) and dice <= 200:
        return _small_net(dice, reading)
    return reading.floored(score(reading).total(dice))


@lru_cache(maxsize=256)  # a sweep meets each pool again and again
def _small_net(dice: int, reading: Reading) -> Finite[int]:
    return net(certain(dice), reading)


class Attack:
    """An opposed test and, if it hits, the damage test that its margin adds dice to."""

    def __init__(self, pools: tuple[int, int, int, int], reading: Reading, least: int) -> None:
        self.attack, self.defence, self.damage_dice, self.armour = pools
        self.reading, self.least = reading, least  # the least margin that hits

    @cached_property
    def margin(self) -> Finite[int]:
        pairs, one = min(self.attack, self.defence), score(self.reading)
        if self.reading.floor or pairs < 50:
            return net(self.attack, self.reading) - net(self.defence, self.reading)
        # Pairing off the dice makes one power, which is cheaper than a product of two.
        unpaired = one.total(self.attack - pairs) - one.total(self.defence - pairs)
        return (one - one).total(pairs) + unpaired

    def hit(self) -> Rational:
        return self.margin.at_least(self.least)

    @cached_property
    def dice(self) -> Finite[int]:
        """The size of the damage pool, given a hit."""
        hits = self.margin.given(lambda margin: margin >= self.least)
        return hits.map(lambda margin: max(0, self.damage_dice + margin))

    @cached_property
    def damage(self) -> Finite[int]:
        """The second margin, or 0 if either test is not won."""
        hits, total = self.hit().as_integer_ratio()
        if not hits:
            return certain(0)
        second = net(self.dice, self.reading) - net(self.armour, self.reading)
        parts = [(hits, second.map(lambda margin: max(margin, 0))), (total - hits, certain(0))]
        return mix([part for part in parts if part[0]])

    def wound(self) -> Rational:
        return self.damage.at_least(1)


def read_pool(given: IntLike, name: str, like: str = LIKE) -> int:
    """A number of dice with any modifiers, such as 5+2."""
    if not isinstance(given, str):
        return read_int(given, name, like=like)
    text = typed.unquoted(given).lower()
    if not re.fullmatch(r"\+? *[0-9]{1,30}(d10)?( *[+-] *[0-9]{1,30})* *\+?", text):
        raise DiceError(
            f"{name} is a number of dice with any modifiers, such as 7 or 5+2, not "
            f"{quoted(given)}. Try {like}"
        )
    return sum(map(int, re.findall(r"[+-]?[0-9]+", text.replace("d10", "").replace(" ", ""))))


@question
def shattered(
    attack: IntLike,
    defence: IntLike | None = None,
    *,
    need: IntLike | None = None,
    damage: IntLike | None = None,
    armour: IntLike | None = None,
    ones: IntLike = -2,
    misses: IntLike = 0,
    floor: bool = False,
    ties: str | None = None,
) -> Report:
    """A Shattered Earth test: simple with one pool, opposed with two."""
    reading = Reading(read_int(ones, "--ones", -2, 0), read_int(misses, "--misses", -1, 0), floor)
    readings = [f"{str(reading).capitalize()} (--ones, --misses)."]
    readings[0] += " A net stops at 0 (--floor)." if floor else " A net may be negative (--floor)."
    if defence is None:
        reject_unused_options(
            f"in a simple test. Try {LIKE}", damage=damage, armour=armour, ties=ties
        )
        return _simple(attack, optional(need, "--need", 0), reading, readings)
    reject_unused_options("in an opposed test, where the higher net wins", need=need)
    if read_letter(attack) or read_letter(defence):
        raise DiceError(
            "There is no formula for an opposed test. Give a range, as in 1..12 vs 4, or ask for "
            "the net of one pool: diceodds shattered n --get net.mean"
        )
    if (damage is None) != (armour is None):
        raise DiceError("The damage test needs both pools. Try --damage 5 --armour 4+1.")
    pools = (
        max(0, read_pool(attack, "The attack")),
        max(0, read_pool(defence, "The defence")),
        read_pool(damage or 0, "--damage"),
        max(0, read_pool(armour or 0, "--armour")),
    )
    tie_hits = read_choice(ties or "miss", "--ties", ("miss", "hit")) == "hit"
    readings.append(f"A tied attack {'hits' if tie_hits else 'is no hit'} (--ties).")
    return _opposed(Attack(pools, reading, 1 - tie_hits), damage is not None, readings)


def _others(reading: Reading) -> list[Reading]:
    """Every reading of failures, the one in use among them."""
    return list(dict.fromkeys([*(r._replace(floor=reading.floor) for r in READINGS), reading]))


def _reading_label(other: Reading, used: Reading) -> str:
    return f"--ones {other.ones} --misses {other.misses}" + (
        " (used here)" if other == used else ""
    )


def _die_working(reading: Reading) -> Step:
    faces = score(reading)
    chances = [
        x
        for s in faces.outcomes()
        for x in (f"{s} with the chance ", Chance(faces.exactly(s)), ", ")
    ]
    return ["One die scores ", *chances, "so its mean is ", faces.mean(), "."]


def _simple(pool: IntLike, need: int | None, reading: Reading, readings: list[str]) -> Report:
    if letter := read_letter(pool):
        return _formula(letter, need, reading, readings)
    dice = max(0, read_pool(pool, "The pool"))
    nets = distribution("net", "Net successes", lambda: net(dice, reading))

    def headline(one: Reading) -> Cell:
        return net(dice, one).mean() if need is None else Chance(net(dice, one).at_least(need))

    def working() -> Iterator[Step]:
        yield _die_working(reading)
        yield [f"{counted(dice, 'die', 'dice')} add up to a mean net of ", nets.value().mean(), "."]
        if need is not None:
            yield [f"The net is {need} or more ", headline(reading), "."]

    rows = lazy(lambda: [[_reading_label(one, reading), headline(one)] for one in _others(reading)])
    parts: list[Part] = [
        nets,
        Table(
            "Under each reading of failures",
            ["Reading", "Mean net" if need is None else "Pass"],
            rows,
        ),
    ]
    if need is not None:
        parts.insert(0, figure("pass", "Pass", lambda: nets.value().at_least(need)))
    needs = "" if need is None else f", needing {counted(need, 'net success', 'net successes')}"
    title = f"Shattered Earth: {counted(dice, 'die', 'dice')}{needs}"
    return Report(
        title, "", parts, readings, (), ["pass"] * (need is not None) + ["net.mean"], working
    )


def _formula(letter: str, need: int | None, reading: Reading, readings: list[str]) -> Report:
    from diceodds import engine

    if reading.floor and score(reading).span()[0] < 0:
        raise engine.no_formula("a net that stops at 0")
    nets = engine.SumOfDice(engine.symbol(letter), score(reading))
    parts = [
        figure("net.mean", "Mean net", nets.mean, chance=False),
        figure("net.variance", "Variance", nets.variance, chance=False),
    ]
    if need is not None:
        parts.insert(0, figure("pass", "Pass", lambda: nets.at_least(need)))
    return Report(
        f"Shattered Earth: {letter} dice",
        parts=[*parts, distribution("net", "Net successes", lambda: nets, shown=False)],
        readings=readings,
        headline=[part.name for part in parts],
        steps=lambda: [_die_working(reading), [f"Means and variances add over the {letter} dice."]],
    )


def _opposed(test: Attack, wounds: bool, readings: list[str]) -> Report:
    reading = test.reading
    pools = test.attack, test.defence, test.damage_dice, test.armour

    def rows() -> list[list[Cell]]:
        tests = [
            test if one == reading else Attack(pools, one, test.least) for one in _others(reading)
        ]
        return [
            [
                _reading_label(one.reading, reading),
                Chance(one.margin.at_least(1)),
                *([Chance(one.wound())] if wounds else []),
            ]
            for one in tests
        ]

    def working() -> Iterator[Step]:
        yield _die_working(reading)
        for name, dice in (("attack", test.attack), ("defence", test.defence)):
            yield [
                f"The {name}, {counted(dice, 'die', 'dice')}, has a mean net of ",
                net(dice, reading).mean(),
                ".",
            ]
        yield ["The attack's net is the higher ", Chance(test.margin.at_least(1)), "."]
        if wounds and test.hit():
            yield [
                "After a hit, the margin brings the damage pool to ",
                test.dice.mean(),
                " dice on average.",
            ]
            yield ["That pool beats the armour ", Chance(test.wound() / test.hit()), "."]
            yield ["So both tests are won ", Chance(test.wound()), "."]

    parts: list[Part] = [
        figure("win", "Attack wins", lambda: test.margin.at_least(1)),
        figure("tie", "Tie", lambda: test.margin.exactly(0)),
        figure("lose", "Defence wins", lambda: test.margin.at_most(-1)),
        figure("hit", "Hit", test.hit, shown=not test.least),
        distribution("margin", "Margin", lambda: test.margin, shown=not wounds),
        distribution(
            "net", "The attack's net successes", lambda: net(test.attack, reading), shown=False
        ),
    ]
    title = f"Shattered Earth: {counted(test.attack, 'die', 'dice')} against {test.defence}"
    if wounds:
        parts.insert(0, figure("wound", "Wound (both tests won)", test.wound))
        parts.append(distribution("damage", "Damage margin", lambda: test.damage))
        title += f", then damage {test.damage_dice} plus the margin against armour {test.armour}"
    columns = ["Reading", "Attack wins", *["Wound"] * wounds]
    parts.append(Table("Under each reading of failures", columns, lazy(rows)))
    headline = ["wound", "win", "damage.mean"] if wounds else ["win", "tie", "lose"]
    return Report(title, "", parts, readings, (), headline, working)
