"""Random programs, each written twice: as text, and as a function that lists every roll.

Nothing here uses the package.
"""

import operator
from collections.abc import Callable
from functools import cache
from itertools import combinations
from typing import NamedTuple

import naive
from enumeration import mapped, sure, then, uniform
from naive import TooSlow, combined, ordered

COMPARE = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
SUMS = [("({} + {})", operator.add), ("({} - {})", operator.sub)]
EXTREMES = [("max({}, {})", max), ("min({}, {})", min)]
PRODUCTS = [("({} * {})", operator.mul), ("({} / max(1, {}))", lambda a, b: a // max(1, b))]
LOGIC = [
    ("({} and {})", lambda a, b: bool(a and b)),
    ("({} or not {})", lambda a, b: bool(a or not b)),
]
SCALINGS = [
    ("(-{})", operator.neg),
    ("({} / 2)", lambda a: a // 2),
    ("ceil({} / 3)", lambda a: -(-a // 3)),
    ("({} * 3)", lambda a: a * 3),
]


class Term(NamedTuple):
    """Part of a program. `roll` takes the values of the names in scope, and gives its chances."""

    text: str
    roll: Callable
    features: frozenset = frozenset()  # such as "vs", so that a test can count what it has seen


class Function(NamedTuple):
    """A `def`. A type is "number", "pool" or "label"."""

    name: str
    parameter_types: tuple
    result_type: str
    roll: Callable  # takes the arguments' values
    features: frozenset


def term(template, roll, *parts):
    """The term whose text is the template filled with the parts, and which has their features."""
    features = frozenset().union(*(part.features for part in parts))
    return Term(template.format(*(part.text for part in parts)), roll, features)


def marked(part, *features):
    return part._replace(features=part.features.union(features))


def fixed(text, chances):
    """A term that uses no names."""
    return Term(text, lambda env: chances)


def applied(template, function, *parts):
    return term(template, lambda env: combined(function, [p.roll(env) for p in parts]), *parts)


def choice(test, yes, no):
    def roll(env):
        return then(mapped(test.roll(env), bool), lambda holds: (yes if holds else no).roll(env))

    return term("(if {} then {} else {})", roll, test, yes, no)


def versus(first, second):
    return marked(applied("{} vs {}", operator.sub, first, second), "vs")


class Programs:
    """Writes one program. A `scope` gives the type of each name that a term may use."""

    def __init__(self, random, *, exploding):
        self.random, self.exploding = random, exploding
        self.constants, self.functions = {}, []
        self.names_made = self.bodies_listed = 0

    def pick(self, *options):
        return self.random.choice(options)

    def new_name(self, letter="n"):
        self.names_made += 1
        return f"{letter}{self.names_made}"

    def count_work(self, bodies):
        self.bodies_listed += bodies
        if self.bodies_listed > 3000:
            raise TooSlow

    def program(self, depth):
        """Constants and functions, and then a number, a label or a `vs`. It takes no names."""
        for _ in range(self.pick(0, 0, 1, 2)):
            self.constants[self.new_name("c")] = self.random.randint(0, 4)
        statements = [f"{name} = {value}; " for name, value in self.constants.items()]
        for _ in range(self.pick(0, 0, 1, 2, 3, 4)):
            define = self.pick(self.define, self.define, self.define, self.define_countdown)
            statements.append(define(min(depth, 2)))
        match self.pick("number", "number", "number", "number", "label", "vs"):
            case "number":
                result = self.number(depth, {})
            case "label":
                result = marked(self.label(depth, {}), "label result")
            case "vs":
                result = versus(self.number(depth - 1, {}), self.number(depth - 1, {}))
        return result._replace(text="".join(statements) + result.text)

    # Functions

    def define(self, depth):
        types = self.random.choices(["number", "pool", "label"], [3, 2, 2], k=self.pick(0, 1, 1, 2))
        parameters = {self.new_name(): kind for kind in types}
        result_type = self.pick("number", "number", "number", "label", "pool")
        body = self.of_type(result_type, depth, parameters)
        if "call" in body.features:
            body = marked(body, "call in a function")

        @cache
        def roll(*values):
            self.count_work(1)
            return body.roll(dict(zip(parameters, values, strict=True)))

        name = self.new_name("f")
        self.functions.append(Function(name, tuple(types), result_type, roll, body.features))
        return f"def {name}({', '.join(parameters)}) = {body.text}; "

    def define_countdown(self, depth):
        """A function that calls itself with a smaller number, until that is 0 or less."""
        name, n = self.new_name("f"), self.new_name()
        last, each = (self.number(depth - 1, {n: "number"}) for _ in range(2))
        step = self.pick(fixed("1", sure(1)), fixed("d2", uniform((1, 2))))

        @cache
        def roll(value):
            self.count_work(20)
            if value > 12:
                raise TooSlow
            return body.roll({n: value})

        smaller = applied("{} - {}", operator.sub, Term(n, lambda env: sure(env[n])), step)
        again = term(name + "({})", lambda env: then(smaller.roll(env), roll), smaller)
        done = Term(f"{n} <= 0", lambda env: sure(env[n] <= 0))
        body = choice(done, last, applied(*self.pick(*SUMS, *EXTREMES), each, again))
        features = body.features | {"recursion"}
        self.functions.append(Function(name, ("number",), "number", roll, features))
        return f"def {name}({n}) = {body.text}; "

    def call(self, function, depth, scope):
        arguments = [self.of_type(kind, depth - 1, scope) for kind in function.parameter_types]
        template = f"{function.name}({', '.join('{}' for _ in arguments)})"
        values = applied(template, lambda *values: values, *arguments)
        passed = [f"{kind} argument" for kind in function.parameter_types] or ["no argument"]
        return Term(
            values.text,
            lambda env: then(values.roll(env), lambda given: function.roll(*given)),
            values.features.union(function.features, passed, ["call"]),
        )

    # Terms of any type

    def of_type(self, kind, depth, scope):
        return {"number": self.number, "pool": self.pool, "label": self.label}[kind](depth, scope)

    def reference(self, kind, depth, scope):
        """Often a name or a call of this type, where there is one; otherwise None."""
        names = [name for name in scope if scope[name] == kind]
        functions = [function for function in self.functions if function.result_type == kind]
        if names and self.random.random() < (0.25 if depth > 0 else 0.65):
            name = self.pick(*names)
            return marked(Term(name, lambda env: sure(env[name])), f"named {kind}")
        if functions and depth >= 0 and self.random.random() < 0.35:
            return self.call(self.pick(*functions), depth, scope)
        return None

    def let(self, kind, depth, scope):
        """A term of this type that names a roll, of any type."""
        name, named = self.new_name(), self.pick(*["number"] * 3, "pool", "pool", "label")
        value = self.of_type(named, depth - 1, scope)
        body = self.of_type(kind, depth - 1, scope | {name: named})

        def roll(env):
            chances = value.roll(env)
            self.count_work(len(chances))
            return then(chances, lambda outcome: body.roll(env | {name: outcome}))

        return term(f"({name} = {{}}; {{}})", roll, value, body)

    def conditional(self, kind, depth, scope):
        yes, no = (self.of_type(kind, depth - 1, scope) for _ in range(2))
        return choice(self.number(depth - 1, scope), yes, no)

    # Labels

    def label(self, depth, scope):
        if found := self.reference("label", depth, scope):
            return found
        match self.pick("word", "die", *(("if", "if", "if", "let") if depth > 0 else ())):
            case "word":
                word = self.pick("hit", "miss", "crit")
                return fixed(f'"{word}"', sure(word))
            case "die":
                faces = uniform(["hit", "hit", "miss", "crit"])
                return marked(fixed('d{"miss", "hit":2, "crit"}', faces), "die of labels")
            case "if":
                return marked(self.conditional("label", depth, scope), "label from if")
        return self.let("label", depth, scope)

    def label_test(self, depth, scope):
        symbol = self.pick("==", "!=")
        sides = self.label(depth - 1, scope), self.label(depth - 1, scope)
        return marked(applied(f"({{}} {symbol} {{}})", COMPARE[symbol], *sides), f"label {symbol}")

    # Numbers

    def number(self, depth, scope):
        def sub():
            return self.number(depth - 1, scope)

        def pool():
            return self.pool(depth - 1, scope)

        if found := self.reference("number", depth, scope):
            return found
        kinds = ["constant", "total"]
        if "pool" in scope.values():
            kinds += ["statistic"] * 4
        if "label" in scope.values():
            kinds += ["labels"] * 4
        if depth > 0:
            kinds += ["sum", "sum", "operation", "compare", "logic", "if", "labels", "given"]
            kinds += ["statistic", "statistic", "beats", *["let"] * 6]
        match self.pick(*kinds):
            case "constant":
                return self.constant()
            case "total":
                return applied("{}", sum, pool())
            case "sum":
                return applied(*self.pick(*SUMS), sub(), sub())
            case "operation" if self.pick(True, False):
                return applied(*self.pick(*EXTREMES, *PRODUCTS), sub(), sub())
            case "operation":
                return applied(*self.pick(("abs({})", abs), *SCALINGS), sub())
            case "compare":
                return self.comparison(sub(), sub())
            case "logic":
                return applied(*self.pick(*LOGIC), sub(), sub())
            case "if":
                return self.conditional("number", depth, scope)
            case "labels":
                return self.label_test(depth, scope)
            case "statistic":
                return self.statistic(pool(), sub)
            case "beats":
                return applied("beats({}, {})", naive.pairs_won, pool(), pool())
            case "let":
                return self.let("number", depth, scope)
        return self.given(depth, scope)

    def constant(self):
        if self.constants and self.random.random() < 0.7:
            name = self.pick(*self.constants)
            return marked(fixed(name, sure(self.constants[name])), "constant")
        value = self.random.randint(0, 5)
        return fixed(str(value), sure(value))

    def comparison(self, first, second):
        symbol = self.pick(*COMPARE)
        return applied(f"({{}} {symbol} {{}})", COMPARE[symbol], first, second)

    def given(self, depth, scope):
        name = self.new_name()
        body = self.number(depth - 1, scope | {name: "number"})

        def roll(env):
            return then(uniform((1, 3, 4)), lambda face: body.roll(env | {name: face}))

        return term(f"({name} = d4; {{}} given {name} != 2)", roll, body)

    def statistic(self, pool, number):
        k, symbol = self.random.randint(0, 3), self.pick(*COMPARE)
        match self.pick("high", "low", "count", "count", "rolled", "matches", "straight"):
            case "high":
                return applied(f"highest({{}}, {k})", lambda dice: sum(dice[:k]), pool)
            case "low":
                return applied("lowest({})", lambda dice: min(dice, default=0), pool)
            case "count":
                return applied(
                    f"count({{}}, {symbol} {k})",
                    lambda dice: sum(COMPARE[symbol](x, k) for x in dice),
                    pool,
                )
            case "rolled":
                return applied(
                    "count({}, >= {})",
                    lambda dice, least: sum(x >= least for x in dice),
                    pool,
                    number(),
                )
            case "matches":
                return applied("matches({})", naive.largest_set, pool)
        return applied("straight({})", naive.longest_run, pool)

    # Pools

    def pool(self, depth, scope):
        def sub():
            return self.pool(depth - 1, scope)

        def number():
            return self.number(depth - 1, scope)

        if found := self.reference("pool", depth, scope):
            return found
        kinds = ["dice"] * 4
        if depth > 0:
            kinds += ["join", "members", "cancel", "draw", "if", "kept"]
        match self.pick(*kinds):
            case "join":
                return applied("pool({}, {})", lambda a, b: ordered(a + b), sub(), sub())
            case "members":
                return applied("{{{}, {}}}", lambda a, b: ordered((a, b)), number(), number())
            case "cancel":
                return applied("cancel({}, {})", naive.cancelled, sub(), sub())
            case "draw":
                count = self.random.randint(0, 4)
                hands = uniform(map(ordered, combinations([1, 1, 2, 2, 2, 4], count)))
                return fixed(f"draw({count}, {{1:2, 2:3, 4:1}})", hands)
            case "if":
                return self.conditional("pool", depth, scope)
            case "kept":
                inner, (modifier, change) = sub(), self.plain_modifier()
                return term("pool({})" + modifier, lambda env: change(inner.roll(env), None), inner)
        return self.dice(depth, number)

    def dice(self, depth, number):
        many, top = self.random.randint(0, 3), self.random.randint(2, 4)
        count, die = fixed(str(many), sure(many)), fixed(f"d{top}", uniform(range(1, top + 1)))
        if depth > 0 and self.random.random() < 0.25:
            count = applied("(min(3, abs({})))", lambda n: min(3, abs(n)), number())
        modifiers = [self.plain_modifier() for _ in range(self.pick(0, 0, 1, 2))]
        if depth > 0 and self.random.random() < 0.2:
            die = applied("d({} + {})", operator.add, number(), fixed("d2", uniform((1, 2))))
        else:
            if self.random.random() < 0.15:
                die, top = fixed("d{-1, 1, 2:2}", uniform((-1, 1, 2, 2))), 2
            if self.random.random() < 0.3:
                modifiers.insert(0, self.reroll())
            if self.exploding and self.random.random() < 0.6:
                modifiers.insert(self.pick(0, 0, min(1, len(modifiers))), self.explosion(top))

        def roll(env):
            fresh = die.roll(env)
            one = mapped(fresh, lambda face: (face,))
            pool = then(count.roll(env), lambda n: naive.merged([one] * n))
            for _, change in modifiers:
                pool = change(pool, fresh)
            return pool

        return term("{}{}" + "".join(text for text, _ in modifiers), roll, count, die)

    # A modifier is its text, and a function of the pool's chances and those of one fresh die.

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
        return text, lambda pool, fresh: mapped(pool, change)

    def reroll(self):
        text = self.pick("ro1", "rr1")
        return text, lambda pool, fresh: naive.rerolled_ones(pool, fresh, once=text == "ro1")

    def explosion(self, top):
        mark, least = self.pick("!", "!", "!!", "!!", "!p"), self.pick(top, top, top, top - 1)
        text = f"{mark}>={least}" if 1 < least < top else mark
        least = max(2, least)
        return text, lambda pool, fresh: naive.exploded(pool, fresh, mark, lambda x: x >= least)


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
