"""Evaluation. Each node becomes a function of the names in force, made once and then only called."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import Any, NamedTuple

from diceodds import limits
from diceodds.engine import algebra, bounded, measure, pools
from diceodds.engine.bounded import Bounded, Cut, OutOfReach, Roll
from diceodds.engine.dist import Dist, certain, die, joint, weighted
from diceodds.engine.fixing import Unending, cut_pool, fixed, fold_any, rolls_of
from diceodds.engine.lines import FEWER_DICE
from diceodds.engine.process import FEWER_STATES, NeverEnds, Process
from diceodds.engine.unending import Slope, survey
from diceodds.errors import DiceError, NoAnswer
from diceodds.notation import loops, operators, rolling, tails
from diceodds.notation.functions import Function
from diceodds.notation.loops import Branches, Call, Open, Solver, Value
from diceodds.notation.nodes import POOLS, Mistake, Node, Var
from diceodds.notation.plan import OPERATIONS
from diceodds.notation.tails import Dependence

Env = dict[Any, Any]
Run = Callable[[Env], Any]
_DESCRIBED = POOLS | {"sides", "faces"}


class Code(NamedTuple):
    """`run` gives a plain value if the code is `direct`, and otherwise a distribution of them."""

    run: Run
    direct: bool

    def rolled(self) -> Run:
        run = self.run
        return (lambda env: weighted({run(env): 1})) if self.direct else run


class Mode(NamedTuple):
    tails: frozenset[Var] = frozenset()  # names bound to the tail of a roll, not to one outcome
    jumps: frozenset[Function] = frozenset()  # calls that are steps of a process, not results


class Evaluator:
    def __init__(self, *, labels: bool, largest: int) -> None:
        self.labels, self.largest = labels, largest  # of the program's literals
        self.dependence = Dependence()
        self._codes: dict[tuple[Node, Mode, bool], Code] = {}
        self._solvers: dict[frozenset[Function], Solver] = {}
        self._results: dict[Call, Value] = {}

    def evaluate(self, node: Node, env: Env | None = None) -> Roll:
        roll: Roll = self.code(node, Mode()).rolled()(env or {})
        return roll

    def code(self, node: Node, mode: Mode, *, remember: bool = False) -> Code:
        mode = mode._replace(tails=mode.tails & node.free) if mode.tails else mode
        if (node, mode, remember) not in self._codes:
            code = getattr(self, f"_{node.kind}")(node, mode)
            if mode.tails:
                code = Code(self.dependence.watching(node, code.run), code.direct)
            elif remember and not code.direct:
                code = Code(self._remembered(node, code.run), False)
            self._codes[node, mode, remember] = code
        return self._codes[node, mode, remember]

    def _child(self, node: Node, at: int, mode: Mode, *, number: bool = False) -> Code:
        """A part that uses fewer names than its parent will meet the same values again."""
        child = node.args[at]
        again = len(child.free) < len(node.free) + len(node.binds) * (child is node.args[-1])
        code = self.code(child, mode, remember=again or child.kind in ("measure", "beats"))
        if mode.tails & child.free:
            code = Code(self.dependence.reporting(node, at % len(node.args), code.run), code.direct)
        if number and self.labels:
            code = Code(operators.numbers_only(child, code.run), code.direct)
        return code

    def _children(self, node: Node, mode: Mode, *, number: bool = True) -> list[Code]:
        return [self._child(node, at, mode, number=number) for at in range(len(node.args))]

    def _remembered(self, node: Node, run: Run) -> Run:
        parts, memo = self._inputs(node), {}

        key_of = operators.plain_call(None, parts, tuple)

        def remembering(env: Env) -> Any:
            key = key_of(env)
            if key not in memo:
                if isinstance(value := run(env), Open):
                    return value
                memo[key] = value
            return memo[key]

        return remembering

    def _inputs(self, node: Node) -> list[Run]:
        """All that a part's result depends on. For dice it is their counts, not the names in them."""
        if node.free and node.kind in (*_DESCRIBED, "measure", "beats"):
            return [part for arg in node.args for part in self._inputs(arg)]
        if (
            node.free
            and not node.rolls
            and node.kind in ("sum", "op")
            and self.code(node, Mode()).direct
        ):
            return [self.code(node, Mode()).run]
        return [itemgetter(var) for var in node.free]

    def _const(self, node: Node, mode: Mode) -> Code:
        value = node.value
        return Code(lambda env: value, True)

    def _ref(self, node: Node, mode: Mode) -> Code:
        var = node.value
        if mode.tails:
            return Code(lambda env: self.dependence.use(var, env[var]), False)
        return Code(itemgetter(var), True)

    def _sum(self, node: Node, mode: Mode) -> Code:
        if mode.tails and (merged := tails.merged_sum(node, mode.tails)):
            return self._merged_sum(*merged, mode)
        codes, (factors, constant) = self._children(node, mode), node.value
        plain = [(k, code.run) for k, code in zip(factors, codes, strict=True) if code.direct]
        rolled = [(k, code.run) for k, code in zip(factors, codes, strict=True) if not code.direct]
        offset = operators.plain_sum(plain, constant)
        if not rolled:
            return Code(offset, True)
        return Code(
            lambda env: operators.add([(k, run(env)) for k, run in rolled], offset(env)), False
        )

    def _merged_sum(self, rest: Node, var: Var, terms: list[tuple[int, Var]], mode: Mode) -> Code:
        run = self.code(rest, mode._replace(tails=mode.tails | {var})).run

        def merging(env: Env) -> Any:
            env[var] = tails.combined([(factor, env[own]) for factor, own in terms])
            return run(env)

        return Code(merging, False)

    def _op(self, node: Node, mode: Mode) -> Code:
        symbol = node.value
        codes = self._children(node, mode, number=symbol not in ("==", "!="))
        if not all(code.direct for code in codes):
            runs = [code.rolled() for code in codes]
            return Code(lambda env: operators.apply(node, [run(env) for run in runs]), False)
        apply, first, last = OPERATIONS[symbol], codes[0].run, codes[-1].run
        if len(codes) == 1:
            return Code(lambda env: apply(first(env)), True)
        if symbol == "/":
            return Code(lambda env: first(env) // (last(env) or operators.by_zero(node)), True)
        if node.args[1].kind == "const" and not self.labels:
            value = node.args[1].value
            return Code(lambda env: apply(first(env), value), True)
        return Code(lambda env: apply(first(env), last(env)), True)

    def _if(self, node: Node, mode: Mode) -> Code:
        condition = self._child(node, 0, mode, number=True)
        branches = self._child(node, 1, mode), self._child(node, 2, mode)
        direct = condition.direct and all(branch.direct for branch in branches)
        test, (yes, no) = condition.run, (b.run if direct else b.rolled() for b in branches)
        if condition.direct:
            return Code(lambda env: yes(env) if test(env) else no(env), direct)

        def choosing(env: Env) -> Value:
            roll = operators.truth(test(env))
            seen = env if isinstance(roll, Dist) else dict(env)
            chosen = bind(roll, lambda holds: yes(seen) if holds else no(seen))
            return self._sized(chosen, node, seen, mode)

        return Code(choosing, False)

    def _let(self, node: Node, mode: Mode) -> Code:
        var, value, body = node.value, self._child(node, 0, mode), self._child(node, 1, mode)
        first, then, cost = value.run, body.run, node.args[1].size // 2 + 2
        if value.direct:

            def setting(env: Env) -> Any:
                env[var] = first(env)
                return then(env)

            return Code(setting, body.direct)

        def rolling_it(env: Env) -> Value:
            roll = first(env)
            if not isinstance(roll, Dist):
                return self._let_endless(node, mode, dict(env), roll)
            if not body.direct:
                return self._each(node, mode, env, roll, lambda outcome: (outcome,))
            limits.spend(cost * len(roll.weights), FEWER_DICE, 100 * len(roll.weights))
            results: dict[Any, int] = {}
            for env[var], weight in roll.weights.items():
                result = then(env)
                results[result] = results.get(result, 0) + weight
            return weighted(results)

        return Code(rolling_it, False)

    def _under(self, node: Node, mode: Mode, env: Env, values: Sequence[Any]) -> Value:
        """The body of a binding, with these values for its names. Some may be tails."""
        env.update(zip(node.binds, values, strict=True))
        endless = {var for var in node.binds if isinstance(env[var], Slope)}
        limits.spend(node.args[-1].size + 25, FEWER_DICE)
        value: Value = self._child(node, -1, mode._replace(tails=mode.tails | endless)).rolled()(
            env
        )
        return value

    def _each(
        self,
        node: Node,
        mode: Mode,
        env: Env,
        roll: Dist[Any],
        values: Callable[[Any], Sequence[Any]],
    ) -> Value:
        run, names = self._child(node, -1, mode).rolled(), node.binds
        limits.spend((node.args[-1].size // 2 + 8) * len(roll.weights), FEWER_DICE)
        parts = []
        for outcome, weight in limits.paced(roll.weights.items(), FEWER_DICE):
            env.update(zip(names, values(outcome), strict=True))
            parts.append((weight, run(env)))
        return loops.mix(parts)

    def _let_endless(self, node: Node, mode: Mode, env: Env, roll: Value) -> Value:
        if isinstance(roll, Open):
            return roll.then(
                lambda known: bind(known, lambda x: self._under(node, mode, dict(env), (x,)))
            )

        def cut(reach: int) -> Cut:
            found = bounded.cut(roll, reach)
            return Cut(found.dist.map(lambda outcome: (outcome,)), found.error)

        return self._by_tails(node, mode, env, lambda reach: tails.split(roll, reach), cut)

    def _track(self, node: Node, mode: Mode) -> Code:
        pool = self._described(node, 0, mode)
        asks = [self._child(node, at, mode) for at in range(1, len(node.args) - 1)]

        def tracking(env: Env) -> Value:
            described = pool(env)
            wanted = joint(_finite(ask.rolled()(env)) for ask in asks)
            return bind(wanted, lambda stats: tracked(env, described, stats))

        def tracked(env: Env, described: pools.Pool, stats: Sequence[Any]) -> Value:
            try:
                together = fold_any(described, stats)
            except Unending:
                return self._by_tails(
                    node,
                    mode,
                    dict(env),
                    lambda reach: survey(described, stats, reach),
                    lambda reach: measure.cut_stats(described, stats, reach),
                )
            return self._each(node, mode, env, together, lambda values: values)

        return Code(tracking, False)

    def _by_tails(
        self,
        node: Node,
        mode: Mode,
        env: Env,
        split: Callable[[int], Any],
        cut: Callable[[int], Cut],
    ) -> Value:
        """A named roll with no end: its first outcomes one by one, and all the rest at once.

        That is exact if the body uses the tail's value once at most. If not, it is bounded.
        """
        for reach in tails.reaches(self.largest, [env[var] for var in node.free]):
            try:
                if (cases := split(reach)) is None:
                    break
                parts = []
                for weight, values in limits.paced(tails.tails_first(cases), FEWER_DICE):
                    if isinstance(value := self._under(node, mode, env, values), Bounded):
                        raise OutOfReach
                    parts.append((weight, value))
                return loops.mix(parts)
            except OutOfReach:
                continue
        followed = bounded.follow(cut, lambda values: _closed(self._under(node, mode, env, values)))
        return self._sized(followed, node, env, mode)

    def _sized(self, value: Value, node: Node, env: Env, mode: Mode) -> Value:
        """Give a bounded roll the bound on its size that its mean needs."""
        if not isinstance(value, Bounded) or mode.tails:
            return value
        known = {var: env[var] for var in node.free}
        return Bounded(
            value.cut,
            lambda power: value.norm(power) or tails.growth(node, power, known, self),
            value.low,
        )

    def _given(self, node: Node, mode: Mode) -> Code:
        value, condition = (self._child(node, at, mode).rolled() for at in (0, 1))

        def conditioning(env: Env) -> Value:
            holds = _closed(condition(env))
            if isinstance(holds, Dist) and not holds.chance():
                raise Mistake(
                    "This condition is never met, so there is nothing to give odds on.", node.span
                )
            guarded = value(env)
            if isinstance(guarded, Open):
                return (
                    guarded.without_zero(_finite(holds).exactly(False))
                    if None in guarded.terms
                    else guarded
                )
            return algebra.without_zero(
                guarded, holds.chance() if isinstance(holds, Dist) else holds
            )

        return Code(_blaming(node, conditioning), False)

    def _strict(
        self, node: Node, codes: Sequence[Code], make: Callable[..., Any], *, direct: bool = True
    ) -> Code:
        """A node that needs one value of each argument at a time. `make` gives a value or a roll."""
        runs = [code.run for code in codes]
        if all(code.direct for code in codes):
            return Code(_blaming(node, lambda env: make(*[run(env) for run in runs])), direct)
        rolled = [code.rolled() for code in codes]

        def finish_with(values: tuple[Any, ...], rolls: Sequence[Value]) -> Value:
            if rolls and all(isinstance(roll, Dist) for roll in rolls):
                together = joint(map(_finite, rolls))
                if direct:
                    return together.map(lambda rest: make(*values, *rest))
                return bind(together, lambda rest: make(*values, *rest))
            if rolls:
                return bind(rolls[0], lambda value: finish_with((*values, value), rolls[1:]))
            made = _blaming(node, lambda _: make(*values))({})
            return certain(made) if direct else made

        return Code(
            _blaming(node, lambda env: finish_with((), [run(env) for run in rolled])), False
        )

    def _boxed(self, node: Node, at: int, mode: Mode, *, number: bool = True) -> Code:
        """An argument that goes into a pool as a whole roll, not outcome by outcome."""
        code = self._child(node, at, mode, number=number)
        return code if code.direct else Code(lambda env: _Box(_closed(code.run(env))), True)

    def _described(self, node: Node, at: int, mode: Mode) -> Run:
        """An argument that is a pool: one description, whatever was rolled to choose it."""
        code = self._child(node, at, mode)

        def choosing(env: Env) -> pools.Pool:
            options = code.run(env)
            if not isinstance(options, Dist):
                raise Mistake(
                    "A roll with no end cannot choose this pool. Put a cap on it, as in min(d6!, 20).",
                    node.args[at].span,
                )
            return pools.either([(weight, pool) for pool, weight in options.weights.items()])

        return code.run if code.direct else choosing

    def _pools(self, node: Node, mode: Mode) -> list[Code]:
        return [Code(self._described(node, at, mode), True) for at in range(len(node.args))]

    def _sides(self, node: Node, mode: Mode) -> Code:
        def make(sides: int) -> _Box:
            if sides < 1:
                raise DiceError(f"A die has 1 or more sides, not {int(sides)}. Try d6.")
            return _Box(die(int(sides)))

        return self._strict(node, self._children(node, mode), make)

    def _faces(self, node: Node, mode: Mode) -> Code:
        codes = self._children(node, mode, number=False)
        return self._strict(node, codes, lambda *values: _Box(rolling.listed_die(*values)))

    def _repeated(self, node: Node, mode: Mode) -> Code:
        run = self._child(node, 0, mode).rolled()
        return Code(lambda env: _Box(_closed(run(env))), True)

    def _dice(self, node: Node, mode: Mode) -> Code:
        def make(count: int | _Box, kind: _Box) -> pools.Pool:
            number = count.roll if isinstance(count, _Box) else certain(count)
            algebra.natural(number, "The number of dice")
            each = kind.roll
            if self.labels and not isinstance(each, Bounded) and not each.numeric and count != 1:
                raise DiceError(
                    'Labels cannot be added up or kept. Roll one such die, as in d{"hit", "miss"}.'
                )
            return pools.Dice(
                int(number.span()[0] or 0) if algebra.is_certain(number) else number, each
            )

        return self._strict(node, [self._boxed(node, 0, mode), self._child(node, 1, mode)], make)

    def _modified(self, node: Node, mode: Mode) -> Code:
        def make(pool: pools.Pool) -> pools.Pool:
            return rolling.modified(
                pool, node.value, pool.die if isinstance(pool, pools.Dice) else None
            )

        return self._strict(node, [self._child(node, 0, mode)], make)

    def _members(self, node: Node, mode: Mode) -> Code:
        def make(*members: int | _Box) -> pools.Pool:
            return pools.joined(
                [
                    pools.Dice(1, x.roll) if isinstance(x, _Box) else pools.Known((int(x),))
                    for x in members
                ]
            )

        return self._strict(
            node, [self._boxed(node, at, mode) for at in range(len(node.args))], make
        )

    def _join(self, node: Node, mode: Mode) -> Code:
        return self._strict(node, self._pools(node, mode), lambda *parts: pools.joined(parts))

    def _cancel(self, node: Node, mode: Mode) -> Code:
        return self._strict(node, self._pools(node, mode), pools.cancelled)

    def _draw(self, node: Node, mode: Mode) -> Code:
        codes = [self._child(node, 0, mode, number=True), self._child(node, 1, mode)]
        return self._strict(node, codes, lambda count, cards: rolling.deck(count, cards.roll))

    def _ask(self, node: Node, mode: Mode) -> Code:
        return self._strict(
            node, self._children(node, mode), lambda *n: rolling.statistic(node.value, *n)
        )

    def _measure(self, node: Node, mode: Mode) -> Code:
        numbers = [self._child(node, at, mode, number=True) for at in range(1, len(node.args))]
        described = Code(self._described(node, 0, mode), True)

        def make(pool: pools.Pool, *given: int) -> Roll:
            stat = rolling.statistic(node.value, *given)
            if (
                self.labels
                and isinstance(pool, pools.Dice)
                and not isinstance(pool.die, Bounded)
                and not pool.die.numeric
            ):
                if node.value.name != "score" or stat.reader.success:  # type: ignore[attr-defined]
                    raise DiceError("A die of labels has no order or count. Compare it with ==.")
                return pool.die
            return measure.measure(pool, stat)

        if not node.rolls and node.args[0].kind == "ref" and all(code.direct for code in numbers):
            return self._strict(
                node, [described, *numbers], lambda *args: next(iter(_finite(make(*args)).weights))
            )
        return self._strict(node, [described, *numbers], make, direct=False)

    def _beats(self, node: Node, mode: Mode) -> Code:
        return self._strict(node, self._pools(node, mode), measure.beats, direct=False)

    def _listing(self, node: Node, mode: Mode) -> Code:
        def make(pool: pools.Pool) -> Roll:
            def cut(reach: int) -> Cut:
                finite, error = cut_pool(pool, reach)
                return Cut(fixed(finite).then(rolls_of), error)

            try:
                return fixed(pool).then(rolls_of)
            except Unending:
                return Bounded(cut, measure.pool_norm(pool))

        return self._strict(node, self._pools(node, mode), make, direct=False)

    def _call(self, node: Node, mode: Mode) -> Code:
        function, codes = node.value, self._children(node, mode, number=False)
        if function not in mode.jumps:
            return self._strict(
                node, codes, lambda *args: self._result(Call((function, *args))), direct=False
            )
        if all(code.direct for code in codes):
            return Code(operators.plain_call(function, [code.run for code in codes]), True)
        rolled, named = [code.rolled() for code in codes], certain(function)

        def jumping(env: Env) -> Dist[Call]:
            args = [run(env) for run in rolled]
            if not all(isinstance(arg, Dist) for arg in args):
                raise NoAnswer
            return joint([named, *args], Call)

        return Code(jumping, False)

    def _body(self, call: Call, mode: Mode) -> Any:
        function = call[0]
        limits.spend(function.body.size // 2 + 10 + _bulk(call), FEWER_DICE)
        return self.code(function.body, mode).rolled()(
            dict(zip(function.parameters, call[1:], strict=True))
        )

    def _result(self, call: Call) -> Value:
        if call in self._results:
            return self._results[call]
        group = call[0].group
        try:
            if not group:
                value: Value = self._body(call, Mode())
            elif group in self._solvers or (value := self._process(call)) is None:  # type: ignore[assignment]
                solver = self._solvers.setdefault(
                    group, Solver(lambda one: self._body(one, Mode()))
                )
                return solver.result(call)
        except NeverEnds as error:
            raise DiceError(
                f"This may never end: once it reaches {error.state}, it cannot stop. Give it a "
                "branch that does not call again."
            ) from None
        self._results[call] = value
        return value

    def _process(self, call: Call) -> Dist[Any] | None:
        """Where every call is the last thing done, the weight can simply flow from call to call."""
        group = call[0].group
        if not all(_only_jumps(function.body, group) for function in group):
            return None
        bodies = {
            function: (
                self.code(function.body, Mode(jumps=group)).rolled(),
                [None, *function.parameters],
                function.body.size // 3,
            )
            for function in group
        }

        def step(state: Call) -> Dist[Any]:
            run, names, cost = bodies[state[0]]
            limits.spend(cost + _bulk(state), FEWER_STATES)
            if not isinstance(after := run(dict(zip(names, state, strict=True))), Dist):
                raise NoAnswer
            return after

        try:
            with limits.open_ended(FEWER_STATES):
                process = Process(certain(call), step, Call)
        except NoAnswer:  # an end that is itself endless, which only the solver can carry
            return None
        return process.ends()


class _Box:
    """A roll that is passed along as one value."""

    __slots__ = ("roll",)

    def __init__(self, roll: Roll) -> None:
        self.roll = roll


def _bulk(call: Call) -> int:
    """The cost of arguments that have grown huge, which are hashed again and again."""
    return sum([arg.bit_length() >> 6 for arg in call if type(arg) is int])


def _only_jumps(node: Node, group: frozenset[Function], last: bool = True) -> bool:
    if node.kind == "call" and node.value in group and not last:
        return False
    first_last = {"if": 1, "let": 1, "track": len(node.args) - 1}.get(node.kind, len(node.args))
    return all(
        _only_jumps(arg, group, last and at >= first_last) for at, arg in enumerate(node.args)
    )


def bind(roll: Value, then: Callable[[Any], Value]) -> Value:
    """A roll that depends on the outcome of another, of whatever kind."""
    if isinstance(roll, Dist):
        outcomes = (
            limits.paced(roll.weights.items(), FEWER_DICE)
            if len(roll.weights) > 2
            else roll.weights.items()
        )
        return loops.mix([(weight, then(outcome)) for outcome, weight in outcomes])
    if isinstance(roll, Open):
        return roll.then(lambda known: bind(known, then))
    return bounded.follow(lambda reach: bounded.cut(roll, reach), lambda x: _closed(then(x)))


def _closed(value: Value) -> Roll:
    if isinstance(value, Open):
        raise Branches
    return value


def _finite(value: Value) -> Dist[Any]:
    if not isinstance(_closed(value), Dist):
        raise OutOfReach
    return value  # type: ignore[return-value]


def _blaming(node: Node, run: Run) -> Run:
    def blaming(env: Env) -> Any:
        try:
            return run(env)
        except NoAnswer:
            raise
        except DiceError as error:
            raise rolling.placed(error, node.span) from None

    return blaming
