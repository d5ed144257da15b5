"""Random programs that ask many things of a few named pools, which the optimiser rewrites."""

import operator
from functools import reduce
from itertools import combinations

import naive
from enumeration import sure, then, uniform
from naive import ordered

from random_programs.basic import Function
from random_programs.exploding import exploding_dice
from random_programs.loops import LoopPrograms
from random_programs.modifiers import KEEPS
from random_programs.terms import (
    COMPARE,
    EXTREMES,
    SUMS,
    Term,
    applied,
    bracketed,
    choice,
    fixed,
    literal,
    marked,
    named,
    slots,
    term,
)

DICE = {
    "d2": (1, 2),
    "d3": (1, 2, 3),
    "d4": (1, 2, 3, 4),
    "dF": (-1, 0, 1),
    "d{1:3, 2, 4:2}": (1, 1, 1, 2, 4, 4),
    "d{0, 3:2}": (0, 3, 3),
}
CHAINS = {
    " + ": sum,
    " - ": lambda values: reduce(operator.sub, values),
    " and ": all,
    " or ": any,
}


def dice_of(count, faces):
    return naive.merged([uniform((face,) for face in faces)] * count)


class NamedPoolPrograms(LoopPrograms):
    def program(self, depth):
        definitions = [self.define_question() for _ in range(self.pick(0, 0, 0, 1, 2))]
        if self.sometimes(0.1):
            definitions.append(self.define_rounds())
        block = self.block(depth, {}, self.pick(1, 2, 2, 2, 3))
        return block._replace(text="".join(definitions) + block.text)

    def block(self, depth, scope, pools):
        """Named pools and numbers, and then a result, perhaps with a condition."""
        values, scope = {}, dict(scope)
        others = self.random.choices(["number", "pool"], [2, 1], k=self.pick(0, 0, 1, 1, 2))
        kinds = ["new"] * (pools - 1) + others
        for kind in ["new", *self.random.sample(kinds, len(kinds))]:
            name = self.new_name("x" if kind == "number" else "p")
            if kind == "new":
                values[name] = self.new_pool(scope, 4 if pools == 1 else 3)
            else:
                values[name] = marked(self.of_type(kind, 1, scope), f"intermediate {kind}")
            scope[name] = "number" if kind == "number" else "pool"
        body = self.number(depth, scope)
        if has_condition := not self.exploding and self.sometimes(0.15):
            body = self.conditioned(body, named(next(iter(values))), scope)
        for name, value in reversed(values.items()):
            body = self.naming(name, value, body)
        if has_condition:
            return body._replace(roll=lambda env: naive.knowing(body.roll(env)))
        return body

    def conditioned(self, body, pool, scope):
        test = self.comparison(self.statistic(pool, self.constant), self.number(0, scope))

        def roll(env):
            return then(test.roll(env), lambda holds: body.roll(env) if holds else sure(None))

        return marked(term("{} given {}", roll, body, test), "given")

    # Functions

    def define_question(self):
        names = [self.new_name("p") for _ in range(self.pick(1, 2))]
        body = self.number(1, dict.fromkeys(names, "pool"))

        def roll(*pools):
            return body.roll(dict(zip(names, pools, strict=True)))

        name = self.new_name("f")
        self.functions.append(Function(name, ("pool",) * len(names), "number", roll, body.features))
        return f"def {name}({', '.join(names)}) = {body.text}; "

    def define_rounds(self):
        """A function that names pools of its own, for each of a number of rounds."""
        name, n = self.new_name("f"), self.new_name()
        each = bracketed(self.block(1, {n: "number"}, 1))

        @self.remembered
        def roll(value):
            if value > 3:
                raise naive.TooSlow
            return body.roll({n: value})

        again = Term(f"{name}({n} - 1)", lambda env: roll(env[n] - 1))
        done = Term(f"{n} <= 0", lambda env: sure(env[n] <= 0))
        body = choice(done, literal(0), applied(*self.pick(*SUMS, *EXTREMES), each, again))
        self.functions.append(
            Function(name, ("small",), "number", roll, body.features | {"recursion"})
        )
        return f"def {name}({n}) = {body.text}; "

    # Pools

    def plain_dice(self, most):
        count, die = self.random.randint(1, most), self.pick(*DICE)
        return fixed(f"{count}{die}", dice_of(count, DICE[die]))

    def new_pool(self, scope, most):
        if self.exploding and self.sometimes(0.6 if not scope else 0.15):
            return exploding_dice(self.pick(1, 1, 2), self.pick("!", "!!", "!p"))
        match self.pick("plain", "plain", "plain", "mixed", "deck", "rolled", "kept", "modified"):
            case "mixed":
                parts = self.plain_dice(2), self.plain_dice(most - 1)
                return marked(applied("pool({}, {})", lambda a, b: ordered(a + b), *parts), "mixed")
            case "deck":
                count = self.random.randint(1, most + 1)
                hands = uniform(map(ordered, combinations([1, 1, 2, 3, 3, 3, 4], count)))
                return marked(fixed(f"draw({count}, {{1:2, 2, 3:3, 4}})", hands), "deck")
            case "rolled":
                return marked(self.counted_dice(self.small(0, scope)), "rolled count")
            case "kept":
                return self.kept(self.plain_dice(most + 1))
            case "modified":
                return self.with_fresh_dice(self.small(0, scope))
        return self.plain_dice(most)

    def counted_dice(self, count):
        die = self.pick("d2", "d3")

        def dice(n):
            if n > 5:
                raise naive.TooSlow
            return dice_of(n, DICE[die])

        dice = self.remembered(dice)
        return term("({})" + die, lambda env: then(count.roll(env), dice), count)

    def kept(self, pool):
        word, k = self.pick(*KEEPS), self.pick(1, 1, 2, 2, 3)
        kept = applied(f"pool({{}}){word}{k}", lambda dice: KEEPS[word](dice, k), pool)
        return marked(kept, "keep after cancel" if "cancel" in pool.features else "keep")

    def named_pool(self, scope):
        names = [name for name in scope if scope[name] == "pool"]
        return marked(named(self.pick(*names)), "named pool") if names else self.plain_dice(2)

    def pool(self, depth, scope):
        def sub():
            return self.pool(depth - 1, scope)

        if depth < 0 or self.sometimes(0.7 if depth == 0 else 0.4):
            return self.named_pool(scope)
        match self.pick(*["cancel", "kept", "join"] * 3, "again", "new", "if", "worked", "clamp"):
            case "cancel":
                left = marked(applied("cancel({}, {})", naive.cancelled, sub(), sub()), "cancel")
                return self.kept(left) if self.sometimes(0.3) else left
            case "kept":
                return self.kept(self.pool(depth, scope))
            case "join":
                return applied("pool({}, {})", lambda a, b: ordered(a + b), sub(), sub())
            case "again":
                pool = self.named_pool(scope)
                again = self.counted_dice(self.count(pool, literal(1), "=="))
                joined = applied("pool({}, {})", lambda a, b: ordered(a + b), pool, again)
                return marked(joined, "dice counted from a pool")
            case "if":
                return self.conditional("pool", depth, scope)
            case "worked":
                word = self.pick(*KEEPS)
                return applied(f"pool({{}}){word}({{}})", KEEPS[word], sub(), self.small(0, scope))
            case "clamp":
                return applied("pool({})min2", lambda p: tuple(max(x, 2) for x in p), sub())
        return self.plain_dice(2)

    # Numbers

    def count(self, pool, target, symbol):
        def passing(dice, value):
            return sum(COMPARE[symbol](face, value) for face in dice)

        return applied(f"count({{}}, {symbol} {{}})", passing, pool, target)

    def question(self, depth, scope):
        """One statistic of the named pools."""
        pool = self.pool(depth, scope)
        match self.pick("count", "count", "total", "end", "other", "other", "dependent", "beats"):
            case "count":
                return self.count(pool, literal(self.pick(1, 2, 3, 4)), self.pick("==", *COMPARE))
            case "total":
                return applied("{}", sum, pool)
            case "end":
                return self.one_die(pool)
            case "dependent":
                target = self.one_die(self.pool(depth - 1, scope))
                if self.sometimes(0.5):
                    target = applied(*self.pick(*SUMS), target, self.number(depth - 1, scope))
                return marked(self.count(pool, target, self.pick(*COMPARE)), "dependent count")
            case "beats":
                pools = pool, self.pool(depth - 1, scope)
                won = applied("beats({}, {})", naive.pairs_won, *pools)
                if self.sometimes(0.5):
                    return won
                lost = applied("beats({}, {})", naive.pairs_won, *pools[::-1])
                return marked(self.joined(won, lost), "beats both ways")
        return self.statistic(pool, lambda: self.number(depth - 1, scope))

    def one_die(self, pool):
        template, place = self.pick(*[("highest({})", 1)] * 3, ("nth({}, 2)", 2), ("lowest({})", 0))
        return applied(template, lambda dice: naive.nth(dice, place or len(dice)), pool)

    def number(self, depth, scope):
        def sub():
            return self.number(depth - 1, scope)

        if found := self.reference("number", depth, scope):
            return found
        if depth < 0:
            return self.constant()
        if depth == 0:
            return self.question(0, scope)
        kinds = ["question", "joined", "joined", "chain", "chain", "guard", "loop", "loop"]
        match self.pick(*kinds, "if", "die", "let", "block"):
            case "question":
                return self.question(depth, scope)
            case "joined":
                return self.joined(sub(), sub())
            case "chain":
                return self.chain(depth, scope)
            case "guard":
                return marked(self.guard(depth, scope), "guard")
            case "loop":
                return self.any_loop(depth, scope)
            case "if":
                return self.conditional("number", depth, scope)
            case "die":
                return marked(self.inside_dice(sub()), "question inside d()")
            case "block":
                return bracketed(self.block(depth - 1, scope, 1))
        return self.let("number", depth, scope)

    def chain(self, depth, scope):
        """A long sum, `and`, `or`, max or min, of terms that are mostly small uses of counts."""

        def score():
            if self.sometimes(0.25):
                return self.number(depth - 1, scope)
            return self.count(
                self.pool(0, scope), literal(self.pick(1, 2, 3, 4)), self.pick("==", "==", ">=")
            )

        def part():
            match self.pick("alone", "half", "constant", "pair"):
                case "half":
                    return applied("({} / 2)", lambda n: n // 2, score())
                case "constant":
                    return self.joined(score(), literal(self.pick(-1, 1, 2)))
                case "pair":
                    return self.joined(score(), score())
            return score()

        parts = [part() for _ in range(self.random.randint(3, 5))]
        word = self.pick(*CHAINS, max, min)
        if word in CHAINS:
            template, function = f"({word.join(['{}'] * len(parts))})", CHAINS[word]
        else:
            template, function = f"{word.__name__}({slots(len(parts))})", word
        return marked(applied(template, lambda *values: function(values), *parts), "chain")

    def guard(self, depth, scope):
        """A part that would be an error if the `if` around it did not prevent that."""
        pool, other = self.named_pool(scope), self.named_pool(scope)
        amount = self.count(pool, literal(self.pick(1, 2, 3)), self.pick("==", ">=", "<"))
        less = applied("{} - 1", lambda n: n - 1, amount)
        match self.pick("divide", "target", "dice", "keep", "loop"):
            case "divide":
                risky = applied(
                    "({} / {})", operator.floordiv, self.number(depth - 1, scope), amount
                )
            case "target":
                risky = self.count(other, applied("4 / {}", lambda n: 4 // n, amount), ">=")
            case "dice":
                again = self.counted_dice(less)
                risky = self.one_die(applied("cancel({}, {})", naive.cancelled, other, again))
            case "keep":
                risky = applied("highest({}, {})", lambda dice, k: sum(dice[:k]), other, less)
            case "loop":
                template = "sum(face * n / {} for face, n in {})"
                risky = applied(
                    template, lambda k, p: sum(x * n // k for x, n in naive.faces(p)), amount, other
                )
        return choice(amount, risky, self.number(depth - 1, scope))

    def inside_dice(self, number):
        each = applied("{} + {}", operator.add, number, fixed("d2", uniform((1, 2))))

        def roll(env):
            return naive.combined(max, [each.roll(env)] * 2)

        return term("2d({})kh1", roll, each)
