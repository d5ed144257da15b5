"""Reading what people type or paste, in the one place that every command and file goes through."""

import re
from collections.abc import Iterable, Sequence

from diceodds import limits
from diceodds.engine import Finite, Rational, certain, die, typed_float
from diceodds.errors import DiceError, did_you_mean, listing, quoted

Whole = int | str  # a whole number, or one as it is typed: "4+", "+2"
Length = int | float | str | Rational  # a decimal is read as the exact fraction that was typed

# One character for one, so that a place in the cleaned text is the same place in the input.
_PASTED = str.maketrans(
    dict.fromkeys("−‐‑‒–—―﹣－", "-")
    | dict.fromkeys("\u00a0\u2002\u2003\u2007\u2008\u2009\u200a\u202f\u3000\u200b\ufeff\t", " ")
    | dict.fromkeys("“”„″", '"')
    | dict.fromkeys("‘’‚′", "'")
    | {"＋": "+", "％": "%", "⁄": "/", "∕": "/", "≈": "~"}
)
VERSUS = r"(?i)(?<![a-z_])(?:versus|vs\.?|v\.?)(?:(?![a-z_])|(?=d[0-9]))"
QUOTES = {"“": "”", "‘": "’", "'": "'"}
_UNITS = {'"': "inches", "''": "inches", "in": "inches", "inch": "inches", "inches": "inches"}
_UNITS |= {"cm": "cm", "mm": "mm", "": ""}


def clean(text: str) -> str:
    """Text with the dashes, spaces and quotes of a PDF made plain."""
    return text.translate(_PASTED)


def unquoted(text: str) -> str:
    """Clean text without the quotes around it, which a shell leaves on if they are curly."""
    text = clean(text).strip()
    wrapped = len(text) > 1 and text[0] == text[-1] and text[0] in "'\""
    return text[1:-1].strip() if wrapped and text[0] not in text[1:-1] else text


def arguments_as_meant(given: Iterable[str]) -> list[str]:
    """A command line pasted from a document, as the shell would have split the clean one."""
    words: list[str] = []
    closer = ""
    for word in given:
        if closer:  # a shell does not know curly quotes, nor cmd.exe single ones
            words[-1] += f" {word}"
        else:
            # A word processor makes one dash of an option's two hyphens.
            word = re.sub(r"(^|\u00a0)[–—]-?(?=[a-z-]{2,}(=|\u00a0|$))", r"\1--", word)
            glued = not words or "\u00a0--" in f"\u00a0{word}"
            words += word.split("\u00a0") if glued else [word]
            opened = QUOTES.get(words[-1][:1], "")
            closer = opened if opened not in words[-1][1:] else ""
        if closer and len(words[-1]) > 1 and words[-1].endswith(closer):
            words[-1], closer = words[-1][1:-1], ""
    return words


def spelling(name: str) -> str:
    """The one spelling of a figure, an option or a key."""
    name = clean(name).strip().lower().replace("_", "-").replace(" ", "-")
    for other, ours in (("defense", "defence"), ("armor", "armour"), ("neighbor", "neighbour")):
        name = name.replace(other, ours)
    return name


def whole(
    value: Whole, name: str, low: int | None = 0, high: int | None = None, *, like: str = ""
) -> int:
    """A whole number within bounds. `name` is the option, and `like` a value that works."""
    number = value if type(value) is int else None
    if isinstance(value, str):
        form = re.fullmatch(r"([+-]?) ?([0-9]+|[0-9]{1,3}(?:,[0-9]{3})+) ?\+?", unquoted(value))
        if form and len(form[2]) <= limits.NUMBER_DIGITS:
            number = int(form[1] + form[2].replace(",", ""))
    if number is not None and (low is None or number >= low) and (high is None or number <= high):
        return number
    bounds = "" if low is None else f" from {low} " + ("up" if high is None else f"to {high}")
    like = like or f"{name} {max(2, low or 0) if high is None else ((low or 0) + high) // 2}"
    if isinstance(value, str) and (
        ends := re.fullmatch(r"([0-9]+)\+? *(?:-|to|,) *([0-9]+)\+?", clean(value))
    ):
        like = f"the range {ends[1]}..{ends[2]}"
    raise DiceError(f"{name} takes a whole number{bounds}, not {quoted(value)}. Try {like}.")


def optional(value: Whole | None, name: str, low: int = 0, high: int | None = None) -> int | None:
    return None if value is None else whole(value, name, low, high)


