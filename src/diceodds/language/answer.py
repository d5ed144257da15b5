"""The question that `diceodds calc` asks, for one roll, several, or one against another."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from textwrap import shorten
from typing import Any

from diceodds.engine.dist import operations as algebra
from diceodds.engine.dist.bounded import Bounded
from diceodds.engine.dist.finite import Finite
from diceodds.errors import DiceError, NoAnswer, TooLarge, listing
from diceodds.language import program
from diceodds.language.program import Side
from diceodds.language.syntax.describe import Words
from diceodds.language.syntax.tree import Node
from diceodds.questions.report import (
    Chance,
    Distribution,
    Figure,
    Part,
    Report,
    Step,
    distinct_labels,
    distribution,
    figure,
    in_case,
    lazy,
)

LIKE = "diceodds calc '4d6kh3'"
_MOST_TERMS = 16
_BOUNDED = (
    "This has no exact method. Values marked ~ lie within proven bounds, which fix every digit "
    "shown unless two ends are given."
)


def calc_report(programs: Sequence[str], names: Mapping[str, Any], file: str = "") -> Report:
    if not programs:
        raise DiceError(f"Nothing to roll. Try {LIKE}")
    values = program.read_names(names)
    parsed = [program.sides(text, values, file) for text in programs]
    sides = [side for found in parsed for side in found]
    program.check_used(values, sides)
    opposed = len(sides) > len(parsed)
    if opposed and len(parsed) > 1:
        raise DiceError("Ask one 'vs' at a time. Try: diceodds calc 'd8!' vs 'd6!'")
    labels = distinct_labels([_label(side) for side in sides])
    parts: list[Part] = []
    if opposed:
        parts, headline = _opposed(sides, labels), ["win", "tie", "lose"]
        words = f"{_words(sides[0])} against {_words(sides[1])}"
    else:
        for label, side in zip(labels, sides, strict=True):
            found = _single(side, beside_numbers=not all(one.yes_no for one in sides))
            parts += in_case(found, "roll", label) if len(sides) > 1 else found
        headline = _headline(sides)
        words = " | ".join(map(_words, sides))
    setting = listing(f"{name} = {value}" for name, value in values.items())
    # A notice about one side of 'vs' may be answered by the other, as with a shared function.
    notices = [
        notice
        for notice in dict.fromkeys(notice for side in sides for notice in side.resolver.notices)
        if "never called" not in notice or all(notice in side.resolver.notices for side in sides)
    ]
    notices += [notice for side in sides for notice in side.notices()]
    if any(isinstance(side.roll, Bounded) for side in sides):
        notices.append(_BOUNDED)
    return Report(
        (file or (" vs " if opposed else ", ").join(labels))
        + (f" with {setting}" if setting else ""),
        f"In words: {words}.",
        parts,
        notices=notices,
        headline=headline,
        steps=partial(_working, sides),
    )


def _label(side: Side) -> str:
    text = " ".join(re.sub(r'("[^"\n]*")|#[^\n]*', r"\1", side.block.span.text).split())
    if len(text) > 70 or text.lower().startswith(tuple(side.resolver.functions)):
        text = " ".join(side.block.args[-1].span.text.split())
    return text if len(text) <= 70 else f"{text[:67]}..."


def _words(side: Side) -> str:
    with program.room_to_recurse():
        words = Words(side.resolver.functions, side.resolver.constants).of(side.block)
    return shorten(
        f"whether {words}" if side.yes_no and len(side.block.args) == 1 else words,
        600,
        placeholder=" ...",
    )


def _headline(sides: Sequence[Side]) -> list[str]:
    if all(side.yes_no for side in sides):
        return ["chance"]
    if not any(side.labels and isinstance(side.roll, Finite) for side in sides):
        return ["result.mean", "result.variance" if sides[0].root.free else "result.sd"]
    numbers = [int(x) for x in sides[0].roll.outcomes() if not isinstance(x, str)]
    return [f"result.exactly.{outcome}" for outcome in (*sides[0].labels, *numbers)]


def _single(side: Side, *, beside_numbers: bool) -> list[Figure | Distribution]:
    roll = side.roll
    lettered = bool(side.root.free)
    parts: list[Figure | Distribution] = [
        distribution(
            "result",
            "Result",
            lambda: roll,
            shown=beside_numbers and not lettered,
            labels=side.labels,
        )
    ]
    if side.yes_no:
        return [figure("chance", "Chance", lambda: roll.exactly(True)), *parts]
    if lettered:
        formulas = {
            "mean": ("Mean", roll.mean),
            "variance": ("Variance", roll.variance),
            **{
                f"at-least.{k}": (f"At least {k}", partial(roll.at_least, k))
                for k in roll.thresholds()
            },
        }
        for query, (label, ask) in formulas.items():
            try:
                ask()
            except NoAnswer:
                continue
            parts.append(figure(f"result.{query}", label, ask, chance=query.startswith("at")))
    return parts


def _opposed(sides: Sequence[Side], labels: Sequence[str]) -> list[Part]:
    margin = distribution("margin", "Margin", partial(program.margin, *sides))

    @lazy
    def chances() -> tuple[Any, Any, Any]:
        difference = margin.value()
        if isinstance(difference, Bounded):  # one side may still settle it exactly
            return algebra.opposed(sides[0].roll, sides[1].roll)
        return difference.at_least(1), difference.exactly(0), difference.at_most(-1)

    return [
        figure("win", "The first is higher", lambda: chances()[0]),
        figure("tie", "Tie", lambda: chances()[1]),
        figure("lose", "The second is higher", lambda: chances()[2]),
        margin,
    ]


def _terms(node: Node) -> Iterator[Node]:
    """The parts of an expression, innermost first, leaving out numbers and names."""
    if node.kind == "block" and len(node.args) > 1:
        yield node
    elif node.kind in ("block", "given", "test"):
        yield from (term for arg in node.args for term in _terms(arg))
    elif node.kind not in ("const", "name", "weighed") and any(
        p.kind not in ("const", "sum") for p in node.walk()
    ):
        if node.kind in ("sum", "op", "if") or (node.kind == "apply" and node.value != "draw"):
            yield from (term for arg in node.args for term in _terms(arg))
        yield node


def _working(sides: Sequence[Side]) -> Iterator[Step]:
    for side in sides:
        *statements, result = side.block.args
        parts = [
            (f"{part.value} = {part.args[0].span.text}", part.args[0], statements[:at])
            for at, part in enumerate(statements)
            if part.kind == "bind" and part.value not in side.resolver.constants
        ]
        terms = {term.span.text: term for term in _terms(result)}
        parts += [(text, term, statements) for text, term in list(terms.items())[-_MOST_TERMS:]]
        definitions = [part for part in statements if part.kind == "define"]
        for text, node, before in parts:
            kept = [part for part in before if part.kind == "bind"]
            block = side.block.with_args([*definitions, *kept, node])
            name = shorten(text, 60, placeholder=" ...")
            try:
                yield _summary(name, Side(block, side.names))
            except TooLarge:
                raise
            except DiceError:
                yield [f"{name}: it has a value only where the rest of the program guards it."]
        if result.kind == "given" or not parts:
            yield _summary("With the condition met" if parts else "The result", side)


def _summary(name: str, side: Side) -> Step:
    roll = side.roll
    if side.yes_no:
        return [f"{name}: yes with the chance ", Chance(roll.exactly(True)), "."]
    if not roll.numeric:
        return [f"{name}: one of {listing(roll.outcomes(), 'or')}."]
    low, high = roll.span()
    reach = (
        f"from {low} to {high}"
        if None not in (low, high)
        else f"from {low} up"
        if low is not None
        else f"up to {high}"
        if high is not None
        else "with no fixed ends"
    )
    try:
        return [f"{name}: {reach}, mean ", roll.mean(), "."]
    except NoAnswer:
        return [f"{name}: {reach}."]
