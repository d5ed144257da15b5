"""Random programs whose dice explode, and whose answers must still be exact."""

import naive
from enumeration import mapped, uniform

from random_programs.basic import Programs
from random_programs.terms import EXTREMES, SCALINGS, SUMS, Term, applied, marked, versus


class ExactPrograms(Programs):
    """Only those uses of exploding dice for which docs/calc.md promises an exact answer."""

    def __init__(self, random):
        super().__init__(random, exploding=True)

    def program(self, depth):
        first = self.number(depth, {})
        match self.pick("number", "number", "threshold", "vs"):
            case "threshold":
                return marked(self.comparison(first, self.constant()), "threshold")
            case "vs":
                return versus(first, self.exploding_dice())
        return first

    def number(self, depth, scope):
        match self.pick("sum", "extreme", "scaled") if depth else "dice":
            case "sum":
                parts = self.number(depth - 1, scope), self.exploding_dice()
                return marked(applied(*self.pick(*SUMS), *parts), "sum")
            case "extreme":
                parts = self.number(depth - 1, scope), self.exploding_dice()
                return marked(applied(*self.pick(*EXTREMES), *parts), "max or min")
            case "scaled":
                return marked(
                    applied(*self.pick(*SCALINGS), self.number(depth - 1, scope)), "scaled"
                )
        return self.exploding_dice()

    def exploding_dice(self):
        """Followed so far that each die loses less than one chance in ten million."""
        count, sides, mark = self.pick(1, 1, 2), self.pick(3, 4, 5), self.pick("!", "!!", "!p")
        fresh = uniform(range(1, sides + 1))
        depth = next(depth for depth in range(99) if sides**depth > 10**7)
        one = naive.exploded(mapped(fresh, lambda x: (x,)), fresh, mark, sides.__eq__, depth)
        dice = Term(f"{count}d{sides}{mark}", lambda env: naive.merged([one] * count))
        match self.pick("total", "total", "count", "keep"):
            case "count":
                hits = applied("count({}, 3+)", lambda pool: sum(x >= 3 for x in pool), dice)
                return marked(hits, "count")
            case "keep":
                k = self.pick(1, 2)
                return marked(applied(f"{{}}kh{k}", lambda pool: sum(pool[:k]), dice), "keep")
        return applied("({})", sum, dice)
