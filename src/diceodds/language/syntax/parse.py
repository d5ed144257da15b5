"""From text to a tree. The input is only ever read by the grammar, never run."""

import re
from importlib.resources import files
from typing import Any, TypeVar

from lark import Lark, Token, Transformer, UnexpectedInput, v_args

from diceodds import limits
from diceodds.inputs.text import plain_text
from diceodds.language.syntax import errors, modifiers, tree
from diceodds.language.syntax.modifiers import Bracket
from diceodds.language.syntax.source import Mistake, Source, Span
from diceodds.language.syntax.spelling import SYMBOLS, read_number
from diceodds.language.syntax.tree import Block, Node

N = TypeVar("N", bound=Node)

_SPECIAL_DICE = {
    "%": (tuple(range(1, 101)), "numbered 1 to 100"),
    "f": ((-1, 0, 1), "showing -1, 0 or 1"),
    "66": (tuple(n for n in range(11, 67) if 1 <= n % 10 <= 6), "of two d6 as tens and units"),
}
_AFTER_OPERAND = {"v": "_VS", "for": "_FOR", "in": "_IN"}  # where they cannot be names


def _span(first: Token | Node, last: Token | Node | None = None) -> Span:
    if last is not None:
        return _span(first).to(_span(last))
    if isinstance(first, Node):
        return first.span
    return Span(first.value, first.start_pos or 0, first.end_pos or 0)


def _shallow(node: N) -> N:
    if node.depth > 3 * limits.NESTING:
        raise Mistake(errors.TOO_DEEP, node.span._replace(end=node.span.start + 1))
    return node


