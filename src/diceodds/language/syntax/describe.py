"""A roll restated in words, so that the reader can see that it was read as they meant it."""

from collections.abc import Mapping

from diceodds.engine import Clamp, Explode, Keep, Reroll, Score, Test
from diceodds.errors import listing
from diceodds.language.syntax import tree
from diceodds.language.syntax.functions import BUILT_IN, Definitions
from diceodds.language.syntax.tree import Block, Call, Dice, Literal, Node

_OPERATORS = {
    "==": "{} is {}",
    "!=": "{} is not {}",
    "<": "{} is less than {}",
    "<=": "{} is at most {}",
    ">": "{} is more than {}",
    ">=": "{} is at least {}",
    "*": "{} times {}",
    "/": "{} divided by {} (rounded down)",
    "%": "the remainder of {} divided by {}",
    "and": "{} and {}",
    "or": "{} or {}",
    "not": "not {}",
}
_TESTS = {
    "==": "{}",
    "!=": "anything but {}",
    "<": "less than {}",
    "<=": "{} or less",
    ">": "more than {}",
    ">=": "{} or more",
}
_COMPOUND = (tree.Sum, tree.Operation, tree.If, Block, tree.Given, tree.Modified)


def _test(test: Test | None) -> str:
    return "the top face" if test is None else _TESTS[test.symbol].format(test.target)


def _modifier(modifier: tree.Modifier) -> str:
    match modifier.action:
        case Keep(high, number, drop):
            words = f"{'dropping' if drop else 'keeping'} the {'highest' if high else 'lowest'}"
            return words if number == 1 else f"{words} {number}"
        case Reroll(test, once):
            return f"rerolling {_test(test)} {'once' if once else 'until clear'}"
        case Explode(on, compound=True):
            return f"rolling on and adding to the same die on {_test(on)}"
        case Explode(on, penalty=penalty):
            return f"adding a die{f' less {penalty}' if penalty else ''} on {_test(on)}"
        case Clamp(bound, floor):
            return f"each at {'least' if floor else 'most'} {bound}"
        case Score(success, failure):
            less = f" less each {_test(failure)}" if failure else ""
            return f"counting each {_test(success)}{less}"


class Describer:
    """`constants` has the value, after any --set, of each plain binding at the top."""

    def __init__(self, functions: Definitions, constants: Mapping[tree.Binding, str]) -> None:
        self.functions, self.constants = functions, constants

    def _part(self, node: Node) -> str:
        """An operand, in brackets where its own words would run into those around it."""
        while isinstance(node, Block) and not node.statements:
            node = node.result
        compound = isinstance(node, _COMPOUND) and node.size > 2
        listed = isinstance(node, Call) and node.name in ("min", "max", "pool")
        return f"({self.words(node)})" if compound or listed else self.words(node)

    def _number(self, node: Node) -> str:
        if isinstance(node, Dice) and not (
            isinstance(node.count, Literal) and node.count.value == 1
        ):
            return f"the total of {self.words(node)}"
        return self._part(node)

    def words(self, node: Node) -> str:
        match node:
            case Block():
                parts = [part for part in node.children if not isinstance(part, tree.Definition)]
                return "; ".join(map(self.words, parts))
            case Literal(value=int()):
                return str(node.value)
            case tree.Binding():
                return f"{node.name} is {self.constants.get(node) or self.words(node.value)}"
            case tree.Given():
                return f"{self.words(node.value)}, given that {self.words(node.condition)}"
            case tree.If():
                return "if {} then {}, otherwise {}".format(*map(self.words, node.children))
            case tree.Operation():
                return _OPERATORS[node.symbol].format(*map(self._number, node.operands))
            case tree.Sum():
                pairs = zip(node.signs, map(self._number, node.terms), strict=True)
                terms = [f"{'plus' if sign > 0 else 'minus'} {term}" for sign, term in pairs]
                return " ".join(terms).removeprefix("plus ")
            case tree.TestArgument():
                return _TESTS[node.symbol].format(self._part(node.target))
            case Dice():
                return self._dice(node)
            case tree.Modified():
                return ", ".join([self.words(node.pool), *map(_modifier, node.modifiers)])
            case Call():
                return self._call(node)
            case tree.Braces() if tree.Weighted not in map(type, node.members):
                return f"a pool of {listing(map(self._part, node.members)) or 'nothing'}"
        return " ".join(node.span.text.split())

    def _dice(self, node: Dice) -> str:
        count, die = self._part(node.count), node.die
        one = isinstance(node.count, Literal) and node.count.value == 1
        if not isinstance(node.count, Literal) and not count.startswith("("):
            count = f"({count})"
        dice = f"{count} {'die' if one else 'dice'}"
        match die:
            case Block() if self.functions.rolls(die):
                return f"{count} separate {'roll' if one else 'rolls'} of ({self.words(die)})"
            case Block():
                return f"{dice} of ({self.words(die)}) sides"
            case tree.Braces():
                return f"{dice} with the faces {die.span.text[die.span.text.index('{') :]}"
            case tree.SpecialDie():
                return f"{dice} {die.in_words}"
        return f"{dice} of {die.value} sides"

    def _call(self, node: Call) -> str:
        name, arguments = node.name, node.arguments
        if name in self.functions:
            return f"{name}({', '.join(map(self.words, arguments))})"
        operands = arguments[0].children if name in ("ceil", "floor") else arguments
        parts = [self._part(operand) for operand in operands]
        words = BUILT_IN[name].in_words.format(*parts, "", all=listing(parts))
        return " ".join(words.split())  # an argument that is left out leaves no gap
