"""An answer as frozen data, and the look-up behind --get."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import wraps
from typing import Any, NamedTuple, ParamSpec, TypeVar

from diceodds import limits
from diceodds.engine import Formula, Odds, Rational, Real
from diceodds.errors import DiceError, NoAnswer, did_you_mean, quoted
from diceodds.inputs.text import plain_text, spelling

T = TypeVar("T")
P = ParamSpec("P")

Value = Rational | Real | Formula | str
Case = tuple[tuple[str, str], ...]  # which row or column: (("weapon", "4+"),)

_SUMMARIES = ("mean", "variance", "sd", "median")
_THRESHOLDS = ("exactly", "at-least", "at-most")


def lazy(work: Callable[[], T]) -> Callable[[], T]:
    """A part that is worked out only if it is shown or asked for, and then only once."""
    done: list[T] = []

    def value() -> T:
        if not done:
            with limits.one_question():
                done.append(work())
        return done[0]

    return value


def case_label(case: Case) -> str:
    """A swept number needs its name, as in save=3; any other row names itself."""
    return " ".join(
        f"{axis}={value}" if re.fullmatch(r"-?\d+", value) else value for axis, value in case
    )


class Figure(NamedTuple):
    """One named number."""

    name: str
    label: str
    value: Callable[[], Value]
    case: Case = ()
    chance: bool = True  # shown as a percentage
    shown: bool = True  # where it is not, JSON, CSV and --get still have it


class Distribution(NamedTuple):
    """One named distribution, which can be queried."""

    name: str
    label: str
    value: Callable[[], Odds]
    case: Case = ()
    shown: bool = True
    radial: bool = False  # a distance in any direction, which a chart can draw as rings
    labels: Sequence[str] = ()  # that can be asked about, even where their chance is 0


class Chance(NamedTuple):
    """Marks a number in a table or a step as a chance."""

    value: Value


Cell = Value | Chance | int | None
Step = Sequence[Cell]  # one line of working: words and figures in turn


class Table(NamedTuple):
    """Rows under headings. The first column names the row."""

    title: str
    columns: Sequence[str]
    rows: Callable[[], Sequence[Sequence[Cell]]]
    # "bar": the last column has a bar. "lines": a sweep. "heat": a shaded grid of one figure.
    # "chart": a grid too large to read, which only a chart shows.
    kind: str = "plain"
    across: str = ""  # what the headings of a grid are values of


Part = Figure | Distribution | Table


@dataclass(frozen=True, eq=False, repr=False)
class Report:
    """The answer to a question. `report["hits.mean"]` takes the names that --get takes."""

    title: str
    question: str = ""
    parts: Sequence[Part] = ()
    readings: Sequence[str] = ()  # of rules that the sources leave open
    notices: Sequence[str] = ()
    headline: Sequence[str] = ()  # the figures that a sweep shows, the main one first
    steps: Callable[[], Iterable[Step]] | None = None
    focus: Callable[[str], Report] | None = None  # for a grid: the same grid of another figure
    met: bool = True  # False for a goal that was not reached

    def names(self) -> list[str]:
        """The names of the figures and distributions."""
        return list({part.name: None for part in self.parts if not isinstance(part, Table)})

    def figures(self, name: str) -> list[Figure]:
        """The figure of this name, or the query of a distribution, for each row or column."""
        wanted = spelling(name)
        if found := [p for p in self.parts if isinstance(p, Figure) and p.name == wanted]:
            return found
        if self.focus:
            return [part for part in self.focus(name).parts if isinstance(part, Figure)]
        base, _, query = plain_text(name).strip().partition(".")
        dists = self._distributions(base)
        if not dists:
            raise self._unknown(name)
        return [_queried(part, query, name) for part in dists]

    def _distributions(self, name: str) -> list[Distribution]:
        return [p for p in self.parts if isinstance(p, Distribution) and p.name == spelling(name)]

    def only(self, name: str) -> Report:
        """The same answer, narrowed to one figure."""
        if self.focus:
            return self.focus(name)
        figures = [figure._replace(shown=True) for figure in self.figures(name)]
        return Report(
            self.title, self.question, figures, self.readings, self.notices, [name], met=self.met
        )

    def __getitem__(self, name: str) -> Any:
        """A figure or a distribution; a dict of them by label where there are several."""
        found: Sequence[Figure | Distribution] = self._distributions(name) or self.figures(name)
        if len(found) == 1:
            return found[0].value()
        return {case_label(part.case): part.value() for part in found}

    def _unknown(self, name: str) -> DiceError:
        figures = list({p.name: None for p in self.parts if isinstance(p, Figure)})
        dists = list({p.name: None for p in self.parts if isinstance(p, Distribution)})
        near = did_you_mean(name, [*figures, *(f"{dist}.mean" for dist in dists)])
        known = [f"Figures: {', '.join(figures)}."] if figures else []
        if dists:
            known.append(f"Distributions: {', '.join(dists)}; {_query_help(dists[0])}")
        return DiceError("\n".join([f"This answer has no figure {quoted(name)}.{near}", *known]))

    def __str__(self) -> str:
        return self.title

    def __repr__(self) -> str:
        return f"<Report {self.title!r} with {', '.join(self.names())}>"


def _query_help(name: str) -> str:
    return f"ask for {name}.mean, .variance, .sd, .median, .exactly.2, .at-least.2 or .at-most.2."


def _queried(part: Distribution, query: str, typed: str) -> Figure:
    verb, _, outcome = query.partition(".")
    verb = spelling(verb)
    if not (verb in _SUMMARIES and not outcome) and not (verb in _THRESHOLDS and outcome):
        raise DiceError(
            f"{quoted(typed)} is not one figure: {part.name} is a distribution, so "
            + _query_help(part.name)
        )

    def value() -> Value:
        dist = part.value()
        ask = getattr(dist, verb.replace("-", "_"))
        result = ask(_outcome(outcome, part, typed)) if outcome else ask()
        return Rational(result) if isinstance(result, int) else result

    name = ".".join(filter(None, (part.name, verb, outcome.lower())))
    words = (
        f"{part.label} {verb.replace('-', ' ')} {outcome}" if outcome else f"{part.label}, {verb}"
    )
    return Figure(name, words, lazy(value), part.case, chance=bool(outcome))


def _outcome(text: str, part: Distribution, typed: str) -> Any:
    """The outcome that a query names: a number, or one of the distribution's labels."""
    rolled = () if part.value().numeric else part.value().outcomes()
    labels = [x for x in (*part.labels, *rolled) if isinstance(x, str)]
    for label in sorted(labels, key=lambda label: label != text):
        if label.casefold() == text.strip('"').casefold():
            return label
    if re.fullmatch(r"[+-]?[0-9]{1,100}(\.[0-9]{1,100})?", text):
        number = Rational.from_decimal(text)
        return int(number) if number.denominator == 1 else number
    example = labels[0] if labels else "2"
    raise NoAnswer(
        f"{quoted(typed)} does not end in an outcome of this roll. Try "
        f"{typed.removesuffix(text)}{example}."
    )


def question(ask: Callable[P, Report]) -> Callable[P, Report]:
    """Marks a function from a question's arguments to its Report, and meters its work."""

    @wraps(ask)
    def metered(*args: P.args, **options: P.kwargs) -> Report:
        with limits.one_question():
            return ask(*args, **options)

    return metered


def figure(name: str, label: str, work: Callable[[], Any], **how: Any) -> Figure:
    return Figure(name, label, lazy(work), **how)


def distribution(name: str, label: str, work: Callable[[], Odds], **how: Any) -> Distribution:
    return Distribution(name, label, lazy(work), **how)


def in_case(
    parts: Iterable[Figure | Distribution], axis: str, value: str
) -> list[Figure | Distribution]:
    """These parts, as one row or column of several."""
    return [part._replace(case=((axis, value), *part.case)) for part in parts]


def distinct_labels(labels: Sequence[str]) -> list[str]:
    """Labels made distinct, so that two equal dice are still two rows."""
    return [
        f"{label} #{labels[: index + 1].count(label)}" if labels.count(label) > 1 else label
        for index, label in enumerate(labels)
    ]
