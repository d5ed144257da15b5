"""How does the cup compare with an initiative roll, and with taking turns?"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from operator import methodcaller
from typing import Any

from diceodds.errors import DiceError, counted
from diceodds.games.chips import rules
from diceodds.inputs.values import IntLike, read_int
from diceodds.questions.report import (
    Cell,
    Chance,
    Distribution,
    Figure,
    Report,
    Step,
    Table,
    distribution,
    figure,
    lazy,
    question,
)

LIKE = "diceodds chips 8 vs 6"
_CHANCES = {"first": "Own chip first", "last": "Own chip last"}
_COUNTS = {
    "opening": "Own chips before the first enemy one",
    "closing": "Own chips after the last enemy one",
    "run": "Longest own streak",
    "longest-run": "Longest streak of either side",
    "switches": "Changes of side",
}


def _side(units: IntLike, two_chip: IntLike, spent: IntLike, prefix: str) -> int:
    """A unit that acts twice puts in two chips, and one spent out of turn takes a chip out."""
    count = read_int(units, "A side", like=LIKE)
    chips = count + read_int(two_chip, f"--{prefix}two-chip", 0, count)
    return chips - read_int(spent, f"--{prefix}spent", 0, chips)


@question
def chips(
    own: IntLike,
    enemy: IntLike,
    *,
    two_chip: IntLike = 0,
    enemy_two_chip: IntLike = 0,
    spent: IntLike = 0,
    enemy_spent: IntLike = 0,
    draws: IntLike | None = None,
    nth: IntLike | None = None,
) -> Report:
    """Chip-draw activation for `own` units against `enemy` units."""
    mine, theirs = (
        _side(own, two_chip, spent, ""),
        _side(enemy, enemy_two_chip, enemy_spent, "enemy-"),
    )
    if not mine + theirs:
        raise DiceError(f"The cup is empty, so there is nothing to draw. Try {LIKE}")
    asked: dict[str, tuple[str, Callable[[Any], Any]]] = {}
    if draws is not None:
        count = read_int(draws, "--draws", 1, mine + theirs)
        asked["drawn"] = (
            f"Own chips in the first {counted(count, 'draw')}",
            methodcaller("drawn", count),
        )
    if nth is not None:
        if not mine:
            raise DiceError(f"--nth needs an own chip in the cup. Try {LIKE} --nth 3")
        place = read_int(nth, "--nth", 1, mine)
        asked["position"] = (
            f"The draw that brings own chip {place}",
            methodcaller("position", place),
        )
    shown = list(asked) or ["run"]
    usual = {
        name: (label, methodcaller(name.replace("-", "_")))
        for name, label in (_CHANCES | _COUNTS).items()
    }
    asked |= usual
    ways: dict[str, Callable[[], rules.Cup | rules.Orders]] = {
        "": lazy(partial(rules.Cup, mine, theirs)),
        "initiative-": lazy(partial(rules.initiative, mine, theirs)),
        "alternation-": lazy(partial(rules.alternation, mine, theirs)),
    }

    def part(prefix: str, name: str) -> Figure | Distribution:
        label, ask = asked[name]
        label += f" ({prefix[:-1]})" if prefix else ""
        if name in _CHANCES:
            return figure(prefix + name, label, lambda: ask(ways[prefix]()).chance(), shown=False)
        show = not prefix and name in shown
        return distribution(prefix + name, label, lambda: ask(ways[prefix]()), shown=show)

    # The costliest comes first, so that a cup too large is refused before any other work.
    order = sorted(asked, key=lambda name: name != "longest-run")
    parts = {(prefix, name): part(prefix, name) for prefix in ways for name in order}

    def cell(one: Figure | Distribution) -> Cell:
        return Chance(one.value()) if isinstance(one, Figure) else one.value().mean()

    def rows() -> list[list[Cell]]:
        cells = {key: cell(one) for key, one in parts.items()}
        return [[asked[name][0], *(cells[prefix, name] for prefix in ways)] for name in asked]

    def working() -> Iterator[Step]:
        yield [f"Every order of {mine} own and {theirs} enemy chips is equally likely."]
        yield [
            f"The first chip is one of {mine} among {mine + theirs}: ",
            cell(parts["", "first"]),
            ". So is the last.",
        ]
        gaps = counted(theirs + 1, "gap")
        yield [
            f"The enemy chips leave {gaps}, the opening among them. Each holds ",
            cell(parts["", "opening"]),
            " own chips on average.",
        ]
        yield [
            "Counting the ways to fill the gaps, the fullest holds ",
            cell(parts["", "run"]),
            " on average.",
        ]
        yield [
            "Neighbouring draws differ in side ",
            cell(parts["", "switches"]),
            " times on average.",
        ]

    columns = ["Chance, or mean", "Cup", "Initiative", "Alternation"]
    return Report(
        f"Chip draw: {counted(mine, 'own chip')} and {counted(theirs, 'enemy chip')} in the cup",
        "Beside it, one fair initiative roll and strict alternation of the same activations.",
        [Table("", columns, lazy(rows)), *parts.values()],
        headline=[
            *(f"{name}.mean" for name in shown if name != "run"),
            "first",
            "run.mean",
            "closing.mean",
        ],
        steps=working,
    )
