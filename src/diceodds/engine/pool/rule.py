"""Several statistics as the one rule that the fold runs, with small numbers for its states."""

from collections.abc import Callable, Sequence
from typing import Any

from diceodds.engine.dist.outcome import Packing
from diceodds.engine.pool.memo import Memo, Numbering
from diceodds.engine.pool.model import Face
from diceodds.engine.pool.readers import Reader

State = int  # the number of each reader's own state, `_BITS` bits apart
Transition = dict[State, Any]  # to the next state; with its points, in a rule that `pairs_points`
_BITS = 32
_MASK = (1 << _BITS) - 1


class PointsOutOfRange(Exception):
    """The points do not suit a row of slots, so they must be part of the state instead."""


class JointRule:
    """Runs all the readers at once. The table does the part of their work that needs no state.

    One reader, `scoring`, gives points, for which the table has a slot for each total, up to about
    `most_points`. The `sums` are packed into one number that the table adds up. The `others` make
    up the rule's state, and `scoring` is among them if its points depend on its state.
    """

    def __init__(self, readers: Sequence[Reader], faces: Sequence[Face], most_points: int) -> None:
        for reader in readers:
            reader.prepare(faces)
        widest = max(readers, key=lambda reader: reader.spread)
        self.scoring = widest if widest.spread and most_points else None
        self.highest = widest is self.scoring and widest.highest
        self._stateless = None if widest.split else self.scoring
        self.pairs_points = self.highest or self.scoring is not self._stateless
        rest = [reader for reader in readers if reader is not self._stateless]
        self.sums = [reader for reader in rest if reader.bounds]
        self.others = [reader for reader in rest if not reader.bounds]
        self.packing = Packing([reader.bounds for reader in self.sums if reader.bounds])
        self.cost = max([reader.cost for reader in readers])
        self._most_points = most_points
        self._states = [Numbering(self._split(one, one.start)[0]) for one in self.others]
        self._seen = {reader: [reader.sees(face) for face in faces] for reader in readers}
        self._last_turns = {
            reader: max([turn for turn, seen in enumerate(own) if seen], default=-1)
            for reader, own in self._seen.items()
        }
        # The views that it reads: first for the state, and then for what the table adds up.
        self._added = [*filter(None, [self._stateless]), *self.sums]
        self.views = [view for one in [*self.others, *self._added] for view, _ in one.steps]
        self._first_added = sum([len(reader.steps) for reader in self.others])
        # For each of the others, the states that stay as they are.
        self._final: list[Transition] = [{} for _ in self.others]
        self._turn = -1

    def _split(self, reader: Reader, state: Any) -> tuple[Any, int]:
        return reader.split(state) if reader is self.scoring and reader.split else (state, 0)

    def turn_to(self, face: Face) -> bool:
        """Go on to the next face, and say whether any reader can tell it from the last."""
        turn = self._turn = self._turn + 1
        told = {one for one, seen in self._seen.items() if not turn or seen[turn] != seen[turn - 1]}
        self._face = face
        if not turn or not told.isdisjoint(self.others):
            self._own_transitions = Memo(self._own_transition)
            self._transitions = Memo(self._transition)
        return bool(told)

    def effect(self, shown: tuple[Any, ...]) -> tuple[int, int, Transition]:
        """When its views show these dice: the packed sums' gain, the points, and the new states."""
        at, gains = self._first_added, []
        for reader in self._added:
            gain = reader.start
            for _, step in reader.steps:
                if shown[at]:
                    gain = step(gain, self._face, *shown[at])
                at += 1
            gains.append(gain or 0)
        points = gains.pop(0) if self._stateless else 0
        if abs(points) > self._most_points or (points < 0 and self.highest):
            raise PointsOutOfRange
        return (
            self.packing.pack(gains) if gains else 0,
            points,
            self._transitions[shown[: self._first_added]],
        )

    def _transition(self, seen: tuple[Any, ...]) -> Transition:
        moved = []
        for at, reader in enumerate(self.others):
            own, seen = seen[: len(reader.steps)], seen[len(reader.steps) :]
            moved.append((_BITS * at, self._own_transitions[at, own]))
        if len(moved) == 1:
            return moved[0][1]

        def after(state: State) -> State:
            new = 0
            for shift, transition in moved:
                new += transition[state >> shift & _MASK] << shift
            return new

        def after_with_points(state: State) -> tuple[State, int]:
            pairs = [(shift, *transition[state >> shift & _MASK]) for shift, transition in moved]
            return sum([new << shift for shift, new, _ in pairs]), sum([x for _, _, x in pairs])

        return Memo(after_with_points if self.pairs_points else after)

    def _own_transition(self, key: tuple[int, tuple[Any, ...]]) -> Transition:
        at, shown = key
        reader, states, final, face = self.others[at], self._states[at], self._final[at], self._face
        steps = [(step, (face, *x)) for (_, step), x in zip(reader.steps, shown, strict=True) if x]
        split, listed = reader.split if reader is self.scoring else None, states.listed
        is_final, pairs_points = reader.is_final if reader.can_be_final else None, self.pairs_points

        def after(number: int) -> Any:
            state, points = listed[number], 0
            for step, arguments in steps:
                state = step(state, *arguments)
            if split:
                state, points = split(state)
                if not 0 <= points <= self._most_points:
                    raise PointsOutOfRange
            number = states[state]
            new = (number, points) if pairs_points else number
            if is_final and is_final(state):
                final[number] = new
            return new

        transition = Memo(after)
        transition.update(final)
        return transition

    def settled(self, spent: Sequence[bool]) -> Callable[[State], bool] | None:
        """A test for the states that no lower face can change, or None if there are none."""
        still_open = [
            reader
            for reader, last in self._last_turns.items()
            if last > self._turn and not all(spent[view.index] for view, _ in reader.steps)
        ]
        if not all(reader.can_be_final for reader in still_open):
            return None
        places = [self.others.index(reader) for reader in still_open]
        if not places:
            return lambda _: True
        if len(self.others) == 1:
            return self._final[0].__contains__
        finals = [(_BITS * at, self._final[at]) for at in places]
        return lambda state: all(state >> shift & _MASK in final for shift, final in finals)

    def results(self, state: State) -> tuple[Any, ...]:
        """The result of each of the `others`. For one that scores, it is its state as it stands."""
        results = []
        for reader, states in zip(self.others, self._states, strict=False):
            own, state = states.listed[state & _MASK], state >> _BITS
            results.append(own if reader is self.scoring else reader.result(own))
        return tuple(results)
