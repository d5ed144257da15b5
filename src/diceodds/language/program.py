"""A program from its text to its distributions."""

import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property, lru_cache, partial
from threading import Lock

from diceodds import engine, limits
from diceodds.distributions import Odds, public
from diceodds.errors import DiceError, did_you_mean, quoted
from diceodds.inputs.values import IntLike, read_int, read_letter
from diceodds.language.analysis import plan
from diceodds.language.analysis.resolve import Resolver, Settings
from diceodds.language.run.compiler import Compiler
from diceodds.language.syntax import tree
from diceodds.language.syntax.describe import Describer
from diceodds.language.syntax.parse import parse
from diceodds.language.syntax.source import Mistake, with_error_span

# Python's recursion limit is shared by all threads, so only the last to finish may put it back.
_limit_lock = Lock()
_earlier_limits: list[int] = []


@contextmanager
def _room_to_recurse() -> Iterator[None]:
    with _limit_lock:
        _earlier_limits.append(sys.getrecursionlimit())
        sys.setrecursionlimit(max(_earlier_limits[-1], limits.PYTHON_FRAMES))
    try:
        with limits.one_question():
            yield
    except RecursionError:
        problem = "This is nested too deeply to work out."
        raise DiceError(f"{problem} Use fewer functions inside each other.") from None
    finally:
        with _limit_lock:
            sys.setrecursionlimit(_earlier_limits.pop())


class Side:
    """One expression, with the statements before it: a whole program, or one side of a 'vs'."""

    def __init__(self, block: tree.Block, settings: Settings) -> None:
        self.block, self.settings = block, settings
        with _room_to_recurse():
            self.resolver = Resolver(block, settings)
            self.yes_no = plan.is_yes_no(self.resolver.root)
            self.labels = tuple(dict.fromkeys(plan.labels(self.resolver.root, set())))
        self.has_letter = bool(self.resolver.root.free)
        literals = [part.value for part in block.walk() if isinstance(part, tree.Literal)]
        self.compiler = Compiler(has_labels=str in map(type, literals))

    @cached_property
    def odds(self) -> engine.Odds:
        with _room_to_recurse():
            return with_error_span(self.block.result.span, self._work_out)()

    def _work_out(self) -> engine.Odds:
        if self.has_letter:
            from diceodds.language.run.formulas import formula  # it loads SymPy

            return formula(self.resolver.root, self.compiler)
        roll = self.compiler.evaluate(self.resolver.root).shown_as(yes_no=self.yes_no)
        if not roll.exact:
            _ = roll.numeric  # this starts on the bounds, so that any mistake shows now
        return roll

    def roll(self) -> engine.Roll:
        """Its odds, as a roll of numbers to set against another."""
        if not engine.is_roll(odds := self.odds):
            raise engine.no_formula("one roll against another")
        if not odds.numeric:
            raise Mistake("'vs' compares numbers, and this can be a label.", self.block.span)
        return odds

    def in_words(self) -> str:
        constants = {}
        for binding, value in self.resolver.constants.items():
            if isinstance(value, plan.Reference):
                constants[binding] = value.variable.name
            elif isinstance(value.value, int):
                constants[binding] = str(int(value.value))
        with _room_to_recurse():
            words = Describer(self.resolver.definitions, constants).words(self.block)
        return f"whether {words}" if self.yes_no and not self.block.statements else words


_parse = lru_cache(maxsize=8)(parse)  # a sweep asks for the same text again and again


def read_sides(text: str, settings: Settings, file: str = "") -> list[Side]:
    """One side, or the two of a 'vs'. They share functions and constants, but never a roll."""
    first, *others = _parse(text, file)
    sides = [Side(first, settings)]
    names = {binding.name for binding in sides[0].resolver.constants}
    shared = [s for s in first.statements if isinstance(s, tree.Definition) or s.name in names]
    blocks = [tree.Block(one.span, shared + one.statements, one.result) for one in others]
    return [*sides, *(Side(block, settings) for block in blocks)]


def read_settings(given: Mapping[str, IntLike]) -> Settings:
    """The values of --set: for each name a whole number or a letter."""
    settings: dict[str, int | str] = {}
    for name, value in given.items():
        if not re.fullmatch(r"[^\W\d]\w*", name):
            raise DiceError(f"{quoted(name)} cannot be a name. Try --set n=3.")
        if name.lower() in settings:
            raise DiceError(f"{quoted(name)} is given twice; letter case in names is ignored.")
        like, letter = f"--set {name}=3", read_letter(value)
        settings[name.lower()] = letter or read_int(value, f"--set {name}", None, like=like)
    return settings


def reject_unused_settings(settings: Settings, sides: Sequence[Side]) -> None:
    for name in settings:
        if not any(name in side.resolver.settings_used for side in sides):
            parts = (part for side in sides for part in side.block.walk())
            typed = {part.name for part in parts if isinstance(part, tree.Name)}
            reason = f"nothing uses {quoted(name)}.{did_you_mean(name, typed)}"
            if name in typed:
                reason = f"the program gives {name} a roll of its own."
            raise DiceError(f"--set {name} has no effect: {reason}")


def margin(first: Side, second: Side) -> engine.Roll:
    return engine.add(first.roll(), -second.roll()).shown_as(yes_no=False)


def calc(text: str, /, **names: int | str) -> Odds:
    """The distribution of a roll in the dice language. For `A vs B` it is the margin, A - B.

    Keyword arguments bind the program's free names, as --set does.
    """
    if not isinstance(text, str):
        raise DiceError(f'calc takes the roll as text, as in calc("4d6kh3"), not {quoted(text)}.')
    with limits.one_question():
        settings = read_settings(names)
        sides = read_sides(text, settings)
        reject_unused_settings(settings, sides)
        odds = sides[0].odds if len(sides) == 1 else margin(*sides)
    return public(odds, (partial(calc, text, **names), ()))
