"""A program from its text to its distributions."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, lru_cache, partial
from threading import Lock
from typing import NamedTuple

from diceodds import engine, limits
from diceodds.distributions import Odds, public
from diceodds.errors import DiceError, did_you_mean, quoted
from diceodds.language import lending
from diceodds.language.analysis import plan
from diceodds.language.analysis.resolve import Resolver, Settings
from diceodds.language.run.compiler import Compiler
from diceodds.language.settings import function_bodies, read_settings, with_bodies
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
        texts = [block, *(value for value in settings.values() if isinstance(value, tree.Node))]
        literals = [p.value for text in texts for p in text.walk() if isinstance(p, tree.Literal)]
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
            setting = self.settings.get(binding.name) if binding.value.is_plain_number else None
            if isinstance(setting, tree.Node):
                constants[binding] = setting.span.text
            elif isinstance(value, plan.Reference):
                constants[binding] = "" if value.variable.value else value.variable.name
            elif isinstance(value.value, int):
                constants[binding] = str(int(value.value))
        with _room_to_recurse():
            words = Describer(self.resolver.definitions, constants).words(self.block)
        return f"whether {words}" if self.yes_no and not self.block.statements else words


class Text(NamedTuple):
    """The text of a program, and the name of its file if it has one."""

    text: str
    file: str = ""


_parse = lru_cache(maxsize=8)(parse)  # a sweep asks for the same text again and again


def read_programs(texts: Sequence[Text], settings: Settings) -> list[list[Side]]:
    """The sides of each program that has a result. The others lend these their statements."""
    parsed = [_parse(*text) for text in texts]
    lent = lending.statements_to_lend(parsed)
    bodies = function_bodies(settings, parsed)

    def side(block: tree.Block) -> Side:
        return Side(with_bodies(lending.borrow(block, lent), bodies), settings)

    programs = []
    for first, *others in (one.sides for one in parsed if one.sides):
        sides = [side(first)]
        programs.append(sides + [side(_sharing(first, sides[0], other)) for other in others])
    _reject_unused_settings(settings, bodies, [one for sides in programs for one in sides])
    return programs


def _sharing(first: tree.Block, resolved: Side, second: tree.Block) -> tree.Block:
    """The sides of a 'vs' share functions and constants, but never a roll."""
    names = {binding.name for binding in resolved.resolver.constants if binding in first.statements}
    shared = [s for s in first.statements if isinstance(s, tree.Definition) or s.name in names]
    return tree.Block(second.span, shared + second.statements, second.result, second.title)


def _reject_unused_settings(settings: Settings, bodies: Settings, sides: Sequence[Side]) -> None:
    for name in settings:
        used = any(name in side.resolver.settings_used for side in sides)
        if not used and not (name in bodies and any(name in s.resolver.functions for s in sides)):
            parts = (part for side in sides for part in side.block.walk())
            typed = {part.name for part in parts if isinstance(part, tree.Name)}
            reason = f"nothing uses {quoted(name)}.{did_you_mean(name, typed)}"
            if name in typed:
                reason = f"the program gives {name} a roll of its own."
            elif any(name in side.resolver.functions for side in sides):
                reason = "only a number or a roll replaces a function, and one with no arguments."
            raise DiceError(f"--set {name} has no effect: {reason}")


def margin(first: Side, second: Side) -> engine.Roll:
    return engine.add(first.roll(), -second.roll()).shown_as(yes_no=False)


def calc(text: str, /, **names: int | str | Odds) -> Odds:
    """The distribution of a roll in the dice language. For `A vs B` it is the margin, A - B.

    Keyword arguments bind the program's free names, as --set does. Each is a number, a letter, a
    roll as text, or a Dist.
    """
    if not isinstance(text, str):
        raise DiceError(f'calc takes the roll as text, as in calc("4d6kh3"), not {quoted(text)}.')
    with limits.one_question():
        (sides,) = read_programs([Text(text)], read_settings(names))
        odds = sides[0].odds if len(sides) == 1 else margin(*sides)
    return public(odds, (partial(calc, text, **names), ()))
