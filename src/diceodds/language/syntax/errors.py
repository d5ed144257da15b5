"""What to say when the grammar stops: what was expected, and the form that would work."""

import re

from lark import Token, UnexpectedInput

from diceodds import limits
from diceodds.errors import listing, quoted
from diceodds.language.syntax.source import Mistake, Source, Span

TOO_DEEP = (
    f"This is nested too deeply: the limit is {limits.NESTING} brackets or "
    f"{3 * limits.NESTING} operations inside each other. Name its parts, as in x = d6; x + 1."
)
_CLOSERS = {"$END": "the end", "_THEN": "'then'", "_ELSE": "'else'"}
_CLOSERS |= {"CLOSED": "')'", "BRACED": "'}'", "_END": "';'"}
# The tokens that can end an operand.
OPERANDS = ("NUMBER", "NAME", "LABEL", "FIELD", "DICE", "MODIFIERS", "CLOSED", "BRACED")
_KEYWORDS = ("_VS", "_DEF", "GIVEN", "IF", "_THEN", "_ELSE", "OR", "AND", "NOT")

# Common mistakes. The key has patterns for the text that ends at the error and the text that starts
# there, and the message takes their groups. The first that matches is used.
_COMMON_MISTAKES = {
    (r"\b([a-ce-z]\w*) +", r"((?:k[hl]|d[hl])\d*)"): (
        "A name takes no modifiers. Write pool({0}){1}."
    ),
    (r"(\d*d\d+)([<>]=?\d+)", r"(f\d+)"): (
        "Counting successes starts with 'cs'. Write {0}cs{1}{2}."
    ),
    (r"def [^;]*= *\w+ *", r"="): (
        "A body with names of its own needs brackets: def f() = (x = d6; x + x);"
    ),
    (r"[\w)] *", r"\["): (
        "A note in square brackets is not read. Take it out, or start it with '#'."
    ),
    (r"(\d*d\d+) *", r"x *(\d+)"): (
        "'x' is a product to some and an explosion to others. Write {0} * {1}, or {0}!."
    ),
    (r"\)", r"(!|r|cs|min|max)"): (
        "Modifiers go on dice, not on brackets. Write 1d(2d6){0}..., or 2d6{0}..."
    ),
    (r"[\d%f)}!] +", r"((?:k[hl]?|d[hl]|r[or]?|cs|min|max)(?:\d+|\b)|!)"): (
        "A modifier touches its dice. Take out the space before {0}."
    ),
    (r"(\d*d\d+) +", r"(d\d+)"): (
        "Two rolls need something between them: {0} + {1}, or max({0}, {1})."
    ),
    (r"\b(\d+) +", r"(d\d+)"): "Dice are written without spaces: {0}{1}.",
    (r"\b(\d*) *d +", r"(\d+)"): "Dice are written without spaces: {0}d{1}.",
    (r"\b(\d+)", r"d(?!\w)"): "Dice need their sides, as in {0}d6.",
    (r"\d", r"(r[or]?|cs)(?![a-z])"): "'{0}' needs a test that touches it, as in {0}1 or {0}>=5.",
    (r"(\d+)", r"\.\.(\d*)"): (
        "A range goes in --set: write a name here, and add --set n={0}..{1}."
    ),
    ("", r"\.\d"): (
        "Only whole numbers are rolled. For a half, write / 2, or ceil(x / 2) to round up."
    ),
    ("", r"="): "'=' names a roll, as in x = d6; x + x. To compare, write '=='.",
    (r"[<>=] *[^<>=;]*", r"[<>]|[=!]="): "Comparisons do not chain. Write a < b and b < c.",
    (r"[-+*/] *|(?:and|or|not) +", r"if\b"): (
        "An 'if' inside a calculation needs brackets: (if c then a else b)."
    ),
    ("", r"\""): 'This label has no closing quote. Labels look like "crit".',
    ("", r"'"): (
        'Labels take double quotes, as in "crit". In cmd.exe, put the roll in double quotes too.'
    ),
    ("", r"&"): "Write 'and'.",
    ("", r"\|"): "Write 'or'.",
    ("", r"\["): "A pool of values goes in braces, as in {{d8, d6}}.",
    (r"\\", r"!"): "Take out the backslash, and put the roll in single quotes.",
}


def check_brackets(source: Source) -> None:
    depth = 0
    for form in re.finditer(r'"[^"\n]*"|#[^\n]*|([({])|([)}])', source.text):
        depth += bool(form[1]) - bool(form[2])
        if depth > limits.NESTING:
            raise Mistake(TOO_DEEP, Span(source, *form.span()))


def side_by_side(count: Span, dice: Span) -> Mistake:
    touching, times = count.text + dice.text.lstrip("0123456789"), f"{count.text} * {dice.text}"
    return Mistake(f"Write {touching} for that many dice, or {times} for a product.", dice)


def unexpected(
    error: UnexpectedInput, source: Source, last: Token | None, accepted: set[str]
) -> Mistake:
    """The message for a syntax error. After the token `last`, any of `accepted` would do."""
    token: Token | None = getattr(error, "token", None)  # there is none for an unknown character
    expected = f"Expected {_expected(accepted, last)} here, but found"
    if token is not None and token.type == "$END":
        end = (last.end_pos if last else None) or 0
        problem = f"{expected} the end." if last else "There is nothing to roll. Try 4d6kh3."
        return Mistake(problem, Span(source, end, end + 1))
    start = error.pos_in_stream or 0
    span = Span(source, start, start + len(token or "?"))
    word = last if span.text == "=" else token
    if word and word.type in _KEYWORDS and re.match(r"\w+ *=(?!=)", source.text[word.start_pos :]):
        place = Span(source, word.start_pos or 0, word.end_pos or 0)
        return Mistake(f"{quoted(place.text)} is a keyword, so it cannot be a name.", place)
    if advice := _common_mistake(span):
        return Mistake(advice, span)
    if token is None:
        return Mistake(f"{quoted(span.text)} has no meaning in a roll.", span)
    return Mistake(f"{expected} {quoted(span.text)}.", span)


def _common_mistake(span: Span) -> str | None:
    text = span.source.text
    before = text[max(0, span.start - 200) : span.start]
    summed = re.search(r"\(([^()]*)\)$", before)
    if summed and re.match(r"(?i)k|d[hl]", span.text):
        dice = ", ".join(term.strip() for term in summed[1].split("+"))
        return f"A bracket is a number, and only a pool keeps dice. Write pool({dice}){span.text}."
    for (behind, ahead), message in _COMMON_MISTAKES.items():
        first = re.search(f"(?:{behind})$", before, re.IGNORECASE)
        if first and (second := re.compile(ahead, re.IGNORECASE).match(text, span.start)):
            return message.format(*first.groups(), *second.groups())
    return None


def _expected(accepted: set[str], last: Token | None) -> str:
    """In a few words, the kinds of token that the parser could have taken."""
    if "NUMBER" in accepted:
        after_statement = last is not None and last.type == "_END"
        return "the roll to give odds on" if after_statement else "a number, dice or a name"
    words = []
    after_operand = {"$END", "_END", "_THEN", "_ELSE", "GIVEN", "SIGN", "OR"}
    if last and last.type in OPERANDS and accepted & after_operand:
        words.append("an operator")
    if "NAME" in accepted:
        words.append("a name")
    if "OPEN" in accepted and not words:
        words.append("'('")
    if set(accepted) == {"_IS"}:
        words.append("'='")
    if "_COMMA" in accepted:
        words.append("','")
    closers = [word for name, word in _CLOSERS.items() if name in accepted]
    return listing(words + closers[:1], "or") or "the end"
