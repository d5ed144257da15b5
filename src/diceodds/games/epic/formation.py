"""Hits on a formation: spread evenly, nearest first, and only then saved."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import accumulate, groupby
from math import prod
from operator import mul

from diceodds import limits
from diceodds.engine import ONE, Finite, certain, coin, joint
from diceodds.games.epic.rules import IN_THE_OPEN, ORDINARY, Hit, Position, Unit, unsaved

FEWER = "Use fewer shots, fewer units or fewer kinds of weapon"

Strike = tuple[Hit, Finite[int]]  # a kind of hit, and how many land
Landed = tuple[tuple[Hit, int], ...]


class Formation:
    """Groups of like units, nearest first.

    What has happened to it is one number, its toll, so that independent fates simply add up. The
    digits are each group's losses and, above them, the Blast markers that Disrupt has added.
    """

    def __init__(
        self,
        groups: Sequence[tuple[int, Unit]],
        position: Position = IN_THE_OPEN,
        *,
        disrupt_first: bool = True,
    ) -> None:
        self.groups, self.position, self.disrupt_first = tuple(groups), position, disrupt_first
        self.size = sum(count for count, _ in groups)
        *self.places, self.marker = accumulate((count + 1 for count, _ in groups), mul, initial=1)
        self.alive, self._saved = cache(self._alive), cache(self._save)
        self._fate = cache(self._one_fate)

    def _alive(self, toll: int) -> tuple[int, ...]:
        groups = zip(self.groups, self.places, strict=True)
        return tuple(count - toll // place % (count + 1) for (count, _), place in groups)

    def kills(self, toll: int) -> int:
        return self.size - sum(self.alive(toll))

    def _one_fate(self, group: int, taken: Landed) -> Finite[int]:
        """One unit under its hits. A kill by Disrupt gives no marker of its own."""
        unit, place = self.groups[group][1], self.places[group]
        fate = certain(0)
        for disrupt in (not self.disrupt_first, self.disrupt_first):  # the later saves first
            chances = [
                (1 - unsaved(unit, hit, self.position)) ** n
                for hit, n in taken
                if hit.disrupt == disrupt
            ]
            dead = certain(place - self.marker * disrupt)
            outcomes = {True: fate, False: dead}
            fate = coin(prod(chances, start=ONE)).then(outcomes.__getitem__)
        return fate

    def _save(
        self, alive: tuple[int, ...], landed: Landed, shelled: Landed, struck: tuple[int, ...]
    ) -> Finite[int]:
        """The toll of hits that have landed. `struck` units of each group hold a barrage hit."""
        limits.charge(150 + 8 * sum(alive) * (len(landed) + 1), FEWER)
        units = [group for group, count in enumerate(alive) for _ in range(count)]
        held = [
            place < struck[group] for group, count in enumerate(alive) for place in range(count)
        ]
        load, shares = list(map(int, held)), []
        for hit, count in landed:
            takers = [at for at, group in enumerate(units) if self.groups[group][1].can_take(hit)]
            before = load.copy()
            _spread(load, takers, count)
            shares.append([now - then for now, then in zip(load, before, strict=True)])
        markers = sum(count for hit, count in landed if hit.disrupt)
        markers += sum(struck) * any(hit.disrupt for hit, _ in shelled)
        toll: Finite[int] = certain(self.marker * markers)
        for (group, shell, *counts), units_alike in Counter(
            zip(units, held, *shares, strict=True)
        ).items():
            taken = tuple((hit, n) for (hit, _), n in zip(landed, counts, strict=True) if n)
            if taken := taken + (shelled if shell else ()):
                toll += self._fate(group, taken).total(units_alike)
        return toll

    def _round(
        self, before: Finite[int], strikes: Sequence[Strike], barrage: Barrage | None
    ) -> Finite[int]:
        """One spreading of hits over the survivors so far."""
        kinds, totals = [], []
        for hit, like in groupby(strikes, key=lambda strike: strike[0]):
            kinds.append(hit)
            totals.append(sum((count for _, count in like), certain(0)))
        cases = prod(len(total.weights) for total in totals) * len(before.weights)
        limits.check_budget(
            limits.Cost(cases * (20 + self.size), 1000 * cases + 100 * self.size), FEWER
        )
        landings = joint(totals).map(lambda counts: tuple(zip(kinds, counts, strict=True)))
        shelled = ((barrage[0], 1),) if barrage else ()

        @cache
        def more(alive: tuple[int, ...]) -> Finite[int]:
            each = barrage[1] if barrage else [certain(0)] * len(alive)
            struck = joint(hit.total(count) for hit, count in zip(each, alive, strict=True))
            toll: Finite[int] = struck.then(
                lambda held: landings.then(lambda hits: self._saved(alive, hits, shelled, held))
            )
            if barrage and barrage[0].disrupt:  # its dice were rolled before any unit fell
                for hit, (count, _), left in zip(each, self.groups, alive, strict=True):
                    toll += hit.total(count - left) * self.marker
            return toll

        return before.then(lambda toll: more(self.alive(toll)) + toll)

    def under_fire(
        self, strikes: Sequence[Strike], barrage: Barrage | None = None, toll: int = 0
    ) -> Finite[int]:
        """Ordinary hits are spread and saved; then MW and TK hits, in one round, on who is left."""
        result: Finite[int] = certain(toll)
        for macro in (False, True):
            now = sorted(
                (s for s in strikes if (s[0].force != ORDINARY) == macro), key=lambda s: s[0].force
            )
            shells = barrage if barrage and (barrage[0].force != ORDINARY) == macro else None
            if shells or any(unit.type == "light" for _, unit in self.groups):
                rounds = [now]
            else:  # AP and AT hits cannot meet on one unit, so they need not be counted together
                rounds = [[s for s in now if (s[0].value == "at") == at] for at in (False, True)]
            for hits in rounds:
                if hits or shells:
                    result = self._round(result, hits, shells)
        return result


# A barrage's hit, and for each group whether one of its units is hit: never, if it is not under.
Barrage = tuple[Hit, Sequence[Finite[int]]]


def _spread(load: list[int], takers: Sequence[int], hits: int) -> None:
    """No unit takes another hit while one that could take it has fewer."""
    while hits and takers:
        fewest = min(load[at] for at in takers)
        next_in_line = [at for at in takers if load[at] == fewest][:hits]
        each = hits // len(takers) if len(next_in_line) == len(takers) else 1
        for at in next_in_line:
            load[at] += each
        hits -= each * len(next_in_line)
