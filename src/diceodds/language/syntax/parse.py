"""From text to a tree. The input is only ever read by the grammar, never run.

The kinds of node, with their arguments and [value]:

    program(block, block?)  block(statement..., result)  bind(e)[name]  define(e)[name, parameters]
    given(e, condition)  if(c, a, b)  op(a, b?)[symbol]  sum(term...)[signs]  const[value]
    name[name]  apply(argument...)[name]  test(e)[symbol]  braces(member...)  weighed(e, weight)
    dice(count, die)  modified(pool)[modifiers], where a die is one of
    sides(e)  faces(member...)  special[letters]  bracketed(block)
"""

from __future__ import annotations

import re
from importlib.resources import files
from typing import Any, NamedTuple

from lark import Lark, Token, Transformer, UnexpectedInput, v_args

from diceodds import limits
from diceodds.engine.pool.statistics import Test
from diceodds.inputs.text import plain_text
from diceodds.language.syntax import errors as refusals
from diceodds.language.syntax.tree import Mistake, Node, Source, Span

_SYMBOLS = {"×": "*", "÷": "/", "≤": "<=", "≥": ">=", "≠": "!=", "=": "=="}
_TEST = r"(?:[<>=]=?|[≤≥])?-?[0-9]+\+?"
_MODIFIER = re.compile(
    rf"(?P<name>k[hl]?|d[hl]?|r[or]?|!!|!p|!|min|max|cs)(?P<first>{_TEST})?(?:f(?P<second>{_TEST}))?"
)


class Modifier(NamedTuple):
    name: str
    test: Test | None  # a keep's count, or a clamp's bound, is its target
    failure: Test | None
    span: Span


def _node(kind: str, first: Any, last: Any, args: Any = (), value: Any = None) -> Node:
    node = Node(kind, _span(first).to(_span(last)), args, value)
    if node.depth > 3 * limits.NESTING:
        raise Mistake(refusals.TOO_DEEP, node.span._replace(end=node.span.start + 1))
    return node


def _span(part: Token | Node) -> Span:
    if isinstance(part, Node):
        return part.span
    return Span(part.value, part.start_pos or 0, part.end_pos or 0)


def _whole(digits: str, span: Span) -> int:
    if len(digits) > limits.NUMBER_DIGITS:
        raise Mistake(f"A number has at most {limits.NUMBER_DIGITS} digits.", span)
    return int(digits)


def _test(text: str | None, span: Span) -> Test | None:
    if not text:
        return None
    number = text.lstrip("<>=≤≥")
    symbol = text.removesuffix(number) or (">=" if text.endswith("+") else "==")
    return Test(_SYMBOLS.get(symbol, symbol), _whole(number.rstrip("+"), span))


