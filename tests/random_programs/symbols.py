"""Random programs with records, and with pools of labels and of records."""

import operator
import re
from itertools import combinations

import naive
from enumeration import mapped, sure, then, uniform
from naive import ordered

from random_programs.loops import LoopPrograms
from random_programs.terms import COMPARE, SUMS, applied, choice, fixed, literal, marked, term

FIELDS = ("hit", "surge", "aim")
FACES = {"label_pool": "label", "record_pool": "record"}


class SymbolPrograms(LoopPrograms):
    """A "record" has only numbers, and so can be added. A "card" is a record that has a label."""

    TYPES = RESULT_TYPES = (*LoopPrograms.TYPES, "record", "record", "card", *FACES)

    def program(self, depth):
        program = super().program(depth)
        # A field that is read must be written somewhere, and on that side of any `vs`.
        read = sorted(set(re.findall(r"\)\.([a-z]+)", program.text)))
        missing = [x for x in read if " vs " in program.text or f"{x}: " not in program.text]
        if not missing:
            return program
        fields = ", ".join(f"{name}: 1" for name in missing)
        return program._replace(text=f"def spare() = ({fields}); {program.text}")

    def result(self, depth):
        if self.sometimes(0.3):
            return marked(self.side(self.pick(*["record"] * 4, "card"), depth), "record result")
        return super().result(depth)

    def number(self, depth, scope):
        has_symbols = not {"record", "card", *FACES}.isdisjoint(scope.values())
        if depth < 0 or not self.sometimes(0.4 if has_symbols else 0.2 * (depth > 0)):
            return super().number(depth, scope)
        kinds = [kind for kind in scope.values() if kind in ("record", "card", *FACES)]
        kind = self.pick("record", "record", "card", *FACES, *kinds * 4)
        first = self.of_type(kind, depth - 1, scope)
        if kind in FACES:
            return marked(self.symbol_statistic(kind, first, depth, scope), f"statistic of {kind}")
        if self.sometimes(0.7):
            name = self.pick("hit", *FIELDS)
            return marked(applied(f"({{}}).{name}", lambda r: naive.field(r, name), first), "field")
        symbol, second = self.pick("==", "!="), self.of_type(kind, depth - 1, scope)
        return marked(applied(f"({{}} {symbol} {{}})", COMPARE[symbol], first, second), "record ==")

    def symbol_statistic(self, kind, pool, depth, scope):
        match self.pick("count", "count", "count", "size", "matches"):
            case "size":
                return applied("size({})", len, pool)
            case "matches":
                return applied("matches({})", naive.largest_set, pool)
        symbol, face = self.pick("", "== ", "!= "), self.of_type(FACES[kind], depth - 2, scope)

        def count(dice, wanted):
            return sum((one == wanted) != (symbol == "!= ") for one in dice)

        return applied(f"count({{}}, {symbol}{{}})", count, pool, face)

    def label(self, depth, scope):
        if depth <= 0 or not self.sometimes(0.5 if "card" in scope.values() else 0.15):
            return super().label(depth, scope)
        if self.sometimes(0.3):
            return self.fold("label", depth, scope)
        card = self.card(depth - 1, scope)
        return marked(applied("({}).suit", lambda r: naive.field(r, "suit"), card), "label field")

    # Records

    def written(self, values):
        """The record that has these terms as its fields."""
        template = f"({', '.join(f'{name}: {{}}' for name in values)})"

        def make(*fields):
            return naive.record(dict(zip(values, fields, strict=True)))

        return applied(template, make, *values.values())

    def field_names(self):
        return self.random.sample(FIELDS, self.pick(1, 1, 2))

    def symbol(self):
        if self.sometimes(0.2):
            return marked(literal(0), "0 as a record")
        return self.written({x: literal(self.pick(1, 1, 1, 2, 0, -1)) for x in self.field_names()})

    def record(self, depth, scope):
        def sub():
            return self.record(depth - 1, scope)

        if found := self.reference("record", depth, scope):
            return found
        deeper = ("sum", "sum", "times", "if", "let", "loop", "fold") if depth > 0 else ()
        match self.pick("symbol", "fields", "total", "total", *deeper):
            case "symbol":
                return self.symbol()
            case "fields":
                return self.written({x: self.number(depth - 1, scope) for x in self.field_names()})
            case "total":
                return marked(applied("{}", sum, self.record_pool(depth - 1, scope)), "symbol dice")
            case "sum":
                return marked(applied(*self.pick(*SUMS), sub(), sub()), "record sum")
            case "times":
                factors = self.random.sample([sub(), self.number(depth - 1, scope)], 2)
                return marked(applied("({} * {})", operator.mul, *factors), "record times")
            case "if":
                return self.conditional("record", depth, scope)
            case "loop":
                return marked(self.loop("sum", "record", depth, scope), "loop of records")
            case "fold":
                return marked(self.fold("record", depth, scope), "loop of records")
        return self.let("record", depth, scope)

    def card(self, depth, scope):
        if found := self.reference("card", depth, scope):
            return found
        if depth > 0 and self.sometimes(0.4):
            return self.pick(self.conditional, self.let)("card", depth, scope)
        suit, number = self.label(depth - 1, scope), self.number(depth - 1, scope)
        return self.written(dict(self.random.sample([("suit", suit), ("hit", number)], 2)))

    # Pools of labels and of records

    def label_pool(self, depth, scope):
        words = [fixed(f'"{word}"', sure(word)) for word in ("hit", "miss", "crit")]
        return self.symbol_pool("label_pool", lambda: self.pick(*words), depth, scope)

    def record_pool(self, depth, scope):
        return self.symbol_pool("record_pool", self.symbol, depth, scope)

    def symbol_pool(self, kind, plain_face, depth, scope):
        def sub(kind=kind):
            return self.of_type(kind, depth - 1, scope)

        if found := self.reference(kind, depth, scope):
            return found
        deeper = ("join", "cancel", "cancel", "braces", "repeated", "if") if depth > 0 else ()
        match self.pick("dice", "dice", "draw", *deeper):
            case "join":
                return applied("pool({}, {})", lambda a, b: ordered(a + b), sub(), sub())
            case "cancel":
                left = applied("cancel({}, {})", naive.cancelled, sub(), sub())
                return marked(left, "cancelled symbols")
            case "braces":
                faces = sub(FACES[kind]), sub(FACES[kind])
                return applied("{{{}, {}}}", lambda *pair: ordered(pair), *faces)
            case "repeated":
                # The d2 makes it a roll, where a bracket with no dice would be a number of sides.
                coin = fixed("d2 == 1", uniform((True, False)))
                face = choice(coin, sub(FACES[kind]), plain_face())
                return self.several("d({})", face, self.small(depth - 2, scope))
            case "if":
                return self.conditional(kind, depth, scope)
            case "draw":
                return marked(self.drawn([plain_face() for _ in range(3)]), "drawn symbols")
        faces = [plain_face() for _ in range(3)]
        die = term("{{{}, {}:2, {}}}", lambda env: uniform(weighted(faces)), *faces)
        return self.several("d{}", die, self.small(depth - 2, scope))

    def several(self, template, die, count):
        def roll(env):
            one = mapped(die.roll(env), lambda face: (face,))
            return then(count.roll(env), lambda n: naive.merged([one] * n))

        return term("({})" + template, roll, count, die)

    def drawn(self, faces):
        count = self.random.randint(0, 3)
        hands = uniform(map(ordered, combinations(weighted(faces), count)))
        return term(f"draw({count}, {{{{{{}}, {{}}:2, {{}}}}}})", lambda env: hands, *faces)

    def faces(self, depth, scope):
        kind = self.pick(*FACES, *["pool"] * 3, *(x for x in scope.values() if x in FACES))
        if kind == "pool":
            return self.faces_of_numbers(depth, scope)
        source = self.faces_of(kind, FACES[kind], depth, scope)
        return source._replace(term=marked(source.term, f"over a {kind}"))

    def subsets(self, depth, scope):
        return super().subsets(depth, scope, self.pick(*FACES, *["pool"] * 3))


def weighted(faces):
    """The values of three constant terms, with the second one twice."""
    values = [value for face in faces for value in face.roll({})]
    return [*values, values[1]]
