"""A Report as one tidy table: a row for each value, under the name that --get takes."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterator
from typing import Any

from diceodds.engine import Bounds, Rational, Real
from diceodds.questions.report import Case, Chance, Distribution, Figure, Report, Table
from diceodds.render import cells, numbers
from diceodds.render.json import left_out, summaries
from diceodds.render.layout import pay_for_rows
from diceodds.render.numbers import Style, printable

_Row = tuple[str, Case, Any, Any]  # the name, the case, the outcome and the value


def _text(text: str) -> str:
    """Text that a spreadsheet will not run as a formula. A plain number needs no guard."""
    text = printable(text)
    risky = text.lstrip()[:1] in ("=", "+", "-", "@") and not re.fullmatch(r"-\d+(/\d+)?", text)
    return f"'{text}" if risky else text


def _rows(report: Report) -> Iterator[_Row]:
    for part in report.parts:
        if isinstance(part, Figure):
            yield part.name, part.case, "", part.value()
        elif isinstance(part, Distribution):
            dist = part.value()
            outcomes = dist.outcomes()
            pay_for_rows(dist, outcomes)
            for name, value in summaries(dist):
                yield f"{part.name}.{name}", part.case, "", value
            for outcome in outcomes:
                yield f"{part.name}.exactly", part.case, outcome, dist.exactly(outcome)
            for outcome in outcomes if dist.numeric else ():
                yield f"{part.name}.at-least", part.case, outcome, dist.at_least(outcome)
            for query, outcome, chance in left_out(dist, outcomes):
                yield f"{part.name}.{query}", part.case, outcome, chance
        elif not report.focus and part.kind != "bar":  # those only repeat their figures
            yield from _table_rows(part)


def _table_rows(table: Table) -> Iterator[_Row]:
    for label, *row in table.rows():
        for heading, cell in zip(table.columns[1:], row, strict=True):
            case = (
                (table.columns[0].lower() or "row", str(label)),
                (table.across or "column", heading),
            )
            if cell is not None:
                yield (
                    table.title or "table",
                    case,
                    "",
                    cell.value if isinstance(cell, Chance) else cell,
                )


def render(report: Report, style: Style) -> str:
    rows = list(_rows(report))
    axes = list({axis: None for _, case, _, _ in rows for axis, _ in case})
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(["name", *map(_text, axes), "outcome", "exact", "float", "note"])
    for name, case, outcome, given in rows:
        value = Rational(given) if isinstance(given, int) else given
        labels = [_text(dict(case).get(axis, "")) for axis in axes]
        exact = numbers.bare(value) if isinstance(value, Bounds) else _text(str(value))
        near = numbers.as_float(value) if isinstance(value, Rational | Real) else None
        shown = _text(str(int(outcome) if isinstance(outcome, bool) else outcome))
        writer.writerow([_text(name), *labels, shown, exact, near, ""])
    steps = cells.working(report, style._replace(exact=True))
    for name, notes in (("reading", report.readings), ("notice", report.notices), ("step", steps)):
        writer.writerows([name, *[""] * (len(axes) + 3), _text(note)] for note in notes)
    return out.getvalue()
