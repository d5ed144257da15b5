"""Which tables a reader sees of a Report. The terminal, Markdown and HTML all show these."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from diceodds import limits
from diceodds.engine import Odds, Rational, estimate
from diceodds.errors import NoAnswer
from diceodds.questions.report import (
    Cell,
    Chance,
    Distribution,
    Figure,
    Part,
    Report,
    Step,
    Table,
    case_label,
)
from diceodds.render.numbers import Style, outcome_text

_MOST_ROWS = 24
_TAIL = Rational(1, 1000)  # a tail less likely than this folds into one row
FEWER_ROWS = "Ask for one figure with --get, or for the table without --all"


class Block(NamedTuple):
    """A table ready to show."""

    title: Step
    columns: Sequence[str]  # empty where there is no heading row
    rows: Sequence[Sequence[Cell]]
    bar: int | None = None  # the column that the bar draws
    heat: str | None = None  # for a shaded grid, what its columns are values of
    folded: bool = False


def groups(report: Report) -> list[list[Part]]:
    """The parts to show, in order: all figures together, and like distributions side by side."""
    found: dict[object, list[Part]] = {}
    for part in report.parts:
        if isinstance(part, Table):
            found[id(part)] = [part]
        elif part.shown:
            key = (len(part.case) > 0) if isinstance(part, Figure) else part.name
            found.setdefault(key, []).append(part)
    return list(found.values())


def blocks(report: Report, style: Style) -> Iterator[Block]:
    for group in groups(report):
        first, parts = group[0], list[Any](group)
        if isinstance(first, Table):
            if first.kind == "chart":
                continue
            bar = len(first.columns) - 1 if first.kind == "bar" else None
            if first.kind == "lines" and len(first.columns) <= 3:
                bar = 1
            heat = first.across if first.kind == "heat" else None
            yield Block(
                [first.title] if first.title else [], first.columns, first.rows(), bar, heat
            )
        elif isinstance(first, Figure):
            yield _figures(parts)
        else:
            yield _distribution(first, style) if len(group) == 1 else _side_by_side(parts, style)


def figure_cell(figure: Figure) -> Cell:
    return Chance(figure.value()) if figure.chance else figure.value()


def _figures(figures: Sequence[Figure]) -> Block:
    cases = list({figure.case: None for figure in figures})
    if cases == [()]:
        return Block([], [], [[figure.label, figure_cell(figure)] for figure in figures])
    labels = list({figure.label: None for figure in figures})
    cells = {(figure.label, figure.case): figure_cell(figure) for figure in figures}
    if len(cases) > max(3, len(labels)):
        rows = [[case_label(case), *(cells.get((x, case)) for x in labels)] for case in cases]
        return Block([], [cases[0][0][0].capitalize(), *labels], rows)
    rows = [[label, *(cells.get((label, case)) for case in cases)] for label in labels]
    return Block([], ["", *map(case_label, cases)], rows)


def answered(ask: Callable[[], Any]) -> Any:
    """The answer to a query, or None where this distribution has none."""
    try:
        return ask()
    except NoAnswer:
        return None


def pay_for_rows(dist: Odds, outcomes: Sequence[Any]) -> None:
    """Writing every chance out in full can cost more than finding them."""
    sample = dist.exactly(outcomes[len(outcomes) // 2]) if outcomes else None
    bits = sample.denominator.bit_length() if isinstance(sample, Rational) else 0
    limits.charge(
        limits.Cost(
            len(outcomes) * (900 + bits // 4 + bits * bits // 400_000),
            len(outcomes) * (600 + 3 * bits),
        ),
        FEWER_ROWS,
    )


class _Row(NamedTuple):
    """A run of outcomes. An open end takes in all that lies beyond it."""

    first: Any
    last: Any
    open_below: bool = False
    open_above: bool = False

    def label(self, digits: int) -> str:
        first, last = outcome_text(self.first, digits), outcome_text(self.last, digits)
        if self.open_below or self.open_above:
            return f"{last} or less" if self.open_below else f"{first} or more"
        return first if first == last else f"{first} to {last}"

    def chance(self, dist: Odds) -> Any:
        if self.open_below or self.open_above:
            return dist.at_most(self.last) if self.open_below else dist.at_least(self.first)
        if self.first == self.last:
            return dist.exactly(self.first)
        return dist.at_most(self.last) + dist.at_least(self.first) - 1

    def at_least(self, dist: Odds) -> Any:
        return Rational(1) if self.open_below else dist.at_least(self.first)


def _ordered(dists: Sequence[Odds], rare: Rational | None) -> list[Any]:
    if len(dists) == 1:
        return dists[0].outcomes(rare)
    found = {outcome_text(x): x for dist in dists for x in dist.outcomes(rare)}
    return sorted(found.values(), key=lambda x: (1, x) if isinstance(x, str) else (0, x))


def _rows(dists: Sequence[Odds], style: Style) -> list[_Row]:
    outcomes = _ordered(dists, None if style.everything else _TAIL)
    if not all(dist.numeric for dist in dists):
        pay_for_rows(dists[0], outcomes)
        return [_Row(outcome, outcome) for outcome in outcomes]
    below = any(dist.span()[0] is None for dist in dists)
    above = any(dist.span()[1] is None for dist in dists)
    start, stop = 0, len(outcomes) - 1
    if style.everything:
        pay_for_rows(dists[0], outcomes)
    elif len(outcomes) > 12:
        start, stop = _between_tails(outcomes, dists, _TAIL)
        if _MOST_ROWS <= stop - start < 3 * _MOST_ROWS:  # folding more may spare it the bands
            start, stop = _between_tails(outcomes, dists, 10 * _TAIL)
    shown = outcomes[start : stop + 1]
    rows = [_Row(x, x) for x in shown]
    if len(shown) > _MOST_ROWS and not style.everything:
        rows = _banded(shown)
    if len(rows) == 1 and (below or above):
        rows = [rows[0], _Row(shown[0] + 1, shown[0] + 1)]
    rows[0] = rows[0]._replace(open_below=below or start > 0)
    rows[-1] = rows[-1]._replace(open_above=above or stop < len(outcomes) - 1)
    return rows


def _between_tails(
    outcomes: Sequence[Any], dists: Sequence[Odds], tail: Rational
) -> tuple[int, int]:
    """The places of the last outcome in the low tail, and the first in the high one."""
    start = bisect_left(
        outcomes, True, key=lambda x: any(estimate(d.at_most(x)) >= tail for d in dists)
    )
    stop = bisect_left(
        outcomes, True, key=lambda x: all(estimate(d.at_least(x)) < tail for d in dists)
    )
    return max(0, start - 1), min(stop, len(outcomes) - 1)


def _banded(outcomes: Sequence[Any]) -> list[_Row]:
    """Too many outcomes for a screen go in bands, of a round width where they are whole."""
    cuts = list(range(0, len(outcomes), -(-len(outcomes) // _MOST_ROWS)))
    if isinstance(outcomes[0], int):
        low, high, power = outcomes[0], outcomes[-1], 1
        while (high - low) // (5 * power) >= _MOST_ROWS - 2:
            power *= 10
        width = next(k * power for k in (1, 2, 5) if (high - low) // (k * power) < _MOST_ROWS - 2)
        edges = range((low - 1) // width * width + 1, high + 1, width)
        even = sorted({bisect_left(outcomes, edge) for edge in edges})
        cuts = even if len(even) > 5 else cuts
    return [_Row(outcomes[a], outcomes[b - 1]) for a, b in pairwise([*cuts, len(outcomes)])]


def _folded(rows: Sequence[_Row], dists: Sequence[Odds]) -> bool:
    """Whether --all would show more. A tail with no end stays one row whatever is asked."""
    ends = rows[0].open_below and dists[0].span()[0] is not None
    ends = ends or (rows[-1].open_above and dists[0].span()[1] is not None)
    return ends or any(row.first != row.last for row in rows)


def _distribution(part: Distribution, style: Style) -> Block:
    dist = part.value()
    rows = _rows([dist], style)
    title: list[Cell] = [": ".join(filter(None, (part.label, case_label(part.case))))]
    if not dist.numeric:
        cells: list[list[Cell]] = [
            [row.label(style.digits), Chance(row.chance(dist))] for row in rows
        ]
        return Block(title, ["", "Exactly"], cells, bar=1)
    if (mean := answered(dist.mean)) is not None:
        title += [": mean ", mean, ", standard deviation ", dist.sd()]
    cells = [
        [row.label(style.digits), Chance(row.chance(dist)), Chance(row.at_least(dist))]
        for row in rows
    ]
    return Block(title, ["", "Exactly", "At least"], cells, bar=1, folded=_folded(rows, [dist]))


def _side_by_side(parts: Sequence[Distribution], style: Style) -> Block:
    dists = [part.value() for part in parts]
    rows, numeric = _rows(dists, style), all(dist.numeric for dist in dists)
    cells: list[list[Cell]] = [
        [
            outcome_text(row.first, style.digits),
            *(Chance(d.at_least(row.first) if numeric else d.exactly(row.first)) for d in dists),
        ]
        for row in rows[numeric and len(rows) > 1 :]  # everything is at least the lowest
    ]
    if numeric:
        cells.insert(0, ["Mean", *(answered(dist.mean) for dist in dists)])
    title = f"{parts[0].label}: the chance of {'at least' if numeric else 'exactly'}"
    columns = ["", *(case_label(part.case) for part in parts)]
    return Block([title], columns, cells, folded=numeric and _folded(rows, dists))
