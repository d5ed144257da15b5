"""A Report as JSON, with each number both exact and as a float."""

import json
from collections.abc import Mapping

from diceodds.engine import Bounds, Formula, Odds, Rational, Root
from diceodds.questions.report import Cell, Distribution, Figure, Part, Report, Table, Value
from diceodds.render import cells, listing, numbers
from diceodds.render.numbers import Outcome, Style

SCHEMA = 1
_Object = Mapping[str, object]


def _value(value: Value) -> _Object:
    if isinstance(value, Formula | str):
        return {"exact": str(value), "float": None}
    exact = None if isinstance(value, Bounds) else str(value)
    digits = {} if isinstance(value, Rational) else {"decimal": numbers.bare(value)}
    return {"exact": exact, **digits, "float": numbers.as_float(value)}


def number(cell: Cell) -> _Object | str | None:
    """A cell as JSON. Words and empty cells stay as they are."""
    value = numbers.value_of(cell)
    return value if value is None or isinstance(value, str) else _value(value)


def _row(dist: Odds, outcome: Outcome) -> _Object:
    plain = numbers.plain_outcome(outcome)
    row = {"outcome": _value(plain) if isinstance(plain, Root) else plain}
    row["exactly"] = _value(dist.exactly(outcome))
    if dist.numeric:
        row["at-least"] = _value(dist.at_least(outcome))
    return row


def _distribution(dist: Odds) -> _Object:
    outcomes = dist.outcomes()
    listing.charge_for_listing(dist, outcomes)
    rows = [_row(dist, outcome) for outcome in outcomes]
    unlisted = listing.unlisted_tails(dist, outcomes)
    tails = [{"outcome": outcome, query: number(chance)} for query, outcome, chance in unlisted]
    summaries = listing.summaries(dist, "mean", "variance", "median")
    found = {name: number(value) for name, value in summaries.items()}
    return {**found, "outcomes": rows, "tails": tails}


def _part(part: Part) -> _Object:
    if isinstance(part, Table):
        about = {"title": part.title, "kind": part.kind, "across": part.across or None}
        rows = [[number(cell) for cell in row] for row in part.rows()]
        return {**about, "columns": list(part.columns), "rows": rows}
    content = _value(part.value()) if isinstance(part, Figure) else _distribution(part.value())
    return {"name": part.name, "label": part.label, "case": dict(part.case), **content}


def render(report: Report, style: Style) -> str:
    parts = [(part, _part(part)) for part in report.parts]
    document = {
        "schema": SCHEMA,
        "title": report.title,
        "question": report.question,
        "readings": list(report.readings),
        "notices": list(report.notices),
        "figures": [entry for part, entry in parts if isinstance(part, Figure)],
        "distributions": [entry for part, entry in parts if isinstance(part, Distribution)],
        "tables": [entry for part, entry in parts if isinstance(part, Table)],
    }
    if style.explain:
        document["steps"] = cells.working(report, style._replace(exact=True))
    return json.dumps(document, indent=2) + "\n"
