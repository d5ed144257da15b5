"""The built-in functions: how many arguments each takes, and the names that they reserve."""

from typing import NamedTuple

from diceodds.errors import counted, quoted
from diceodds.language.syntax import tree
from diceodds.language.syntax.source import Mistake


class Signature(NamedTuple):
    fewest: int
    most: int | None
    example: str

    def check(self, call: tree.Call) -> None:
        (fewest, most, example), given = self, len(call.arguments)
        if given < fewest or (most is not None and given > most):
            takes = f"{fewest} or {most or 'more'} arguments"
            if most == fewest:
                takes = counted(fewest, "argument")
            raise Mistake(f"{call.name} takes {takes}, not {given}. Write {example}.", call.span)


BUILT_IN = {
    "abs": Signature(1, 1, "abs(d6 - d6)"),
    "min": Signature(2, None, "min(d6, 4), or lowest(3d6) for one pool"),
    "max": Signature(2, None, "max(d8, d6), or highest(3d6) for one pool"),
    "highest": Signature(1, 2, "highest(4d6) or highest(4d6, 3)"),
    "lowest": Signature(1, 2, "lowest(4d6) or lowest(4d6, 2)"),
    "count": Signature(2, 2, "count(5d6, 4+)"),
    "matches": Signature(1, 1, "matches(5d6)"),
    "straight": Signature(1, 1, "straight(5d6)"),
    "beats": Signature(2, 2, "beats(3d6, 2d6)"),
    "cancel": Signature(2, 2, "cancel(3d6, 2d6)"),
    "pool": Signature(1, None, "pool(3d12, 4d8)"),
    "draw": Signature(2, 2, "draw(7, {1:4, 0:56})"),
    "ceil": Signature(1, 1, "ceil(d6 / 2)"),
    "floor": Signature(1, 1, "floor(d6 / 2)"),
}
GIVE_POOLS = ("pool", "draw", "cancel")
RESERVED = {*BUILT_IN, "d"} - {"ceil", "floor"}


def check_name(node: tree.Name | tree.Binding | tree.Definition) -> None:
    if node.name in RESERVED:
        problem = f"{quoted(node.name)} is built in, so it cannot be a name."
        raise Mistake(f"{problem} Try my_{node.name}.", node.span)
