"""A program's own functions: which call which, and which roll dice."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from diceodds.errors import quoted
from diceodds.language.syntax.tree import Mistake, Node, Var


class Function:
    def __init__(self, syntax: Node) -> None:
        self.syntax, self.name = syntax, syntax.value[0]
        self.parameters: list[Var] = []
        for parameter in syntax.value[1]:
            if any(var.name == parameter.value for var in self.parameters):
                raise Mistake(
                    f"There are two parameters called {quoted(parameter.value)}.", parameter.span
                )
            self.parameters.append(Var(parameter.value))
        self.conditioned = syntax.args[0].kind == "given"
        self.group: frozenset[Function] = frozenset()  # those in a loop with it, if it recurses
        self.body = syntax  # until it is resolved


class Functions(dict[str, Function]):
    def __init__(self, definitions: Sequence[Node]) -> None:
        for definition in definitions:
            function = Function(definition)
            if self.setdefault(function.name, function) is not function:
                raise Mistake(
                    f"The function {quoted(function.name)} is defined twice.", definition.span
                )
        self._calls = {name: self._named_in([one.syntax]) for name, one in self.items()}
        reached = {name: self._reached(calls) for name, calls in self._calls.items()}
        for name, function in self.items():
            function.group = frozenset(
                self[other] for other in reached[name] if name in reached[other]
            )

    def _named_in(self, nodes: Iterable[Node]) -> set[str]:
        parts = (part for node in nodes for part in node.walk())
        return {part.value for part in parts if part.kind == "apply" and part.value in self}

    def _reached(self, names: set[str]) -> set[str]:
        reached, waiting = set(names), list(names)
        while waiting:
            new = self._calls[waiting.pop()] - reached
            reached |= new
            waiting += new
        return reached

    def rolls(self, node: Node) -> bool:
        """Whether the text holds a dice term, a draw, or a call of a function that does."""
        texts = [node, *(self[name].syntax for name in self._reached(self._named_in([node])))]
        parts = (part for text in texts for part in text.walk())
        return any(p.kind == "dice" or (p.kind, p.value) == ("apply", "draw") for p in parts)

    def unused(self, block: Node) -> list[Function]:
        called = self._reached(self._named_in(part for part in block.args if part.kind != "define"))
        return [function for name, function in self.items() if name not in called]
