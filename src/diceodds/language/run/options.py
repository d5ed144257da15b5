"""The options of a choice: which there are, in what order, and what a roll of one is worth."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from diceodds import engine
from diceodds.engine import FEWER_OPTIONS, Finite, Number, Roll, Rolled
from diceodds.language.analysis import plan
from diceodds.language.analysis.plan import Variable
from diceodds.language.run.loops import subsets
from diceodds.limits import Cost, charge


class Option(NamedTuple):
    """One of a choice's listed options, or its only one with values for the names after `for`."""

    place: int
    names: Mapping[Variable, Any]


def options_of(node: plan.Choice, sources: Sequence[Any]) -> list[Option]:
    """In the order in which they win ties, given the values of what follows `in`."""
    if node.over is None:
        return [Option(place, {}) for place in range(len(node.options))]
    first, *counts = node.variables
    if node.over is plan.OverRange:
        count = max(0, sources[1] + 1 - sources[0])
        charge(Cost(6 * count, 400 * count), FEWER_OPTIONS)
        return [Option(0, {first: number}) for number in range(sources[0], sources[1] + 1)]
    if node.over is plan.OverSubsets:
        return [Option(0, {first: part}) for part in _subsets(node.decision, *sources)]
    options = []
    for face in preferred(node.decision, list({face for pool in sources for face in pool.faces})):
        shown = [pool.faces.count(face) for pool in sources]
        options.append(Option(0, {first: face, **dict(zip(counts, shown, strict=True))}))
    return options


def _subsets(decision: plan.Decision, pool: Rolled) -> list[Rolled]:
    """The largest first, and of one size, those with the most preferred dice first."""
    parts = subsets(pool)
    if not engine.numeric(pool.faces):  # numbers are in that order already
        faces = preferred(decision, list(set(pool.faces)))
        parts.sort(key=lambda part: sorted(map(faces.index, part.faces)))
    return sorted(parts, key=lambda part: -len(part.faces))


def preferred(decision: plan.Decision, faces: Sequence[Any]) -> list[Any]:
    """Labels and records as they are first written, and then numbers from the highest down."""
    written, descending = decision.symbols, engine.in_order(faces)[::-1]
    return sorted(descending, key=lambda face: written.get(face, len(written)))


def rank(decision: plan.Decision, outcome: object) -> int:
    """The number that an outcome is ranked by."""
    place = decision.field
    return engine.number(outcome if place is None else engine.field(outcome, place))


def mean_of(decision: plan.Decision, roll: Roll) -> Number:
    """What a roll is worth."""
    if decision.field is None:
        return roll.mean()
    if isinstance(roll, Finite):
        return roll.map(partial(rank, decision)).mean()
    ranks = engine.lift(lambda dist: dist.map(partial(rank, decision)), roll)
    return engine.Bounded(ranks, roll.norm).mean()
