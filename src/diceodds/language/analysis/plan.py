"""The plan of a program: a tree in which names are resolved, and pools are told from numbers."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from diceodds import engine
from diceodds.engine import TOTAL, Keep, Score, Statistic, Test
from diceodds.errors import DiceError
from diceodds.language.analysis.operators import Operator
from diceodds.language.syntax.source import Span
from diceodds.language.syntax.tree import Tree


class Variable:
    """One binding of a name. The statistics of one named pool have that pool as their `source`."""

    def __init__(self, name: str, source: Variable | None = None) -> None:
        self.name = name
        self.source: Variable = source or self
        self.is_pool = False
        self.value: Node | None = None  # a parameter or a letter has none


class Function:
    """A function that the program defines. If it recurses, `group` has all that are in its loop."""

    body: Node

    def __init__(self, name: str, parameters: Sequence[Variable]) -> None:
        self.name, self.parameters = name, parameters
        self.group: frozenset[Function] = frozenset()


class Node(Tree["Node"]):
    """`free` has the variables that it needs from outside, and `rolls` is whether it may roll."""

    span: Span

    def __post_init__(self) -> None:
        super().__post_init__()
        self.free: frozenset[Variable] = frozenset()
        self.rolls: bool = isinstance(self, (NewPool, Call))
        for child in self.children:
            self.free |= child.free.difference(self.binds)
            self.rolls |= child.rolls

    @property
    def binds(self) -> Sequence[Variable]:
        return ()

    @property
    def branches(self) -> Sequence[Node]:
        """The children whose value, when they are reached, is this node's own."""
        return ()

    @property
    def is_pool(self) -> bool:
        return self.branches[-1].is_pool if self.branches else isinstance(self, NewPool)


class Constant(Node):
    value: int | str


class Reference(Node):
    """The use of a name. A name that holds a pool stands for its total, unless `as_pool`."""

    variable: Variable
    as_pool: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        self.free = frozenset([self.variable])

    @property
    def is_pool(self) -> bool:
        return self.as_pool


Scope = Mapping[str, Constant | Reference]  # what each name stands for


class Sum(Node):
    factors: tuple[int, ...]
    terms: list[Node]
    constant: int

    @property
    def pairs(self) -> list[tuple[int, Node]]:
        return list(zip(self.factors, self.terms, strict=True))


class Operation(Node):
    operator: Operator
    operands: list[Node]


class If(Node):
    condition: Node
    yes: Node
    no: Node

    @property
    def branches(self) -> Sequence[Node]:
        return self.yes, self.no


class Binding(Node):
    """A body under some variables, which come from one roll of `value`."""

    variables: tuple[Variable, ...]
    value: Node
    body: Node

    @property
    def binds(self) -> Sequence[Variable]:
        return self.variables

    @property
    def branches(self) -> Sequence[Node]:
        return (self.body,)


class Let(Binding):
    """One variable, which holds the value."""


class LetStatistics(Binding):
    """The value is a pool, and each variable holds the answer to a query with its number."""

    queries: tuple[Query, ...]
    numbers: list[Node]


class Given(Node):
    """A value given a condition. `guarded` is the value where that holds, and otherwise no."""

    guarded: Node
    condition: Node


class Call(Node):
    function: Function
    arguments: list[Node]


class Count(NamedTuple):
    """How many dice compare in this way with the query's number."""

    symbol: str


class Best(NamedTuple):
    """The total of the query's number of highest, or lowest, dice."""

    high: bool


class Query(NamedTuple):
    """What is asked of a pool, after some keeps. Two kinds take a number, which may be rolled."""

    asks: engine.Measure | Count | Best = TOTAL
    keeps: tuple[Keep, ...] = ()

    def statistic(self, number: int) -> Statistic:
        match self.asks:
            case Count(symbol):
                return Statistic(Score(Test(symbol, number)), self.keeps)
            case Best(high) if number < 0:
                name = "highest" if high else "lowest"
                raise DiceError(f"{name} cannot keep {number} dice. Use max(0, ...).")
            case Best(high):
                return Statistic(TOTAL, (*self.keeps, Keep(high, int(number))))
        return Statistic(self.asks, self.keeps)


class Measure(Node):
    """The answer to a query of a pool."""

    pool: Node
    query: Query
    number: Node


class Successes(Node):
    """Successes less failures, where the target of either test is worked out."""

    pool: Node
    score: Score
    targets: list[Node]


class Beats(Node):
    first: Node
    second: Node


class SortedRoll(Node):
    """A pool rolled once, so that a variable or an argument can hold its very dice."""

    pool: Node


class FaceRange(Node):
    """Several faces, cards or members at once. Its value is a `range`."""

    first: Node
    last: Node


class NewPool(Node):
    """A part that makes a pool of dice."""


class Dice(NewPool):
    count: Node


class NumberedDice(Dice):
    sides: Node


class ListedDice(Dice):
    faces: list[Node]
    weights: list[Node]


class RepeatedRolls(Dice):
    """Dice that are each a separate roll of an expression."""

    each: Node


class Draw(NewPool):
    count: Node
    cards: list[Node]
    copies: list[Node]


class Members(NewPool):
    """A pool with one die for each value."""

    members: list[Node]


class Join(NewPool):
    pools: list[Node]


class Cancel(NewPool):
    pool: Node
    by: Node


class Modified(NewPool):
    pool: Node
    modifiers: tuple[engine.Modifier, ...]
    places: tuple[Span, ...]  # of each modifier, for its errors
    computed: tuple[int, ...]  # which modifiers take one of `numbers` in place of their own
    numbers: list[Node]


def is_yes_no(node: Node, assumed: frozenset[Function] = frozenset()) -> bool:
    """Whether the result is a yes or a no. The functions `assumed` are being checked already."""
    match node:
        case Constant():
            return isinstance(node.value, bool)
        case Operation():
            return node.operator.yes_no
        case Given():
            return is_yes_no(node.guarded, assumed)
        case Reference():
            return node.variable.value is not None and is_yes_no(node.variable.value, assumed)
        case Call(function=function):
            return function in assumed or is_yes_no(function.body, assumed | {function})
    return bool(node.branches) and all(is_yes_no(branch, assumed) for branch in node.branches)


def labels(node: Node, seen: set[Variable | Function]) -> Iterator[str]:
    """The labels that the text could give as its result, whether or not they can be rolled."""
    parts = node.branches
    match node:
        case Constant(value=str(label)):
            yield label
        case Given() | Measure() | Dice():
            parts = node.children
        case Reference(variable=variable) if variable not in seen and variable.value:
            seen.add(variable)
            parts = [variable.value]
        case Call(function=function) if function not in seen:
            seen.add(function)
            parts = [function.body, *node.arguments]
    for part in parts:
        yield from labels(part, seen)
