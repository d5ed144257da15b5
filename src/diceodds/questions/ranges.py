"""Ranges such as 3..6 among a question's values: swept from end to end, or searched for a goal."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from diceodds import limits
from diceodds.engine import Formula, Number, Rational
from diceodds.errors import DiceError, TooLarge, listing, quoted
from diceodds.inputs.printed import read_printed
from diceodds.inputs.text import RANGE, plain_text
from diceodds.inputs.values import one_or_many
from diceodds.questions.grid import Cells, Grid, check_cells, sweep_table
from diceodds.questions.question import Question
from diceodds.questions.report import Figure, Report, Table, distinct_labels


class Range(NamedTuple):
    """The whole numbers from `first` to `last`. A goal's range may have no end."""

    name: str
    first: int
    last: int | None

    def __str__(self) -> str:
        return f"{self.first}..{'' if self.last is None else self.last}"


class RangedQuestion:
    """A question whose values may hold ranges, each of which stands for one number at a time."""

    def __init__(self, question: type[Question], given: Mapping[str, object]) -> None:
        self._question, self._given = question, given
        dotted = [name for name in given if any(map(_has_dots, one_or_many(given[name])))]
        self._ranged = {name: given[name] for name in dotted if question.options[name].takes_ranges}
        found = [one for name, value in self._ranged.items() for one in _ranges(name, value)]
        names = distinct_labels([one.name for one in found])
        self.ranges = [one._replace(name=name) for one, name in zip(found, names, strict=True)]

    def ask(self, numbers: Iterable[int]) -> Report:
        """The answer with one number for each range, in the order of `ranges`."""
        remaining = iter(numbers)
        filled = {name: _filled(value, remaining) for name, value in self._ranged.items()}
        return self._question.ask({**self._given, **filled})

    def sweep(self, figure: str | None, line: str) -> Report:
        """A table of one figure, or of the headline figures, under the command `line`."""
        if len(self.ranges) > 2:
            raise DiceError(
                f"A sweep takes one range or two, and this has {listing(self.ranges)}. Give all "
                "but two of them a single value."
            )
        axes = {}
        for one in self.ranges:
            if one.last is None:
                raise DiceError(
                    f"The range {one} has no end. Give it one, as in {one}{one.first + 9}, or say "
                    "what to search for with --goal."
                )
            check_cells(one.last - one.first + 1)
            axes[one.name] = range(one.first, one.last + 1)
        title = "Sweep: " + listing(f"{one.name} {one.first} to {one.last}" for one in self.ranges)
        return Grid(title, line, axes, self.ask).report(figure)


def _has_dots(value: object) -> bool:
    return isinstance(value, str) and (".." in value or "…" in value)


def _ranges(option: str, value: object) -> Iterator[Range]:
    """The ranges in the text, or the several texts, that an option was given."""
    for typed in filter(_has_dots, one_or_many(value)):
        text = plain_text(str(typed))
        if _has_dots(re.sub(RANGE, "0", text)):
            raise DiceError(f"{quoted(typed)} is not a range of whole numbers, such as 3..6.")
        setting = re.match(r" *(\w+) *=", text)  # the range in n=1..3 is called n
        name = setting[1].lower() if setting else option.replace("_", "-")
        for first, last in re.findall(RANGE, text):
            found = Range(name, int(first), int(last) if last else None)
            if found.last is not None and found.last < found.first:
                raise DiceError(f"The range {found} runs backwards. Try {last}..{first}.")
            yield found


def _filled(value: object, numbers: Iterator[int]) -> object:
    """The value with the next number in place of each range: "1..6x AP5+" may be "3x AP5+"."""
    if isinstance(value, list):
        return [_filled(item, numbers) if _has_dots(item) else item for item in value]
    text = plain_text(str(value))
    if re.fullmatch(RANGE, text):
        return next(numbers)
    return re.sub(RANGE, lambda _: str(next(numbers)), text)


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
            advice = "give a range, such as 1.., in place of the letter"
            raise DiceError(f"A goal needs numbers: {advice}.")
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
    tried: dict[int, Report] = {}
    best, stopped = first, []
    for number in range(first, last + 1):
        limits.on_cell.get()(number - first, last - first + 1)
        try:
            tried[number] = question.ask([number])
            value = goal.value_in(tried[number])
        except DiceError as error:  # an open range ends where the option's own bounds do
            if number == first or (end is not None and not isinstance(error, TooLarge)):
                raise
            last, stopped = number - 1, [f"The search stopped at {number}: {error}"]
            break
        if goal.reaches(value, goal.target):
            title = f"{name} {number} is the first at which {goal}"
            found = Figure("goal", name, partial(Rational, number), chance=False, shown=False)
            latest = {at: report for at, report in tried.items() if at >= number - 1}
            return replace(_tabulated(name, goal, latest, found), title=title, question=line)
        if number > first and not goal.reaches(goal.value_in(tried[best]), value):
            best = number
        tried = {at: tried[at] for at in (best, number)}  # so that memory stays flat
    title = f"Not reached: no {name} from {first} to {last} at which {goal}"
    missed = _tabulated(name, goal, {best: tried[best]})
    best_seen = f"The best seen is at {name} {best}"
    notices = [f"{best_seen}.", *stopped, *missed.notices]
    return replace(missed, title=title, question=line, notices=notices, best_seen=best_seen)


def _tabulated(axis: str, goal: Goal, tried: dict[int, Report], *more: Figure) -> Report:
    """A row for each number. The figures of the last one, and `more`, can be asked for by name."""
    last = tried[max(tried)]
    cells: Cells[int] = {}
    for number, report in tried.items():
        figures = [report.figures(name)[0] for name in (goal.name, *last.headline[:2])]
        cells[number,] = {(figure.name, ()): replace(figure, case=()) for figure in figures}
    hidden = [replace(part, shown=False) for part in last.parts if not isinstance(part, Table)]
    return replace(last, parts=[sweep_table(axis, cells), *more, *hidden], headline=[goal.name])
