"""One question asked many times, along one axis or two, and gathered into one Report."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import product
from math import prod
from typing import NamedTuple

from diceodds import limits
from diceodds.engine import Rational
from diceodds.errors import DiceError
from diceodds.inputs.text import spelling
from diceodds.questions.report import (
    Case,
    Cell,
    Chance,
    Figure,
    Part,
    Report,
    Step,
    Table,
    Value,
    case_label,
    lazy,
)

FEWER_CELLS = "Use shorter ranges"
Point = tuple[str, ...]  # a value on each axis
Figures = dict[tuple[str, Case], Figure]  # by name and case


class Axis(NamedTuple):
    name: str
    values: Sequence[str]


def check_cells(cells: int) -> None:
    if cells > limits.scaled(limits.CELLS):
        most = limits.scaled(limits.CELLS)
        raise limits.too_large(f"A sweep has at most {most:,} cells: use shorter ranges")


def cell_of(figure: Figure, value: Value | None) -> Cell:
    return Chance(value) if figure.chance and value is not None else value


def labelled_alike(figure: Figure, other: Figure) -> Figure:
    """A label that holds the swept number is true of one row only, so the name takes its place."""
    return figure if figure.label == other.label else figure._replace(label=figure.name)


def tracked(points: Sequence[Point]) -> Iterator[Point]:
    track = limits.on_cell.get()
    for done, point in enumerate(limits.metered(points, FEWER_CELLS)):
        if track:
            track(done, len(points))
        limits.charge(300, FEWER_CELLS)
        yield point


class Grid:
    """The cells of a grid. `ask` gives a cell's Report; `headline` replaces that Report's own."""

    def __init__(
        self,
        title: str,
        words: str,
        axes: Sequence[Axis],
        ask: Callable[[Point], Report],
        headline: Sequence[str] = (),
    ) -> None:
        self.headline = headline
        check_cells(prod(len(axis.values) for axis in axes))
        self.title, self.words, self.axes, self.ask = title, words, axes, ask
        self.points = list(product(*(axis.values for axis in axes)))
        # The corners come first, so that a range that runs out of bounds fails before the work.
        corners = product(*({axis.values[0]: 0, axis.values[-1]: 0} for axis in axes))
        self.corners = {point: ask(point) for point in corners}
        self.report = cache(self._report)

    def _cell(self, point: Point) -> Report:
        return self.corners[point] if point in self.corners else self.ask(point)

    def _report(self, name: str | None = None) -> Report:
        """The grid of one figure, or by default of the headline."""
        first = self._cell(self.points[0])
        if first.focus:
            raise DiceError("That is a grid already, so it cannot take a range as well.")
        names = [name] if name else list(self.headline or first.headline)
        with limits.one_question():
            found, readings, notices = self._gather(names, each_own=not (name or self.headline))
        if not self.headline and (len(self.axes) > 1 or len(first.figures(names[0])) > 1):
            names = [self._most_moved(found)]
            found = {
                p: {k: f for k, f in cell.items() if k[0] in names} for p, cell in found.items()
            }
        if self.headline and not all(
            any(key[0] == spelling(names[0]) for key in cell) for cell in found.values()
        ):
            notices.append(f"A cell with a dash has no {names[0]}: ask about that pair by name.")
        parts: list[Part] = [
            figure._replace(
                case=(*zip([axis.name for axis in self.axes], point, strict=True), *figure.case),
                shown=False,
            )
            for point, figures in found.items()
            for figure in figures.values()
        ]
        columns: Figures = {}
        for key, figure in (pair for figures in found.values() for pair in figures.items()):
            columns[key] = labelled_alike(columns.get(key, figure), figure)
        tables = self._heat(found, columns) if len(self.axes) > 1 else self._lines(found, columns)
        return Report(
            self.title,
            self.words,
            [*tables, *parts],
            readings,
            notices,
            names,
            first.steps and partial(_steps_of_first, first),
            self.report,
        )

    def _most_moved(self, found: dict[Point, Figures]) -> str:
        """Where there is room for one figure: the first that the most of the ranges move."""

        def moved(key: tuple[str, Case], axis: int) -> bool:
            start = self.points[0][axis]
            pairs = ((cell, found[(*p[:axis], start, *p[axis + 1 :])]) for p, cell in found.items())
            return any(_looked_up(cell, key) != _looked_up(first, key) for cell, first in pairs)

        keys = found[self.points[0]]
        return max(keys, key=lambda key: sum(moved(key, axis) for axis in range(len(self.axes))))[0]

    def _gather(
        self, names: Sequence[str], *, each_own: bool
    ) -> tuple[dict[Point, Figures], list[str], list[str]]:
        """Each cell's figures. Only their values are kept, so memory does not grow with cells."""
        found: dict[Point, Figures] = {}
        readings: dict[str, None] = {}
        notices: dict[str, None] = {}
        missing: DiceError | None = None
        for point in tracked(self.points):
            found[point] = {}
            report = self._cell(point)
            readings |= dict.fromkeys(report.readings)
            notices |= dict.fromkeys(report.notices)
            for name in report.headline if each_own else names:
                try:
                    figures = report.figures(name)
                except DiceError as error:  # a war engine has no kills, and infantry no damage
                    missing = missing or error
                    continue
                for figure in figures:
                    value = partial(_same, figure.value())
                    found[point][figure.name, figure.case] = figure._replace(value=value)
            if missing and point == self.points[0] and self._alike():
                raise missing
        if missing and not any(found.values()):
            raise missing
        # Each cell lists only the outcomes that it can have, so one that it lacks has no chance.
        outcomes = {k: f for cell in found.values() for k, f in cell.items() if ".exactly." in k[0]}
        for cell in found.values() if each_own else ():
            cell |= {k: f._replace(value=Rational) for k, f in outcomes.items() if k not in cell}
        return found, list(readings), list(notices)

    def _alike(self) -> bool:
        """In a sweep every cell has the same figures, so a name unknown in one is a mistake."""
        return not self.headline

    def _lines(
        self,
        found: dict[Point, Figures],
        columns: Figures,
    ) -> list[Table]:
        several = any(case for _, case in columns)
        headings = [case_label(f.case) if several else f.label for f in columns.values()]
        rows = [
            [point[0], *(_looked_up(figures, key) for key in columns)]
            for point, figures in found.items()
        ]
        title = next(iter(columns.values())).label if several else ""
        return [Table(title, [self.axes[0].name, *headings], lambda: rows, "lines")]

    def _heat(
        self,
        found: dict[Point, Figures],
        columns: Figures,
    ) -> list[Table]:
        down, across = self.axes

        def rows(key: tuple[str, Case]) -> list[list[Cell]]:
            return [
                [row, *(_looked_up(found[row, column], key) for column in across.values)]
                for row in down.values
                if any(key in found[row, column] for column in across.values)
            ]

        return [
            Table(
                ": ".join(filter(None, (figure.label, case_label(figure.case)))),
                [down.name, *across.values],
                lazy(partial(rows, key)),
                "heat",
                across.name,
            )
            for key, figure in columns.items()
        ]


def _same(value: Value) -> Value:
    return value


def _looked_up(figures: Figures, key: tuple[str, Case]) -> Cell:
    return cell_of(figures[key], figures[key].value()) if key in figures else None


def _steps_of_first(first: Report) -> Iterator[Step]:
    assert first.steps is not None
    yield [f"For the first cell ({first.title}):"]
    yield from first.steps()
