"""A goal: the first value of a range at which a figure reaches a target."""

import re
from dataclasses import replace
from typing import NamedTuple

from diceodds import limits
from diceodds.engine import Formula, Number, Rational
from diceodds.errors import DiceError, TooLarge, quoted
from diceodds.inputs.printed import exact_number
from diceodds.inputs.text import plain_text
from diceodds.questions.grid import check_cells, with_common_label
from diceodds.questions.report import Cell, Figure, Part, Report, Table
from diceodds.questions.sweep import RangedQuestion


class Goal(NamedTuple):
    """That the figure called `name` should rise to a target, or fall to it."""

    name: str
    target: Rational
    falling: bool
    typed: str  # the target as it was typed

    def __str__(self) -> str:
        return f"{self.name} {'falls to' if self.falling else 'reaches'} {self.typed}"

    def is_met_by(self, value: Number) -> bool:
        return value <= self.target if self.falling else value >= self.target

    def is_nearer(self, value: Number, other: Number) -> bool:
        return value < other if self.falling else value > other

    def value_in(self, report: Report) -> Number:
        """The goal's figure in one answer."""
        figures = report.figures(self.name)
        if len(figures) > 1 or report.focus:
            raise DiceError(
                f"A goal needs one value of {self.name}, and this question gives {len(figures)}. "
                "Name one weapon, action, mode or roll."
            )
        value = figures[0].value()
        if isinstance(value, Formula | str):
            raise DiceError(
                "A goal needs numbers: give a range, such as 1.., in place of the letter."
            )
        if figures[0].chance and not 0 <= self.target <= 1:
            raise DiceError(
                f"{self.name} is a chance, so it cannot be {self.typed}. For a percentage, write "
                f"--goal {self.name}=75%."
            )
        return value


class Trial(NamedTuple):
    """One number of the range, its answer, and the goal's figure there."""

    number: int
    report: Report
    value: Number


def read_goal(text: str) -> Goal:
    form = re.fullmatch(r" *([^<>= ]+) *(<=|>=|=) *(.+?) *", plain_text(text))
    if not form:
        raise DiceError(
            f"--goal takes a figure and a value, not {quoted(text)}. Try --goal hit=75% or "
            "--goal kills.mean=3."
        )
    return Goal(form[1], exact_number(form[3]), form[2] == "<=", form[3])


def search(question: RangedQuestion, typed_goal: str, line: str) -> Report:
    """Try each number of the range in turn, since odds may rise and fall."""
    goal, ranges = read_goal(typed_goal), question.ranges
    if len(ranges) != 1:
        raise DiceError(
            f"--goal needs just one range to search, and this has {len(ranges) or 'none'}. Put "
            "one where the number is to be found, as in --shots 1.. or --set n=1..20."
        )
    name, first, end = ranges[0]
    last = first + limits.scaled(limits.GOAL_TRIES) - 1 if end is None else end
    check_cells(last - first + 1)
    latest: list[Trial] = []  # only the last two and the best are kept, so memory stays flat
    best, stopped = None, []
    for number in range(first, last + 1):
        if show_progress := limits.on_cell.get():
            show_progress(number - first, last - first + 1)
        try:
            report = question.ask([number])
            trial = Trial(number, report, goal.value_in(report))
        except DiceError as error:  # an open range ends where the option's own bounds do
            if number == first or (end is not None and not isinstance(error, TooLarge)):
                raise
            last, stopped = number - 1, [f"The search stopped at {number}: {error}"]
            break
        latest = [*latest[-1:], trial]
        if goal.is_met_by(trial.value):
            title = f"{name} {number} is the first at which {goal}"
            return _trials_report(title, line, name, goal, latest)
        if best is None or goal.is_nearer(trial.value, best.value):
            best = trial
    assert best is not None
    title = f"Not reached: no {name} from {first} to {last} at which {goal}"
    missed = _trials_report(title, line, name, goal, [best])
    best_seen = f"The best seen is at {name} {best.number}"
    notices = [f"{best_seen}.", *stopped, *missed.notices]
    return replace(missed, notices=notices, met=False, best_seen=best_seen)


def _trials_report(title: str, line: str, axis: str, goal: Goal, trials: list[Trial]) -> Report:
    """A row for each trial. The figures of the last one can be asked for by name."""
    number, report, value = trials[-1]
    columns = {
        figure.name: with_common_label(figure, trials[0].report.figures(name)[0])
        for name in (goal.name, *report.headline[:2])
        for figure in report.figures(name)[:1]
    }

    def rows() -> list[list[Cell]]:
        return [
            [str(trial.number), *(trial.report.figures(name)[0].cell() for name in columns)]
            for trial in trials
        ]

    parts: list[Part] = [Table("", [axis, *(one.label for one in columns.values())], rows, "lines")]
    if goal.is_met_by(value):
        parts.append(Figure("goal", axis, lambda: Rational(number), chance=False, shown=False))
    parts += [part._replace(shown=False) for part in report.parts if not isinstance(part, Table)]
    return replace(report, title=title, question=line, parts=parts, headline=[goal.name])
