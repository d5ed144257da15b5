"""From the tree as typed to a plan: names are found, and parts are read as numbers or pools."""

import re
from collections.abc import Mapping, Sequence

from diceodds import limits
from diceodds.engine import Matches, Score, Straight
from diceodds.errors import did_you_mean, quoted
from diceodds.language.analysis import operators, optimise, plan
from diceodds.language.analysis.plan import Constant, Function, Node, Query, Reference, Variable
from diceodds.language.syntax import functions, hints, tree
from diceodds.language.syntax.functions import BUILT_IN, GIVE_POOLS, RESERVED, Definitions
from diceodds.language.syntax.source import Mistake

Scope = Mapping[str, Constant | Reference]
Settings = Mapping[str, int | str]  # the values of --set; a string is a letter, for a formula
_NamedRoll = tuple[Variable, tree.Node, Scope]  # with its text, and the names that the text sees

_OUT_OF_PLACE: dict[type[tree.Node], str] = {
    tree.TestArgument: "A test stands only in count, as in count(5d6, >= 4).",
    tree.Weighted: "Weights stand only in a die or a deck: d{0:5, 1:3}, or draw(7, {1:4, 0:56}).",
    tree.Given: "'given' needs brackets here, with the roll named inside: (x = d6; x given x > 2).",
}
_ARITHMETIC = (tree.Literal, tree.Name, tree.Sum, tree.Operation, tree.Block)


