"""Does the blast stay on target, cover a neighbour, or leave the table?"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from diceodds.engine import ZERO, Finite, Number, Rational
from diceodds.errors import DiceError, listing
from diceodds.games.scatter import rules
from diceodds.games.scatter.distances import Distances
from diceodds.inputs import values
from diceodds.inputs.text import unquoted
from diceodds.inputs.values import IntLike, Length, LengthLike
from diceodds.questions.option import Flag, Int, Option, OptionalInt, Options
from diceodds.questions.question import Question, library_function
from diceodds.questions.report import (
    Cell,
    Chance,
    Distribution,
    Figure,
    Part,
    Report,
    Step,
    Table,
    distribution,
    figure,
    in_case,
    lazy,
    step,
)

_USUAL_REACHES = (2, 3, 4, 6)
_WIDEST_TABLE, _WIDEST_CHART = 8, 50  # the reaches whose landing grids can still be read
_TWO_IN_THREE = "The marker scatters two times in three, as with the scatter die"


class OptionalLength(Option[LengthLike, Length | None]):
    """A length, with or without a unit."""

    kind, accepts, metavar, low = "length", LengthLike, "LENGTH", 0

    def read(self, value: object) -> Length:
        return values.read_length(value, self.subject)


class Lengths(Option[str | Iterable[LengthLike], list[Length]]):
    """A list of lengths."""

    accepts, default, metavar = str | Iterable[LengthLike], (), "LIST"

    def read(self, value: object) -> list[Length]:
        return [values.read_length(item, self.subject) for item in values.read_list(value)]


class Dice(Option[IntLike, tuple[Finite[int], str]]):
    """Dice plus a number, with the text that a title calls them by."""

    accepts, metavar = IntLike, "DICE"

    def read(self, value: object) -> tuple[Finite[int], str]:
        return values.read_small_roll(str(value), self.subject), unquoted(str(value)).lower()


class Skill(Options):
    """For the rules in which the shooter's skill counts."""

    bs: Int = Int("Ballistic skill (0).")


class ArrowOptions(Skill):
    """For the scatter die."""

    distance: Dice = Dice("How far it scatters (2d6).", default="2d6")


class FriendlyOptions(Options):
    """For Friendly Scatter."""

    reach: OptionalInt = OptionalInt("The most that Friendly Scatter moves each way.", low=1)


class Radius(Options):
    """For the rules in which the blast's size counts."""

    radius: OptionalLength = OptionalLength("How near it must land: template plus base.")


class Landing(Radius):
    """What there is on the table to land on or beyond."""

    offset: OptionalLength = OptionalLength("How far to the right the target is.")
    edge: OptionalLength = OptionalLength("How far to the right the table ends.")
    always: Flag = Flag("It always scatters, not two times in three.")

    @property
    def target_offset(self) -> Rational:
        return self.offset.size if self.offset else ZERO

    def figures(
        self,
        hit: Callable[[Rational, Rational], Number],
        off_table: Callable[[Rational], Number],
        on_target: Callable[[], Number],
    ) -> list[Figure]:
        """The figures asked for, from chances that take the radius and offset, or the edge."""
        if self.radius is None:
            self.reject_unused_options("without a radius to hit within. Try --radius 2.5", "offset")
        values.check_one_unit(self.radius, self.offset, self.edge)
        found, offset = [], self.target_offset
        if self.radius:
            where = f"a target {_decimal(offset)} to the right" if offset else "the aim point"
            label = f"Lands within {_decimal(self.radius.size)} of {where}"
            found.append(figure("hit", label, partial(hit, self.radius.size, offset)))
        if self.edge:
            label = f"Leaves the table, {_decimal(self.edge.size)} to the right"
            found.append(figure("off-table", label, partial(off_table, self.edge.size)))
        return [*found, figure("on-target", "Does not move", on_target)]


class Scatter(Question):
    """Where a blast marker lands."""

    examples = (
        "diceodds scatter arrow --bs 4 --radius 2.5",
        "diceodds scatter compare --bs 4 --radius 2.5 --offset 4",
    )

    def answer(self) -> Report:
        raise DiceError(
            "Name a rule: arrow, friendly, fast or compare. Try: diceodds scatter arrow --bs 4"
        )


