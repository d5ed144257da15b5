"""Code for dice, pools and what is asked of them."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from diceodds.engine.dist import operations as algebra
from diceodds.engine.dist.bounded import Bounded, Cut, Roll
from diceodds.engine.dist.finite import Finite, certain, die
from diceodds.engine.dist.infinite import Infinite
from diceodds.engine.pool import evaluate as measure
from diceodds.engine.pool import model as pools
from diceodds.engine.pool.expand import Unending, cut_pool, endless_dice, fixed, rolls_of
from diceodds.engine.pool.model import Keep
from diceodds.engine.pool.statistics import Score, Stat
from diceodds.errors import DiceError, quoted
from diceodds.language.analysis.optimise import keep_of
from diceodds.language.run import rolling
from diceodds.language.run.code import Code, Env, Mode, Run, bind, closed, finite, strict
from diceodds.language.run.loops import Value
from diceodds.language.syntax.hints import KEEPS
from diceodds.language.syntax.tree import Mistake, Node

if TYPE_CHECKING:
    from diceodds.language.run.compiler import Evaluator


class _Box:
    """A roll that is passed along as one value."""

    __slots__ = ("roll",)

    def __init__(self, roll: Roll) -> None:
        self.roll = roll


def _boxed(evaluator: Evaluator, node: Node, at: int, mode: Mode) -> Code:
    """An argument that goes into a pool as a whole roll, not outcome by outcome."""
    code = evaluator.child(node, at, mode, number=True)
    return code if code.direct else Code(lambda env: _Box(closed(code.run(env))), True)


def described(evaluator: Evaluator, node: Node, at: int, mode: Mode) -> Run:
    """An argument that is a pool: one description, whatever was rolled to choose it."""
    code = evaluator.child(node, at, mode)

    def choosing(env: Env) -> pools.Pool:
        options = code.run(env)
        if not isinstance(options, Finite):
            raise Mistake(
                "A roll with no end cannot choose this pool. Put a cap on it, as in min(d6!, 20).",
                node.args[at].span,
            )
        return pools.either([(weight, pool) for pool, weight in options.weights.items()])

    return code.run if code.direct else choosing


def _pools(evaluator: Evaluator, node: Node, mode: Mode) -> list[Code]:
    return [Code(described(evaluator, node, at, mode), True) for at in range(len(node.args))]


def sides_code(evaluator: Evaluator, node: Node, mode: Mode) -> Code:
    def make(sides: int) -> _Box:
        if sides < 1:
            raise DiceError(f"A die has 1 or more sides, not {int(sides)}. Try d6.")
        return _Box(die(int(sides)))

    return strict(node, evaluator.children(node, mode), make)


def faces_code(evaluator: Evaluator, node: Node, mode: Mode) -> Code:
    codes = evaluator.children(node, mode, number=False)
    return strict(node, codes, lambda *values: _Box(rolling.listed_die(*values)))


def repeated_code(evaluator: Evaluator, node: Node, mode: Mode) -> Code:
    run = evaluator.child(node, 0, mode).rolled()
    return Code(lambda env: _Box(closed(run(env))), True)


def dice_code(evaluator: Evaluator, node: Node, mode: Mode) -> Code:
    def make(count: int | _Box, kind: _Box) -> pools.Pool:
        number = count.roll if isinstance(count, _Box) else certain(count)
        algebra.natural(number, "The number of dice")
        each = kind.roll
        if evaluator.labels and _has_labels(each) and count != 1:
            raise DiceError(
                'Labels cannot be added up or kept. Roll one such die, as in d{"hit", "miss"}.'
            )
        return pools.Dice(
            int(number.span()[0] or 0) if algebra.is_certain(number) else number, each
        )

    return strict(node, [_boxed(evaluator, node, 0, mode), evaluator.child(node, 1, mode)], make)


def modified_code(evaluator: Evaluator, node: Node, mode: Mode) -> Code:
    keeps = [keep_of(modifier) for modifier in node.value if modifier.name in KEEPS]
    grows = any(modifier.name in ("!", "!p") for modifier in node.value)

    def make(pool: pools.Pool) -> pools.Pool:
        _notice_short(evaluator, node, pool, () if grows else keeps)
        return rolling.modified(
            pool, node.value, pool.die if isinstance(pool, pools.Dice) else None
        )

    return strict(node, [evaluator.child(node, 0, mode)], make)


def members_code(evaluator: Evaluator, node: Node, mode: Mode) -> Code:
    def make(*members: int | _Box) -> pools.Pool:
        return pools.joined(
            [
                pools.Dice(1, x.roll) if isinstance(x, _Box) else pools.Known((int(x),))
                for x in members
            ]
        )

    return strict(node, [_boxed(evaluator, node, at, mode) for at in range(len(node.args))], make)


def join_code(evaluator: Evaluator, node: Node, mode: Mode) -> Code:
    return strict(node, _pools(evaluator, node, mode), lambda *parts: pools.joined(parts))


def cancel_code(evaluator: Evaluator, node: Node, mode: Mode) -> Code:
    return strict(node, _pools(evaluator, node, mode), pools.cancelled)


def draw_code(evaluator: Evaluator, node: Node, mode: Mode) -> Code:
    codes = [evaluator.child(node, 0, mode, number=True), evaluator.child(node, 1, mode)]
    return strict(node, codes, lambda count, cards: rolling.deck(count, cards.roll))


def ask_code(evaluator: Evaluator, node: Node, mode: Mode) -> Code:
    return strict(
        node, evaluator.children(node, mode), lambda *n: rolling.statistic(node.value, *n)
    )


def _notice_short(
    evaluator: Evaluator, node: Node, pool: pools.Pool, keeps: Sequence[Keep]
) -> None:
    count = pools.size(pool)
    for keep in keeps if count is not None else ():
        if keep.number > (count or 0):
            does = "drop" if keep.drop else "keep"
            notice = (
                f"{quoted(node.span.text)} can have too few dice to {does}, and then {does}s them "
                "all."
            )
            evaluator.notices[notice] = None
        count = keep.window(count or 0)[1]


def _as_far_as_it_matters(number: int | _Box, pool: pools.Pool) -> Roll:
    """A test or a keep beyond all that a finite pool can reach is the same however far beyond."""
    roll = number.roll if isinstance(number, _Box) else certain(number)
    if isinstance(roll, Infinite) and pools.size(pool) is not None and not endless_dice(pool):
        beyond = (measure.pool_norm(pool)(1) or 0) + 1
        return roll.clamped(-beyond, beyond)
    return roll


def measure_code(evaluator: Evaluator, node: Node, mode: Mode) -> Code:
    pool_code = Code(described(evaluator, node, 0, mode), True)
    numbers = [_boxed(evaluator, node, at, mode) for at in range(1, len(node.args))]

    def measured(pool: pools.Pool, *given: int) -> Roll:
        stat = rolling.statistic(node.value, *given)
        if evaluator.labels and isinstance(pool, pools.Dice) and _has_labels(pool.die):
            if stat != Stat(Score()):
                raise DiceError("A die of labels has no order or count. Compare it with ==.")
            return pool.die
        if given and given[0] > 1:
            _notice_short(evaluator, node, pool, stat.keeps)
        return measure.measure(pool, stat)

    def make(pool: pools.Pool, number: int | _Box | None = None) -> Value:
        if number is None:
            return measured(pool)
        return bind(_as_far_as_it_matters(number, pool), partial(measured, pool))

    if not node.rolls and node.args[0].kind == "ref" and not mode.tails:  # dice already rolled
        return strict(
            node, [pool_code, *numbers], lambda *args: next(iter(finite(measured(*args)).weights))
        )
    return strict(node, [pool_code, *numbers], make, direct=False)


def _has_labels(roll: Roll) -> bool:
    return isinstance(roll, Finite) and not roll.numeric


def beats_code(evaluator: Evaluator, node: Node, mode: Mode) -> Code:
    return strict(node, _pools(evaluator, node, mode), measure.beats, direct=False)


def listing_code(evaluator: Evaluator, node: Node, mode: Mode) -> Code:
    def make(pool: pools.Pool) -> Roll:
        def cut(reach: int) -> Cut:
            shorter, error = cut_pool(pool, reach)
            return Cut(fixed(shorter).then(rolls_of), error)

        try:
            return fixed(pool).then(rolls_of)
        except Unending:
            return Bounded(cut, measure.pool_norm(pool))

    return strict(node, _pools(evaluator, node, mode), make, direct=False)
