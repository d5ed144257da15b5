"""Several statistics as the one rule that the fold runs, with small numbers for its states."""

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import Any, TypeVar

from diceodds.engine.pool.model import Face
from diceodds.engine.pool.readers import Reader, Step

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")

State = int  # the number of each reader's own state, `_BITS` bits apart
_BITS = 32
_MASK = (1 << _BITS) - 1


class Memo(dict[K, V]):
    """A function's results, each worked out when it is first looked up."""

    __slots__ = ("_work",)

    def __init__(self, work: Callable[[K], V]) -> None:
        self._work = work

    def __missing__(self, key: K) -> V:
        value = self[key] = self._work(key)
        return value


class Numbering(dict[K, int]):
    """Gives each new key the next number. `listed` leads back from the numbers to the keys."""

    __slots__ = ("listed",)

    def __init__(self, first: K) -> None:
        self.listed, self[first] = [first], 0

    def __missing__(self, key: K) -> int:
        number = self[key] = len(self)
        self.listed.append(key)
        return number


Transition = Memo[State, State] | None  # None leaves every state as it is


class JointRule:
    """Runs all the readers at once.

    What a sum gains at a face depends on no state, so the table adds up the `sums` for the rule.
    The widest comes first, and is called the points. The `others` make up the rule's state.
    """

    def __init__(self, readers: Sequence[Reader], faces: Sequence[Face]) -> None:
        for reader in readers:
            reader.prepare(faces)
        self.sums = sorted([one for one in readers if one.spread], key=lambda one: -one.spread)
        self.others = [reader for reader in readers if not reader.spread]
        self.cost = max([reader.cost for reader in readers])
        self._states = [Numbering(reader.start) for reader in self.others]
        self._last_turns = {
            reader: max([turn for turn, face in enumerate(faces) if reader.sees(face)], default=0)
            for reader in readers
        }
        self._turn = -1

    def turn_to(self, face: Face) -> None:
        self._face, self._turn = face, self._turn + 1
        self._own_transitions = Memo(self._own_transition)
        self._transitions = Memo(self._transition)

    def gains(self, shown: Sequence[Any]) -> list[int]:
        """What each sum gains when the views show these dice."""
        gains = []
        for reader in self.sums:
            gain = 0
            for view, step in reader.steps:
                if counts := shown[view.index]:
                    gain = step(gain, self._face, counts)
            gains.append(gain)
        return gains

    def transition(self, shown: Sequence[Any]) -> Transition:
        """What becomes of each state when the views show these dice."""
        if not self.others:
            return None
        seen = [tuple([shown[view.index] for view, _ in reader.steps]) for reader in self.others]
        return self._transitions[tuple(seen)]

    def _transition(self, seen: tuple[tuple[Any, ...], ...]) -> Transition:
        moved = [(_BITS * at, self._own_transitions[at, x]) for at, x in enumerate(seen) if any(x)]
        if len(seen) == 1 or not moved:
            return moved[0][1] if moved else None

        def after(state: State) -> State:
            for shift, transition in moved:
                own = state >> shift & _MASK
                state += transition[own] - own << shift
            return state

        return Memo(after)

    def _own_transition(self, key: tuple[int, tuple[Any, ...]]) -> Memo[int, int]:
        at, seen = key
        pairs = zip(self.others[at].steps, seen, strict=True)
        steps = [(step, counts) for (_, step), counts in pairs if counts]
        return Memo(partial(_stepped, self._states[at], steps, self._face))

    def settled(self, spent: Sequence[bool]) -> Callable[[State], bool] | None:
        """A test for the states that no lower face can change, or None if there are none."""
        still_open = [
            reader
            for reader, last in self._last_turns.items()
            if last > self._turn and not all(spent[view.index] for view, _ in reader.steps)
        ]
        if not still_open:
            return lambda _: True
        if not all(reader.can_be_final for reader in still_open):
            return None

        def is_final(state: State) -> bool:
            own = self._own_states(state)
            return all(reader.is_final(own[reader]) for reader in still_open)

        return Memo(is_final).__getitem__

    def _own_states(self, state: State) -> dict[Reader, Any]:
        pairs = enumerate(zip(self.others, self._states, strict=True))
        return {reader: own.listed[state >> _BITS * at & _MASK] for at, (reader, own) in pairs}

    def results(self, state: State) -> tuple[Any, ...]:
        """The result of each of the `others`."""
        return tuple([reader.result(own) for reader, own in self._own_states(state).items()])


def _stepped(states: Numbering[Any], steps: list[tuple[Step, Any]], face: Face, number: int) -> int:
    state = states.listed[number]
    for step, counts in steps:
        state = step(state, face, counts)
    return states[state]
