"""A Report as JSON, with each number both exact and as a float."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

from diceodds.engine import Bounds, Formula, Odds, Rational, Real
from diceodds.questions.report import Cell, Chance, Distribution, Figure, Report, Table
from diceodds.render import cells, numbers
from diceodds.render.layout import answered, pay_for_rows
from diceodds.render.numbers import Style

SCHEMA = 1


def number(cell: Cell) -> Any:
    value = cell.value if isinstance(cell, Chance) else cell
    value = Rational(value) if isinstance(value, int) else value
    if isinstance(value, Formula):
        return {"exact": str(value), "float": None}
    if not isinstance(value, Rational | Real):
        return value
    found = {"exact": None if isinstance(value, Bounds) else str(value)}
    digits = {} if isinstance(value, Rational) else {"decimal": numbers.bare(value)}
    return found | digits | {"float": numbers.as_float(value)}


def summaries(dist: Odds) -> Iterator[tuple[str, Any]]:
    """The mean, variance and median, where the distribution has them."""
    for name in ("mean", "variance", "median") if dist.numeric else ():
        if (value := answered(getattr(dist, name))) is not None:
            yield name, value


def left_out(dist: Odds, outcomes: list[Any]) -> Iterator[tuple[str, int, Any]]:
    """The tails that no list can hold: the query, its outcome and the chance."""
    if outcomes and dist.numeric:
        if dist.span()[0] is None:
            yield "at-most", outcomes[0] - 1, dist.at_most(outcomes[0] - 1)
        if dist.span()[1] is None:
            yield "at-least", outcomes[-1] + 1, dist.at_least(outcomes[-1] + 1)


def _distribution(dist: Odds) -> dict[str, Any]:
    outcomes = dist.outcomes()
    pay_for_rows(dist, outcomes)
    rows = [
        {"outcome": x if isinstance(x, str) else number(x) if isinstance(x, Real) else int(x)}
        | {"exactly": number(dist.exactly(x))}
        | ({"at-least": number(dist.at_least(x))} if dist.numeric else {})
        for x in outcomes
    ]
    tails = [{"outcome": x, query: number(chance)} for query, x, chance in left_out(dist, outcomes)]
    found = {name: number(value) for name, value in summaries(dist)}
    return found | {"outcomes": rows, "tails": tails}


def render(report: Report, style: Style) -> str:
    document: dict[str, Any] = {
        "schema": SCHEMA,
        "title": report.title,
        "question": report.question,
        "readings": list(report.readings),
        "notices": list(report.notices),
        "figures": [],
        "distributions": [],
        "tables": [],
    }
    for part in report.parts:
        if isinstance(part, Table):
            rows = [[number(cell) for cell in row] for row in part.rows()]
            about = {"title": part.title, "kind": part.kind, "across": part.across or None}
            document["tables"].append(about | {"columns": list(part.columns), "rows": rows})
            continue
        named = {"name": part.name, "label": part.label, "case": dict(part.case)}
        if isinstance(part, Figure):
            value = number(part.value())
            label = {"exact": value, "float": None}
            document["figures"].append(named | (label if isinstance(value, str) else value))
        elif isinstance(part, Distribution):
            document["distributions"].append(named | _distribution(part.value()))
    if style.explain:
        document["steps"] = cells.working(report, style._replace(exact=True))
    return json.dumps(document, indent=2) + "\n"
