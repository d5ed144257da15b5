"""What an outcome can be, and what each kind of outcome can do.

A number is an `int`: it has an order and a sum. A yes-or-no is a `bool`, which is the number 1 or
0 in all but how it is shown. A label is a `str`, and can only be tested for equality. A record is
a tuple; a record of numbers can be packed into one number, and so added.
"""

import operator
from collections.abc import Callable, Collection, Hashable, Iterable
from dataclasses import dataclass
from itertools import accumulate
from math import ceil, floor
from typing import Any, SupportsFloat, TypeVar

from diceodds.errors import NoAnswer, quoted

T = TypeVar("T", bound=Hashable)

COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
EQUALITIES = ("==", "!=")  # the comparisons that need no order
SWAPPED = {"==": "==", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}


def number(outcome: object) -> int:
    """The outcome, for a use that needs an order or a sum. A label or a record is refused."""
    if isinstance(outcome, int):
        return outcome
    if isinstance(outcome, str):
        raise NoAnswer(
            f"This can be the label {quoted(outcome)}, and labels allow only == and !=. They "
            'cannot be added up or ranked. Compare one, as in d{"hit", "miss"} == "hit".'
        )
    raise NoAnswer(f"This needs whole numbers, but the roll can be {quoted(outcome)}.")


def numeric(outcomes: Iterable[object]) -> bool:
    kinds = set(map(type, outcomes))
    return kinds <= {int, bool} or all(issubclass(kind, int) for kind in kinds)


def require_numbers(outcomes: Collection[Hashable]) -> None:
    if not numeric(outcomes):
        for outcome in in_order(outcomes):
            number(outcome)


def in_order(outcomes: Collection[T]) -> list[T]:
    """Outcomes as they are listed: numbers from the lowest up, and then labels by alphabet."""
    try:
        return sorted(list[Any](outcomes))
    except TypeError:  # more than one kind
        return sorted(outcomes, key=_kind_and_value)


def _kind_and_value(outcome: object) -> tuple[int, object]:
    if isinstance(outcome, SupportsFloat):  # any number, such as a distance that is a square root
        return 0, outcome
    return (1, outcome) if isinstance(outcome, str) else (2, repr(outcome))


def as_number(outcome: T) -> T | int:
    """Yes and no as 1 and 0, and any other outcome as it is."""
    return int(outcome) if isinstance(outcome, bool) else outcome


def whole_numbers_around(threshold: Any) -> tuple[int, int]:
    """The floor and the ceiling of any kind of number that a roll of numbers is compared with."""
    try:
        return floor(threshold), ceil(threshold)
    except (TypeError, ValueError, OverflowError):
        raise incomparable(threshold) from None


def whole_number(outcome: Any) -> int | None:
    """The whole number that an outcome equals, if there is one."""
    try:
        return floor(outcome) if outcome == floor(outcome) else None
    except (TypeError, ValueError, OverflowError):
        return None


def incomparable(threshold: object) -> NoAnswer:
    return NoAnswer(f"A roll of numbers cannot be compared with {threshold!r}. Give a number.")


@dataclass(frozen=True)
class Test:
    """A comparison that an outcome passes or fails, such as >= 5."""

    symbol: str
    target: int

    def __call__(self, outcome: object) -> bool:
        if not isinstance(outcome, int) and self.symbol not in EQUALITIES:
            number(outcome)
        return COMPARISONS[self.symbol](outcome, self.target)


class Packing:
    """Records of numbers as single mixed-radix integers, so that adding one adds the other.

    `ranges` has the least and the greatest value of each field, in any sum that is unpacked.
    """

    def __init__(self, ranges: Iterable[tuple[int, int]]) -> None:
        ranges = list(ranges)
        self._lows = [low for low, _ in ranges]
        self._widths = [high - low + 1 for low, high in ranges]
        # What 1 in each field adds to the packed number, and how many packed numbers there are.
        *self.places, self.size = accumulate(self._widths, operator.mul, initial=1)
        self.least = self.pack(self._lows)

    def pack(self, record: Iterable[int]) -> int:
        return sum(map(operator.mul, record, self.places))

    def unpack(self, packed: int) -> tuple[int, ...]:
        packed -= self.least
        digits = zip(self.places, self._widths, self._lows, strict=True)
        return tuple([packed // place % width + low for place, width, low in digits])
