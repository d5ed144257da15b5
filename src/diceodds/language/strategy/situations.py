"""What a player knows at a choice, in words: "x is 1 to 4", or "hand is {6,6,2} or {6,6,1}"."""

from collections.abc import Collection, Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from flint import fmpz

from diceodds import engine
from diceodds.engine import Record, Rolled, Tail
from diceodds.errors import listing
from diceodds.language.strategy.play import Situation

_FEW_VALUES = 4  # in a brief list


class _Onward(NamedTuple):
    """The values of a tail: this one, and all above it or all below it."""

    start: int
    upward: bool


def known_in(situation: Situation) -> list[tuple[str, Any]]:
    """Each name that the choice uses, as its text has it, with its value."""
    decision = situation.node.decision
    known = [(decision.names.get(one, one.name), x) for one, x in situation.env.items()]
    known = [(" ".join(name.split()), _seen(x)) for name, x in [*known, *decision.constants]]
    return sorted(known, key=lambda pair: pair[0])


def _seen(value: Any) -> Any:
    if not isinstance(value, Tail):
        return value
    low, high = value.roll().span()
    return _Onward(high or 0, upward=False) if low is None else _Onward(low, upward=True)


class Wording:
    """Writes values as the program would. `fields` are the names of a record's places."""

    def __init__(self, fields: Sequence[str]) -> None:
        self._fields = fields

    def value(self, value: Any) -> str:
        match value:
            case bool():
                return "yes" if value else "no"
            case int():
                return str(fmpz(value))  # Python refuses to print very long ints
            case Rolled(faces):
                return f"{{{','.join(map(self.value, faces))}}}"
            case Record():
                fields = zip(self._fields, value, strict=True)
                return f"({', '.join(f'{name}: {self.value(x)}' for name, x in fields if x != 0)})"
        return f'"{value}"'

    def in_order(self, values: Collection[Any]) -> list[Any]:
        numbers = [value for value in values if isinstance(value, int | _Onward)]
        others = [value for value in values if not isinstance(value, int | _Onward)]
        return sorted(numbers, key=_start) + engine.in_order(others)

    def any_of(self, values: Collection[Any], places: Mapping[Any, int], *, briefly: bool) -> str:
        """Some of the values that can arise, each of which has a place in order."""
        ordered = sorted(values, key=places.__getitem__)
        numbers = [value for value in ordered if type(value) in (int, _Onward)]
        others = [self.value(value) for value in ordered if type(value) not in (int, _Onward)]
        if briefly and len(others) > _FEW_VALUES:
            others[_FEW_VALUES - 1 :] = [f"{len(others) + 1 - _FEW_VALUES} others"]
        runs = groupby(enumerate(numbers), key=lambda pair: places[pair[1]] - pair[0])
        words = [text for _, run in runs for text in self._run([value for _, value in run])]
        return listing(words + others, "or")

    def _run(self, numbers: Sequence[int | _Onward]) -> list[str]:
        """Numbers with none between them that can arise."""
        tails = {one.upward for one in numbers if isinstance(one, _Onward)}
        first, last = (self.value(_start(numbers[at])) for at in (0, -1))
        if tails == {True, False}:
            return ["anything"]
        if tails:
            return [f"{first} or more" if True in tails else f"{last} or less"]
        return [f"{first} to {last}"] if len(numbers) > 2 else list(map(self.value, numbers))


def _start(number: int | _Onward) -> int:
    return number.start if isinstance(number, _Onward) else number
