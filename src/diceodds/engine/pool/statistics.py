"""What can be asked of a pool. Each statistic reads the dice face by face, highest first."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from math import prod
from operator import mul
from typing import Any, NamedTuple

from diceodds.engine.dist.operations import COMPARISONS
from diceodds.engine.pool.model import Keep, Known


@dataclass(frozen=True)
class Test:
    """A comparison that a face passes or fails, such as >= 5."""

    symbol: str
    target: int

    def __call__(self, face: int) -> bool:
        return COMPARISONS[self.symbol](face, self.target)


class Reader:
    """A statistic as a running state."""

    start: Any = 0

    def read(self, state: Any, face: int, count: int) -> Any:
        """The state after `count` dice, possibly none, that show this face."""
        raise NotImplementedError

    def result(self, state: Any) -> Any:
        return state

    def of(self, faces: Iterable[int]) -> Any:
        """The statistic of dice already rolled, highest first."""
        state = self.start
        for face, count in Counter(faces).items():
            state = self.read(state, face, count)
        return self.result(state)


@dataclass(frozen=True)
class Score(Reader):
    """The total of the faces or, given a test, the successes less any failures."""

    success: Test | None = None
    failure: Test | None = None

    def __call__(self, face: int) -> int:
        if self.success is None:
            return face
        return self.success(face) - (self.failure is not None and self.failure(face))

    @property
    def targets(self) -> list[int]:
        return [test.target for test in (self.success, self.failure) if test]

    def of(self, faces: Iterable[int]) -> int:
        return sum(map(self, faces) if self.success else faces)


@dataclass(frozen=True)
class Matches(Reader):
    """The size of the largest set of equal dice."""

    def read(self, state: int, face: int, count: int) -> int:
        return max(state, count)


@dataclass(frozen=True)
class Straight(Reader):
    """The length of the longest run of faces."""

    start = (0, 0, 0)  # the best run, the current run, and the face that it has reached

    def read(self, state: tuple[int, int, int], face: int, count: int) -> tuple[int, int, int]:
        best, run, reached = state
        if not count:
            return best, 0, 0
        run = run + 1 if run and reached == face + 1 else 1
        return max(best, run), run, face

    def result(self, state: tuple[int, int, int]) -> int:
        return state[0]


@dataclass(frozen=True)
class Listing(Reader):
    """Every die: the last resort, when no smaller statistic will do."""

    start = ()

    def read(self, state: tuple[int, ...], face: int, count: int) -> tuple[int, ...]:
        return state + (face,) * count

    def result(self, state: tuple[int, ...]) -> Known:
        return Known(state)


class Digits:
    """Several scores of the same dice as one number, so that they add up together."""

    def __init__(self, scores: Sequence[Score], faces: Collection[int], dice: int) -> None:
        self._scores = scores
        self._lows = [dice * min([0, *map(score, faces)]) for score in scores]
        highs = [dice * max([0, *map(score, faces)]) for score in scores]
        self._widths = [high - low + 1 for low, high in zip(self._lows, highs, strict=True)]
        self._places = [prod(self._widths[:at]) for at in range(len(scores))]
        self._least = sum(map(mul, self._lows, self._places))

    def points(self, face: int) -> list[int]:
        """What one die adds to the number, score by score."""
        return [
            score(face) * place for score, place in zip(self._scores, self._places, strict=True)
        ]

    def read(self, number: int) -> tuple[int, ...]:
        number -= self._least
        digits = zip(self._places, self._widths, self._lows, strict=True)
        return tuple([number // place % width + low for place, width, low in digits])


class Stat(NamedTuple):
    """A statistic of a pool, or of the dice that some keeps leave of it."""

    reader: Reader
    keeps: tuple[Keep, ...] = ()
