"""Each kind of statistic as the fold runs it: a state, and the steps that change it."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

from diceodds.engine.dist.outcome import Record, field, numeric, require_numbers
from diceodds.engine.pool.dealer import SMALLER_POOL
from diceodds.engine.pool.model import Face
from diceodds.engine.pool.statistics import (
    Combination,
    DependentCount,
    LinearSum,
    Matches,
    Measured,
    Rule,
    Score,
    Statistic,
    Straight,
    Term,
)
from diceodds.engine.pool.views import View, Views
from diceodds.limits import charge

Step = Callable[..., Any]  # from a state, a face and the counts that a view shows, a new state
_UNKNOWN_SPREAD = 10**6


class Reader:
    """A statistic at work. Each step is called when its view has something to show."""

    start: Any = 0
    steps: list[tuple[View, Step]]
    cost = 3  # of one step
    can_be_final = False
    adds_counts = False  # whether two faces that it sees alike might as well be one
    # If its state is a sum to which each step adds, whatever it was: its least and greatest.
    bounds: tuple[int, int] | None = None
    # If it scores points: about how many totals they have, and whether only the highest counts.
    spread, highest = 0, False
    # If they are only a part of its state: what takes them out, and what puts them back.
    split: Callable[[Any], tuple[Any, int]] | None = None
    join: Callable[[Any, int], Any]

    def prepare(self, faces: Sequence[Face]) -> None:
        """Learn the faces, in the order in which they will come."""

    def sees(self, face: Face) -> object:
        """All that it can tell of a face, or None if it takes no notice of it."""
        return (face,)

    def is_final(self, state: Any) -> bool:
        """Whether no later face can change the result. Asked only if `can_be_final`."""
        raise NotImplementedError

    def result(self, state: Any) -> Any:
        return state


def reader_for(statistic: Statistic, views: Views) -> Reader:
    match statistic:
        case LinearSum(terms):
            return SumReader([(k, m, list(map(views.of, pools))) for k, (m, pools) in terms], views)
        case Combination():
            return _CombinationReader(statistic, views)
        case DependentCount():
            return _DependentCountReader(statistic, views)
        case Measured(Score()):
            return reader_for(LinearSum(((1, statistic),)), views)
        case Measured(Straight(), [pool]):
            return _StraightReader(views.of(pool), views)
        case Measured(Rule() as rule, pools):
            return _RuleReader(rule, list(map(views.of, pools)), views)
    return _MeasureReader(statistic, views)


def _scores(score: Any, view: View, factor: int = 1) -> dict[Face, Any]:
    """What a die of each face adds, leaving out those that add nothing."""
    return {face: factor * worth for face in view.faces if (worth := score(face))}


def _seen_in(scores: Sequence[dict[Face, Any]], face: Face) -> object:
    worth = tuple([one.get(face, 0) for one in scores])
    return worth if any(worth) else None


class SumReader(Reader):
    """A sum of terms, each a factor times a Score, or a Rule that only adds up, of some views."""

    def __init__(self, terms: Sequence[tuple[int, Any, list[View]]], views: Views) -> None:
        self.steps = []
        self._scores: list[dict[Face, Any]] = []
        self._rules = [measure for _, measure, _ in terms if isinstance(measure, Rule)]
        for factor, measure, pools in terms:
            if isinstance(measure, Score):
                self._scores.append(scores := _scores(measure, pools[0], factor))
                self.steps.append((pools[0], partial(_add_scores, scores)))
            else:
                self.steps.append((views.gathered(pools), partial(_add_term, factor, measure)))
        self.adds_counts = not self._rules
        if self._rules:
            self.spread, self.cost = _UNKNOWN_SPREAD, sum(rule.steps for rule in self._rules)
        elif all(numeric(scores.values()) for scores in self._scores):  # and not records
            worths = [
                (view.most, [0, *x.values()])
                for (view, _), x in zip(self.steps, self._scores, strict=True)
            ]
            low, high = (sum([dice * end(worth) for dice, worth in worths]) for end in (min, max))
            self.bounds, self.spread = (low, high), high - low

    def sees(self, face: Face) -> object:
        seen = _seen_in(self._scores, face)
        return (seen, [_seen_by(rule, face) for rule in self._rules]) if self._rules else seen


def _add_scores(scores: dict[Face, Any], total: Any, face: Face, count: int) -> Any:
    return total + count * scores.get(face, 0)


def _add_term(factor: int, rule: Any, total: int, face: Face, *counts: int) -> Any:
    return total + factor * rule.step(0, face, *counts)


def _seen_by(rule: Rule, face: Face) -> object:
    return (face,) if rule.reads_face else True


class _MeasureReader(Reader):
    def __init__(self, statistic: Measured, views: Views) -> None:
        measure = self._measure = statistic.measure
        pools = views.gathered(list(map(views.of, statistic.pools)))
        self.start, self.steps = measure.start, [(pools, measure.read)]

    def sees(self, face: Face) -> object:
        return self._measure == Matches() or (face,)

    def result(self, state: Any) -> Any:
        return self._measure.result(state)


class _StraightReader(Reader):
    """The longest run."""

    start = (0, 0)  # the best run and the current one

    def __init__(self, pool: View, views: Views) -> None:
        require_numbers(pool.faces)
        self._faces, self.steps = (
            pool.faces,
            [(views.gathered([pool], every_face=True), self._step)],
        )

    def sees(self, face: Face) -> object:
        return (isinstance(face, int) and face + 1 in self._faces,)

    def _step(self, state: tuple[int, int], face: Face, count: int) -> tuple[int, int]:
        best, run = state
        run = count and (run + 1 if face + 1 in self._faces else 1)
        return max(best, run), run

    def result(self, state: tuple[int, int]) -> int:
        return state[0]


class _RuleReader(Reader):
    def __init__(self, rule: Rule, pools: Sequence[View], views: Views) -> None:
        if rule.ordered:
            require_numbers(set().union(*(pool.faces for pool in pools)))
        self._rule, self.start, self.cost = rule, rule.start, rule.steps
        self.steps = [(views.gathered(pools), rule.read if rule.final else rule.step)]
        self.can_be_final = bool(rule.final)
        if rule.tally:
            self.spread, self.highest = _UNKNOWN_SPREAD, rule.tally.highest
            if rule.tally.place is not None:
                self.split = partial(_without_field, rule.tally.place)
                self.join = partial(self._with_field, rule.tally.place, rule.tally.width)

    def _with_field(self, place: int, width: int, state: Any, points: int) -> Any:
        first = field(self.start, place)
        value = max(first, points) if self.highest else first + points
        fields = state or (0,) * width
        return self.result(Record._make((*fields[:place], value, *fields[place + 1 :])))

    def sees(self, face: Face) -> object:
        return _seen_by(self._rule, face)

    def is_final(self, state: Any) -> bool:
        return state in self._rule.final

    def result(self, state: Any) -> Any:
        return self._rule.result(state)


def _without_field(place: int, state: Any) -> tuple[Any, int]:
    if points := state and state[place]:
        return Record._make((*state[:place], 0, *state[place + 1 :])), points
    return state, 0


class _CombinationReader(Reader):
    """Each term is worked out as soon as its scores are known, and they are then forgotten.

    The state is each score so far, then how many terms are done, and then their result.
    """

    cost, adds_counts = 12, True

    def __init__(self, statistic: Combination, views: Views) -> None:
        self._operation, self._terms, scores, self._final = statistic
        self.can_be_final = bool(self._final)
        pools = [views.of(score.pools[0]) for score in scores]
        self._scores = [_scores(s.measure, pool) for s, pool in zip(scores, pools, strict=True)]
        # For each face: the scores that it adds to, the terms that are then known, how many are
        # known in all, and the scores that no later term needs.
        self._work: dict[Face, tuple[list[tuple[int, int]], list[Term], int, list[int]]] = {}
        self.start = (*[0] * len(scores), 0, None)
        self._ends = {x: (*self.start[:-2], len(self._terms), x) for x in self._final}
        self.steps = [(views.gathered(pools, every_face=True), self._step)]

    def sees(self, face: Face) -> object:
        seen, work = _seen_in(self._scores, face), self._work.get(face)
        return (seen, work) if seen or (work and work[1]) else None

    def prepare(self, faces: Sequence[Face]) -> None:
        turn = {face: at for at, face in enumerate(faces)}
        known = [max([turn.get(face, 0) for face in one], default=0) for one in self._scores]
        due = {term: max([0, *(known[place] for place in term.places)]) for term in self._terms}
        self._terms = tuple(sorted(self._terms, key=due.__getitem__))
        last_use = {place: due[term] for term in self._terms for place in term.places}
        for face, at in turn.items():
            added = [(place, one[face]) for place, one in enumerate(self._scores) if face in one]
            terms = [term for term in self._terms if due[term] == at]
            done = sum(due[term] <= at for term in self._terms)
            forgotten = [place for place, last in last_use.items() if last == at]
            self._work[face] = added, terms, done, forgotten

    def _step(self, state: tuple[Any, ...], face: Face, *counts: int) -> Any:
        (added, terms, done, forgotten), values = self._work[face], [*state]
        for place, worth in added:
            values[place] += worth * counts[place]
        result = self._joined(values, terms)
        if result in self._final:
            return self._ends[result]
        for place in forgotten:
            values[place] = 0
        values[-2], values[-1] = done, result
        return tuple(values)

    def _joined(self, values: Sequence[Any], terms: Iterable[Term]) -> Any:
        """The result so far, joined with more terms."""
        result = values[-1]
        for term in terms:
            result = (
                term.function(values)
                if result is None
                else self._operation(result, term.function(values))
            )
        return result

    def is_final(self, state: tuple[Any, ...]) -> bool:
        return state[-1] in self._final

    def result(self, state: tuple[Any, ...]) -> Any:
        return self._joined(state, self._terms[state[-2] :])


class _DependentCountReader(Reader):
    """Until the deciding die shows, it counts for every face that this die may yet have.

    The state is then None and those counts, with one more for no die at all. After that it is
    whether each face that is still to come passes the test, or () if none does, and the one count.
    """

    can_be_final = True

    def __init__(self, statistic: DependentCount, views: Views) -> None:
        self._pool, self._deciding = views.of(statistic.pool), views.of(statistic.deciding)
        self._test_for, self._views = statistic.test_for, views
        deciding = views.gathered([self._deciding], every_face=True)
        self.steps = [(self._pool, self._count), (deciding, self._decide)]

    def prepare(self, faces: Sequence[Face]) -> None:
        charge(3 * len(faces) ** 2, SMALLER_POOL)
        self._left = {face: len(faces) - at for at, face in enumerate(faces)}
        self.start, self.cost = (None, (0,) * (len(faces) + 1)), 6 + len(faces) // 4
        deciding, own = self._deciding, self._pool
        tests = [self._test_for(face if face in deciding.faces else 0) for face in [*faces, 0]]
        # Whether each face passes each of those tests, and the same table the other way round.
        self._passes = [[face in own.faces and test(face) for test in tests] for face in faces]
        self._passing = list(zip(*self._passes, strict=True))
        # Whether all the dice of a face are counted before `_decide` is called for it.
        self._counts_first = self._views.deal_together or not own.dealers & ~deciding.dealers

    def _count(self, state: tuple[Any, Any], face: Face, count: int) -> tuple[Any, Any]:
        (passing, so_far), left = state, self._left[face]
        if passing is not None:
            return (passing, so_far + count) if passing and passing[-left] else state
        pairs = zip(so_far, self._passes[-left][-len(so_far) :], strict=True)
        return None, tuple([before + count * passes for before, passes in pairs])

    def _decide(self, state: tuple[Any, Any], face: Face, shown: int) -> tuple[Any, Any]:
        (passing, so_far), left = state, self._left[face]
        if passing is None:
            if not shown:
                return None, so_far[1:]
            passing, so_far = self._passing[-left - 1], so_far[0]
        to_come = passing[len(passing) - left + self._counts_first :]
        return (to_come if any(to_come) else ()), so_far

    def is_final(self, state: tuple[Any, Any]) -> bool:
        return not state[0] and state[0] is not None

    def result(self, state: tuple[Any, Any]) -> Any:
        passing, so_far = state
        return so_far[-1] if passing is None else so_far
