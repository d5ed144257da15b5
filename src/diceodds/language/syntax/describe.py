"""A roll restated in words, so that the reader can see that it was read as they meant it."""

from __future__ import annotations

from collections.abc import Mapping

from diceodds.engine.pool.statistics import Test
from diceodds.errors import listing
from diceodds.language.analysis.functions import Functions
from diceodds.language.syntax.parse import Modifier
from diceodds.language.syntax.tree import Node

_OPERATORS = {
    "==": "{} is {}",
    "!=": "{} is not {}",
    "<": "{} is less than {}",
    "<=": "{} is at most {}",
    ">": "{} is more than {}",
    ">=": "{} is at least {}",
    "*": "{} times {}",
    "/": "{} divided by {} (rounded down)",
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
_FUNCTIONS = {
    ("abs", 1): "the size of {}",
    ("highest", 1): "the highest of {}",
    ("highest", 2): "the highest {1} of {0}",
    ("lowest", 1): "the lowest of {}",
    ("lowest", 2): "the lowest {1} of {0}",
    ("count", 2): "how many of {} show {}",
    ("matches", 1): "the largest matching set in {}",
    ("straight", 1): "the longest run in {}",
    ("beats", 2): "the pairs that {} wins against {}",
    ("cancel", 2): "{} after {} cancels equal dice",
    ("draw", 2): "{} drawn without replacement from {}",
}
_SPECIAL = {
    "%": "numbered 1 to 100",
    "f": "showing -1, 0 or 1",
    "66": "of two d6 as tens and units",
}


def _test(test: Test | None) -> str:
    return "the top face" if test is None else _TESTS[test.symbol].format(test.target)


def _modifier(modifier: Modifier) -> str:
    name, test, failure, _ = modifier
    number = test.target if test else 1
    if name[0] in "kd":
        end = "highest" if name in ("k", "kh", "dh") else "lowest"
        return f"{'keeping' if name[0] == 'k' else 'dropping'} the {end}" + f" {number}" * (
            number != 1
        )
    return {
        "r": "rerolling {} once",
        "ro": "rerolling {} once",
        "rr": "rerolling {} until clear",
        "!": "adding a die on {}",
        "!!": "rolling on and adding to the same die on {}",
        "!p": "adding a die less 1 on {}",
        "min": "each at least {}",
        "max": "each at most {}",
        "cs": "counting each {}" + (f" less each {_test(failure)}" if failure else ""),
    }[name].format(_test(test))


class Words:
    def __init__(self, functions: Functions, constants: Mapping[str, Node]) -> None:
        self.functions, self.constants = functions, constants

    def _part(self, node: Node) -> str:
        """An operand, in brackets where its own words would run into those around it."""
        while node.kind == "block" and len(node.args) == 1:
            node = node.args[0]
        loose = node.kind in ("sum", "op", "if", "block", "given", "modified") and node.size > 2
        listed = node.kind == "apply" and node.value in ("min", "max", "pool")
        return f"({self.of(node)})" if loose or listed else self.of(node)

    def _number(self, node: Node) -> str:
        several = node.kind == "dice" and node.args[0].value != 1
        return f"the total of {self.of(node)}" if several else self._part(node)

    def of(self, node: Node) -> str:
        args, value = node.args, node.value
        match node.kind:
            case "block":
                return "; ".join(self.of(arg) for arg in args if arg.kind != "define")
            case "const" if isinstance(value, int):
                return str(value)
            case "bind" if value in self.constants and self.constants[value].span is args[0].span:
                settled = self.constants[value]  # --set may have replaced what was typed
                shown = self.of(settled) if settled.kind == "const" else settled.value.name
                return f"{value} is {shown}"
            case "bind":
                return f"{value} is {self.of(args[0])}"
            case "given":
                return f"{self.of(args[0])}, given that {self.of(args[1])}"
            case "if":
                return "if {} then {}, otherwise {}".format(*map(self.of, args))
            case "op":
                return _OPERATORS[value].format(*map(self._number, args))
            case "sum":
                terms = [
                    f"{'plus' if k > 0 else 'minus'} {self._number(arg)}"
                    for k, arg in zip(value, args, strict=True)
                ]
                return " ".join(terms).removeprefix("plus ")
            case "test":
                return _TESTS[value].format(self._part(args[0]))
            case "dice":
                return self._dice(*args)
            case "modified":
                return ", ".join([self.of(args[0]), *map(_modifier, value)])
            case "apply":
                return self._applied(node)
            case "braces" if not any(arg.kind == "weighed" for arg in args):
                return f"a pool of {listing(map(self._part, args)) or 'nothing'}"
        return " ".join(node.span.text.split())

    def _dice(self, count: Node, die: Node) -> str:
        number = self._part(count)
        number = f"({number})" if count.kind != "const" and number[0] != "(" else number
        dice = "die" if number == "1" else "dice"
        if die.kind == "bracketed" and self.functions.rolls(die):
            return (
                f"{number} separate {'roll' if number == '1' else 'rolls'} of "
                f"({self.of(die.args[0])})"
            )
        if die.kind == "faces":
            return f"{number} {dice} with the faces {die.span.text[die.span.text.index('{') :]}"
        if die.kind == "special":
            return f"{number} {dice} {_SPECIAL[die.value]}"
        sides = die.args[0].value if die.kind == "sides" else f"({self.of(die.args[0])})"
        return f"{number} {dice} of {sides} sides"

    def _applied(self, node: Node) -> str:
        name, parts = node.value, [self._part(arg) for arg in node.args]
        if name in self.functions:
            return f"{name}({', '.join(map(self.of, node.args))})"
        if name in ("ceil", "floor"):
            top, bottom = map(self._part, node.args[0].args)
            return f"{top} divided by {bottom} (rounded {'up' if name == 'ceil' else 'down'})"
        if name in ("min", "max", "pool"):
            lead = {"min": "the lowest", "max": "the highest", "pool": "one pool"}[name]
            return f"{lead} of {listing(parts)}"
        return _FUNCTIONS[name, len(parts)].format(*parts)
