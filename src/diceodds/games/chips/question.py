"""How does the cup compare with an initiative roll, and with taking turns?"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY
from functools import partial
from typing import NamedTuple

from diceodds.engine import Finite
from diceodds.errors import DiceError, counted
from diceodds.games.chips import rules
from diceodds.inputs.text import split_two_sides
from diceodds.inputs.values import IntLike, read_int
from diceodds.questions.option import Int, Option, OptionalInt
from diceodds.questions.question import Question, library_function
from diceodds.questions.report import (
    Cell,
    Figure,
    Named,
    Report,
    Step,
    Table,
    distribution,
    figure,
    lazy,
    step,
)

_LIKE = "diceodds chips 8 vs 6"
Activation = rules.Cup | rules.Orders
_RULES: dict[str, Callable[[int, int], Activation]] = {
    "cup": rules.Cup,
    "initiative": rules.initiative,
    "alternation": rules.alternation,
}


class Measure(NamedTuple):
    """Something to ask about the order in which the units act."""

    label: str
    of: Callable[[Activation], Finite[int]]
    yes_or_no: bool = False


_USUAL_MEASURES = {
    "first": Measure("Own chip first", lambda rule: rule.first(), yes_or_no=True),
    "last": Measure("Own chip last", lambda rule: rule.last(), yes_or_no=True),
    "opening": Measure("Own chips before the first enemy one", lambda rule: rule.opening()),
    "closing": Measure("Own chips after the last enemy one", lambda rule: rule.closing()),
    "run": Measure("Longest own streak", lambda rule: rule.run()),
    "longest-run": Measure("Longest streak of either side", lambda rule: rule.longest_run()),
    "switches": Measure("Changes of side", lambda rule: rule.switches()),
}


class Units(Option[IntLike, int]):
    """The number of units on a side."""

    kind, accepts, low = "integer", IntLike, 0

    def read(self, value: object) -> int:
        return read_int(value, "A side", like=_LIKE)


class Chips(Question, kw_only=False):
    """Chip-draw activation, beside initiative and alternation."""

    examples = (
        _LIKE,
        f"{_LIKE} --two-chip 2 --enemy-spent 1",
        f"{_LIKE} --draws 5 --get drawn.at-least.3",
    )
    usage, usage_help = "OWN vs ENEMY", "The units on each side, yours first."

    own: Units = Units("Your units.", required=True)
    enemy: Units = Units("The enemy's units.", required=True)
    _: KW_ONLY
    two_chip: Int = Int("Own units that put in two chips.")
    enemy_two_chip: Int = Int("Enemy units that put in two chips.")
    spent: Int = Int("Own chips already drawn or spent.")
    enemy_spent: Int = Int("Enemy chips already drawn or spent.")
    draws: OptionalInt = OptionalInt("Count own chips among the first N.", low=1)
    nth: OptionalInt = OptionalInt("Find the draw that brings own chip N.", low=1)

    @classmethod
    def read_words(cls, words: Sequence[str]) -> Mapping[str, object]:
        own, enemy = split_two_sides(words, _LIKE)
        return {"own": own, "enemy": enemy}

    def answer(self) -> Report:
        """Chip-draw activation for `own` against `enemy` units."""
        own = _chips_left(self.own, self.two_chip, self.spent, "--")
        enemy = _chips_left(self.enemy, self.enemy_two_chip, self.enemy_spent, "--enemy-")
        if not own + enemy:
            raise DiceError(f"The cup is empty, so there is nothing to draw. Try {_LIKE}")
        asked = {}
        if self.draws is not None:
            draws = read_int(self.draws, "--draws", 1, own + enemy)
            label = f"Own chips in the first {counted(draws, 'draw')}"
            asked["drawn"] = Measure(label, lambda rule: rule.drawn(draws))
        if self.nth is not None:
            if not own:
                raise DiceError(f"--nth needs an own chip in the cup. Try {_LIKE} --nth 3")
            nth = read_int(self.nth, "--nth", 1, own)
            label = f"The draw that brings own chip {nth}"
            asked["position"] = Measure(label, lambda rule: rule.position(nth))
        return _report(own, enemy, asked)


chips = library_function(Chips, "chips")


def _chips_left(units: int, two_chip: int, spent: int, flag_start: str) -> int:
    """A unit that acts twice puts in two chips, and one spent out of turn takes a chip out."""
    put_in = units + read_int(two_chip, f"{flag_start}two-chip", 0, units)
    return put_in - read_int(spent, f"{flag_start}spent", 0, put_in)


def _report(own: int, enemy: int, asked: dict[str, Measure]) -> Report:
    """The measures that were asked for, and then the usual ones, under each rule."""
    measures, shown = asked | _USUAL_MEASURES, list(asked) or ["run"]
    activations = {rule: lazy(partial(make, own, enemy)) for rule, make in _RULES.items()}

    def part(rule: str, name: str) -> Named:
        label, measure, yes_or_no = measures[name]
        if rule != "cup":
            name, label = f"{rule}-{name}", f"{label} ({rule})"
        if yes_or_no:
            return figure(name, label, lambda: measure(activations[rule]()).chance(), shown=False)
        return distribution(name, label, lambda: measure(activations[rule]()), shown=name in shown)

    # The costliest comes first, so that a cup too large is refused before any other work.
    order = sorted(measures, key=lambda name: name != "longest-run")
    parts = {(rule, name): part(rule, name) for rule in _RULES for name in order}

    def rows() -> list[list[Cell]]:
        cells = {
            key: one.cell() if isinstance(one, Figure) else one.value().mean()
            for key, one in parts.items()
        }
        return [
            [measures[name].label, *(cells[rule, name] for rule in _RULES)] for name in measures
        ]

    columns = ["Chance, or mean", *(rule.capitalize() for rule in _RULES)]
    return Report(
        f"Chip draw: {counted(own, 'own chip')} and {counted(enemy, 'enemy chip')} in the cup",
        "Beside it, one fair initiative roll and strict alternation of the same activations.",
        [Table("", columns, lazy(rows)), *parts.values()],
        headline=[*(f"{name}.mean" for name in asked), "first", "run.mean", "closing.mean"],
        steps=partial(_working, rules.Cup(own, enemy)),
    )


def _working(cup: rules.Cup) -> Iterator[Step]:
    yield step(f"Every order of {cup.own} own and {cup.enemy} enemy chips is equally likely.")
    line = "The first chip is one of {} among {}: {%}. So is the last."
    yield step(line, cup.own, cup.chips, cup.first().chance())
    gaps = f"The enemy chips leave {counted(cup.enemy + 1, 'gap')}, the opening among them."
    yield step("{} Each holds {} own chips on average.", gaps, cup.opening().mean())
    fullest = cup.run().mean()
    yield step("Counting the ways to fill the gaps, the fullest holds {} on average.", fullest)
    yield step("Neighbouring draws differ in side {} times on average.", cup.switches().mean())
