"""Does the blast stay on target, cover a neighbour, or leave the table?"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from diceodds.engine import ZERO, Finite, Number, Rational
from diceodds.errors import DiceError, listing
from diceodds.games.scatter import rules
from diceodds.games.scatter.distances import Surds
from diceodds.games.scatter.rules import SCATTERS, Arc, Point
from diceodds.inputs import text as typed
from diceodds.inputs.values import (
    IntLike,
    Length,
    Ruler,
    read_int,
    read_list,
    read_small_roll,
    reject_unused_options,
)
from diceodds.questions.report import (
    Cell,
    Chance,
    Figure,
    Part,
    Report,
    Step,
    Table,
    distribution,
    figure,
    in_case,
    lazy,
    question,
)

_REACHES = (2, 3, 4, 6)
_WIDEST_TABLE, _WIDEST_CHART = 8, 50  # the reaches whose landing grids can still be read
_TWO_IN_THREE = "The marker scatters two times in three, as with the scatter die"


def _length(value: Rational) -> str:
    """A length as it was typed: a decimal where there is one."""
    places = next((k for k in range(20) if (value * 10**k).denominator == 1), None)
    return str(value) if places is None else f"{value:.{places}f}"


class _Table:
    """The lengths of one question: the blast's radius, the target and the table's edge."""

    def __init__(self, radius: Length | None, offset: Length | None, edge: Length | None) -> None:
        if radius is None:
            reject_unused_options("without a radius to hit within. Try --radius 2.5", offset=offset)
        ruler = Ruler()
        self.radius = None if radius is None else ruler.length(radius, "--radius")
        self.offset = ZERO if offset is None else ruler.length(offset, "--offset")
        self.edge = None if edge is None else ruler.length(edge, "--edge")

    def figures(
        self,
        still: Callable[[], Number],
        hit: Callable[[Rational, Rational], Number],
        off: Callable[[Rational], Number],
    ) -> list[Figure]:
        found = []
        if self.radius is not None:
            where = (
                f"a target {_length(self.offset)} to the right" if self.offset else "the aim point"
            )
            label = f"Lands within {_length(self.radius)} of {where}"
            found.append(figure("hit", label, partial(hit, self.radius, self.offset)))
        if self.edge is not None:
            label = f"Leaves the table, {_length(self.edge)} to the right"
            found.append(figure("off-table", label, partial(off, self.edge)))
        return [*found, figure("on-target", "Does not move", still)]


def _arrow_hit(moved: Finite[int], radius: Rational, offset: Rational) -> Number:
    return rules.arrow_chance(moved, lambda far: rules.covering(far, radius, offset))


@question
def scatter_arrow(
    *,
    distance: IntLike = "2d6",
    bs: IntLike = 0,
    always: bool = False,
    radius: Length | None = None,
    offset: Length | None = None,
    edge: Length | None = None,
) -> Report:
    """The scatter die: on target on two faces, or else `distance` less `bs` in any direction."""
    skill, table = read_int(bs, "--bs"), _Table(radius, offset, edge)
    roll = read_small_roll(str(distance), "--distance")
    moved = rules.arrow_distance(roll, skill, always=always)
    figures = table.figures(
        lambda: moved.exactly(0),
        partial(_arrow_hit, moved),
        lambda edge: rules.arrow_chance(moved, lambda far: rules.over_edge(far, edge)),
    )

    def share(far: int, arc: Arc) -> Cell:
        return Chance(rules.arrow_chance(Finite({far: 1}), lambda _: arc))

    def working() -> Iterator[Step]:
        for far in moved.outcomes():
            step: list[Cell] = [f"It moves {far} with the chance ", Chance(moved.exactly(far))]
            if table.radius is not None:
                step += [
                    "; of that circle, ",
                    share(far, rules.covering(far, table.radius, table.offset)),
                    " hits",
                ]
            if table.edge is not None:
                step += ["; ", share(far, rules.over_edge(far, table.edge)), " is off the table"]
            yield [*step, "."]
        yield from _totals(figures)

    words = typed.unquoted(str(distance)).lower() + (f" less {skill}" if skill else "")
    return Report(
        f"Scatter die: {'always' if always else 'two times in three'} {words} in any direction",
        parts=[*figures, distribution("distance", "Distance moved", lambda: moved, radial=True)],
        headline=[one.name for one in figures],
        steps=working,
    )


def _totals(figures: Iterable[Figure]) -> Iterator[Step]:
    for one in figures:
        yield [f"Adding up: {one.label[0].lower()}{one.label[1:]}, ", Chance(one.value()), "."]


def _reach(reach: IntLike | None) -> int:
    if reach is None:
        raise DiceError("Friendly Scatter needs the most that it moves each way. Try --reach 4.")
    return read_int(reach, "--reach", 1)


@question
def scatter_friendly(
    *,
    reach: IntLike | None = None,
    always: bool = False,
    radius: Length | None = None,
    offset: Length | None = None,
    edge: Length | None = None,
) -> Report:
    """Friendly Scatter: left or right by 1 to `reach`, then nearer or farther by the same."""
    most, table = _reach(reach), _Table(radius, offset, edge)
    landing = rules.friendly_landing(most, always=always)
    figures = table.figures(
        lambda: landing.exactly((0, 0)),
        lambda radius, offset: landing.chance(rules.covers(radius, offset)),
        lambda edge: landing.chance(lambda point: point[0] > edge),
    )
    steps = range(-most, most + 1)

    def grid() -> list[list[Cell]]:
        return [[str(y), *(Chance(landing.exactly((x, y))) for x in steps)] for y in steps[::-1]]

    def working() -> Iterator[Step]:
        yield [
            f"It can scatter to {4 * most * most} points, each with the chance ",
            Chance(landing.exactly((1, 1))),
            ".",
        ]
        if table.radius is not None:
            hits = sum(
                map(rules.covers(table.radius, table.offset), landing.weights.keys() - {(0, 0)})
            )
            yield [f"{hits} of those points are near enough to hit."]
        yield from _totals(figures)

    parts: list[Part] = list(figures)
    if most <= _WIDEST_CHART:
        kind = "heat" if most <= _WIDEST_TABLE else "chart"
        parts.append(Table("Where it lands", ["far", *map(str, steps)], lazy(grid), kind, "right"))
    squares = partial(landing.map, lambda point: point[0] ** 2 + point[1] ** 2)
    # Its mean is a sum of surds, which would cost the everyday question SymPy's import.
    parts.append(distribution("distance", "Distance moved", lambda: Surds(squares()), shown=False))
    return Report(
        f"Friendly Scatter: 1 to {most} left or right, then 1 to {most} nearer or farther",
        "A marker that scatters never lands on the aim point or on either axis through it.",
        parts,
        ["The marker always scatters (--always)." if always else f"{_TWO_IN_THREE} (--always)."],
        [
            f"The landing grid is shown up to --reach {_WIDEST_TABLE}, and drawn by --plot up "
            f"to {_WIDEST_CHART}."
        ]
        * (most > _WIDEST_TABLE),
        [one.name for one in figures],
        working,
    )


@question
def scatter_fast(*, targets: str | Iterable[Length] | None = None, bs: IntLike = 0) -> Report:
    """Fast Blast: a shot that scatters hits another target within d6 + `bs`, or does nothing."""
    skill, ruler = read_int(bs, "--bs"), Ruler()
    distances = [
        ruler.length(one, "--targets") for one in read_list(() if targets is None else targets)
    ]
    if not distances:
        raise DiceError("Fast Blast needs the other targets' distances. Try --targets 7.5,9.")
    choices = rules.fast_choices(skill, distances)

    def working() -> Iterator[Step]:
        for far in sorted(distances):
            within = rules.fast_choices(skill, [far]).at_least(1)
            yield [
                f"The target at {_length(far)} is within d6 + {skill} with the chance ",
                Chance(within),
                ".",
            ]
        yield ["The nearest decides whether there is any: ", Chance(choices.at_least(1)), "."]

    return Report(
        f"Fast Blast: d6 + {skill} to reach other targets at {listing(map(_length, distances))}",
        "These chances are for a shot that has scattered.",
        [
            figure("retarget", "Hits another target", lambda: choices.at_least(1)),
            distribution("choices", "Targets within reach", lambda: choices),
        ],
        headline=["retarget", "choices.mean"],
        steps=working,
    )


@question
def scatter_compare(
    *,
    radius: Length | None = None,
    offset: Length | None = None,
    bs: IntLike = 0,
    distance: IntLike = "2d6",
    reach: IntLike | None = None,
) -> Report:
    """The three rules side by side, for one shot and one neighbour at `offset`."""
    if radius is None or offset is None:
        raise DiceError(
            "The comparison needs the blast's radius and the neighbour's distance. Try: "
            "diceodds scatter compare --radius 2.5 --offset 4"
        )
    skill, ruler = read_int(bs, "--bs"), Ruler()
    size, apart = ruler.length(radius, "--radius"), ruler.length(offset, "--offset")
    moved = rules.arrow_distance(read_small_roll(str(distance), "--distance"), skill, always=False)
    on_aim, on_neighbour = rules.covers(size, ZERO), rules.covers(size, apart)

    def arrow_either(far: int) -> Arc:
        return rules.WHOLE_CIRCLE if far <= size else rules.covering(far, size, apart)

    def friendly(most: int, test: Callable[[Point], bool]) -> Callable[[], Number]:
        return lambda: rules.friendly_landing(most, always=False).chance(test)

    stays, moves = 1 - SCATTERS, SCATTERS * rules.fast_choices(skill, [apart]).at_least(1)
    both = apart <= size
    ways: dict[str, list[Callable[[], Number]]] = {
        "Scatter die": [
            partial(_arrow_hit, moved, size, ZERO),
            partial(_arrow_hit, moved, size, apart),
            partial(rules.arrow_chance, moved, arrow_either),
        ],
        "Fast Blast": [
            lambda: stays + both * moves,
            lambda: moves + both * stays,
            lambda: stays + moves,
        ],
    }
    for most in _REACHES if reach is None else [_reach(reach)]:
        tests = on_aim, on_neighbour, lambda point: on_aim(point) or on_neighbour(point)
        ways[f"Friendly, reach {most}"] = [friendly(most, test) for test in tests]
    names = {"hit": "Aimed target", "neighbour": "Neighbour", "either": "Either"}
    parts = [
        part
        for way, chances in ways.items()
        for part in in_case(map(figure, names, names.values(), chances), "rule", way)
    ]

    def working() -> Iterator[Step]:
        yield ["Under each rule the shot stays put with the chance ", Chance(stays), "."]
        yield ["Fast Blast scatters and reaches the neighbour ", Chance(moves), "."]
        standard = ways["Scatter die"][2]()
        for way, chances in list(ways.items())[1:]:
            either = chances[2]()
            verdict = (
                "as often as"
                if either == standard
                else "more often than"
                if standard < either
                else "less often than"
            )
            yield [f"{way} hits something ", Chance(either), f": {verdict} the scatter die."]

    return Report(
        f"Scatter rules compared: radius {_length(size)}, BS {skill}, a neighbour "
        f"{_length(apart)} away",
        "The chance that the blast covers each of them.",
        parts,
        [
            f"{_TWO_IN_THREE}, under all three rules.",
            "BS does not shorten Friendly Scatter, and Fast Blast centres the blast on its "
            "new target.",
        ],
        headline=["either"],
        steps=working,
    )
