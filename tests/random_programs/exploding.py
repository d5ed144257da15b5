"""Random programs whose dice explode, but are few enough to follow a long way."""

from functools import cache

import naive
from enumeration import mapped, uniform

from random_programs.symbols import SymbolPrograms
from random_programs.terms import fixed, marked


@cache
def exploding_dice(count, mark):
    fresh = uniform((1, 2, 3))
    dice = naive.merged([mapped(fresh, lambda face: (face,))] * count)
    return fixed(f"{count}d3{mark}", naive.exploded(dice, fresh, mark, (3).__eq__, 6 - count))


class ExplodingLoops(SymbolPrograms):
    def __init__(self, random):
        super().__init__(random, exploding=False)

    def result(self, depth):
        return self.any_loop(depth, {}) if self.sometimes(0.7) else self.number(depth + 1, {})

    def dice(self, depth, number):
        if self.sometimes(0.3):
            return super().dice(depth, number)
        return marked(exploding_dice(self.pick(1, 1, 2), self.pick("!", "!!", "!p")), "dice")