class Arrow(Question, ArrowOptions, Landing):
    """The scatter die."""

    examples = (
        "diceodds scatter arrow --bs 4 --radius 2.5 --offset 3",
        "diceodds scatter arrow --always --edge 5",
    )

    def answer(self) -> Report:
        """The scatter die: on target, or else `distance` less `bs` in any direction."""
        roll, dice = self.distance
        moved = rules.arrow_distance(roll, self.bs, always=self.always)
        figures = self.figures(
            partial(rules.arrow_hits, moved),
            partial(rules.arrow_leaves_table, moved),
            lambda: moved.exactly(0),
        )
        how_often = "always" if self.always else "two times in three"
        how_far = f"{dice} less {self.bs}" if self.bs else dice
        return Report(
            f"Scatter die: {how_often} {how_far} in any direction",
            parts=[
                *figures,
                Distribution("distance", "Distance moved", lambda: moved, radial=True),
            ],
            headline=[one.name for one in figures],
            steps=partial(self._working, moved, figures),
        )

    def _working(self, moved: Finite[int], figures: Iterable[Figure]) -> Iterator[Step]:
        for far in moved.outcomes():
            cells = list(step("It moves {} with the chance {%}", far, moved.exactly(far)))
            if self.radius:
                hits = rules.arrow_hits(Finite({far: 1}), self.radius.size, self.target_offset)
                cells += step("; of that circle, {%} hits", hits)
            if self.edge:
                leaves = rules.arrow_leaves_table(Finite({far: 1}), self.edge.size)
                cells += step("; {%} is off the table", leaves)
            yield [*cells, "."]
        yield from _totals(figures)


class Friendly(Question, FriendlyOptions, Landing):
    """Friendly Scatter, a house rule with no arrow."""

    examples = (
        "diceodds scatter friendly --reach 4 --radius 2.5",
        "diceodds scatter friendly --reach 4 --always --get distance.mean",
    )

    def answer(self) -> Report:
        """Friendly Scatter: left or right by 1 to `reach`, then nearer or farther by the same."""
        if (reach := self.reach) is None:
            raise DiceError(
                "Friendly Scatter needs the most that it moves each way. Try --reach 4."
            )
        landing = rules.friendly_landing(reach, always=self.always)
        figures = self.figures(
            lambda radius, offset: landing.chance(rules.covers(radius, offset)),
            lambda edge: landing.chance(lambda point: point[0] > edge),
            lambda: landing.exactly((0, 0)),
        )
        parts: list[Part] = list(figures)
        if reach <= _WIDEST_CHART:
            parts.append(_landing_grid(landing, reach))
        # Its mean is a sum of square roots, which would cost the everyday question SymPy's import.
        distances = partial(Distances, landing)
        parts.append(distribution("distance", "Distance moved", distances, shown=False))
        how_often = "The marker always scatters" if self.always else _TWO_IN_THREE
        too_wide = (
            f"The landing grid is shown up to --reach {_WIDEST_TABLE}, and drawn by --plot up "
            f"to {_WIDEST_CHART}."
        )
        return Report(
            f"Friendly Scatter: 1 to {reach} left or right, then 1 to {reach} nearer or farther",
            "A marker that scatters never lands on the aim point or on either axis through it.",
            parts,
            readings=[f"{how_often} (--always)."],
            notices=[too_wide] if reach > _WIDEST_TABLE else [],
            headline=[one.name for one in figures],
            steps=partial(self._working, landing, figures),
        )

    def _working(self, landing: Finite[rules.Point], figures: Iterable[Figure]) -> Iterator[Step]:
        points, each = landing.weights.keys() - {(0, 0)}, landing.exactly((1, 1))
        yield step("It can scatter to {} points, each with the chance {%}.", len(points), each)
        if self.radius:
            hits = sum(map(rules.covers(self.radius.size, self.target_offset), points))
            yield step("{} of those points are near enough to hit.", hits)
        yield from _totals(figures)


