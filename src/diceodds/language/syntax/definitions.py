"""The functions that a program defines: which call which, and which roll dice."""

from collections.abc import Iterable

from diceodds.errors import quoted
from diceodds.language.syntax.source import Mistake
from diceodds.language.syntax.tree import Block, Call, Definition, Dice, Node


class Definitions(dict[str, Definition]):
    """The definitions at the top of one side of a program, by name."""

    def __init__(self, block: Block) -> None:
        for one in block.statements:
            if isinstance(one, Definition):
                _check_parameters(one)
                if self.setdefault(one.name, one) is not one:
                    raise Mistake(f"The function {quoted(one.name)} is defined twice.", one.span)
        self._calls = {name: self._called_in([one]) for name, one in self.items()}

    def _called_in(self, nodes: Iterable[Node]) -> set[str]:
        parts = (part for node in nodes for part in node.walk())
        return {part.name for part in parts if isinstance(part, Call) and part.name in self}

    def reached_from(self, *nodes: Node) -> set[str]:
        """The functions that these call, directly or through others."""
        reached = self._called_in(nodes) if self else set()
        waiting = list(reached)
        while waiting:
            new = self._calls[waiting.pop()] - reached
            reached |= new
            waiting += new
        return reached

    def rolls(self, node: Node) -> bool:
        """Whether the text holds a dice term, a draw, or a call of a function that does."""
        texts = [node, *(self[name] for name in self.reached_from(node))]
        parts = (part for text in texts for part in text.walk())
        return any(isinstance(p, Dice) or (isinstance(p, Call) and p.name == "draw") for p in parts)


def _check_parameters(definition: Definition) -> None:
    seen = set()
    for one in definition.parameters:
        if one.name in seen:
            raise Mistake(f"There are two parameters called {quoted(one.name)}.", one.span)
        seen.add(one.name)
