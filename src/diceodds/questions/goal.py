"""A goal: the first value of a range at which a figure reaches a target."""

import re
from dataclasses import replace
from functools import partial

from diceodds import limits
from diceodds.engine import Formula, Number, Rational
from diceodds.errors import DiceError, TooLarge, quoted
from diceodds.inputs.printed import read_printed
from diceodds.inputs.text import plain_text
from diceodds.questions.grid import Cells, check_cells, sweep_table
from diceodds.questions.report import Figure, Report, Table
from diceodds.questions.sweep import RangedQuestion

Trial = tuple[int, Report]  # one number of the range, and the answer there


class Goal:
    """That the figure called `name` should rise to a target, or fall to it."""

    def __init__(self, text: str) -> None:
        form = re.fullmatch(r" *([^<>= ]+) *(<=|>=|=) *(.+?) *", plain_text(text))
        if not form:
            raise DiceError(
                f"--goal takes a figure and a value, not {quoted(text)}. Try --goal hit=75% or "
                "--goal kills.mean=3."
            )
        self.name, self.falling, self.typed = form[1], form[2] == "<=", form[3]
        self.target = read_printed(self.typed).middle  # taken at its word: 75% is 3/4

    def __str__(self) -> str:
        return f"{self.name} {'falls to' if self.falling else 'reaches'} {self.typed}"

    def reaches(self, value: Number, mark: Number) -> bool:
        return value <= mark if self.falling else value >= mark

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


def search(question: RangedQuestion, typed_goal: str, line: str) -> Report:
    """Try each number of the range in turn, since odds may rise and fall."""
    goal, ranges = Goal(typed_goal), question.ranges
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
            value = goal.value_in(report)
        except DiceError as error:  # an open range ends where the option's own bounds do
            if number == first or (end is not None and not isinstance(error, TooLarge)):
                raise
            last, stopped = number - 1, [f"The search stopped at {number}: {error}"]
            break
        latest = [*latest[-1:], (number, report)]
        if goal.reaches(value, goal.target):
            title = f"{name} {number} is the first at which {goal}"
            found = Figure("goal", name, partial(Rational, number), chance=False, shown=False)
            return replace(_tabulated(name, goal, latest, found), title=title, question=line)
        if best is None or not goal.reaches(goal.value_in(best[1]), value):
            best = number, report
    assert best is not None
    title = f"Not reached: no {name} from {first} to {last} at which {goal}"
    missed, best_seen = _tabulated(name, goal, [best]), f"The best seen is at {name} {best[0]}"
    notices = [f"{best_seen}.", *stopped, *missed.notices]
    return replace(missed, title=title, question=line, notices=notices, best_seen=best_seen)


def _tabulated(axis: str, goal: Goal, trials: list[Trial], *more: Figure) -> Report:
    """A row for each trial. The figures of the last one, and `more`, can be asked for by name."""
    _, last = trials[-1]
    cells: Cells[int] = {}
    for number, report in trials:
        figures = [report.figures(name)[0] for name in (goal.name, *last.headline[:2])]
        cells[number,] = {(figure.name, ()): figure._replace(case=()) for figure in figures}
    hidden = [part._replace(shown=False) for part in last.parts if not isinstance(part, Table)]
    return replace(last, parts=[sweep_table(axis, cells), *more, *hidden], headline=[goal.name])
