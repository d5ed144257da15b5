"""From the tree as typed to the tree as planned: names found, pools told from numbers.

The kinds of node that come out, with their arguments and [value]:

    const[value]  ref[var]  sum(term...)[factors, constant]  op(a, b?)[symbol]  if(c, a, b)
    let(value, body)[var]  given(e or 0, condition)  call(argument...)[function]
    measure(pool, number?)[ask]  beats(pool, pool)  listing(pool)  track(pool, ask..., body)[vars]
    dice(count, die)  modified(pool)[modifiers]  members(e...)  join(pool...)  cancel(pool, pool)
    draw(count, faces), where a die is  sides(e)  faces(face, weight, ...)  repeated(e)
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from diceodds.engine.dist.operations import COMPARISONS
from diceodds.engine.pool.statistics import Score
from diceodds.errors import counted, did_you_mean, quoted
from diceodds.language.analysis import optimise as plan
from diceodds.language.analysis.functions import Function, Functions
from diceodds.language.analysis.optimise import Ask, const
from diceodds.language.syntax import hints as advice
from diceodds.language.syntax.tree import Mistake, Node, Var

# Each with the fewest and the most arguments, and a form that works.
BUILT_IN: dict[str, tuple[int, int | None, str]] = {
    "abs": (1, 1, "abs(d6 - d6)"),
    "min": (2, None, "min(d6, 4), or lowest(3d6) for one pool"),
    "max": (2, None, "max(d8, d6), or highest(3d6) for one pool"),
    "highest": (1, 2, "highest(4d6) or highest(4d6, 3)"),
    "lowest": (1, 2, "lowest(4d6) or lowest(4d6, 2)"),
    "count": (2, 2, "count(5d6, 4+)"),
    "matches": (1, 1, "matches(5d6)"),
    "straight": (1, 1, "straight(5d6)"),
    "beats": (2, 2, "beats(3d6, 2d6)"),
    "cancel": (2, 2, "cancel(3d6, 2d6)"),
    "pool": (1, None, "pool(3d12, 4d8)"),
    "draw": (2, 2, "draw(7, {1:4, 0:56})"),
    "ceil": (1, 1, "ceil(d6 / 2)"),
    "floor": (1, 1, "floor(d6 / 2)"),
}
_GIVE_POOLS = ("pool", "draw", "cancel")
_RESERVED = {*BUILT_IN, "d"} - {"ceil", "floor"}
_MOST_WRITTEN_OUT = 5_000  # nodes that writing calls out in place may add

Scope = Mapping[str, Node]  # each name's constant, or the ref of its Var


def check_name(name: str, place: Node) -> None:
    if name in _RESERVED:
        raise Mistake(
            f"{quoted(name)} is built in, so it cannot be a name. Try my_{name}.", place.span
        )


class Resolver:
    """Resolves one side of a program. `names` are the values of --set."""

    def __init__(self, block: Node, names: Mapping[str, int | str]) -> None:
        self.block, self.names = block, names
        self.functions = Functions([part for part in block.args if part.kind == "define"])
        self.notices: dict[str, None] = {}
        self.letters: dict[str, Var] = {}
        self.used: set[str] = set()  # of the names that were set
        self._written_out, self._counting = 0, False
        self.constants: dict[str, Node] = {}

    def program(self) -> Node:
        for function in self.functions.values():
            check_name(function.name, function.syntax)
            for parameter in function.syntax.value[1]:
                check_name(parameter.value, parameter)
        while True:
            root = self._block(self.block, {}, pool=False, top=True)
            learnt = [self._define(function) for function in self.functions.values()]
            if not any(learnt):  # a parameter found to hold a pool changes how calls are read
                break
        for function in self.functions.unused(self.block):
            self.notices[f"The function {function.name} is never called."] = None
        return root

    def _define(self, function: Function) -> bool:
        pools = [var.is_pool for var in function.parameters]
        scope = {
            var.name: Node("ref", function.syntax.span, value=var) for var in function.parameters
        }
        body = function.syntax.args[0]
        if function.conditioned and function.group:
            raise Mistake(
                "A function that calls itself cannot put 'given' on its arguments. Name a "
                "roll in brackets, as in (x = d6; x given x > 1).",
                body.span,
            )
        function.body = plan.totalled(
            self.number(body.args[0] if function.conditioned else body, {**self.constants, **scope})
        )
        return pools != [var.is_pool for var in function.parameters]

    def number(self, node: Node, scope: Scope) -> Node:
        match node.kind:
            case "const":
                return node
            case "name":
                return self._name(node, scope)
            case "sum":
                return plan.summed(
                    node.span, [self.number(arg, scope) for arg in node.args], node.value
                )
            case "op":
                return self._operation(node, [self.number(arg, scope) for arg in node.args])
            case "if":
                return node.with_args([self.number(arg, scope) for arg in node.args])
            case "block":
                return self._block(node, scope, pool=False)
            case "apply" if node.value not in _GIVE_POOLS:
                return self._apply(node, scope)
            case "modified" if node.value[-1].name == "cs":
                score = Score(node.value[-1].test, node.value[-1].failure)
                return Node(
                    "measure", node.span, [self._modified(node, scope)], Ask("score", score)
                )
            case "test" | "weighed" | "given":
                raise Mistake(_OUT_OF_PLACE[node.kind], node.span)
        return plan.total(self.pool(node, scope))

    def _operation(self, node: Node, args: list[Node]) -> Node:
        if node.value in ("and", "or"):
            second, settled = plan.truth(args[1]), const(node.value == "or", node.span)
            branches = (second, settled) if node.value == "and" else (settled, second)
            return Node("if", node.span, [args[0], *branches])
        if node.value in COMPARISONS:
            self.notices |= dict.fromkeys(advice.comparison_hints(node))
        return plan.operation(node.span, node.value, args)

    def _name(self, node: Node, scope: Scope) -> Node:
        name = node.value
        if name in scope:
            return Node(scope[name].kind, node.span, value=scope[name].value)
        value = self.names.get(name, name if self._counting and len(name) == 1 else None)
        if name in self.letters and value is None:
            value = name
        if value is None or name in _RESERVED:
            raise Mistake(self._unknown(name, scope), node.span)
        self.used.add(name)
        if isinstance(value, int):
            return const(value, node.span)
        return Node("ref", node.span, value=self.letters.setdefault(value, Var(value)))

    def _unknown(self, name: str, scope: Scope) -> str:
        if name == "d":
            return "Dice need their sides, as in d6."
        if name in BUILT_IN or name in self.functions:
            return f"{quoted(name)} is a function. Call it with brackets: {name}(...)."
        if dice := re.fullmatch(r"(\w+?)(d\d+.*)", name):
            return f"Unknown name {quoted(name)}. For that many dice, write ({dice[1]}){dice[2]}."
        if re.search(rf"(?i)(?<!\w){name}\s*=(?!=)", self.block.span.source.text):
            return (
                f"{quoted(name)} is not known here. A name holds from its ';' to the end of its "
                "brackets or its side of 'vs', and a function sees a named roll only as an "
                "argument."
            )
        near = did_you_mean(name, [*scope, *self.names])
        binding = f" Bind it with {name} = d6; or --set {name}=3."
        return f"Unknown name {quoted(name)}.{near or binding}"

    def _block(self, node: Node, scope: Scope, *, pool: bool, top: bool = False) -> Node:
        *statements, result = node.args
        bindings = []
        for statement in statements:
            if statement.kind == "bind":
                check_name(statement.value, statement)
                bindings.append((statement.value, statement.args[0], None))
            elif not top:
                raise Mistake(
                    "Functions are defined at the top of a program, outside any brackets.",
                    statement.span,
                )
        return self._bound(bindings, result, scope, pool=pool, top=top)

    def _bound(
        self,
        bindings: Sequence[tuple[str, Node, Scope | None]],
        result: Node,
        scope: Scope,
        *,
        pool: bool,
        top: bool = False,
    ) -> Node:
        """A result under some bindings. One with a scope of its own is a function's argument."""
        inner, pending = dict(scope), []
        for name, value, own in bindings:
            seen = dict(inner) if own is None else own
            if top and self._is_default(name, value):
                value = Node("name", value.span, value=name)
            plain = self._plain(value, seen)
            if plain is None:
                pending.append((Var(name), value, seen))
                plain = Node("ref", value.span, value=pending[-1][0])
            elif top and (plain.kind == "const" or plain.value in self.letters.values()):
                self.constants[name] = plain
            inner[name] = plain
        if result.kind != "given":
            parts = [(self.pool if pool else self.number)(result, inner)]
        elif pool:
            raise Mistake("A roll under 'given' is a number, not a pool.", result.span)
        else:
            parts = [self.number(arg, inner) for arg in result.args]
        lets: list[Var] = []
        needed = set().union(*(part.free for part in parts))
        for var, value, seen in reversed(pending):  # how a name is used says whether it is a pool
            var.value = (self.pool if var.is_pool else self.number)(value, seen)
            if var not in needed and not any(own is not None for *_, own in bindings):
                self.notices[f"The name {var.name} is never used."] = None
            needed |= var.value.free
            lets.insert(0, var)
        if result.kind != "given":
            return plan.bound(lets, parts[0])
        return plan.conditioned(lets, parts[0], parts[1], result.span)

    def _is_default(self, name: str, value: Node) -> bool:
        """A plain number at the top of a program is a default, which --set replaces."""
        return name in self.names and all(part.kind in ("const", "sum") for part in value.walk())

    def _plain(self, value: Node, scope: Scope) -> Node | None:
        """A constant or another name, which needs no binding of its own."""
        if any(part.kind not in ("const", "name", "sum", "op", "block") for part in value.walk()):
            return None
        found = self.number(value, scope)
        return found if found.kind == "const" or value.kind == "name" else None

    def pool(self, node: Node, scope: Scope) -> Node:
        match node.kind:
            case "dice":
                return self._dice(node, scope)
            case "modified" if node.value[-1].name != "cs":
                return self._modified(node, scope)
            case "braces":
                return Node("members", node.span, [self.number(arg, scope) for arg in node.args])
            case "block":
                return self._block(node, scope, pool=True)
            case "if":
                branches = [self.pool(arg, scope) for arg in node.args[1:]]
                return node.with_args([self.number(node.args[0], scope), *branches])
            case "name" if (found := self._name(node, scope)).kind == "ref":
                found.value.is_pool = True
                return Node("ref", node.span, value=found.value, as_pool=True)
            case "apply" if node.value in _GIVE_POOLS:
                return self._pool_function(node, scope)
            case "apply" if node.value not in BUILT_IN and not self._function(node).group:
                return self._written_in_place(node, scope, pool=True)
        self.number(node, scope)  # a mistake inside it comes first
        raise Mistake(
            "This is a number, but it is used as a pool of dice. Write pool(2d6, d8) to join "
            "dice, or {a, b} for a pool of values.",
            node.span,
        )

    def _dice(self, node: Node, scope: Scope) -> Node:
        counting, self._counting = self._counting, True
        count, die = self.number(node.args[0], scope), node.args[1]
        self._counting = counting
        if die.kind == "special":
            faces = [
                const(n, die.span) for face in advice.SPECIAL_FACES[die.value] for n in (face, 1)
            ]
            die = Node("faces", die.span, faces)
        elif die.kind == "faces":
            die = self._faces(die, scope)
        elif die.kind == "bracketed":
            kind = "repeated" if self.functions.rolls(die) else "sides"
            die = Node(kind, die.span, [self.number(die.args[0], scope)])
        return Node("dice", node.span, [count, die])

    def _faces(self, node: Node, scope: Scope) -> Node:
        if self.functions.rolls(node):
            raise Mistake(
                "Faces and weights cannot roll. For a die made of rolls, write d(...), as in "
                "3d(if d2 == 1 then d6 else 0).",
                node.span,
            )
        pairs = (
            arg.args if arg.kind == "weighed" else (arg, const(1, arg.span)) for arg in node.args
        )
        return Node(
            "faces", node.span, [self.number(part, scope) for pair in pairs for part in pair]
        )

    def _modified(self, node: Node, scope: Scope) -> Node:
        self.notices |= dict.fromkeys(advice.check_modifiers(node))
        base = node.args[0]
        if base.kind == "apply" and base.value not in ("pool", "draw"):
            raise Mistake(
                "Only dice, braces, pool(...) and draw(...) take modifiers. Write "
                f"pool({base.span.text}){node.span.text[len(base.span.text) :]}.",
                node.value[0].span,
            )
        modifiers = tuple(modifier for modifier in node.value if modifier.name != "cs")
        pool = self.pool(base, scope)
        return Node("modified", node.span, [pool], modifiers) if modifiers else pool

    def _pool_function(self, node: Node, scope: Scope) -> Node:
        _check_arguments(node, *BUILT_IN[node.value])
        if node.value == "draw":
            if node.args[1].kind != "braces":
                raise Mistake(
                    "A deck is values and their copies in braces, as in {1:4, 0:56}.",
                    node.args[1].span,
                )
            return Node(
                "draw",
                node.span,
                [self.number(node.args[0], scope), self._faces(node.args[1], scope)],
            )
        pools = [self.pool(arg, scope) for arg in node.args]
        if node.value == "cancel":
            return Node("cancel", node.span, pools)
        return pools[0] if len(pools) == 1 else Node("join", node.span, pools)

    def _apply(self, node: Node, scope: Scope) -> Node:
        name, args, span = node.value, node.args, node.span
        if name not in BUILT_IN or name in self.functions:
            return self._call(node, scope)
        _check_arguments(node, *BUILT_IN[name])
        if name in ("ceil", "floor"):
            return self._rounded(node, scope)
        if name in ("abs", "min", "max"):
            return plan.operation(span, name, [self.number(arg, scope) for arg in args])
        first = self.pool(args[0], scope)
        if name == "beats":
            return Node("beats", span, [first, self.pool(args[1], scope)])
        if name == "count":
            symbol, target = (
                (args[1].value, args[1].args[0]) if args[1].kind == "test" else ("==", args[1])
            )
            return Node("measure", span, [first, self.number(target, scope)], Ask(name, symbol))
        numbers = [self.number(arg, scope) for arg in args[1:]]
        if name in ("highest", "lowest"):
            numbers = numbers or [const(1, span)]
        return Node("measure", span, [first, *numbers], Ask(name))

    def _rounded(self, node: Node, scope: Scope) -> Node:
        quotient = node.args[0]
        if (quotient.kind, quotient.value) != ("op", "/"):
            raise Mistake(
                f"{node.value} rounds one division, as in {BUILT_IN[node.value][2]}.", quotient.span
            )
        signs = (-1 if node.value == "ceil" else 1,)
        top, bottom = (self.number(arg, scope) for arg in quotient.args)
        divided = plan.operation(quotient.span, "/", [plan.summed(top.span, [top], signs), bottom])
        return plan.summed(node.span, [divided], signs)

    def _function(self, node: Node) -> Function:
        if node.value not in self.functions:
            near = did_you_mean(node.value, [*BUILT_IN, *self.functions])
            near = " Write ceil(a / b) or floor(a / b)." if node.value == "round" else near
            define = f" Define it with def {node.value}(a) = ...;"
            raise Mistake(
                f"Unknown function {quoted(node.value)}.{near or define}",
                node.span._replace(end=node.span.start + len(node.value)),
            )
        function = self.functions[node.value]
        names = [var.name for var in function.parameters]
        _check_arguments(node, len(names), len(names), f"{node.value}({', '.join(names)})")
        return function

    def _call(self, node: Node, scope: Scope) -> Node:
        """Written out in place, a call's arguments are tracked like any other named roll."""
        function = self._function(node)
        varies = any(part.kind != "const" for part in node.args)
        if not function.group and (
            function.conditioned or (varies and self._written_out < _MOST_WRITTEN_OUT)
        ):
            return self._written_in_place(node, scope, pool=False)
        args = [
            Node("listing", arg.span, [self.pool(arg, scope)])
            if var.is_pool
            else self.number(arg, scope)
            for var, arg in zip(function.parameters, node.args, strict=True)
        ]
        return Node("call", node.span, args, function)

    def _written_in_place(self, node: Node, scope: Scope, *, pool: bool) -> Node:
        function = self._function(node)
        self._written_out += function.syntax.size
        if self._written_out > 4 * _MOST_WRITTEN_OUT:
            raise Mistake(
                "These functions call each other too often to be written out. Name a roll "
                "once and pass it on.",
                node.span,
            )
        bindings = [
            (var.name, arg, scope) for var, arg in zip(function.parameters, node.args, strict=True)
        ]
        return self._bound(bindings, function.syntax.args[0], self.constants, pool=pool)


_OUT_OF_PLACE = {
    "test": "A test stands only in count, as in count(5d6, >= 4).",
    "weighed": "Weights stand only in a die or a deck: d{0:5, 1:3}, or draw(7, {1:4, 0:56}).",
    "given": "'given' needs brackets here, with the roll named inside: (x = d6; x given x > 2).",
}


def _check_arguments(node: Node, fewest: int, most: int | None, like: str) -> None:
    given = len(node.args)
    if given < fewest or (most is not None and given > most):
        takes = (
            counted(fewest, "argument")
            if most == fewest
            else f"{fewest} or {most or 'more'} arguments"
        )
        raise Mistake(f"{node.value} takes {takes}, not {given}. Write {like}.", node.span)
