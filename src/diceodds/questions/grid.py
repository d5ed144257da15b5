"""One question asked many times, along one axis or two, and gathered into one Report."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cache, partial
from itertools import product
from math import prod
from typing import Generic, NamedTuple, TypeVar

from diceodds import limits
from diceodds.engine import ZERO
from diceodds.errors import DiceError
from diceodds.inputs.text import spelling
from diceodds.questions.report import (
    Case,
    Cell,
    Figure,
    Part,
    Report,
    Step,
    Table,
    Value,
    case_label,
    lazy,
)

T = TypeVar("T", bound=Hashable)
Point = tuple[T, ...]  # a value on each axis
Key = tuple[str, Case]  # a figure's name and case
Figures = dict[Key, Figure]

_FEWER_CELLS = "Use shorter ranges"
_CELL_COST = limits.Cost(300)


class Axis(NamedTuple, Generic[T]):
    """What varies down a grid, or across it."""

    name: str
    values: Sequence[T]


def check_cells(cells: int) -> None:
    if cells > (most := limits.scaled(limits.CELLS)):
        raise limits.too_large(f"A sweep has at most {most:,} cells: use shorter ranges")


def with_common_label(figure: Figure, other: Figure) -> Figure:
    """A label that holds the swept number is true of one row only, so the name takes its place."""
    return figure if figure.label == other.label else figure._replace(label=figure.name)


class Grid(Generic[T]):
    """The answers at every point of the axes, which `ask` gives. `words` go under the title.

    In a sweep every cell has the same figures, and the grid shows their headline. A grid of unlike
    cells, such as infantry and war engines, names its own `headline`, which a cell may lack.
    """

    def __init__(
        self,
        title: str,
        words: str,
        axes: Sequence[Axis[T]],
        ask: Callable[[Point[T]], Report],
        headline: Sequence[str] = (),
    ) -> None:
        check_cells(prod(len(axis.values) for axis in axes))
        self.title, self.words, self.headline = title, words, headline
        self.axes, self.ask = axes, ask
        self.points = list(product(*(axis.values for axis in axes)))
        # The corners come first, so that a range that runs out of bounds fails before the work.
        ends = (dict.fromkeys((axis.values[0], axis.values[-1])) for axis in axes)
        self.corners = {point: ask(point) for point in product(*ends)}
        self.first = self.corners[self.points[0]]
        self.report = cache(self._report)

    def _report(self, name: str | None = None) -> Report:
        """The grid of one figure, or by default of the headline."""
        if self.first.focus:
            raise DiceError("That is a grid already, so it cannot take a range as well.")
        asked = [name] if name else list(self.headline)
        with limits.one_question():
            cells, readings, notices = self._gather(asked)
        names = asked or list(self.first.headline)
        if self.headline and not all(_has(cell, names[0]) for cell in cells.values()):
            notices.append(f"A cell with a dash has no {names[0]}: ask about that pair by name.")
        room_for_one = len(self.axes) > 1 or len(self.first.figures(names[0])) > 1
        if room_for_one and not self.headline:
            names = [self._most_varied(cells)]
            for point, cell in cells.items():
                cells[point] = {key: one for key, one in cell.items() if one.name in names}
        columns: Figures = {}
        figures = []
        for point, cell in cells.items():
            place = [(axis.name, str(value)) for axis, value in zip(self.axes, point, strict=True)]
            for key, figure in cell.items():
                columns[key] = with_common_label(columns.get(key, figure), figure)
                figures.append(figure._replace(case=(*place, *figure.case), shown=False))
        tabulate = self._heat_maps if len(self.axes) > 1 else self._lines
        parts: list[Part] = [*tabulate(cells, columns), *figures]
        steps = self._steps if self.first.steps else None
        return Report(self.title, self.words, parts, readings, notices, names, steps, self.report)

    def _gather(self, names: Sequence[str]) -> tuple[dict[Point[T], Figures], list[str], list[str]]:
        """These figures of each cell, or else its own headline; then all readings and notices."""
        cells: dict[Point[T], Figures] = {}
        readings: dict[str, None] = {}
        notices: dict[str, None] = {}
        missing: DiceError | None = None
        for point in limits.metered(self.points, _FEWER_CELLS):
            if show_progress := limits.on_cell.get():
                show_progress(len(cells), len(self.points))
            limits.charge(_CELL_COST, _FEWER_CELLS)
            report = self.corners.get(point) or self.ask(point)
            readings |= dict.fromkeys(report.readings)
            notices |= dict.fromkeys(report.notices)
            cells[point] = {}
            for name in names or report.headline:
                try:
                    figures = report.figures(name)
                except DiceError as error:
                    if report is self.first and not self.headline:
                        raise
                    missing = missing or error
                    continue
                cells[point] |= {(one.name, one.case): _fixed(one, one.value()) for one in figures}
        if missing and not any(cells.values()):
            raise missing
        if not names:
            _add_impossible_outcomes(list(cells.values()))
        return cells, list(readings), list(notices)

    def _most_varied(self, cells: dict[Point[T], Figures]) -> str:
        """The name of the first figure that changes along the most axes."""
        origin = self.points[0]

        def changes(key: Key, axis: int) -> bool:
            for point, cell in cells.items():
                start = cells[*point[:axis], origin[axis], *point[axis + 1 :]]
                if _cell(cell, key) != _cell(start, key):
                    return True
            return False

        axes = range(len(self.axes))
        return max(cells[origin], key=lambda key: sum(changes(key, axis) for axis in axes))[0]

    def _lines(self, cells: dict[Point[T], Figures], columns: Figures) -> list[Table]:
        """For one axis: a row for each of its values, and a column for each figure or case."""
        title, headings = "", [figure.label for figure in columns.values()]
        if any(figure.case for figure in columns.values()):
            title, headings = headings[0], [case_label(figure.case) for figure in columns.values()]
        rows = [[str(at), *(_cell(cell, key) for key in columns)] for (at,), cell in cells.items()]
        return [Table(title, [self.axes[0].name, *headings], lambda: rows, "lines")]

    def _heat_maps(self, cells: dict[Point[T], Figures], columns: Figures) -> list[Table]:
        """For two axes: a table for each figure or case."""
        down, across = self.axes

        def rows(key: Key) -> list[list[Cell]]:
            return [
                [str(row), *(_cell(cells[row, column], key) for column in across.values)]
                for row in down.values
                if any(key in cells[row, column] for column in across.values)
            ]

        headings, tables = [down.name, *map(str, across.values)], []
        for key, figure in columns.items():
            title = f"{figure.label}: {case_label(figure.case)}" if figure.case else figure.label
            tables.append(Table(title, headings, lazy(partial(rows, key)), "heat", across.name))
        return tables

    def _steps(self) -> Iterator[Step]:
        yield [f"For the first cell ({self.first.title}):"]
        yield from self.first.steps() if self.first.steps else ()


def _fixed(figure: Figure, value: Value) -> Figure:
    """A figure that holds only its value, so that the cell's distributions can be freed."""
    return figure._replace(value=lambda: value)


def _has(figures: Figures, name: str) -> bool:
    return spelling(name) in (figure.name for figure in figures.values())


def _cell(figures: Figures, key: Key) -> Cell:
    return figures[key].cell() if key in figures else None


def _add_impossible_outcomes(cells: Sequence[Figures]) -> None:
    """Each cell lists only the outcomes that it can have, so one that it lacks has the chance 0."""
    outcomes = {key: one for cell in cells for key, one in cell.items() if one.query == "exactly"}
    for cell in cells:
        cell |= {key: _fixed(one, ZERO) for key, one in outcomes.items() if key not in cell}
