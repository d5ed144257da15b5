"""Questions that players have asked, each in the dice language and in icepool.

Each icepool solution is the fastest that was found, from a cold start, among its built-in
operations, `multiset_function`, a custom evaluator in either order, and cached recursions over its
dice. It takes the imported library and gives the whole distribution as a `Die`.
"""

from collections.abc import Callable
from functools import cache
from math import prod
from typing import NamedTuple

import cases

UP, DOWN = 1, -1  # icepool's Order.Ascending and Order.Descending


class Question(NamedTuple):
    program: str
    solution: Callable
    target: int | None = None  # times as fast as icepool

    @property
    def ways(self):
        return {
            "diceodds": cases.calc(self.program),
            "icepool": lambda lib: self.solution(lib).items(),
        }


def evaluator(lib, step, start, result=lambda state: state, order=None):
    """A custom evaluator. icepool calls `step(state, order, face, *counts)` directly."""

    class Evaluator(lib.MultisetEvaluator):
        next_state = staticmethod(step)

        def initial_state(self, offered, *_):
            if order not in (None, offered):
                raise lib.UnsupportedOrder
            return start

        def final_outcome(self, state, *_):
            return result(state)

    return Evaluator()


def never_fails(lib, step, start, *pools):
    """Whether `step` never gives Reroll. Dropping failed states is quicker than carrying them."""
    passed = evaluator(lib, step, start, lambda _: True, UP)(*pools).denominator()
    every = prod(pool.denominator() for pool in pools)
    return lib.Die({True: passed, False: every - passed})


def best_scores(lib):
    return (3 @ lib.d6).highest(12, 6)


def nowhere_higher(lib):
    def step(lead, _, face, mine, theirs):
        lead += mine - theirs
        return lead if lead >= 0 else lib.Reroll

    scores = lib.d6.highest(4, 3).pool(6)
    return never_fails(lib, step, 0, scores, scores)


def outclassed_player(lib):
    def worst_and_best(seen, _, face, n):
        return (seen[0] or face, face) if n else seen

    # Players come in order of their worst score. The state is 0 once one is outclassed.
    def lowest_best(lowest, _, player, n):
        if not n or not lowest:
            return lowest
        return 0 if player[0] > lowest else min(lowest, player[1])

    player = evaluator(lib, worst_and_best, (0, 0), order=UP)(lib.d6.highest(4, 3).pool(6))
    return evaluator(lib, lowest_best, 18, lambda lowest: not lowest, UP)(player.pool(5))


