"""Random programs, each written twice: as text, and as a function that lists every roll.

Nothing here uses the package. An explosion is followed for DEPTH rolls, and then its chance is
simply lost, so the chances that remain are lower bounds and fall short of 1 by the error.
"""

import operator
from collections import Counter
from fractions import Fraction
from itertools import combinations, groupby

from enumeration import gathered, mapped, sure, then, together, uniform

DEPTH = 7
COMPARE = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


class TooSlow(Exception):
    pass


def ordered(dice):
    return tuple(sorted(dice, reverse=True))


def merged(pools):
    found = sure(())
    for pool in pools:
        if len(found) * len(pool) > 4000:
            raise TooSlow
        found = mapped(together([found, pool]), lambda pair: ordered(pair[0] + pair[1]))
    return found


def each_die(roll, change):
    return then(roll, lambda dice: merged([change(face) for face in dice]))


def chain(face, fresh, test, penalty, depth):
    """The dice that one face adds."""
    if not test(face):
        return sure(())
    if not depth:
        return {}
    return then(
        fresh,
        lambda new: mapped(
            chain(new, fresh, test, penalty, depth - 1), lambda rest: (new - penalty, *rest)
        ),
    )


def longest_run(dice):
    runs = groupby(enumerate(sorted(set(dice))), key=lambda pair: pair[1] - pair[0])
    return max((len(list(run)) for _, run in runs), default=0)