@v_args(inline=True)
class _Build(Transformer[Token, Node]):
    def program(self, *blocks: Node) -> Node:
        return _node("program", blocks[0], blocks[-1], blocks)

    def block(self, *parts: Node) -> Node:
        if len(parts) > 2 * limits.NESTING:
            raise Mistake(f"A program has at most {2 * limits.NESTING} statements.", parts[-1].span)
        return _node("block", parts[0], parts[-1], parts)

    def bind(self, name: Token, value: Node) -> Node:
        return _node("bind", name, name, [value], name.lower())

    def define(self, name: Token, _: Token, names: list[Node], __: Token, body: Node) -> Node:
        return _node("define", name, name, [body], (name.lower(), names))

    def parameters(self, *names: Token) -> list[Node]:
        return [self.name(name) for name in names]

    def given(self, value: Node, _: Token, condition: Node) -> Node:
        return _node("given", value, condition, [value, condition])

    def choose(self, word: Token, *parts: Node) -> Node:
        return _node("if", word, parts[-1], parts)

    def infix(self, left: Node, symbol: Token, right: Node) -> Node:
        return _node("op", left, right, [left, right], _SYMBOLS.get(symbol, symbol.lower()))

    def prefix(self, symbol: Token, operand: Node) -> Node:
        if symbol.type == "SIGN":
            return _node("sum", symbol, operand, [operand], (int(f"{symbol}1"),))
        return _node("op", symbol, operand, [operand], "not")

    def terms(self, *parts: Any) -> Node:
        signs = (1, *(int(f"{sign}1") for sign in parts[1::2]))
        return _node("sum", parts[0], parts[-1], parts[::2], signs)

    def number(self, digits: Token) -> Node:
        return _node("const", digits, digits, value=_whole(digits, _span(digits)))

    def label(self, text: Token) -> Node:
        return _node("const", text, text, value=str(text[1:-1]))

    def name(self, name: Token) -> Node:
        return _node("name", name, name, value=name.lower())

    def bracket(self, first: Token, block: Node, last: Token) -> Node:
        return _node("block", first, last, block.args)

    def dice(self, start: Token, inside: Any = None, last: Token | None = None) -> Node:
        span = _span(start)
        digits, _, size = start.lower().partition("d")
        count = Node("const", span, value=_whole(digits or "1", span))
        if last is not None:
            die = _node(
                *(
                    ("faces", start, last, inside)
                    if size == "{"
                    else ("bracketed", start, last, [inside])
                )
            )
        elif size in ("%", "f", "66"):
            die = Node("special", span, value=size)
        else:
            die = Node("sides", span, [Node("const", span, value=_whole(size, span))])
        return _node("dice", start, die, [count, die])

    def counted(self, count: Node, dice: Node) -> Node:
        if count.span.end < dice.span.start or dice.span.text[0].isdigit():
            raise refusals.side_by_side(count.span, dice.span)
        return _node("dice", count, dice, [count, dice.args[1]])

    def modified(self, pool: Node, chain: Token) -> Node:
        source, start, _ = _span(chain)
        modifiers = []
        for form in _MODIFIER.finditer(chain.lower()):
            span = Span(source, start + form.start(), start + form.end())
            tests = _test(form["first"], span), _test(form["second"], span)
            modifiers.append(Modifier(form["name"], *tests, span))
        return _node("modified", pool, chain, [pool], tuple(modifiers))

    def braces(self, first: Token, members: list[Node], last: Token) -> Node:
        return _node("braces", first, last, members)

    def call(self, name: Token, _: Token, arguments: list[Node], last: Token) -> Node:
        return _node("apply", name, last, arguments, name.lower())

    def members(self, *parts: Node) -> list[Node]:
        return list(parts)

    arguments = members

    def weighed(self, face: Node, weight: Node) -> Node:
        return _node("weighed", face, weight, [face, weight])

    def test(self, symbol: Token, target: Node) -> Node:
        return _node("test", symbol, target, [target], _SYMBOLS.get(symbol, str(symbol)))

    def or_more(self, target: Node, plus: Token) -> Node:
        return _node("test", target, plus, [target], ">=")


PARSER = Lark(
    files(__package__).joinpath("grammar.lark").read_text(encoding="utf-8"),
    start="program",
    parser="lalr",
    lexer="basic",
    g_regex_flags=re.IGNORECASE,
    transformer=_Build(),
)


def parse(text: str, name: str = "") -> Node:
    source = Source(plain_text(text), name)
    if len(text) > limits.scaled(limits.PROGRAM_CHARACTERS):
        raise limits.too_large(
            f"A program has at most {limits.PROGRAM_CHARACTERS:,} characters: shorten it"
        )
    refusals.check_brackets(source)
    parser: Any = PARSER.parse_interactive(source.text)
    last = None
    try:
        for token in parser.lexer_thread.lex(parser.parser_state):
            if (
                token.type == "NAME"
                and token in ("v", "V")
                and last
                and last.type in refusals.OPERANDS
            ):
                token.type = "_VS"  # straight after an operand, it cannot be a name
            token.value = source  # a token's text is the token itself, so this slot is free
            parser.feed_token(token)
            last = token
        tree: Node = parser.feed_eof(last)
    except UnexpectedInput as error:
        raise refusals.unexpected(error, source, last, parser.accepts()) from None
    return tree


parse("0")  # Lark compiles its lexer on first use, which belongs to loading, not to a question
