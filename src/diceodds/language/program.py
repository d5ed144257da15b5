"""A program from its text to its distributions."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property, lru_cache
from typing import Any

from diceodds import limits
from diceodds.engine.dist import operations as algebra
from diceodds.engine.dist.bounded import FIRST_REACH, Bounded
from diceodds.engine.dist.finite import Finite
from diceodds.engine.dist.odds import Odds
from diceodds.errors import DiceError, did_you_mean, quoted
from diceodds.inputs.values import read_int, read_letter
from diceodds.language.analysis import optimise as plan
from diceodds.language.analysis.resolve import Resolver
from diceodds.language.run import rolling
from diceodds.language.run.compiler import Evaluator
from diceodds.language.syntax.parse import parse
from diceodds.language.syntax.tree import Node

Names = Mapping[str, int | str]  # a string is a letter, for a formula
_FRAMES = 10_000  # enough for the deepest tree that the parser lets through


@contextmanager
def room_to_recurse() -> Iterator[None]:
    before = sys.getrecursionlimit()
    sys.setrecursionlimit(max(before, _FRAMES))
    try:
        with limits.one_question():
            yield
    except RecursionError:
        raise DiceError(
            "This is nested too deeply to work out. Use fewer functions inside each other."
        ) from None
    finally:
        sys.setrecursionlimit(before)


class Side:
    """One expression, with the definitions before it."""

    def __init__(self, block: Node, names: Names) -> None:
        self.block, self.names = block, names
        with room_to_recurse():
            self.resolver = Resolver(block, names)
            self.root = self.resolver.program()
            self.yes_no = plan.is_yes_no(self.root)
            self.labels = tuple(dict.fromkeys(plan.labels(self.root, set())))

    def notices(self) -> list[str]:
        """Those that only working the roll out can give."""
        _ = self.roll
        return list(self.evaluator.notices)

    @cached_property
    def evaluator(self) -> Evaluator:
        values = [part.value for part in self.block.walk() if part.kind == "const"]
        numbers = [abs(x) for x in (*values, *self.names.values()) if isinstance(x, int)]
        labels = any(isinstance(value, str) for value in values)
        return Evaluator(labels=labels, largest=max(numbers, default=0))

    @cached_property
    def roll(self) -> Any:
        with room_to_recurse():
            if self.root.free:
                from diceodds.language.run.formulas import formula

                return formula(self.root, self.evaluator)
            try:
                roll = self.evaluator.evaluate(self.root)
                if isinstance(roll, Bounded):
                    roll.cut(FIRST_REACH)  # so that a mistake shows now, not at the first query
            except DiceError as error:
                raise rolling.placed(error, self.block.args[-1].span) from None
        # Equal keys merge, so a 1 may be standing in for yes, or a yes for 1.
        if isinstance(roll, Finite) and len(roll.weights) < 1000 and self.root.kind != "measure":
            kind = bool if self.yes_no else int
            return roll.map(lambda outcome: kind(outcome) if isinstance(outcome, int) else outcome)
        return roll


_parsed = lru_cache(maxsize=8)(parse)  # a sweep asks for the same text again and again


def sides(text: str, names: Names, file: str = "") -> list[Side]:
    """One side, or the two of a 'vs'. They share functions and constants, but never a roll."""
    first, *second = _parsed(text, file).args
    found = [Side(first, names)]
    for block in second:
        shared = [
            part
            for part in first.args[:-1]
            if part.kind == "define" or part.value in found[0].resolver.constants
        ]
        found.append(Side(block.with_args([*shared, *block.args]), names))
    return found


def read_names(given: Mapping[str, Any]) -> dict[str, int | str]:
    names: dict[str, int | str] = {}
    for name, value in given.items():
        if not re.fullmatch(r"[^\W\d]\w*", name):
            raise DiceError(f"{quoted(name)} cannot be a name. Try --set n=3.")
        if name.lower() in names:
            raise DiceError(f"{quoted(name)} is given twice; letter case in names is ignored.")
        like = f"--set {name}=3"
        names[name.lower()] = read_letter(value) or read_int(
            value, f"--set {name}", None, like=like
        )
    return names


def check_used(names: Names, found: Sequence[Side]) -> None:
    for name in names:
        if not any(name in side.resolver.used for side in found):
            typed_names = {p.value for side in found for p in side.block.walk() if p.kind == "name"}
            if name in typed_names:
                raise DiceError(
                    f"--set {name} has no effect: the program gives {name} a roll of its own."
                )
            raise DiceError(
                f"--set {name} has no effect: nothing uses "
                f"{quoted(name)}.{did_you_mean(name, typed_names)}"
            )


def margin(first: Side, second: Side) -> Any:
    if first.root.free or second.root.free:
        from diceodds.engine.dist.symbolic import no_formula

        raise no_formula("one roll against another")
    for side in (first, second):
        if not side.roll.numeric:
            raise rolling.placed(
                DiceError("'vs' compares numbers, and this can be a label."), side.block.span
            )
    return algebra.add(first.roll, algebra.negate(second.roll))


def calc(text: str, /, **names: int | str) -> Odds:
    """The distribution of a roll in the dice language. For `A vs B` it is the margin, A - B.

    Keyword arguments bind the program's free names, as --set does.
    """
    if not isinstance(text, str):
        raise DiceError(f'calc takes the roll as text, as in calc("4d6kh3"), not {quoted(text)}.')
    with limits.one_question():
        values = read_names(names)
        found = sides(text, values)
        check_used(values, found)
        roll: Odds = found[0].roll if len(found) == 1 else margin(*found)
        return roll
