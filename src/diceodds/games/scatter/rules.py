"""The three ways to scatter, and their geometry."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from diceodds import limits
from diceodds.engine import D6, ONE, ZERO, Finite, Number, Rational, certain, die, from_sympy, mix

SCATTERS = Rational(2, 3)  # four faces of six carry an arrow
Point = tuple[int, int]  # to the right, and farther


def sometimes(moved: Finite[int] | Finite[Point], still: object, *, always: bool) -> Finite:  # type: ignore[type-arg]
    return moved if always else mix([(1, certain(still)), (2, moved)])


def arrow_distance(roll: Finite[int], skill: int, *, always: bool) -> Finite[int]:
    return sometimes(roll.map(lambda total: max(0, total - skill)), 0, always=always)


class Arc(NamedTuple):
    """The directions whose cosine is at least this. Below -1 it is all of them, above 1 none."""

    cosine: Rational


WHOLE_CIRCLE, NO_ARC = Arc(-ONE), Arc(ONE)


def covering(moved: int, radius: Rational, offset: Rational) -> Arc:
    """Where a marker lands within `radius` of a point `offset` away, by the law of cosines."""
    if not moved or not offset:
        return WHOLE_CIRCLE if moved + offset <= radius else NO_ARC
    return Arc((moved * moved + offset * offset - radius * radius) / (2 * moved * offset))


def over_edge(moved: int, edge: Rational) -> Arc:
    return Arc(edge / moved) if moved else NO_ARC


def arrow_chance(distance: Finite[int], arc: Callable[[int], Arc]) -> Number:
    """The chance of landing on the arc for the distance moved. Part of a circle is arccos/pi."""
    whole, partial = ZERO, []
    for moved in distance.outcomes():
        (cosine,), chance = arc(moved), distance.exactly(moved)
        if cosine <= -1:
            whole += chance
        elif cosine < 1:
            partial.append((chance, cosine))
    return _with_arcs(whole, partial) if partial else whole


def _with_arcs(whole: Rational, partial: Sequence[tuple[Rational, Rational]]) -> Number:
    import sympy

    limits.charge(30_000 * len(partial), "Use a shorter distance")
    exact = sympy.sympify
    arcs = [exact(chance) * sympy.acos(exact(cosine)) / sympy.pi for chance, cosine in partial]
    return from_sympy(sympy.Add(exact(whole), *arcs))


def friendly_landing(reach: int, *, always: bool) -> Finite[Point]:
    """Left or right by 1 to `reach`, then nearer or farther: never along an axis."""
    limits.check_budget(
        limits.Cost(60 * reach * reach, 2000 * reach * reach), "Use a shorter reach"
    )
    step = die([*range(-reach, 0), *range(1, reach + 1)])
    return sometimes(step.combine(step, lambda right, far: (right, far)), (0, 0), always=always)


def covers(radius: Rational, offset: Rational) -> Callable[[Point], bool]:
    """Whether a marker at a point covers a target, rim included."""
    (top, bottom), (across, unit) = radius.as_integer_ratio(), offset.as_integer_ratio()
    limit = (top * unit) ** 2
    return lambda at: ((at[0] * unit - across) ** 2 + (at[1] * unit) ** 2) * bottom**2 <= limit


def fast_choices(skill: int, targets: Iterable[Rational]) -> Finite[int]:
    """How many other targets lie within d6 + BS of the aim point."""
    distances = list(targets)
    return D6.map(lambda roll: sum(distance <= roll + skill for distance in distances))