class Programs:
    """Each method gives (text, meaning), and a meaning takes the names in force."""

    def __init__(self, random, *, exploding):
        self.random, self.exploding, self.made = random, exploding, 0

    def pick(self, *options):
        return self.random.choice(options)

    def name(self):
        self.made += 1
        return f"n{self.made}"

    def applied(self, text, function, *parts):
        def meaning(env):
            rolls = [part[1](env) for part in parts]
            if len(rolls) > 1 and len(rolls[0]) * len(rolls[1]) > 4000:
                raise TooSlow
            return mapped(together(rolls), lambda values: function(*values))

        return text.format(*(part[0] for part in parts)), meaning

    def number(self, depth, numbers=(), pools=()):
        def sub():
            return self.number(depth - 1, numbers, pools)

        def pool():
            return self.pool(depth - 1, numbers, pools)

        kinds = ["const", "total", *["name"] * 4 * bool(numbers), *["stat"] * 4 * bool(pools)]
        if depth > 0:
            kinds += ["sum", "sum", "op", "compare", "logic", "if", "stat", "stat", "beats"]
            kinds += ["let", "let", "let", "pool", "pool", "given"]
        match self.pick(*kinds):
            case "const":
                value = self.random.randint(0, 5)
                return str(value), lambda env: sure(value)
            case "name":
                name = self.pick(*numbers)
                return name, lambda env: sure(env[name])
            case "total":
                return self.applied("{}", sum, pool())
            case "sum":
                return self.applied(
                    *self.pick(("({} + {})", operator.add), ("({} - {})", operator.sub)),
                    sub(),
                    sub(),
                )
            case "op":
                return self.operation(sub)
            case "compare":
                symbol = self.pick(*COMPARE)
                return self.applied(f"({{}} {symbol} {{}})", COMPARE[symbol], sub(), sub())
            case "logic":
                both = self.pick(
                    ("({} and {})", lambda a, b: bool(a and b)),
                    ("({} or not {})", lambda a, b: bool(a or not b)),
                )
                return self.applied(*both, sub(), sub())
            case "if":
                return self.choice(sub(), sub(), sub())
            case "stat":
                return self.statistic(pool(), sub)
            case "beats":
                return self.applied(
                    "beats({}, {})", lambda a, b: sum(map(operator.gt, a, b)), pool(), pool()
                )
            case "let":
                name = self.name()
                return self.let(name, sub(), self.number(depth - 1, (*numbers, name), pools))
            case "pool":
                name = self.name()
                return self.let(name, pool(), self.number(depth - 1, numbers, (*pools, name)))
        return self.given(self.name(), depth, numbers, pools)

    def operation(self, sub):
        two = [("max({}, {})", max), ("min({}, {})", min), ("({} * {})", operator.mul)]
        two += [("({} / max(1, {}))", lambda a, b: a // max(1, b))]
        one = [("abs({})", abs), ("(-{})", operator.neg), ("({} / 2)", lambda a: a // 2)]
        one += [("ceil({} / 3)", lambda a: -(-a // 3)), ("({} * 3)", lambda a: a * 3)]
        if self.pick(True, False):
            return self.applied(*self.pick(*two), sub(), sub())
        return self.applied(*self.pick(*one), sub())

    def choice(self, test, yes, no):
        def meaning(env):
            return then(mapped(test[1](env), bool), lambda holds: (yes if holds else no)[1](env))

        return f"(if {test[0]} then {yes[0]} else {no[0]})", meaning

    def let(self, name, value, body):
        def meaning(env):
            roll = value[1](env)
            self.made += len(roll)
            if self.made > 3000:
                raise TooSlow
            return then(roll, lambda outcome: body[1](env | {name: outcome}))

        return f"({name} = {value[0]}; {body[0]})", meaning

    def given(self, name, depth, numbers, pools):
        text, body = self.number(depth - 1, (*numbers, name), pools)

        def meaning(env):
            kept = (face for face in range(1, 5) if face != 2)
            return then(uniform(kept), lambda face: body(env | {name: face}))

        return f"({name} = d4; {text} given {name} != 2)", meaning

    def statistic(self, pool, sub):
        k, symbol = self.random.randint(0, 3), self.pick(*COMPARE)
        match self.pick("high", "low", "count", "count", "rolled", "matches", "straight"):
            case "high":
                return self.applied(f"highest({{}}, {k})", lambda dice: sum(dice[:k]), pool)
            case "low":
                return self.applied("lowest({})", lambda dice: min(dice, default=0), pool)
            case "count":
                return self.applied(
                    f"count({{}}, {symbol} {k})",
                    lambda dice: sum(COMPARE[symbol](x, k) for x in dice),
                    pool,
                )
            case "rolled":
                return self.applied(
                    "count({}, >= {})",
                    lambda dice, least: sum(x >= least for x in dice),
                    pool,
                    sub(),
                )
            case "matches":
                return self.applied(
                    "matches({})", lambda dice: max(Counter(dice).values(), default=0), pool
                )
        return self.applied("straight({})", longest_run, pool)

    def pool(self, depth, numbers, pools):
        def sub():
            return self.pool(depth - 1, numbers, pools)

        def number():
            return self.number(depth - 1, numbers, pools)

        kinds = ["dice", "dice", "dice", *["name"] * 9 * bool(pools)]
        kinds += ["dice", "join", "members", "cancel", "draw", "if", "kept"] * (depth > 0)
        match self.pick(*kinds):
            case "name":
                name = self.pick(*pools)
                return name, lambda env: sure(env[name])
            case "join":
                return self.applied("pool({}, {})", lambda a, b: ordered(a + b), sub(), sub())
            case "members":
                return self.applied("{{{}, {}}}", lambda a, b: ordered((a, b)), number(), number())
            case "cancel":
                return self.applied(
                    "cancel({}, {})",
                    lambda a, b: ordered((Counter(a) - Counter(b)).elements()),
                    sub(),
                    sub(),
                )
            case "draw":
                count = self.random.randint(0, 4)
                hands = uniform(map(ordered, combinations([1, 1, 2, 2, 2, 4], count)))
                return f"draw({count}, {{1:2, 2:3, 4:1}})", lambda env: hands
            case "if":
                return self.choice(number(), sub(), sub())
            case "kept":
                text, inner = sub()
                modifier, change = self.plain_modifier()
                return f"pool({text}){modifier}", lambda env: change(inner(env), None)
        return self.dice(depth, number)

    def dice(self, depth, number):
        count, sides = self.random.randint(0, 3), self.random.randint(2, 4)
        counts, written = (lambda env: sure(count)), str(count)
        if depth > 0 and self.random.random() < 0.25:
            written, counts = self.applied("(min(3, abs({})))", lambda n: min(3, abs(n)), number())
        faces, die, plain = (lambda env: uniform(range(1, sides + 1))), f"d{sides}", True
        if depth > 0 and self.random.random() < 0.2:
            text, faces = self.applied(
                "{} + d2", operator.add, number(), ("", lambda env: uniform((1, 2)))
            )
            die, plain = f"d({text})", False
        elif self.random.random() < 0.15:
            faces, die, sides = (lambda env: uniform((-1, 1, 2, 2))), "d{-1, 1, 2:2}", 2
        modifiers = [self.plain_modifier() for _ in range(self.pick(0, 0, 1, 2))]
        if plain and self.random.random() < 0.3:
            modifiers.insert(0, self.reroll())
        if plain and self.exploding and self.random.random() < 0.6:
            modifiers.insert(self.pick(0, 0, min(1, len(modifiers))), self.explosion(sides))

        def meaning(env):
            fresh = faces(env)
            one = mapped(fresh, lambda face: (face,))
            roll = then(counts(env), lambda n: merged([one] * n))
            for _, change in modifiers:
                roll = change(roll, fresh)
            return roll

        return written + die + "".join(text for text, _ in modifiers), meaning

    def plain_modifier(self):
        k = self.random.randint(0, 3)
        text, change = self.pick(
            (f"kh{k}", lambda dice: dice[:k]),
            (f"kl{k}", lambda dice: ordered(dice[::-1][:k])),
            (f"dh{k}", lambda dice: dice[k:]),
            (f"dl{k}", lambda dice: ordered(dice[::-1][k:])),
            ("min2", lambda dice: tuple(max(face, 2) for face in dice)),
            ("max3", lambda dice: tuple(min(face, 3) for face in dice)),
        )
        return text, lambda roll, fresh: mapped(roll, change)

    def reroll(self):
        once = self.pick(True, False)

        def change(roll, fresh):
            clear = {face: p for face, p in fresh.items() if once or face != 1}
            again = gathered(((face,), p / sum(clear.values())) for face, p in clear.items())
            return each_die(roll, lambda face: again if face == 1 else sure((face,)))

        return ("ro1" if once else "rr1"), change

    def explosion(self, top):
        mark, least = (
            self.pick("!", "!", "!!", "!!", "!p"),
            self.pick(top, top, top, max(2, top - 1)),
        )

        def change(roll, fresh):
            def grown(face):
                passes = (lambda x: x == top) if least == top else (lambda x: x >= least)
                added = chain(face, fresh, passes, int(mark == "!p"), DEPTH)
                return mapped(
                    added, lambda more: (face + sum(more),) if mark == "!!" else (face, *more)
                )

            return each_die(roll, grown)

        return mark + ("" if least == top else f">={least}"), change


def lost(roll):
    return 1 - sum(roll.values(), Fraction(0))
