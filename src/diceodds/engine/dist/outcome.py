"""What an outcome can be, and what each kind of outcome can do."""

from collections.abc import Iterable
from itertools import accumulate
from operator import mul


class Packing:
    """Vectors of whole numbers as single mixed-radix integers, so that adding one adds the other.

    `ranges` has the least and the greatest value of each component, in any sum that is unpacked.
    """

    def __init__(self, ranges: Iterable[tuple[int, int]]) -> None:
        ranges = list(ranges)
        self._lows = [low for low, _ in ranges]
        self._widths = [high - low + 1 for low, high in ranges]
        # What 1 in each component adds to the packed number.
        self.places = list(accumulate(self._widths, mul, initial=1))[:-1]
        self._least = self.pack(self._lows)

    def pack(self, vector: Iterable[int]) -> int:
        return sum(map(mul, vector, self.places))

    def unpack(self, number: int) -> tuple[int, ...]:
        number -= self._least
        digits = zip(self.places, self._widths, self._lows, strict=True)
        return tuple([number // place % width + low for place, width, low in digits])
