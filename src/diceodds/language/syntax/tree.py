"""The tree of a program, as it is parsed and as it is planned, and errors that point into it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from diceodds.errors import DiceError

_WINDOW = 72  # characters of a long line that an error shows


class Source(NamedTuple):
    text: str
    name: str = ""  # of its file


class Span(NamedTuple):
    source: Source
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    def to(self, last: Span) -> Span:
        return Span(self.source, self.start, last.end)


class Mistake(DiceError):
    """An error with a caret under its place in the input."""

    def __init__(self, message: str, span: Span) -> None:
        from rich.cells import cell_len

        text, name = span.source
        begin = text.rfind("\n", 0, span.start) + 1
        line, column = text[begin:].partition("\n")[0], span.start - begin
        skipped = max(0, column - _WINDOW // 2) if len(line) > _WINDOW else 0
        before = "..." * bool(skipped) + line[skipped:column]
        after = line[column : skipped + _WINDOW] + "..." * (len(line) > skipped + _WINDOW)
        marks = "^" * max(1, cell_len(after[: span.end - span.start]))
        if name or "\n" in text.strip():
            number = text.count("\n", 0, begin) + 1
            message = f"{name}, line {number}: {message}" if name else f"Line {number}: {message}"
        super().__init__(f"{message}\n  {before}{after}\n  {' ' * cell_len(before)}{marks}")

    def __reduce__(self) -> tuple[Any, ...]:
        return DiceError, self.args


class Var:
    """One binding of a name. The statistics of one named pool share a `source`."""

    __slots__ = ("is_pool", "name", "source", "value")

    def __init__(self, name: str, source: Var | None = None) -> None:
        self.name, self.source = name, source or self
        self.is_pool = False
        self.value: Node | None = None


POOLS = frozenset({"dice", "modified", "members", "join", "draw", "cancel"})
_ROLLING = POOLS | {"call"}
_NO_NAMES: frozenset[Var] = frozenset()


class Node:
    """A part of a program. `parse` lists the kinds that are typed, and `resolve` those planned."""

    __slots__ = ("args", "as_pool", "depth", "free", "kind", "rolls", "size", "span", "value")

    def __init__(
        self,
        kind: str,
        span: Span,
        args: Sequence[Node] = (),
        value: Any = None,
        *,
        as_pool: bool = False,
    ) -> None:
        self.as_pool = as_pool  # for a ref: the dice are meant, not their total
        self.kind, self.span, self.args, self.value = kind, span, tuple(args), value
        self.free = frozenset([value]) if kind == "ref" else _NO_NAMES
        self.rolls, self.depth, self.size = kind in _ROLLING, 1, 1
        for arg in args:
            self.free |= arg.free
            self.rolls = self.rolls or arg.rolls
            self.depth = max(self.depth, arg.depth + 1)
            self.size += arg.size
        if kind in ("let", "track"):
            self.free -= set(self.binds)

    @property
    def binds(self) -> Sequence[Var]:
        return (self.value,) if self.kind == "let" else self.value if self.kind == "track" else ()

    @property
    def is_pool(self) -> bool:
        if self.kind in ("let", "track", "if"):
            return self.args[-1].is_pool
        return self.kind in POOLS or self.as_pool

    def with_args(self, args: Sequence[Node]) -> Node:
        return Node(self.kind, self.span, args, self.value, as_pool=self.as_pool)

    def walk(self) -> Iterator[Node]:
        waiting = [self]
        while waiting:
            node = waiting.pop()
            yield node
            waiting += reversed(node.args)

    def shape(self) -> tuple[Any, ...]:
        """Equal for nodes that say the same thing, wherever they were typed."""
        return self.kind, self.value, tuple(arg.shape() for arg in self.args)
