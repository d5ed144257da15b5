"""Arranging a program so that independent parts stay independent.

A named roll must be tried outcome by outcome over everything in its scope. So each binding sinks
to the smallest part that uses it, and a named pool is replaced by the statistics asked of it.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from diceodds import limits
from diceodds.engine.dist.operations import COMPARISONS
from diceodds.engine.pool.model import Keep
from diceodds.engine.pool.statistics import Score
from diceodds.language.syntax.hints import KEEPS
from diceodds.language.syntax.parse import Modifier
from diceodds.language.syntax.tree import Mistake, Node, Span, Var

SMALLER_NUMBERS = "Keep the numbers below 10,000 digits"


def times(a: int, b: int) -> int:
    if a.bit_length() + b.bit_length() > limits.scaled(limits.OUTCOME_BITS):
        raise limits.too_large(SMALLER_NUMBERS)
    return a * b


OPERATIONS: dict[str, Callable[..., Any]] = {
    **COMPARISONS,
    "*": times,
    "/": operator.floordiv,
    "min": min,
    "max": max,
    "abs": abs,
    "not": operator.not_,
    "truth": operator.truth,
}


class Ask(NamedTuple):
    """A statistic, less any number that it takes: a Score, or the symbol of count's test."""

    name: str
    detail: Any = None
    keeps: tuple[Keep, ...] = ()  # applied to the pool first


def keep_of(modifier: Modifier) -> Keep:
    number = modifier.test.target if modifier.test else 1
    return Keep(modifier.name in ("k", "kh", "dh"), number, drop=modifier.name[0] == "d")


def const(value: int | str, span: Span) -> Node:
    return Node("const", span, value=value)


def _is_number(node: Node) -> bool:
    return node.kind == "const" and isinstance(node.value, int)


def total(pool: Node) -> Node:
    return Node("measure", pool.span, [pool], Ask("score", Score()))


def is_yes_no(node: Node, assumed: frozenset[Any] = frozenset()) -> bool:
    match node.kind:
        case "const":
            return isinstance(node.value, bool)
        case "op":
            return node.value in (*COMPARISONS, "not", "truth")
        case "if":
            return all(is_yes_no(branch, assumed) for branch in node.args[1:])
        case "let" | "track":
            return is_yes_no(node.args[-1], assumed)
        case "given":
            return bool(node.value)
        case "ref":
            return node.value.value is not None and is_yes_no(node.value.value, assumed)
        case "call":
            return node.value in assumed or is_yes_no(node.value.body, assumed | {node.value})
    return False


def labels(node: Node, seen: set[Any]) -> Iterator[str]:
    """The labels that the text could give as its result, whether or not they can be rolled."""
    parts = {"if": node.args[1:], "let": node.args[-1:], "track": node.args[-1:]}.get(node.kind, ())
    if node.kind == "const" and isinstance(node.value, str):
        yield node.value
    elif node.kind in ("given", "measure", "dice", "faces", "repeated"):
        parts = node.args
    elif node.kind in ("ref", "call") and node.value not in seen:
        seen.add(node.value)
        inner = node.value.body if node.kind == "call" else node.value.value
        parts = (inner, *node.args) if inner else ()
    for part in parts:
        yield from labels(part, seen)


def truth(node: Node) -> Node:
    return node if node.kind == "op" and is_yes_no(node) else operation(node.span, "truth", [node])