@v_args(inline=True)
class _Build(Transformer[Token, Node]):
    """A method for each rule of the grammar."""

    def program(self, *sides: Block) -> tree.Program:
        return tree.Program(sides)

    def library(self, *statements: tree.Binding | tree.Definition) -> tree.Program:
        return tree.Program((), statements)

    def side(self, *parts: Node | Token) -> Block:
        block = self.block(*[part for part in parts if isinstance(part, Node)])
        block.title = next((part for part in parts if isinstance(part, str)), "")
        return block

    def title(self, word: Token) -> str:
        return " ".join(word.strip('"').split())

    def block(self, *parts: Any) -> Block:
        *statements, result = parts
        if len(parts) > 2 * limits.NESTING:
            raise Mistake(f"A program has at most {2 * limits.NESTING} statements.", result.span)
        return _shallow(Block(_span(parts[0], result), statements, result))

    def bind(self, name: Token, value: Node) -> Node:
        return tree.Binding(_span(name), name.lower(), value)

    def define(self, name: Token, _: Token, names: list[Token], __: Token, body: Node) -> Node:
        return tree.Definition(_span(name), name.lower(), tuple(map(self.name, names)), body)

    def given(self, value: Node, _: Token, condition: Node) -> Node:
        return tree.Given(_span(value, condition), value, condition)

    def choose(self, word: Token, condition: Node, yes: Node, no: Node) -> Node:
        return _shallow(tree.If(_span(word, no), condition, yes, no))

    def infix(self, left: Node, symbol: Token, right: Node) -> Node:
        plain = SYMBOLS.get(symbol, symbol.lower())
        return _shallow(tree.Operation(_span(left, right), plain, [left, right]))

    def prefix(self, symbol: Token, operand: Node) -> Node:
        if symbol.type == "SIGN":
            return _shallow(tree.Sum(_span(symbol, operand), (int(f"{symbol}1"),), [operand]))
        return _shallow(tree.Operation(_span(symbol, operand), "not", [operand]))

    def terms(self, *parts: Any) -> Node:
        signs = (1, *(int(f"{sign}1") for sign in parts[1::2]))
        return tree.Sum(_span(parts[0], parts[-1]), signs, list(parts[::2]))

    def number(self, digits: Token) -> Node:
        return tree.Literal(_span(digits), read_number(digits, _span(digits)))

    def label(self, text: Token) -> Node:
        return tree.Literal(_span(text), str(text[1:-1]))

    def name(self, name: Token) -> tree.Name:
        return tree.Name(_span(name), name.lower())

    def bracket(self, first: Token, block: Block, last: Token) -> Node:
        return Block(_span(first, last), block.statements, block.result)

    def dice(self, start: Token, inside: Block | list[Node] | None = None, *last: Token) -> Node:
        span = _span(start, *last)
        digits, _, sides = start.lower().partition("d")
        count = tree.Literal(_span(start), read_number(digits or "1", span))
        if inside is not None:
            die = tree.Braces(span, inside) if isinstance(inside, list) else inside
            return tree.Dice(span, count, die)
        if sides in _SPECIAL_DICE:
            return tree.Dice(span, count, tree.SpecialDie(span, *_SPECIAL_DICE[sides]))
        return tree.Dice(span, count, tree.Literal(span, read_number(sides, span)))

    def counted(self, count: Node, dice: tree.Dice) -> Node:
        if count.span.end < dice.span.start or dice.span.text[0].isdigit():
            raise errors.side_by_side(count.span, dice.span)
        return tree.Dice(_span(count, dice), count, dice.die)

    def modified(self, pool: Node, *parts: Token | Bracket) -> Node:
        chain = modifiers.read([one if isinstance(one, Bracket) else _span(one) for one in parts])
        brackets = [node for modifier in chain for node in modifier.brackets if node]
        return _shallow(tree.Modified(pool.span.to(chain[-1].span), pool, chain, brackets))

    def computed(self, first: Token, inside: Node, last: Token) -> Bracket:
        return Bracket(_span(first, last), inside)

    def record(self, first: Token, *rest: Any) -> Node:
        names, values = zip(*rest[:-1], strict=True)
        return tree.Record(_span(first, rest[-1]), tuple(map(self.name, names)), list(values))

    def field(self, record: Node, name: Token) -> Node:
        source, dot, end = _span(name)
        place = Span(source, dot + 1, end)
        return _shallow(tree.Field(_span(record, name), record, name[1:].lower(), place))

    def range(self, first: Node, last: Node) -> Node:
        return tree.Range(_span(first, last), first, last)

    def loop(self, function: Token, _: Token, *rest: Any) -> Node:
        *start, body, names, sources, last = rest
        names = tuple(map(self.name, names))
        return tree.For(_span(function, last), function.lower(), body, names, sources, start)

    def braces(self, first: Token, members: list[Node], last: Token) -> Node:
        return tree.Braces(_span(first, last), members)

    def call(self, name: Token, _: Token, arguments: list[Node], last: Token) -> Node:
        return tree.Call(_span(name, last), name.lower(), arguments)

    def members(self, *parts: Node | Token) -> list[Node | Token]:
        return list(parts)

    arguments = parameters = names = sources = entry = members

    def weighted(self, face: Node, weight: Node) -> Node:
        return tree.Weighted(_span(face, weight), face, weight)

    def test(self, symbol: Token, target: Node) -> Node:
        return tree.TestArgument(_span(symbol, target), SYMBOLS.get(symbol, str(symbol)), target)

    def or_more(self, target: Node, plus: Token) -> Node:
        return tree.TestArgument(_span(target, plus), ">=", target)


_PARSER = Lark(
    files(__package__).joinpath("grammar.lark").read_text(encoding="utf-8"),
    start="program",
    parser="lalr",
    lexer="basic",
    g_regex_flags=re.IGNORECASE,
    transformer=_Build(),
)


def parse(text: str, name: str = "") -> tree.Program:
    """The tree of a text. `name` is that of its file."""
    source = Source(plain_text(text), name)
    if len(text) > limits.scaled(limits.PROGRAM_CHARACTERS):
        most = limits.PROGRAM_CHARACTERS
        raise limits.too_large(f"A program has at most {most:,} characters: shorten it")
    errors.check_brackets(source)
    parser: Any = _PARSER.parse_interactive(source.text)
    last = None
    try:
        for token in parser.lexer_thread.lex(parser.parser_state):
            if token.type == "NAME" and last and last.type in errors.OPERANDS:
                token.type = _AFTER_OPERAND.get(token.lower(), "NAME")
            token.value = source  # a token's text is the token itself, so this slot is free
            parser.feed_token(token)
            last = token
        program: tree.Program = parser.feed_eof(last)
    except UnexpectedInput as error:
        raise errors.unexpected(error, source, last, parser.accepts()) from None
    return program


parse("0")  # Lark compiles its lexer on first use, which belongs to loading, not to a question