def letter(value: object) -> str | None:
    """The letter that stands for a number of dice, if that is what this is."""
    text = unquoted(value) if isinstance(value, str) else ""
    return text.lower() if re.fullmatch("[A-Za-z]", text) else None


def choice(value: str, name: str, choices: Sequence[str]) -> str:
    picked = spelling(unquoted(str(value)))
    if picked not in choices:
        raise DiceError(
            f"{name} takes {listing(choices, 'or')}, not {quoted(value)}."
            + did_you_mean(picked, choices)
        )
    return picked


def items(values: str | Iterable[object]) -> list[str]:
    """A list typed with commas or spaces. With semicolons, a comma is left to be a decimal one."""
    if not isinstance(values, Iterable):
        values = [values]
    if not isinstance(values, str):
        return [str(value) for value in values]
    text = re.sub(r"(?<=\d) +(?=[A-Za-z\"'])", "", unquoted(values))
    return [item for item in re.split(r"[; ]+" if ";" in text else r"[, ]+", text) if item]


class Ruler:
    """Reads the lengths of one question. They need no unit, but may not have two."""

    def __init__(self) -> None:
        self._first: tuple[str, str] | None = None

    def length(self, value: Length, name: str) -> Rational:
        if isinstance(value, int | Rational) and not isinstance(value, bool) and value >= 0:
            return Rational(value)
        if isinstance(value, float) and 0 <= value < 1e100:
            return typed_float(value)
        text = unquoted(str(value)).lower()
        form = re.fullmatch(r"\+?([0-9]+/0*[1-9][0-9]*|[0-9]*[.,]?[0-9]+) *(\S*)", text)
        if not form or form[2] not in _UNITS or len(text) > limits.NUMBER_DIGITS:
            raise DiceError(
                f"{name} takes a length of 0 or more, not {quoted(value)}. Try {name} 2.5."
            )
        if re.fullmatch(r"[1-9][0-9]{0,2},[0-9]{3}", form[1]):
            raise DiceError(
                f"{name} {quoted(value)} could be thousands or a decimal. Write "
                f"{form[1].replace(',', '')} or {form[1].replace(',', '.')}."
            )
        if unit := _UNITS[form[2]]:
            self._first = self._first or (name, unit)
            if self._first[1] != unit:
                raise DiceError(
                    f"{self._first[0]} is in {self._first[1]} but {name} is in {unit}. Give "
                    "every length in one unit."
                )
        top, _, bottom = form[1].replace(",", ".").partition("/")
        return Rational.from_decimal(top) / int(bottom or 1)


def sides(words: Sequence[str], like: str) -> tuple[str, str | None]:
    """What stands before 'vs', and what after it if it is there."""
    text = unquoted(" ".join(unquoted(word) for word in words))
    parts = [part.strip() for part in re.split(VERSUS, text)]
    if len(parts) > 2:
        raise DiceError(f"{quoted(text)} has more than one 'vs'. Try {like}")
    if not all(parts):
        problem = f"{quoted(text)} needs something on each side" if text else "Nothing to roll"
        raise DiceError(f"{problem}. Try {like}")
    return parts[0], parts[1] if len(parts) == 2 else None


def both_sides(words: Sequence[str], like: str) -> tuple[str, str]:
    first, second = sides(words, like)
    if second is None:
        raise DiceError(f"{quoted(first)} has no 'vs' between the two sides. Try {like}")
    return first, second


def refuse_idle(needs: str, **options: object) -> None:
    """Refuse any of these options that was given, since it would change nothing."""
    for name, value in options.items():
        if value is not None and value is not False and value != () and value != []:
            raise DiceError(f"--{name.replace('_', '-')} has no effect {needs}.")


SMALL_ROLL = r"(?:[0-9]{0,9}d[0-9]{1,9}(?:[+-][0-9]{1,9})?|[0-9]{1,30})"


def small_roll(text: str, name: str) -> Finite[int]:
    """Dice plus a number, such as D3+1, or just a number. It never comes to less than 0."""
    plain = "".join(unquoted(text).lower().split())
    form = re.fullmatch(r"([0-9]*)d(0*[1-9][0-9]*)([+-][0-9]+)?|([0-9]+)", plain)
    if not form or not re.fullmatch(SMALL_ROLL, plain):
        raise DiceError(
            f"{name} takes dice plus a number, such as 2d6 or d6+2, not {quoted(text)}."
        )
    if form[4]:
        return certain(int(form[4]))
    roll = die(int(form[2])).total(int(form[1] or 1)) + int(form[3] or 0)
    return roll.map(lambda total: max(total, 0))