def operation(span: Span, symbol: str, args: Sequence[Node]) -> Node:
    if len(args) > 2:  # min and max, in halves so that a long list is not a deep tree
        halves = args[: len(args) // 2], args[len(args) // 2 :]
        args = [half[0] if len(half) == 1 else operation(span, symbol, half) for half in halves]
    if all(map(_is_number, args)) and (symbol != "/" or args[1].value):
        return const(OPERATIONS[symbol](*(arg.value for arg in args)), span)
    if symbol == "*":
        for factor, other in (args, args[::-1]):
            if _is_number(factor) and factor.value:
                return summed(span, [other], [factor.value])
    return Node("op", span, args, symbol)


def summed(span: Span, terms: Sequence[Node], factors: Sequence[int], constant: int = 0) -> Node:
    """One flat sum, in which each name stands once: x + x is 2x."""
    flat: dict[object, tuple[Node, int]] = {}
    for term, factor in zip(terms, factors, strict=True):
        own, extra = term.value if term.kind == "sum" else ((1,), 0)
        constant += times(factor, extra)
        for part, weight in zip(term.args if term.kind == "sum" else [term], own, strict=True):
            if _is_number(part):
                constant += times(times(factor, weight), part.value)
            else:
                key = part.value if part.kind == "ref" else len(flat)
                flat[key] = part, times(factor, weight) + flat.get(key, (part, 0))[1]
    if not flat:
        return const(constant, span)
    parts, weights = zip(*flat.values(), strict=True)
    return Node("sum", span, parts, (weights, constant))


def _replaced(node: Node, var: Var, change: Callable[[Node], Node | None]) -> Node:
    """The tree with parts that use a name changed, outermost first."""
    if var not in node.free:
        return node
    if (changed := change(node)) is not None:
        return changed
    args = [_replaced(arg, var, change) for arg in node.args]
    return summed(node.span, args, *node.value) if node.kind == "sum" else node.with_args(args)


def totalled(node: Node) -> Node:
    """Where a name that holds a pool is used as a number, it is the pool's total."""
    for var in node.free:
        if var.is_pool:
            node = _replaced(node, var, _totalling)
    return node


def _totalling(node: Node) -> Node | None:
    if node.kind != "ref" or node.as_pool:
        return None
    return total(Node("ref", node.span, value=node.value, as_pool=True))


def bound(lets: Sequence[Var], body: Node) -> Node:
    """A body under some bindings."""
    for var in reversed(_pools_last(lets)):
        assert var.value is not None
        body = totalled(body)
        if var in body.free:
            body = _sunk(var, var.value, body) or _let(var, var.value, body)
    return totalled(body)


def conditioned(lets: Sequence[Var], value: Node, condition: Node, span: Span) -> Node:
    """`given` is two questions: the value or else 0, and how often the condition holds."""
    named = {var for var in lets if var.value and (var.value.rolls or var.value.free)}
    if not condition.free & named:
        raise Mistake(
            "The condition must use a roll that is made and named in the same brackets, as in "
            "(x = d6; x given x > 2).",
            condition.span,
        )
    guarded = Node("if", span, [condition, value, const(0, span)])
    return Node(
        "given",
        condition.span,
        [bound(lets, guarded), bound(lets, truth(condition))],
        is_yes_no(value),
    )


def _pools_last(lets: Sequence[Var]) -> list[Var]:
    """Numbers move ahead of the pools that they do not need, so that a test can use them."""
    early: list[Var] = []
    late: list[Var] = []
    for var in lets:
        waits = var.is_pool or (var.value is not None and not var.value.free.isdisjoint(late))
        (late if waits else early).append(var)
    return early + late


def _sunk(var: Var, value: Node, node: Node) -> Node | None:
    """The node with the binding placed inside it, or None if it must stay outside."""
    if node.kind == "ref":
        return value
    holders = [at for at, arg in enumerate(node.args) if var in arg.free]
    if node.kind == "sum" and 1 < len(holders) < len(node.args):
        factors, constant = node.value
        others = [at for at in range(len(node.args)) if at not in holders]
        own = summed(node.span, [node.args[at] for at in holders], [factors[at] for at in holders])
        parts = [_let(var, value, own), *(node.args[at] for at in others)]
        return summed(node.span, parts, [1, *(factors[at] for at in others)], constant)
    inner = node.args[holders[0]]
    # Inside a repeated die it would be rolled again each time.
    if len(holders) > 1 or node.kind == "repeated" or inner.kind == "ask":
        return None
    placed = _sunk(var, value, inner)
    if placed is None:
        if inner.is_pool or inner.kind in ("sides", "faces", "repeated"):
            return None
        placed = _let(var, value, inner)
    return node.with_args([placed if arg is inner else arg for arg in node.args])


def _let(var: Var, value: Node, body: Node) -> Node:
    if not var.is_pool:
        return Node("let", body.span, [value, body], var)
    inner = {own for part in body.walk() for own in part.binds} | {var}
    asks: dict[object, tuple[Var, Node]] = {}

    def tracking(node: Node) -> Node | None:
        ask = _asked(node, var)
        if ask is None or ask.rolls or ask.free & inner:
            return None
        stat, _ = asks.setdefault(ask.shape(), (Var(var.name, var), ask))
        return Node("ref", node.span, value=stat)

    tracked = _replaced(body, var, tracking)
    if var in tracked.free:  # something needs the dice themselves
        return Node("let", body.span, [Node("listing", value.span, [value]), body], var)
    stats, wanted = zip(*asks.values(), strict=True)
    if len(stats) > 1:
        return Node("track", body.span, [value, *wanted, tracked], stats)
    stats[0].value = Node("measure", value.span, [value, *wanted[0].args], wanted[0].value)
    return bound(stats, tracked)


def _asked(node: Node, var: Var) -> Node | None:
    """What a node asks of a named pool, if it is one statistic of it or of dice kept from it."""
    if node.kind != "measure":
        return None
    pool, ask = node.args[0], node.value
    if pool.kind == "modified" and all(modifier.name in KEEPS for modifier in pool.value):
        pool, ask = pool.args[0], ask._replace(keeps=(*map(keep_of, pool.value), *ask.keeps))
    return Node("ask", node.span, node.args[1:], ask) if pool.value is var else None
