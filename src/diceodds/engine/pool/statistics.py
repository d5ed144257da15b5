"""What can be asked of a pool. Each measure reads the dice face by face, highest first."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

from diceodds.engine.dist.outcome import Test, number
from diceodds.engine.pool.model import Face, Keep, Rolled


class Measure:
    """A function of some dice, worked out through a running state of its own choice."""

    start: ClassVar[Any] = 0

    def read(self, state: Any, face: Face, count: int) -> Any:
        """The state after `count` dice, possibly none, that show this face."""
        raise NotImplementedError

    def result(self, state: Any) -> Any:
        return state

    def of(self, faces: Iterable[Face]) -> Any:
        """Its value for dice already rolled, highest first."""
        state = self.start
        for face, count in Counter(faces).items():
            state = self.read(state, face, count)
        return self.result(state)


@dataclass(frozen=True)
class Score(Measure):
    """A sum over the dice: of their faces or, given a test, of successes less any failures."""

    success: Test | None = None
    failure: Test | None = None

    def __call__(self, face: Face) -> int:
        """What one die scores."""
        if self.success is None:
            return number(face)
        return self.success(face) - (self.failure is not None and self.failure(face))

    @property
    def tests(self) -> list[Test]:
        return [test for test in (self.success, self.failure) if test]

    def of(self, faces: Iterable[Face]) -> int:
        return sum(map(self if self.success else number, faces))


TOTAL: Score = Score()


@dataclass(frozen=True)
class Matches(Measure):
    """The size of the largest set of equal dice."""

    def read(self, state: int, face: Face, count: int) -> int:
        return max(state, count)


@dataclass(frozen=True)
class Straight(Measure):
    """The length of the longest run of faces."""

    start = (0, 0, 0)  # the best run, the current run, and the face that it has reached

    def read(self, state: tuple[int, int, int], face: Face, count: int) -> tuple[int, int, int]:
        best, run, reached = state
        if not count:
            return best, 0, 0
        run = run + 1 if reached == number(face) + 1 else 1
        return max(best, run), run, face

    def result(self, state: tuple[int, int, int]) -> int:
        return state[0]


@dataclass(frozen=True)
class SortedRoll(Measure):
    """Every die: the last resort, when no smaller statistic will do."""

    start = ()

    def read(self, state: tuple[Face, ...], face: Face, count: int) -> tuple[Face, ...]:
        return state + (face,) * count

    def result(self, state: tuple[Face, ...]) -> Rolled:
        return Rolled(state)


class Statistic(NamedTuple):
    """A measure of a pool, or of the dice that some keeps leave of it."""

    measure: Measure
    keeps: tuple[Keep, ...] = ()