class Fast(Question, Skill):
    """Fast Blast, a house rule that picks another target."""

    examples = ("diceodds scatter fast --bs 4 --targets 7.5,9",)

    targets: Lengths = Lengths("The other targets' distances.")

    def answer(self) -> Report:
        """Fast Blast: a shot that scatters hits another target within d6 + `bs`, if any."""
        if not self.targets:
            raise DiceError("Fast Blast needs the other targets' distances. Try --targets 7.5,9.")
        values.check_one_unit(*self.targets)
        distances = [target.size for target in self.targets]
        in_reach = rules.fast_choices(self.bs, distances)
        choices = distribution("choices", "Targets within reach", lambda: in_reach)

        def working() -> Iterator[Step]:
            line = "The target at {} is within d6 + {} with the chance {%}."
            for far in sorted(distances):
                within = rules.fast_choices(self.bs, [far]).at_least(1)
                yield step(line, _decimal(far), self.bs, within)
            yield step("The nearest decides whether there is any: {%}.", in_reach.at_least(1))

        places = listing(map(_decimal, distances))
        return Report(
            f"Fast Blast: d6 + {self.bs} to reach other targets at {places}",
            "These chances are for a shot that has scattered.",
            [choices.at_least(1, "Hits another target", "retarget"), choices],
            headline=["retarget", "choices.mean"],
            steps=working,
        )


class Compare(Question, Radius, ArrowOptions, FriendlyOptions):
    """The three rules side by side."""

    examples = ("diceodds scatter compare --bs 4 --radius 2.5 --offset 4",)

    offset: OptionalLength = OptionalLength("How far away the neighbour is.")

    def answer(self) -> Report:
        """The three rules side by side, for one shot and one neighbour at `offset`."""
        if self.radius is None or self.offset is None:
            raise DiceError(
                "The comparison needs the blast's radius and the neighbour's distance. Try: "
                "diceodds scatter compare --radius 2.5 --offset 4"
            )
        values.check_one_unit(self.radius, self.offset)
        radius, apart = self.radius.size, self.offset.size
        arrow = rules.arrow_cover(self.distance[0], self.bs, radius, apart)
        others = {"Fast Blast": rules.fast_cover(self.bs, radius, apart)}
        for reach in _USUAL_REACHES if self.reach is None else [self.reach]:
            others[f"Friendly, reach {reach}"] = rules.friendly_cover(reach, radius, apart)
        names, labels = ("hit", "neighbour", "either"), ("Aimed target", "Neighbour", "Either")
        parts: list[Part] = []
        for rule, cover in {"Scatter die": arrow, **others}.items():
            parts += in_case(map(figure, names, labels, cover), "rule", rule)

        def working() -> Iterator[Step]:
            yield step("Under each rule the shot stays put with the chance {%}.", rules.STAYS)
            moves = rules.fast_moves(self.bs, apart)
            yield step("Fast Blast scatters and reaches the neighbour {%}.", moves)
            standard = arrow.either()
            for rule, cover in others.items():
                verdict = _how_often(either := cover.either(), standard)
                yield step("{} hits something {%}: {} the scatter die.", rule, either, verdict)

        return Report(
            f"Scatter rules compared: radius {_decimal(radius)}, BS {self.bs}, a neighbour "
            f"{_decimal(apart)} away",
            "The chance that the blast covers each of them.",
            parts,
            readings=[
                f"{_TWO_IN_THREE}, under all three rules.",
                "BS does not shorten Friendly Scatter, and Fast Blast centres the blast on its "
                "new target.",
            ],
            headline=["either"],
            steps=working,
        )


scatter_arrow = library_function(Arrow, "scatter_arrow")
scatter_friendly = library_function(Friendly, "scatter_friendly")
scatter_fast = library_function(Fast, "scatter_fast")
scatter_compare = library_function(Compare, "scatter_compare")


def _decimal(length: Rational) -> str:
    """A length as it was typed: a decimal where there is one."""
    places = next((k for k in range(20) if (length * 10**k).denominator == 1), None)
    return str(length) if places is None else f"{length:.{places}f}"


def _landing_grid(landing: Finite[rules.Point], reach: int) -> Table:
    places = range(-reach, reach + 1)

    def rows() -> list[list[Cell]]:
        return [[str(y), *(Chance(landing.exactly((x, y))) for x in places)] for y in places[::-1]]

    kind = "heat" if reach <= _WIDEST_TABLE else "chart"
    return Table("Where it lands", ["far", *map(str, places)], lazy(rows), kind, "right")


def _totals(figures: Iterable[Figure]) -> Iterator[Step]:
    for one in figures:
        yield step("Adding up: {}, {%}.", one.label[0].lower() + one.label[1:], one.value())


def _how_often(chance: Number, standard: Number) -> str:
    if chance == standard:
        return "as often as"
    return "more often than" if standard < chance else "less often than"
