"""The three ways to scatter, and their geometry."""

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import NamedTuple, TypeVar

from diceodds import limits
from diceodds.engine import D6, ONE, ZERO, Finite, Number, Rational, certain, die, from_sympy, mix

T = TypeVar("T", bound=Hashable)
Point = tuple[int, int]  # to the right, and farther
STAYS, SCATTERS = Rational(1, 3), Rational(2, 3)  # four faces of six carry an arrow

# An arc holds the directions whose cosine, from the line to the right, is at least some number.
WHOLE_CIRCLE, NO_ARC = -ONE, ONE


class Cover(NamedTuple):
    """The chances that a blast covers the aimed target, its neighbour, and either of them."""

    target: Callable[[], Number]
    neighbour: Callable[[], Number]
    either: Callable[[], Number]


def _after_scatter_die(stays: T, scatters: Finite[T], *, always: bool) -> Finite[T]:
    return scatters if always else mix([(1, certain(stays)), (2, scatters)])


def arrow_distance(roll: Finite[int], skill: int, *, always: bool) -> Finite[int]:
    """How far the marker moves: the roll less the ballistic skill."""
    return _after_scatter_die(0, roll.map(lambda total: max(0, total - skill)), always=always)


def arrow_hits(distance: Finite[int], radius: Rational, offset: Rational) -> Number:
    """The chance of landing within `radius` of a point `offset` away."""
    return _chance_on_arc(distance, lambda moved: _arc_within(moved, radius, offset))


def arrow_leaves_table(distance: Finite[int], edge: Rational) -> Number:
    return _chance_on_arc(distance, lambda moved: edge / moved if moved else NO_ARC)


def arrow_cover(roll: Finite[int], skill: int, radius: Rational, apart: Rational) -> Cover:
    distance = arrow_distance(roll, skill, always=False)

    def either(moved: int) -> Rational:
        return WHOLE_CIRCLE if moved <= radius else _arc_within(moved, radius, apart)

    hits = partial(arrow_hits, distance, radius)
    return Cover(
        partial(hits, ZERO), partial(hits, apart), partial(_chance_on_arc, distance, either)
    )


def _arc_within(moved: int, radius: Rational, offset: Rational) -> Rational:
    """The arc that is within `radius` of a point `offset` away, by the law of cosines."""
    if not moved or not offset:
        return WHOLE_CIRCLE if moved + offset <= radius else NO_ARC
    return (moved * moved + offset * offset - radius * radius) / (2 * moved * offset)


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

    limits.charge(_arccosines_cost(len(arcs)), "Use a shorter distance")
    exact = sympy.sympify
    terms = [exact(chance) * sympy.acos(exact(cosine)) / sympy.pi for chance, cosine in arcs]
    return from_sympy(sympy.Add(exact(circles), *terms))


def _arccosines_cost(count: int) -> limits.Cost:
    return limits.Cost(30_000 * count)


def friendly_landing(reach: int, *, always: bool) -> Finite[Point]:
    """Left or right by 1 to `reach`, then nearer or farther: never along an axis."""
    limits.check_budget(_landing_cost(reach), "Use a shorter reach")
    move = die([*range(-reach, 0), *range(1, reach + 1)])
    return _after_scatter_die((0, 0), move.combine(move, lambda x, y: (x, y)), always=always)


def _landing_cost(reach: int) -> limits.Cost:
    points = 4 * reach * reach
    return limits.Cost(15 * points, 500 * points)


def covers(radius: Rational, offset: Rational) -> Callable[[Point], bool]:
    """Whether a marker at a point covers a target, rim included. Integers keep the test quick."""
    (top, bottom), (across, unit) = radius.as_integer_ratio(), offset.as_integer_ratio()
    limit = (top * unit) ** 2
    return lambda at: ((at[0] * unit - across) ** 2 + (at[1] * unit) ** 2) * bottom**2 <= limit


def friendly_cover(reach: int, radius: Rational, apart: Rational) -> Cover:
    def chance(test: Callable[[Point], bool]) -> Callable[[], Number]:
        return lambda: friendly_landing(reach, always=False).chance(test)

    target, neighbour = covers(radius, ZERO), covers(radius, apart)
    return Cover(chance(target), chance(neighbour), chance(lambda at: target(at) or neighbour(at)))


def fast_choices(skill: int, distances: Sequence[Rational]) -> Finite[int]:
    """How many other targets lie within d6 + BS of the aim point."""
    return D6.map(lambda roll: sum(distance <= roll + skill for distance in distances))


def fast_moves(skill: int, apart: Rational) -> Rational:
    """The chance that the shot scatters, and reaches the one other target."""
    return SCATTERS * fast_choices(skill, [apart]).at_least(1)


def fast_cover(skill: int, radius: Rational, apart: Rational) -> Cover:
    moves = fast_moves(skill, apart)
    either = STAYS + moves
    if apart <= radius:  # a blast on one covers the other
        return Cover(lambda: either, lambda: either, lambda: either)
    return Cover(lambda: STAYS, lambda: moves, lambda: either)
