"""Every limit, and the one meter that holds all work to them.

Work is counted in steps, not seconds, so that a question is answered or refused alike on every
machine. A step is about one multiply-and-add of small numbers in a Python loop.
"""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from diceodds.errors import DiceError, TooLarge, quoted

T = TypeVar("T")

# These grow with the budget.
STEPS = 60_000_000
OPEN_ENDED_STEPS = 3_000_000  # for work whose size cannot be known ahead, such as recursion
MEMORY = 1_000_000_000  # bytes for one operation, FLINT's scratch space included
CELLS = 10_000  # in a sweep
GOAL_TRIES = 1_000
FILE_BYTES = 2_000_000
PROGRAM_CHARACTERS = 20_000
OUTCOME_BITS = 33_000  # about 10,000 digits, in a product

# These are fixed.
NESTING = 100
NUMBER_DIGITS = 100  # in a number that is typed as input
SHOWN_DIGITS = 1_000


class Meter:
    """The work that one question has done, and how much it may do."""

    __slots__ = ("advice", "ceiling", "spent")

    def __init__(self) -> None:
        self.spent, self.advice = 0, ""
        self.ceiling = STEPS * _factor.get()


_factor: ContextVar[int] = ContextVar("factor", default=1)
_meter: ContextVar[Meter | None] = ContextVar("meter", default=None)
# Told the steps of each piece of work before it starts, so that a terminal can show progress.
watcher: ContextVar[Callable[[int], None] | None] = ContextVar("watcher", default=None)
# Told how many cells of a sweep are done, and of how many.
tracker: ContextVar[Callable[[int, int], None] | None] = ContextVar("tracker", default=None)


@contextmanager
def budget(factor: int) -> Iterator[None]:
    """Allow `factor` times the usual work and memory inside the block."""
    if not isinstance(factor, int) or factor < 1:
        raise DiceError(f"The budget is a whole number from 1 up, not {quoted(factor)}.")
    token = _factor.set(factor)
    try:
        yield
    finally:
        _factor.reset(token)


def scaled(limit: int) -> int:
    """A limit under the budget in force."""
    return limit * _factor.get()


@contextmanager
def metered() -> Iterator[Meter]:
    """Count the work inside the block as one question's, unless a question is already counting."""
    meter = _meter.get() or Meter()
    token = _meter.set(meter)
    try:
        yield meter
    finally:
        _meter.reset(token)


@contextmanager
def open_ended(advice: str) -> Iterator[None]:
    """Hold the block to the smaller allowance, since it can be stopped only by running out."""
    with metered() as meter:
        before, meter.advice = (meter.ceiling, meter.advice), advice
        meter.ceiling = min(meter.ceiling, meter.spent + scaled(OPEN_ENDED_STEPS))
        try:
            yield
        finally:
            meter.ceiling, meter.advice = before


def too_large(advice: str) -> TooLarge:
    """The refusal, with what to reduce."""
    return TooLarge(
        f"That is too large to work out exactly within the limits. {advice}, or allow more "
        f"time and memory with --budget {scaled(10)}."
    )


def foresee(steps: int, advice: str, memory: int = 0) -> None:
    """Refuse now if work of this size, which its parts will pay for later, cannot fit."""
    meter = _meter.get() or Meter()
    if meter.spent + steps > meter.ceiling or (memory > MEMORY and memory > scaled(MEMORY)):
        raise too_large(meter.advice or advice)


def spend(steps: int, advice: str, memory: int = 0) -> None:
    """Pay for work before doing it. FLINT aborts when memory runs out, so after is too late."""
    # Any operation has its overhead. And many results, each allowed, must not fill the memory.
    steps += 12 + memory // 200
    meter = _meter.get() or Meter()
    if meter.spent + steps > meter.ceiling or memory > MEMORY:
        foresee(steps, advice, memory)
    meter.spent += steps
    if watch := watcher.get():
        watch(steps)


def spend_arithmetic(count: int, bits: int, advice: str, *, by: int = 0, kept: int = 0) -> None:
    """Pay for `count` sums or products of `bits` by `by` bits, of which `kept` are stored."""
    spend(count + count * bits * (30 + by) // 180_000, advice, kept * (100 + bits // 7))


def spend_polynomial(terms: int, bits: int, advice: str) -> None:
    """Pay for a FLINT product with this many terms. Its scratch space is several times its size."""
    size = terms * (bits + 64)
    spend(10 + size // 60, advice, size)


def paced(items: Collection[T], advice: str) -> Iterator[T]:
    """The items of a loop, refused early if the passes so far show that the rest cannot fit."""
    spend(5 * len(items), advice)
    meter = _meter.get()
    if meter is None or len(items) < 16:
        yield from items
        return
    start = meter.spent
    for done, item in enumerate(items):
        if done == 1:  # the first pass fills caches, so only a very long one says much
            if meter.spent - start > STEPS // 20:
                foresee((meter.spent - start) * len(items) // 10, advice)
            start = meter.spent
        elif done >= 4 and meter.spent - start > STEPS // 100:
            foresee((meter.spent - start) * (len(items) - done) // (done - 1), advice)
        yield item
