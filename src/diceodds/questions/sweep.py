"""Ranges such as 3..6 in a question's arguments: sweeping them, and searching one for a goal."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from diceodds import limits
from diceodds.engine import Formula, Rational
from diceodds.errors import DiceError, TooLarge, listing, quoted
from diceodds.inputs.printed import exact_number
from diceodds.inputs.text import VERSUS, plain_text
from diceodds.questions.grid import Axis, Grid, Point, cell_of, check_cells, labelled_alike
from diceodds.questions.report import Cell, Figure, Part, Report, Table, distinct_labels

_RANGE = re.compile(r"(?<![\d.])(-?\d{1,30})\+?\.\.(?:([+-]?\d{1,30})(?![\d.])|(?![\d.]))")

Arguments = Mapping[str, Any]


class Range(NamedTuple):
    """A range, and where in the arguments it was typed."""

    name: str
    first: int
    last: int | None
    argument: str
    word: int | None  # its place, where the argument is a list
    span: tuple[int, int]

    def __str__(self) -> str:
        return f"{self.first}..{'' if self.last is None else self.last}"


def find_ranges(arguments: Arguments, sides: Sequence[str]) -> list[Range]:
    """The ranges typed. One in the matchup, the argument `words`, is named after its side."""
    found = []
    for argument, given in arguments.items():
        words = given if isinstance(given, list | tuple) else [given]
        for place, word in enumerate(words):
            text = _plain(word) if isinstance(word, str) else ""
            if ".." in _RANGE.sub("", text):
                raise DiceError(f"{quoted(word)} is not a range of whole numbers, such as 3..6.")
            for form in _RANGE.finditer(text):
                name = argument.rstrip("_").replace("_", "-")
                if named := re.match(r" *(\w+) *=", text):
                    name = named[1].lower()
                elif argument == "words":
                    before = " ".join([*words[:place], text[: form.start()]])
                    name = sides[bool(re.search(VERSUS, before))]
                last = None if form[2] is None else int(form[2])
                index = place if words is given else None
                found.append(Range(name, int(form[1]), last, argument, index, form.span()))
    for one in found:
        if one.last is not None and one.last < one.first:
            raise DiceError(f"The range {one} runs backwards. Try {one.last}..{one.first}.")
    names = distinct_labels([one.name for one in found])
    return [one._replace(name=name) for one, name in zip(found, names, strict=True)]


def _plain(word: str) -> str:
    return plain_text(word).replace("…", "..")


def _filled(arguments: Arguments, ranges: Sequence[Range], point: Point) -> dict[str, Any]:
    """The arguments with a value in place of each range."""
    filled = {k: list(v) if isinstance(v, list | tuple) else v for k, v in arguments.items()}
    for one, value in reversed(list(zip(ranges, point, strict=True))):
        holder: Any
        holder, key = (
            (filled, one.argument) if one.word is None else (filled[one.argument], one.word)
        )
        text, (start, end) = _plain(holder[key]), one.span
        holder[key] = text[:start] + value + text[end:]
    return filled


def sweep(
    ask: Callable[..., Report],
    arguments: Arguments,
    ranges: Sequence[Range],
    words: str,
    figure: str | None = None,
) -> Report:
    """A row for each value of one range, or a grid for two."""
    if len(ranges) > 2:
        raise DiceError(
            f"A sweep takes one range or two, and this has {listing(ranges)}. Give all but two "
            "of them a single value."
        )
    axes, cells = [], 1
    for one in ranges:
        if one.last is None:
            raise DiceError(
                f"The range {one} has no end. Give it one, as in {one}{one.first + 9}, or say "
                "what to search for with --goal."
            )
        cells *= one.last - one.first + 1
        check_cells(cells)
        axes.append(Axis(one.name, [str(value) for value in range(one.first, one.last + 1)]))
    title = "Sweep: " + listing(f"{one.name} {one.first} to {one.last}" for one in ranges)
    grid = Grid(title, words, axes, lambda point: ask(**_filled(arguments, ranges, point)))
    return grid.report(figure)


class Goal(NamedTuple):
    name: str
    target: Rational
    falling: bool
    typed: str

    def met_by(self, value: Any) -> bool:
        return bool(value <= self.target if self.falling else value >= self.target)

    def __str__(self) -> str:
        return f"{self.name} {'falls to' if self.falling else 'reaches'} {self.typed}"


def read_goal(text: str) -> Goal:
    form = re.fullmatch(r" *([^<>= ]+) *(<=|>=|=) *(.+?) *", plain_text(text))
    if not form:
        raise DiceError(
            f"--goal takes a figure and a value, not {quoted(text)}. Try --goal hit=75% or "
            "--goal kills.mean=3."
        )
    return Goal(form[1], exact_number(form[3]), form[2] == "<=", form[3])


def _goal_figure(report: Report, goal: Goal) -> Figure:
    figures = report.figures(goal.name)
    if len(figures) > 1 or report.focus:
        raise DiceError(
            f"A goal needs one value of {goal.name}, and this question gives {len(figures)}. "
            "Name one weapon, action, mode or roll."
        )
    if isinstance(figures[0].value(), Formula | str):
        raise DiceError("A goal needs numbers: give a range, such as 1.., in place of the letter.")
    if figures[0].chance and not 0 <= goal.target <= 1:
        raise DiceError(
            f"{goal.name} is a chance, so it cannot be {goal.typed}. For a percentage, write "
            f"--goal {goal.name}=75%."
        )
    return figures[0]


def search(
    ask: Callable[..., Report], arguments: Arguments, ranges: Sequence[Range], words: str, text: str
) -> Report:
    """The first value of a range that meets a goal. Each is tried, as odds may rise and fall."""
    goal = read_goal(text)
    if len(ranges) != 1:
        raise DiceError(
            f"--goal needs just one range to search, and this has {len(ranges) or 'none'}. Put "
            "one where the number is to be found, as in --shots 1.. or --set n=1..20."
        )
    (one,) = ranges
    last = one.first + limits.scaled(limits.GOAL_TRIES) - 1 if one.last is None else one.last
    check_cells(last - one.first + 1)
    tried: dict[int, Report] = {}  # only the best and the last two, to keep memory flat
    best, stopped, track = one.first, "", limits.on_cell.get()
    for value in range(one.first, last + 1):
        if track:
            track(value - one.first, last - one.first + 1)
        try:
            report = ask(**_filled(arguments, ranges, (str(value),)))
            reached: Any = _goal_figure(report, goal).value()
        except DiceError as error:
            if value == one.first or (one.last is not None and not isinstance(error, TooLarge)):
                raise
            last, stopped = value - 1, f"The search stopped at {value}: {error}"
            break
        tried = {n: tried[n] for n in (best, value - 1) if n in tried} | {value: report}
        if goal.met_by(reached):
            title = f"{one.name} {value} is the first at which {goal}"
            shown = {n: tried[n] for n in (value - 1, value) if n in tried}
            return _found(title, words, one, goal, shown, met=True)
        record: Any = _goal_figure(tried[best], goal).value()
        if reached < record if goal.falling else reached > record:
            best = value
    title = f"Not reached: no {one.name} from {one.first} to {last} at which {goal}"
    notices = [f"The best seen is at {one.name} {best}.", *filter(None, [stopped])]
    return _found(title, words, one, goal, {best: tried[best]}, met=False, notices=notices)


def _found(
    title: str,
    words: str,
    one: Range,
    goal: Goal,
    shown: dict[int, Report],
    *,
    met: bool,
    notices: Sequence[str] = (),
) -> Report:
    value, report = list(shown.items())[-1]
    figures = {
        f.name: f for name in (goal.name, *report.headline[:2]) for f in report.figures(name)[:1]
    }

    before = next(iter(shown.values()))
    figures = {name: labelled_alike(f, before.figures(name)[0]) for name, f in figures.items()}

    def rows() -> list[list[Cell]]:
        return [
            [str(n), *(cell_of(f, at.figures(name)[0].value()) for name, f in figures.items())]
            for n, at in shown.items()
        ]

    parts: list[Part] = [Table("", [one.name, *(f.label for f in figures.values())], rows, "lines")]
    if met:
        parts.append(Figure("goal", one.name, partial(Rational, value), chance=False, shown=False))
    parts += [p._replace(shown=False) for p in report.parts if not isinstance(p, Table)]
    notices = [*notices, *report.notices]
    return Report(title, words, parts, report.readings, notices, [goal.name], report.steps, met=met)
