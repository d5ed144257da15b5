"""An answer as frozen data, whose parts are worked out only when they are asked for by name."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Generic, NamedTuple, TypeVar

from diceodds import limits
from diceodds.engine import Formula, Odds, Rational, Real
from diceodds.errors import DiceError, NoAnswer, TooLarge, did_you_mean, quoted
from diceodds.inputs.text import plain_text, spelling

T = TypeVar("T")
Value = Rational | Real | Formula | str
Case = tuple[tuple[str, str], ...]  # which row or column: (("weapon", "4+"),)

_SUMMARIES = ("mean", "variance", "sd", "median")
_THRESHOLDS = ("exactly", "at-least", "at-most")


class Chance(NamedTuple):
    """Marks a number in a table or a step as a chance."""

    value: Value


Cell = Value | Chance | int | None
Step = Sequence[Cell]  # one line of working: words and figures in turn


class Lazy(Generic[T]):
    """A part that is worked out only if it is shown or asked for, and then only once."""

    def __init__(self, work: Callable[[], T]) -> None:
        self._work = work

    def __call__(self) -> T:
        if not hasattr(self, "_value"):
            with limits.one_question():
                self._value = self._work()
        return self._value


@dataclass(eq=False)
class _Named(Generic[T]):
    """A part of an answer that can be asked for by name. Its value is made Lazy."""

    name: str
    label: str
    value: Callable[[], T]
    case: Case = ()
    shown: bool = True  # where it is not, JSON, CSV and --get still have it

    def __post_init__(self) -> None:
        self.value = self.value if isinstance(self.value, Lazy) else Lazy(self.value)


@dataclass(eq=False)
class Figure(_Named[Value]):
    """One number."""

    chance: bool = True  # shown as a percentage
    query: str = ""  # if it was asked of a distribution by name: "mean", "exactly" and so on

    def cell(self) -> Cell:
        return Chance(self.value()) if self.chance else self.value()


@dataclass(eq=False)
class Distribution(_Named[Odds]):
    """One distribution, which can be queried."""

    radial: bool = False  # a distance in any direction, which a chart can draw as rings
    labels: Sequence[str] = ()  # that can be asked about, even where their chance is 0
    fields: Sequence[str] = ()  # for a joint result: the name of each place in an outcome

    def mean(self, label: str, *, shown: bool = True) -> Figure:
        """Its mean, as a figure with a label of its own."""
        name = f"{self.name}.mean"
        return Figure(name, label, lambda: self.value().mean(), chance=False, shown=shown)

    def at_least(self, least: int, label: str, name: str = "", *, shown: bool = True) -> Figure:
        """The chance that it reaches a number, as a figure with a label of its own."""
        name = name or f"{self.name}.at-least.{least}"
        return Figure(name, label, lambda: self.value().at_least(least), shown=shown)


class Table(NamedTuple):
    """Rows under headings. The first column names the row."""

    title: str
    columns: Sequence[str]
    rows: Callable[[], Sequence[Sequence[Cell]]]
    # "bar": the last column has a bar. "lines": a sweep. "heat": a shaded grid of one figure.
    # "chart": a grid too large to read, which only a chart shows.
    kind: str = "plain"
    across: str = ""  # what the headings of a grid are values of
    swept: Sequence[int] = ()  # the number that each row of a sweep is for


Named = Figure | Distribution
Part = Named | Table


@dataclass(frozen=True, eq=False, repr=False)
class Report:
    """The answer to a question. `report["hits.mean"]` takes the names that --get takes."""

    title: str
    question: str = ""  # in words, to stand under the title
    parts: Sequence[Part] = ()
    readings: Sequence[str] = ()  # of rules that the sources leave open
    notices: Sequence[str] = ()
    headline: Sequence[str] = ()  # the figures that a sweep shows, the main one first
    steps: Callable[[], Iterable[Step]] | None = None
    focus: Callable[[str], "Report"] | None = None  # for a grid: the same grid of another figure
    best_seen: str | None = None  # only for a goal that was not reached: where it came nearest

    @property
    def met(self) -> bool:
        """False only for a goal that was not reached."""
        return self.best_seen is None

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
        if distributions := self._distributions(base):
            return [_queried(part, query, name) for part in distributions]
        raise self._unknown(name)

    def only(self, name: str) -> "Report":
        """The same answer, narrowed to one figure."""
        if self.focus:
            return self.focus(name)
        figures = [replace(figure, shown=True) for figure in self.figures(name)]
        return replace(self, parts=figures, headline=[name], steps=None)

    def __getitem__(self, name: str) -> Any:
        """A figure or a distribution; a dict of them by label where there are several."""
        from diceodds.distributions import public  # the command line has no use for it

        if not isinstance(name, str):
            raise self._unknown(name)
        parts = self._distributions(name) or self.figures(name)
        values = [public(p.value()) if isinstance(p, Distribution) else p.value() for p in parts]
        labels = [case_label(part.case) for part in parts]
        return values[0] if len(values) == 1 else dict(zip(labels, values, strict=True))

    def __contains__(self, name: object) -> bool:
        """Whether `report[name]` has a value."""
        try:
            return name in self.names() or (isinstance(name, str) and self[name] is not None)
        except TooLarge:
            raise
        except DiceError:
            return False

    def __iter__(self) -> Iterator[str]:
        return iter(self.names())

    def __str__(self) -> str:
        return self.title

    def __repr__(self) -> str:
        return f"<Report {self.title!r} with {', '.join(self.names())}>"

    def _distributions(self, name: str) -> list[Distribution]:
        return [p for p in self.parts if isinstance(p, Distribution) and p.name == spelling(name)]

    def _unknown(self, name: object) -> DiceError:
        figures = list({p.name: None for p in self.parts if isinstance(p, Figure)})
        dists = list({p.name: None for p in self.parts if isinstance(p, Distribution)})
        near = did_you_mean(str(name), [*figures, *(f"{dist}.mean" for dist in dists)])
        known = [f"Figures: {', '.join(figures)}."] if figures else []
        if dists:
            known.append(f"Distributions: {', '.join(dists)}; {_query_help(dists[0])}")
        return DiceError("\n".join([f"This answer has no figure {quoted(name)}.{near}", *known]))


def _query_help(name: str) -> str:
    return f"ask for {name}.mean, .variance, .sd, .median, .exactly.2, .at-least.2 or .at-most.2."


def _queried(part: Distribution, query: str, typed: str) -> Figure:
    """The figure for a query such as "mean" or "at-least.2", which is the end of `typed`."""
    verb, _, outcome = query.partition(".")
    verb = spelling(verb)
    if verb not in (_THRESHOLDS if outcome else _SUMMARIES):
        problem = f"{quoted(typed)} is not one figure: {part.name} is a distribution"
        raise DiceError(f"{problem}, so {_query_help(part.name)}")

    def value() -> Value:
        ask = getattr(part.value(), verb.replace("-", "_"))
        result: Value | int = ask(_read_outcome(outcome, part, typed)) if outcome else ask()
        return Rational(result) if isinstance(result, int) else result

    name, label = f"{part.name}.{verb}", f"{part.label}, {verb}"
    if outcome:
        name += f".{outcome.lower()}"
        label = f"{part.label} {verb.replace('-', ' ')} {outcome}"
    return Figure(name, label, value, part.case, chance=bool(outcome), query=verb)


def _read_outcome(text: str, part: Distribution, typed: str) -> int | Rational | str:
    """The outcome that a query names: a number, or one of the distribution's labels."""
    rolled = () if part.value().numeric else part.value().outcomes()
    labels = [outcome for outcome in (*part.labels, *rolled) if isinstance(outcome, str)]
    for label in sorted(labels, key=lambda label: label != text):  # letter case breaks a tie
        if label.casefold() == text.strip('"').casefold():
            return label
    if re.fullmatch(r"[+-]?[0-9]{1,100}(\.[0-9]{1,100})?", text):
        number = Rational.from_decimal(text)
        return int(number) if number.denominator == 1 else number
    example = typed.removesuffix(text) + (labels[0] if labels else "2")
    raise NoAnswer(f"{quoted(typed)} does not end in an outcome of this roll. Try {example}.")


def step(template: str, *values: Value | int) -> Step:
    """A line of working. Each value takes the place of a {}, or as a chance that of a {%}."""
    first, *rest = re.split(r"(\{%?\})", template)
    cells: list[Cell] = [first]
    for value, gap, words in zip(values, rest[::2], rest[1::2], strict=True):
        shown = str(value) if isinstance(value, int) else value
        cells += [Chance(shown) if gap == "{%}" else shown, words]
    return cells


def in_case(parts: Iterable[Named], axis: str, value: str) -> list[Named]:
    """These parts, as one row or column of several."""
    return [replace(part, case=((axis, value), *part.case)) for part in parts]


def case_label(case: Case) -> str:
    """A swept number needs its name, as in save=3; any other row names itself."""
    labels = [f"{axis}={value}" if re.fullmatch(r"-?\d+", value) else value for axis, value in case]
    return " ".join(labels)


def distinct_labels(labels: Sequence[str]) -> list[str]:
    """Labels with a number on any that repeat, so that two equal dice are still two rows."""
    return [
        f"{label} #{labels[: index + 1].count(label)}" if labels.count(label) > 1 else label
        for index, label in enumerate(labels)
    ]