def pairs(lib):
    return evaluator(lib, lambda found, _, face, n: found + n // 2, 0)(lib.d10.pool(10))


def best_set_or_run(lib):
    def step(state, _, face, n):
        score, run = state
        if not n:
            return score, 0
        run += 1
        total = run * face + run * (run - 1) // 2 if run >= 3 else 0
        return max(score, face * n, total), run

    return evaluator(lib, step, (0, 0), lambda state: state[0], DOWN)(lib.d10.pool(10))


def reroll_unmatched(lib):
    # Only the sizes of the sets matter, so they are given the faces 1, 2, 3...
    def again(sets):
        if sum(sets) == 9:
            return sets[0]
        kept = dict(enumerate(sets, 1))
        largest = evaluator(lib, lambda best, _, face, n: max(best, n + kept.get(face, 0)), 0)
        return largest(lib.d6.pool(9 - sum(sets)))

    return lib.d6.pool(9).all_counts(filter=2).map(again, star=False)


def four_faces(lib):
    missing = lib.Die([(2, 4, 5, 7)])
    for die in (lib.d4, lib.d6, lib.d8, lib.d8):
        missing = missing.map(
            lambda faces, roll: tuple(face for face in faces if face != roll), die, star=False
        )
    return missing.map(lambda faces: not faces, star=False)


def tallies_peak_at_seven(lib):
    def step(last, _, face, n):
        return n if (n >= last if face <= 7 else n <= last) else lib.Reroll

    return never_fails(lib, step, 0, (2 @ lib.d6).pool(50))


def hand_with_wild_cards(lib):
    needed, hopeless = {"A": 1, "B": 2, "C": 1, "D": 2, "E": 3}, 99

    def step(missing, _, card, n):
        if missing == hopeless or (card in "AB" and n < needed[card]):
            return hopeless
        return missing - n if card == "W" else missing + max(0, needed.get(card, 0) - n)

    # The 113 other cards sort first, so that icepool deals them last, in one move.
    deck = lib.Deck({"-": 113, "A": 3, "B": 8, "C": 2, "D": 3, "E": 3, "W": 7})
    return evaluator(lib, step, 0, lambda missing: missing <= 1)(deck.deal(35))


def roll_and_keep(lib):
    return lib.d10.explode(depth=4).highest(6, 3)


def ironsworn(lib):
    challenge = lib.Die({0: 4, **dict.fromkeys(range(5, 11), 1)})
    return (lib.d6 + 1).map(lambda action: 2 @ (challenge < action))


def few_low_given_many_high(lib):
    low = lib.d(14) < 10
    return (17 @ (lib.d20 >= 15)).map(lambda n: (17 - n) @ low <= 4 if n >= 10 else lib.Reroll)


def sliver_and_meteors(lib):
    full = 2 @ lib.d6
    half = full // 2

    def meteor(penalty):
        return (lib.d20 + 1 - penalty >= 15).if_else(half, full)

    plain = meteor(0)
    return (lib.d20 + 1 < 15).if_else(full + meteor(lib.d4), plain) + plain


def infinity(lib):
    def roll(skill):
        return lib.d20.map(lambda r: 21 if r == skill else r if r < skill else 0)

    def step(net, _, face, mine, theirs):
        if mine:
            return 0 if theirs else max(net, 0) + mine
        return min(net, 0) - theirs if theirs else net

    return evaluator(lib, step, 0, order=UP)(roll(12).pool(3), roll(10).pool(2))


def highest_uncancelled(lib):
    # Unlike an evaluator, a recursion can stop at the first face that is left.
    shows = {face: lib.d(face) == face for face in range(2, 7)}

    @cache
    def best(face, mine, theirs):
        if not mine or face == 1:
            return int(mine > theirs)

        def after(a, b):
            if a <= b:
                return best(face - 1, mine - a, theirs - b)
            return face if face < 6 else 5 + a - b

        return lib.map(after, mine @ shows[face], theirs @ shows[face], star=False)

    return best(6, 11, 11)


def net_pairs(lib, mine, theirs):
    # `lead` is how many more of my dice than of theirs are above this face.
    def step(state, _, face, a, b):
        lead, net = state
        lead += b - a
        if lead > 0:
            net += b if b < lead else lead
        elif lead < 0:
            net -= a if a < -lead else -lead
        return lead, net

    rule = evaluator(lib, step, (mine - theirs, 0), lambda state: state[1], UP)
    return rule(lib.d6.pool(mine), lib.d6.pool(theirs))


def war_of_pairs(lib):
    def step(state, _, face, a, b):
        lead, won, lost = state
        if lead > 0:
            won += min(b, lead)
        elif lead < 0:
            lost += min(a, -lead)
        return lead + a - b, won, lost

    clash = evaluator(lib, step, (0, 0, 0), lambda state: state[1:], DOWN)

    @cache
    def war(a, b):
        if not a or not b:
            return a - b
        return clash(lib.d6.pool(a), lib.d6.pool(b)).map(
            lambda won, lost: war(a - lost, b - won) if won or lost else lib.Reroll, star=True
        )

    return war(4, 3)


def four_statistics(lib):
    def step(state, _, face, n):
        to_drop, kept, hits, largest, longest, run = state
        if not n:
            return to_drop, kept, hits, largest, longest, 0
        if n > to_drop:
            kept += (n - to_drop) * face
        run += 1
        return (
            to_drop - n if to_drop > n else 0,
            kept,
            hits + n if face >= 7 else hits,
            n if n > largest else largest,
            run if run > longest else longest,
            run,
        )

    pool = lib.Pool({lib.d12: 3, lib.d10: 3, lib.d8: 3, lib.d6: 3})
    return evaluator(lib, step, (7, 0, 0, 0, 0, 0), lambda state: state[1:5], UP)(pool)


def near_the_highest(lib):
    unknown, passed = 0, 99

    def step(state, _, face, n):
        floor, near, total = state
        if floor == unknown and n:
            floor = face - 2 if face > 3 else 1
        if face >= floor:
            near += n
        return passed if face == floor else floor, near, total + face * n

    return evaluator(lib, step, (unknown, 0, 0), lambda state: state[1:], DOWN)(lib.d10.pool(20))


REAL = {
    "The best six of twelve 3d6": Question("12d(3d6)kh6", best_scores),
    "Six ability scores, sorted, nowhere above a rival's": Question(
        "beats(6d(4d6kh3), 6d(4d6kh3)) == 0", nowhere_higher
    ),
    "One of five players outclasses another": Question(
        "def player() = (p = 6d(4d6kh3); (low: lowest(p), high: highest(p))); "
        "party = 5d(player()); max(r.low for r, n in party) > min(r.high for r, n in party)",
        outclassed_player,
    ),
    "Pairs in 10d10": Question("sum(n / 2 for face, n in 10d10)", pairs),
    "The best set or run in 10d10": Question(
        "fold(s = 0, (run = if s.last == face + 1 then s.run + 1 else 1; "
        "total = if run >= 3 then run * face + run * (run - 1) / 2 else 0; "
        "(score: max(s.score, face * n, total), run: run, last: face)) for face, n in 10d10).score",
        best_set_or_run,
    ),
    "The largest set in 9d6, rerolling unmatched dice": Question(
        "p = 9d6; again = (sum(n == 1 for face, n in p))d6; "
        "max(a * (a > 1) + b for face, a, b in p, again)",
        reroll_unmatched,
    ),
    "Four given faces on four mixed dice": Question(
        "all(have >= need for face, have, need in pool(d4, d6, 2d8), {2, 4, 5, 7})", four_faces
    ),
    "The tallies of fifty 2d6 peak at 7": Question(
        "p = 50d(2d6); all(count(p, k) <= count(p, k + 1) for k in 2..6) "
        "and all(count(p, k) >= count(p, k + 1) for k in 7..11)",
        tallies_peak_at_seven,
    ),
    "A hand of 35 cards with wild cards": Question(
        'hand = draw(35, {"A":3, "B":8, "C":2, "D":3, "E":3, "F":113, "W":7}); '
        'missing = size(cancel({"C", "D", "D", "E", "E", "E"}, hand)); '
        'count(hand, "A") >= 1 and count(hand, "B") >= 2 and missing <= count(hand, "W") + 1',
        hand_with_wild_cards,
    ),
    "The best three of six compounding d10": Question(
        "def roll(more) = (r = d10; if r == 10 and more > 0 then 10 + roll(more - 1) else r); "
        "6d(roll(4))kh3",
        roll_and_keep,
    ),
    "Ironsworn with momentum": Question(
        "action = d6 + 1; count(2d{0:4, 5..10}, < action)", ironsworn
    ),
    "Few low dice in 17d20, given many high ones": Question(
        "p = 17d20; count(p, < 10) <= 4 given count(p, 15+) >= 10", few_low_given_many_high
    ),
    "The damage of three spells with saves": Question(
        "def meteor(penalty) = if d20 + 1 - penalty >= 15 then 2d6 / 2 else 2d6; "
        "(if d20 + 1 < 15 then 2d6 + meteor(d4) else meteor(0)) + meteor(0)",
        sliver_and_meteors,
    ),
    "Infinity, face to face": Question(
        "def roll(skill) = (r = d20; if r == skill then 21 else if r < skill then r else 0); "
        "a = 3d(roll(12)); b = 2d(roll(10)); count(a, > highest(b)) - count(b, > highest(a))",
        infinity,
    ),
    "The highest of 11d6 that 11d6 do not cancel": Question(
        "p = cancel(11d6, 11d6); highest(p) + max(0, count(p, 6) - 1)", highest_uncancelled
    ),
    "12d6 win more sorted pairs than 11d6": Question(
        "a = 12d6; b = 11d6; beats(a, b) > beats(b, a)", lambda lib: net_pairs(lib, 12, 11) > 0
    ),
    "A war of sorted pairs, 4d6 against 3d6": Question(
        "def war(a, b) = if a == 0 or b == 0 then a - b else "
        "(x = (a)d6; y = (b)d6; war(a - beats(y, x), b - beats(x, y))); war(4, 3)",
        war_of_pairs,
    ),
}

LARGE = {
    "Kept sum, count, largest set and straight of 12 mixed dice": Question(
        "p = pool(3d12, 3d10, 3d8, 3d6); "
        "(kept: highest(p, 5), hits: count(p, 7+), set: matches(p), run: straight(p))",
        four_statistics,
        30,
    ),
    "Dice near the highest of 20d10, with the total": Question(
        "p = 20d10; (near: count(p, >= highest(p) - 2), total: p)", near_the_highest, 12
    ),
    "Net pairs won by 24d6 against 23d6": Question(
        "a = 24d6; b = 23d6; beats(a, b) - beats(b, a)", lambda lib: net_pairs(lib, 24, 23), 12
    ),
    "Risk, 60 a side": Question(cases.RISK.format(60), lambda lib: cases.icepool_risk(lib, 60), 15),
    "Risk, 200 a side": Question(
        cases.RISK.format(200), lambda lib: cases.icepool_risk(lib, 200), 30
    ),
    "A duel of 60 hit points": Question(
        cases.DUEL.format(60), lambda lib: cases.icepool_duel(lib, 60), 15
    ),
}