class Resolver:
    """Resolves one side of a program into `root`."""

    def __init__(self, block: tree.Block, settings: Settings) -> None:
        self.block, self.settings = block, settings
        self.definitions = Definitions(block)
        self.functions = _functions(self.definitions)
        self.notices: dict[str, None] = {}
        self.settings_used: set[str] = set()
        self.constants: dict[tree.Binding, Constant | Reference] = {}  # a reference is to a letter
        self._letters: dict[str, Variable] = {}
        self._inlined_nodes, self._in_count = 0, False
        while True:  # a parameter found to hold a pool changes how calls are read
            self.root = self._block(block, {}, as_pool=False)
            found_pools = [self._define(function) for function in self.functions.values()]
            if not any(found_pools):
                break

    def _top_scope(self) -> Scope:
        """What a function's body sees besides its parameters."""
        return {binding.name: value for binding, value in self.constants.items()}

    def _define(self, function: Function) -> bool:
        """Resolve a function's body, and say whether more of its parameters turned out pools."""
        before = [parameter.is_pool for parameter in function.parameters]
        body = self.definitions[function.name].body
        if isinstance(body, tree.Given) and function.group:
            raise Mistake(
                "A function that calls itself cannot put 'given' on its arguments. Name a "
                "roll in brackets, as in (x = d6; x given x > 1).",
                body.span,
            )
        scope = {one.name: Reference(body.span, one) for one in function.parameters}
        value = body.value if isinstance(body, tree.Given) else body  # calls of those are inlined
        function.body = optimise.with_totals(self.number(value, {**self._top_scope(), **scope}))
        return before != [parameter.is_pool for parameter in function.parameters]

    def _numbers(self, nodes: Sequence[tree.Node], scope: Scope) -> list[Node]:
        return [self.number(node, scope) for node in nodes]

    def number(self, node: tree.Node, scope: Scope) -> Node:
        """The plan for a part that is used as a number, a yes-or-no or a label."""
        match node:
            case tree.Literal():
                return Constant(node.span, node.value)
            case tree.Name():
                return self._name(node, scope)
            case tree.Sum():
                terms = zip(node.signs, self._numbers(node.terms, scope), strict=True)
                return optimise.flat_sum(node.span, terms)
            case tree.Operation():
                return self._operation(node, self._numbers(node.operands, scope))
            case tree.If():
                return plan.If(node.span, *self._numbers(node.children, scope))
            case tree.Block():
                return self._block(node, scope, as_pool=False)
            case tree.Call() if node.name in self.functions or node.name not in BUILT_IN:
                return self._call(node, scope)
            case tree.Call() if node.name not in GIVE_POOLS:
                return self._built_in(node, scope)
            case tree.Modified(score=Score() as score):
                return optimise.measure(node.span, self._modified(node, scope), Query(score))
        if type(node) in _OUT_OF_PLACE:
            raise Mistake(_OUT_OF_PLACE[type(node)], node.span)
        return optimise.total(self.pool(node, scope))

    def pool(self, node: tree.Node, scope: Scope) -> Node:
        """The plan for a part that is used as a pool."""
        match node:
            case tree.Dice():
                return self._dice(node, scope)
            case tree.Modified(score=None):
                return self._modified(node, scope)
            case tree.Braces():
                return plan.Members(node.span, self._numbers(node.members, scope))
            case tree.Block():
                return self._block(node, scope, as_pool=True)
            case tree.If():
                yes, no = self.pool(node.yes, scope), self.pool(node.no, scope)
                return plan.If(node.span, self.number(node.condition, scope), yes, no)
            case tree.Name() if isinstance(found := self._name(node, scope), Reference):
                found.variable.is_pool = True
                return Reference(node.span, found.variable, as_pool=True)
            case tree.Call() if node.name in GIVE_POOLS:
                return self._built_in_pool(node, scope)
            case tree.Call() if node.name not in BUILT_IN and not self._function(node).group:
                return self._inlined(node, scope, as_pool=True)
        self.number(node, scope)  # a mistake inside it comes first
        raise Mistake(
            "This is a number, but it is used as a pool of dice. Write pool(2d6, d8) to join "
            "dice, or {a, b} for a pool of values.",
            node.span,
        )

    def _operation(self, node: tree.Operation, operands: list[Node]) -> Node:
        if node.symbol in ("and", "or"):  # the second part is rolled only if it is needed
            second, decided = optimise.truth(operands[1]), Constant(node.span, node.symbol == "or")
            yes, no = (second, decided) if node.symbol == "and" else (decided, second)
            return plan.If(node.span, operands[0], yes, no)
        if node.symbol in operators.COMPARISONS:
            self.notices |= dict.fromkeys(hints.comparison_hints(node))
        return optimise.operation(node.span, operators.BY_NAME[node.symbol], operands)

    def _name(self, node: tree.Name, scope: Scope) -> Constant | Reference:
        name = node.name
        match scope.get(name):
            case Constant() as constant:
                return Constant(node.span, constant.value)
            case Reference() as reference:
                return Reference(node.span, reference.variable)
        is_letter = name in self._letters or (self._in_count and len(name) == 1)
        value = self.settings.get(name, name if is_letter else None)
        if value is None or name in RESERVED:
            raise Mistake(self._unknown(name, scope), node.span)
        self.settings_used.add(name)
        if isinstance(value, int):
            return Constant(node.span, value)
        return Reference(node.span, self._letters.setdefault(value, Variable(value)))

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
        near = did_you_mean(name, [*scope, *self.settings])
        binding = f" Bind it with {name} = d6; or --set {name}=3."
        return f"Unknown name {quoted(name)}.{near or binding}"

    def _block(self, node: tree.Block, scope: Scope, *, as_pool: bool) -> Node:
        top, inner = node is self.block, dict(scope)
        named: list[_NamedRoll] = []
        for statement in node.statements:
            if isinstance(statement, tree.Definition):
                if not top:
                    problem = "Functions are defined at the top of a program, outside any brackets."
                    raise Mistake(problem, statement.span)
                continue
            functions.check_name(statement)
            name, value = statement.name, statement.value
            if top and name in self.settings and value.is_plain_number:  # only a default
                value = tree.Name(value.span, name)
            bound = inner[name] = self._meaning(name, value, dict(inner), named)
            if top and (isinstance(bound, Constant) or bound.variable in self._letters.values()):
                self.constants[statement] = bound
        result, unused = self._with_rolls(named, node.result, inner, as_pool=as_pool)
        self.notices |= {f"The name {name} is never used.": None for name in unused}
        return result

    def _meaning(
        self, name: str, value: tree.Node, scope: Scope, named: list[_NamedRoll]
    ) -> Constant | Reference:
        """What a name stands for. Any but a constant or another name is added to `named`."""
        if all(isinstance(part, _ARITHMETIC) for part in value.walk()):
            found = self.number(value, scope)
            is_alias = isinstance(value, tree.Name)
            if isinstance(found, Constant) or (isinstance(found, Reference) and is_alias):
                return found
        named.append((Variable(name), value, scope))
        return Reference(value.span, named[-1][0])

    def _with_rolls(
        self, named: Sequence[_NamedRoll], result: tree.Node, scope: Scope, *, as_pool: bool
    ) -> tuple[Node, list[str]]:
        """A result under its named rolls, and the names that it never uses."""
        if not isinstance(result, tree.Given):
            parts = [self.pool(result, scope) if as_pool else self.number(result, scope)]
        elif as_pool:
            raise Mistake("A roll under 'given' is a number, not a pool.", result.span)
        else:
            parts = self._numbers(result.children, scope)
        needed, unused = {variable for part in parts for variable in part.free}, []
        for variable, value, own in reversed(named):  # how a name is used says whether it is a pool
            variable.value = self.pool(value, own) if variable.is_pool else self.number(value, own)
            if variable not in needed:
                unused.append(variable.name)
            needed |= variable.value.free
        variables = [variable for variable, _, _ in named]
        if isinstance(result, tree.Given):
            return optimise.given(result.span, variables, *parts), unused
        return optimise.bind(variables, *parts), unused

    def _dice(self, node: tree.Dice, scope: Scope) -> Node:
        outer, self._in_count = self._in_count, True
        count, die, span = self.number(node.count, scope), node.die, node.span
        self._in_count = outer
        match die:
            case tree.SpecialDie():
                faces: list[Node] = [Constant(span, face) for face in die.faces]
                return plan.ListedDice(span, count, faces, [Constant(span, 1) for _ in faces])
            case tree.Braces():
                return plan.ListedDice(span, count, *self._faces(die, scope))
            case tree.Block() if self.definitions.rolls(die):
                return plan.RepeatedRolls(span, count, self.number(die, scope))
        return plan.NumberedDice(span, count, self.number(die, scope))

    def _faces(self, node: tree.Braces, scope: Scope) -> tuple[list[Node], list[Node]]:
        """The faces in some braces, and their weights."""
        if self.definitions.rolls(node):
            raise Mistake(
                "Faces and weights cannot roll. For a die made of rolls, write d(...), as in "
                "3d(if d2 == 1 then d6 else 0).",
                node.span,
            )
        faces, weights = [], []
        for one in node.members:
            face, weight = one.children if isinstance(one, tree.Weighted) else (one, None)
            faces.append(self.number(face, scope))
            weights.append(self.number(weight, scope) if weight else Constant(one.span, 1))
        return faces, weights

    def _modified(self, node: tree.Modified, scope: Scope) -> Node:
        """The pool after every modifier but a closing 'cs'."""
        self.notices |= dict.fromkeys(hints.check_modifiers(node))
        base = node.pool
        if isinstance(base, tree.Call) and base.name not in ("pool", "draw"):
            raise Mistake(
                "Only dice, braces, pool(...) and draw(...) take modifiers. Write "
                f"pool({base.span.text}){node.span.text[len(base.span.text) :]}.",
                node.modifiers[0].span,
            )
        pool = self.pool(base, scope)
        actions = tuple(action for action, _, _ in node.modifiers if not isinstance(action, Score))
        places = tuple(modifier.span for modifier in node.modifiers[: len(actions)])
        return plan.Modified(node.span, pool, actions, places) if actions else pool

    def _built_in_pool(self, node: tree.Call, scope: Scope) -> Node:
        BUILT_IN[node.name].check(node)
        if node.name == "draw":
            count, deck = node.arguments
            if not isinstance(deck, tree.Braces):
                problem = "A deck is values and their copies in braces, as in {1:4, 0:56}."
                raise Mistake(problem, deck.span)
            return plan.Draw(node.span, self.number(count, scope), *self._faces(deck, scope))
        pools = [self.pool(argument, scope) for argument in node.arguments]
        if node.name == "cancel":
            return plan.Cancel(node.span, *pools)
        return pools[0] if len(pools) == 1 else plan.Join(node.span, pools)

    def _built_in(self, node: tree.Call, scope: Scope) -> Node:
        BUILT_IN[node.name].check(node)
        name, (first, *rest), span = node.name, node.arguments, node.span
        if name in ("ceil", "floor"):
            return self._rounded(node, scope)
        if name in operators.BY_NAME:
            operands = self._numbers(node.arguments, scope)
            return optimise.operation(span, operators.BY_NAME[name], operands)
        pool = self.pool(first, scope)
        match name, rest:
            case "beats", [second]:
                return plan.Beats(span, pool, self.pool(second, scope))
            case "count", [tree.TestArgument() as test]:
                query, rest = Query(plan.Count(test.symbol)), [test.target]
            case "count", _:
                query = Query(plan.Count("=="))
            case "highest" | "lowest", _:
                query = Query(plan.Best(name == "highest"))
            case _:
                query = Query(Matches() if name == "matches" else Straight())
        return optimise.measure(span, pool, query, *self._numbers(rest, scope))

    def _rounded(self, node: tree.Call, scope: Scope) -> Node:
        """ceil(a / b) is -(-a / b), since division rounds down."""
        (quotient,), sign = node.arguments, -1 if node.name == "ceil" else 1
        if not (isinstance(quotient, tree.Operation) and quotient.symbol == "/"):
            example = BUILT_IN[node.name].example
            raise Mistake(f"{node.name} rounds one division, as in {example}.", quotient.span)
        top, bottom = self._numbers(quotient.operands, scope)
        operands = [optimise.flat_sum(top.span, [(sign, top)]), bottom]
        divided = optimise.operation(quotient.span, operators.DIVIDE, operands)
        return optimise.flat_sum(node.span, [(sign, divided)])

    def _function(self, node: tree.Call) -> Function:
        name = node.name
        if name not in self.functions:
            advice = did_you_mean(name, [*BUILT_IN, *self.functions])
            if name == "round":
                advice = " Write ceil(a / b) or floor(a / b)."
            advice = advice or f" Define it with def {name}(a) = ...;"
            place = node.span._replace(end=node.span.start + len(name))
            raise Mistake(f"Unknown function {quoted(name)}.{advice}", place)
        names = [parameter.name for parameter in self.functions[name].parameters]
        functions.Signature(len(names), len(names), f"{name}({', '.join(names)})").check(node)
        return self.functions[name]

    def _call(self, node: tree.Call, scope: Scope) -> Node:
        """A call is inlined where it can be, so that its arguments are optimised as named rolls."""
        function = self._function(node)
        must_inline = isinstance(self.definitions[node.name].body, tree.Given)
        varies = not all(isinstance(argument, tree.Literal) for argument in node.arguments)
        has_room = self._inlined_nodes < limits.INLINED_NODES // 4  # leave room for those that must
        if not function.group and (must_inline or (varies and has_room)):
            return self._inlined(node, scope, as_pool=False)
        arguments = []
        for parameter, one in zip(function.parameters, node.arguments, strict=True):
            value = self.pool(one, scope) if parameter.is_pool else self.number(one, scope)
            arguments.append(plan.SortedRoll(one.span, value) if parameter.is_pool else value)
        return plan.Call(node.span, function, arguments)

    def _inlined(self, node: tree.Call, scope: Scope, *, as_pool: bool) -> Node:
        definition = self.definitions[node.name]
        self._inlined_nodes += definition.size
        if self._inlined_nodes > limits.INLINED_NODES:
            raise Mistake(
                "These functions call each other too often to be written out. Name a roll "
                "once and pass it on.",
                node.span,
            )
        inner = dict(self._top_scope())
        named: list[_NamedRoll] = []
        for parameter, argument in zip(definition.parameters, node.arguments, strict=True):
            inner[parameter.name] = self._meaning(parameter.name, argument, scope, named)
        return self._with_rolls(named, definition.body, inner, as_pool=as_pool)[0]


def _functions(definitions: Definitions) -> dict[str, Function]:
    """A Function for each definition, with its group but as yet no body."""
    made = {}
    for name, definition in definitions.items():
        made[name] = Function(name, [Variable(one.name) for one in definition.parameters])
    reached = {name: definitions.reached_from(one) for name, one in definitions.items()}
    for name, function in made.items():
        function.group = frozenset(made[one] for one in reached[name] if name in reached[one])
    return made
