"""A sweep: the answer at every value of one range, or of two."""

from diceodds.errors import DiceError, listing
from diceodds.questions.grid import Axis, Grid, check_cells
from diceodds.questions.ranges import RangedQuestion
from diceodds.questions.report import Report


def sweep(question: RangedQuestion, figure: str | None, line: str) -> Report:
    """A table of one figure, or of the headline figures, under the command `line`."""
    ranges = question.ranges
    if len(ranges) > 2:
        raise DiceError(
            f"A sweep takes one range or two, and this has {listing(ranges)}. Give all but two "
            "of them a single value."
        )
    axes = []
    for one in ranges:
        if one.last is None:
            raise DiceError(
                f"The range {one} has no end. Give it one, as in {one}{one.first + 9}, or say "
                "what to search for with --goal."
            )
        check_cells(one.last - one.first + 1)
        axes.append(Axis(one.name, range(one.first, one.last + 1)))
    title = "Sweep: " + listing(f"{one.name} {one.first} to {one.last}" for one in ranges)
    return Grid(title, line, axes, question.ask).report(figure)
