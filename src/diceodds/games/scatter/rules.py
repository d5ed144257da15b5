"""The three ways to scatter, and their geometry.

A target is given by how far it stands to the right of the aim point. A blast hits some targets if
it lands within its radius of any one of them.
"""

from collections.abc import Callable, Hashable, Sequence
from math import lcm
from typing import TypeVar

from diceodds import limits
from diceodds.engine import D6, ONE, ZERO, Finite, Number, Rational, certain, die, from_sympy, mix

T = TypeVar("T", bound=Hashable)
Point = tuple[int, int]  # to the right, and farther
STAYS, SCATTERS = Rational(1, 3), Rational(2, 3)  # four faces of six carry an arrow

# An arc holds the directions whose cosine, from the line to the right, is at least some number.
WHOLE_CIRCLE, NO_ARC = -ONE, ONE


def _after_scatter_die(stays: T, scatters: Finite[T], *, always: bool) -> Finite[T]:
    return scatters if always else mix([(1, certain(stays)), (2, scatters)])


def arrow_distance(roll: Finite[int], skill: int, *, always: bool) -> Finite[int]:
    """How far the marker moves: the roll less the ballistic skill."""
    return _after_scatter_die(0, roll.map(lambda total: max(0, total - skill)), always=always)


def arrow_hits(distance: Finite[int], radius: Rational, targets: Sequence[Rational]) -> Number:
    def arc(moved: int, target: Rational) -> Rational:
        """The arc that is within the radius of one target, by the law of cosines."""
        if not moved or not target:
            return WHOLE_CIRCLE if moved + target <= radius else NO_ARC
        return (moved * moved + target * target - radius * radius) / (2 * moved * target)

    # The widest arc, which has the least cosine, holds the others.
    return _chance_on_arc(distance, lambda moved: min(arc(moved, target) for target in targets))


def arrow_leaves_table(distance: Finite[int], edge: Rational) -> Number:
    return _chance_on_arc(distance, lambda moved: edge / moved if moved else NO_ARC)


def _chance_on_arc(distance: Finite[int], arc: Callable[[int], Rational]) -> Number:
    """The chance of landing on the arc for the distance moved. Part of a circle is arccos/pi."""
    circles, arcs = ZERO, []
    for moved in distance.outcomes():
        cosine, chance = arc(moved), distance.exactly(moved)
        if cosine <= WHOLE_CIRCLE:
            circles += chance
        elif cosine < NO_ARC:
            arcs.append((chance, cosine))
    if not arcs:
        return circles
    import sympy

    limits.charge(limits.Cost(30_000 * len(arcs)), "Use a shorter distance")
    exact = sympy.sympify
    terms = [exact(chance) * sympy.acos(exact(cosine)) / sympy.pi for chance, cosine in arcs]
    return from_sympy(sympy.Add(exact(circles), *terms))


def friendly_landing(reach: int, *, always: bool) -> Finite[Point]:
    """Left or right by 1 to `reach`, then nearer or farther: never along an axis."""
    points = (2 * reach) ** 2
    limits.check_budget(limits.Cost(15 * points, 500 * points), "Use a shorter reach")
    move = die([*range(-reach, 0), *range(1, reach + 1)])
    return _after_scatter_die((0, 0), move.combine(move, lambda x, y: (x, y)), always=always)


def covers(radius: Rational, targets: Sequence[Rational]) -> Callable[[Point], bool]:
    """Whether a marker at a point hits, rim included. Scaling to integers keeps the test quick."""
    scale = lcm(*(length.denominator for length in (radius, *targets)))
    limit, places = int(radius * scale) ** 2, [int(target * scale) for target in targets]
    return lambda at: any((at[0] * scale - x) ** 2 + (at[1] * scale) ** 2 <= limit for x in places)


def friendly_hits(reach: int, radius: Rational, targets: Sequence[Rational]) -> Number:
    return friendly_landing(reach, always=False).chance(covers(radius, targets))


def fast_choices(skill: int, distances: Sequence[Rational]) -> Finite[int]:
    """How many other targets lie within d6 + BS of the aim point."""
    return D6.map(lambda roll: sum(distance <= roll + skill for distance in distances))


def fast_moves(skill: int, apart: Rational) -> Rational:
    """The chance that the shot scatters, and reaches the one other target."""
    return SCATTERS * fast_choices(skill, [apart]).at_least(1)


def fast_hits(skill: int, apart: Rational, radius: Rational, targets: Sequence[Rational]) -> Number:
    """The blast stays put, or moves to the one other target, or else is lost."""
    landings = [(ZERO, STAYS), (apart, fast_moves(skill, apart))]
    hits = [chance for at, chance in landings if any(abs(at - x) <= radius for x in targets)]
    return sum(hits, ZERO)
