"""Which tables and notes a reader sees of a Report, in the terminal, Markdown or HTML."""

from collections.abc import Sequence
from typing import NamedTuple

from diceodds.questions.report import Cell, Chance, Distribution, Figure, Report, Table, case_label
from diceodds.render.numbers import Style, outcome_text
from diceodds.render.outcomes import Row, hides_outcomes, outcome_rows, summaries


class Block(NamedTuple):
    """A table ready to show."""

    title: Sequence[Cell]  # words and figures in turn
    columns: Sequence[str]  # empty where there is no heading row
    rows: Sequence[Sequence[Cell]]
    bar: int | None = None  # the column that each row's bar draws
    across: str = ""  # only for a heat map: what its columns are values of
    histogram: bool = False  # the bars draw one distribution
    folded: bool = False  # some outcomes share a row

    def headings(self) -> Sequence[str]:
        """The columns, where a heat map's first one names both of its axes."""
        if not self.across:
            return self.columns
        return [f"{self.columns[0]} \\ {self.across}", *self.columns[1:]]


def groups(report: Report) -> list[list[Figure | Distribution | Table]]:
    """The parts to show, in order. The parts of a group are of one type, and share a table."""
    found: dict[object, list[Figure | Distribution | Table]] = {}
    for part in report.parts:
        if isinstance(part, Table):
            found[id(part)] = [part]
        elif part.shown:
            key = bool(part.case) if isinstance(part, Figure) else part.name
            found.setdefault(key, []).append(part)
    return list(found.values())


def lay_out(report: Report, style: Style) -> tuple[list[Block], list[str]]:
    """The tables, and the notes that go under them."""
    blocks = []
    for group in groups(report):
        if figures := [part for part in group if isinstance(part, Figure)]:
            blocks.append(_figures(figures))
        elif parts := [part for part in group if isinstance(part, Distribution)]:
            blocks.append(_distributions(parts, style))
        elif isinstance(table := group[0], Table) and table.kind != "chart":
            blocks.append(_table(table))
    notes = [f"Assumed: {reading}" for reading in report.readings]
    notes += [f"Note: {notice}" for notice in report.notices]
    if any(block.folded for block in blocks):
        notes.append("Some outcomes share a row; --all lists each one.")
    return blocks, notes


def _table(table: Table) -> Block:
    bars = {"bar": len(table.columns) - 1, "lines": 1 if len(table.columns) <= 3 else None}
    title = [table.title] if table.title else []
    return Block(title, table.columns, table.rows(), bars.get(table.kind), table.across)


def _figures(figures: Sequence[Figure]) -> Block:
    """A row for each figure and a column for each case, or the other way if cases are many."""
    cases = list(dict.fromkeys(figure.case for figure in figures))
    if cases == [()]:
        return Block([], [], [[figure.label, figure.cell()] for figure in figures])
    labels = list(dict.fromkeys(figure.label for figure in figures))
    cells = {(figure.label, figure.case): figure.cell() for figure in figures}
    if len(cases) > max(3, len(labels)):
        axis, _ = cases[0][0]
        rows = [[case_label(case), *(cells.get((x, case)) for x in labels)] for case in cases]
        return Block([], [axis.capitalize(), *labels], rows)
    rows = [[label, *(cells.get((label, case)) for case in cases)] for label in labels]
    return Block([], ["", *map(case_label, cases)], rows)


def _distributions(parts: Sequence[Distribution], style: Style) -> Block:
    """One distribution as a histogram, or several side by side."""
    dists = [part.value() for part in parts]
    rows = outcome_rows(dists, everything=style.everything)
    numeric = all(dist.numeric for dist in dists)
    folded = numeric and hides_outcomes(rows, dists[0])
    if len(parts) == 1:
        return _histogram(parts[0], rows, style)._replace(folded=folded)
    means = (summaries(dist, "mean").get("mean") for dist in dists)
    cells: list[list[Cell]] = [["Mean", *means]] if numeric else []
    # Every roll is at least the lowest outcome, so that row would say nothing.
    for row in rows[1:] if numeric and len(rows) > 1 else rows:
        chances = [d.at_least(row.first) if numeric else d.exactly(row.first) for d in dists]
        cells.append([outcome_text(row.first, style.digits), *map(Chance, chances)])
    title = f"{parts[0].label}: the chance of {'at least' if numeric else 'exactly'}"
    return Block([title], ["", *(case_label(part.case) for part in parts)], cells, folded=folded)


def _histogram(part: Distribution, rows: Sequence[Row], style: Style) -> Block:
    dist, columns = part.value(), ["", "Exactly"]
    title: list[Cell] = [": ".join(filter(None, (part.label, case_label(part.case))))]
    if (mean := summaries(dist, "mean").get("mean")) is not None:
        title += [": mean ", mean, ", standard deviation ", dist.sd()]
    cells: list[list[Cell]] = [[row.label(style.digits), row.chance(dist)] for row in rows]
    if dist.numeric:
        columns.append("At least")
        cells = [[*start, row.at_least(dist)] for start, row in zip(cells, rows, strict=True)]
    return Block(title, columns, cells, bar=1, histogram=True)
