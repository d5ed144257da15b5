"""Ranges such as 3..6 among a question's values, each of which stands for one number at a time."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from diceodds.errors import DiceError, quoted
from diceodds.inputs.text import RANGE, plain_text
from diceodds.questions.option import AnyOption
from diceodds.questions.question import Question
from diceodds.questions.report import Report, distinct_labels


class Range(NamedTuple):
    """The whole numbers from `first` to `last`. A goal's range may have no end."""

    name: str
    first: int
    last: int | None

    def __str__(self) -> str:
        return f"{self.first}..{'' if self.last is None else self.last}"


class Template(NamedTuple):
    """A value with a gap for each of its ranges: "1..6x AP5+" has the pieces "" and "x AP5+"."""

    pieces: Sequence[str]

    def fill(self, numbers: Iterator[int]) -> int | str:
        first, *rest = self.pieces
        if (first, rest) == ("", [""]):
            return next(numbers)
        return first + "".join(f"{next(numbers)}{piece}" for piece in rest)


def _has_dots(text: str) -> bool:
    return ".." in text or "…" in text


class RangedQuestion:
    """A question whose values may hold ranges. They are found once, and then asked by number."""

    def __init__(self, question: type[Question], given: Mapping[str, object]) -> None:
        self._question = question
        self._found: list[Range] = []
        self._given = {name: self._read(question.options[name], given[name]) for name in given}
        names = distinct_labels([found.name for found in self._found])
        self.ranges = [one._replace(name=n) for one, n in zip(self._found, names, strict=True)]

    def _read(self, option: AnyOption, value: object) -> object:
        """The value, with a Template in place of any text that holds a range."""
        if isinstance(value, list):
            return [self._read(option, item) for item in value]
        if not isinstance(value, str) or not option.takes_ranges or not _has_dots(value):
            return value
        text = plain_text(value)
        pieces = re.split(RANGE, text)[::3]  # without the two ends of each range
        if any(map(_has_dots, pieces)):
            raise DiceError(f"{quoted(value)} is not a range of whole numbers, such as 3..6.")
        setting = re.match(r" *(\w+) *=", text)  # the range in n=1..3 is called n
        name = setting[1].lower() if setting else option.name.replace("_", "-")
        for first, last in re.findall(RANGE, text):
            found = Range(name, int(first), int(last) if last else None)
            if found.last is not None and found.last < found.first:
                raise DiceError(f"The range {found} runs backwards. Try {last}..{first}.")
            self._found.append(found)
        return Template(pieces)

    def ask(self, numbers: Iterable[int]) -> Report:
        """The answer with one number for each range, in the order of `ranges`."""
        remaining = iter(numbers)

        def filled(value: object) -> object:
            if isinstance(value, list):
                return [filled(item) for item in value]
            return value.fill(remaining) if isinstance(value, Template) else value

        return self._question.ask({name: filled(value) for name, value in self._given.items()})
