"""The cells into which a step's tests divide the states. In one cell, all states move alike.

A counter is an argument that goes up or down, such as hit points, and a point has a value for each
counter. A step that asks only `a <= 0` and `min(a, 3)` treats every a from 3 up in the same way.
"""

from bisect import bisect_right, insort
from collections.abc import Sequence
from math import gcd, inf
from operator import mul
from typing import Any, NamedTuple

Point = tuple[int, ...]
Slope = tuple[int, ...]  # a factor for each counter
Cell = tuple[tuple[Any, Any], ...]  # for each form, the least value inside and the least one above


def dot(slope: Slope, point: Sequence[int]) -> int:
    return sum(map(mul, slope, point))


class Linear(NamedTuple):
    """A number that varies with the counters: its value at the point being traced, and how."""

    value: int
    slope: Slope


NUMBERS = frozenset([int, bool, Linear])  # the kinds of value that arithmetic is traced through


def plus(total: Linear | int, factor: int, term: Linear | int) -> Linear | int:
    """`total + factor * term`."""
    if isinstance(term, int):
        if isinstance(total, int):
            return total + factor * term
        if not term:
            return total
        return Linear(total.value + factor * term, total.slope)
    if isinstance(total, int):
        slope = term.slope if factor == 1 else tuple([factor * k for k in term.slope])
        return Linear(total + factor * term.value, slope) if factor else total
    value = total.value + factor * term.value
    slope = tuple([j + factor * k for j, k in zip(total.slope, term.slope, strict=True)])
    return Linear(value, slope) if any(slope) else value


class Cells:
    """The tests that traced steps have made, as thresholds on linear forms of the counters.

    The first forms are the counters themselves. A test such as `a > b` adds the form a - b.
    """

    def __init__(self, counters: int) -> None:
        self.point: Point = (0,) * counters  # at which a step is being traced
        self.forms = [tuple([int(i == j) for j in range(counters)]) for i in range(counters)]
        self.thresholds: list[list[Any]] = [[-inf, inf] for _ in self.forms]
        self.bounds: list[list[Any]] = []  # on each form, within which the step goes the same way

    def start_trace(self, point: Point) -> None:
        self.point, self.bounds = point, [[-inf, inf] for _ in self.forms]

    def values(self, point: Point) -> Point:
        """The value of each form."""
        if len(self.forms) == len(point):
            return point
        return (*point, *[dot(form, point) for form in self.forms[len(point) :]])

    def around(self, point: Point) -> Cell:
        places = map(bisect_right, self.thresholds, self.values(point))
        pairs = zip(self.thresholds, places, strict=True)
        return tuple([(known[at - 1], known[at]) for known, at in pairs])

    def at_least(self, number: Linear | int, least: int) -> bool:
        """Whether a number is at least this much. The bounds narrow until that always holds."""
        if isinstance(number, int):
            return number >= least
        if any(form := self._unread(number.slope)):
            self._divide(form, least - number.value)
        return number.value >= least

    def _divide(self, form: Slope, gap: int) -> None:
        """Note a threshold that is `gap` above the form's present value."""
        if form not in self.forms:
            form, gap = _in_lowest_terms(form, gap)
        if form not in self.forms:
            self.forms.append(form)
            self.thresholds.append([-inf, inf])
            self.bounds.append([-inf, inf])
        index = self.forms.index(form)
        point, known, bounds = self.point, self.thresholds[index], self.bounds[index]
        threshold = gap + (point[index] if index < len(point) else dot(form, point))
        if threshold not in known:
            insort(known, threshold)
        if gap > 0:
            bounds[1] = min(bounds[1], threshold)
        else:
            bounds[0] = max(bounds[0], threshold)

    def read(self, value: Any) -> Any:
        """A value that is needed exactly. The bounds narrow until it is always the same."""
        if type(value) is not Linear:
            return value
        if any(form := self._unread(value.slope)):
            self._divide(form, 0)
            self._divide(form, 1)
        return value.value

    def _unread(self, form: Slope) -> Slope:
        """A form without the counters that have been read exactly, and so cannot vary."""
        if form in self.forms[: len(form)]:
            return form
        sides = zip(form, self.bounds, strict=False)
        return tuple([0 if above == low + 1 else k for k, (low, above) in sides])


def _in_lowest_terms(form: Slope, threshold: int) -> tuple[Slope, int]:
    """The same dividing line, for a form whose first factor is positive."""
    common = gcd(*form)
    if next(filter(None, form)) < 0:
        form, threshold = tuple([-k for k in form]), 1 - threshold
    return tuple([k // common for k in form]), -(-threshold // common)
