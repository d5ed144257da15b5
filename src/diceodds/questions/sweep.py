"""Ranges such as 3..6 among a question's values, and the answer at every number in them."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from diceodds.errors import DiceError, listing, quoted
from diceodds.inputs.text import RANGE, plain_text
from diceodds.inputs.values import one_or_many
from diceodds.questions.grid import Grid, check_cells
from diceodds.questions.question import Question
from diceodds.questions.report import Report, distinct_labels


class Range(NamedTuple):
    """The whole numbers from `first` to `last`. A goal's range may have no end."""

    name: str
    first: int
    last: int | None

    def __str__(self) -> str:
        return f"{self.first}..{'' if self.last is None else self.last}"


class RangedQuestion:
    """A question whose values may hold ranges, each of which stands for one number at a time."""

    def __init__(self, question: type[Question], given: Mapping[str, object]) -> None:
        self._question, self._given = question, given
        dotted = [name for name in given if any(map(_has_dots, one_or_many(given[name])))]
        self._ranged = {name: given[name] for name in dotted if question.options[name].takes_ranges}
        found = [one for name, value in self._ranged.items() for one in _ranges(name, value)]
        names = distinct_labels([one.name for one in found])
        self.ranges = [one._replace(name=name) for one, name in zip(found, names, strict=True)]

    def ask(self, numbers: Iterable[int]) -> Report:
        """The answer with one number for each range, in the order of `ranges`."""
        remaining = iter(numbers)
        filled = {name: _filled(value, remaining) for name, value in self._ranged.items()}
        return self._question.ask({**self._given, **filled})

    def sweep(self, figure: str | None, line: str) -> Report:
        """A table of one figure, or of the headline figures, under the command `line`."""
        if len(self.ranges) > 2:
            raise DiceError(
                f"A sweep takes one range or two, and this has {listing(self.ranges)}. Give all "
                "but two of them a single value."
            )
        axes = {}
        for one in self.ranges:
            if one.last is None:
                raise DiceError(
                    f"The range {one} has no end. Give it one, as in {one}{one.first + 9}, or say "
                    "what to search for with --goal."
                )
            check_cells(one.last - one.first + 1)
            axes[one.name] = range(one.first, one.last + 1)
        title = "Sweep: " + listing(f"{one.name} {one.first} to {one.last}" for one in self.ranges)
        return Grid(title, line, axes, self.ask).report(figure)


def _has_dots(value: object) -> bool:
    return isinstance(value, str) and (".." in value or "…" in value)


def _ranges(option: str, value: object) -> Iterator[Range]:
    """The ranges in the text, or the several texts, that an option was given."""
    for typed in filter(_has_dots, one_or_many(value)):
        text = plain_text(str(typed))
        if _has_dots(re.sub(RANGE, "0", text)):
            raise DiceError(f"{quoted(typed)} is not a range of whole numbers, such as 3..6.")
        setting = re.match(r" *(\w+) *=", text)  # the range in n=1..3 is called n
        name = setting[1].lower() if setting else option.replace("_", "-")
        for first, last in re.findall(RANGE, text):
            found = Range(name, int(first), int(last) if last else None)
            if found.last is not None and found.last < found.first:
                raise DiceError(f"The range {found} runs backwards. Try {last}..{first}.")
            yield found


def _filled(value: object, numbers: Iterator[int]) -> object:
    """The value with the next number in place of each range: "1..6x AP5+" may be "3x AP5+"."""
    if isinstance(value, list):
        return [_filled(item, numbers) if _has_dots(item) else item for item in value]
    text = plain_text(str(value))
    if re.fullmatch(RANGE, text):
        return next(numbers)
    return re.sub(RANGE, lambda _: str(next(numbers)), text)
