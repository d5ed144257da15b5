"""Hits on a formation: spread evenly, nearest first, and only then saved."""

from collections import Counter
from collections.abc import Sequence
from functools import cache, partial
from itertools import groupby
from math import prod

from diceodds import limits
from diceodds.engine import ONE, Finite, Packing, certain, coin, joint
from diceodds.games.epic.rules import ORDINARY, Hit, Position, Unit, all_fail, saves

_FEWER = "Use fewer shots, fewer units or fewer kinds of weapon"
_MOST_MARKERS = 2**62  # far more hits than any budget can roll

Groups = Sequence[tuple[int, Unit]]  # counts of like units, nearest first
Counts = tuple[int, ...]  # a number of units for each group
HitRolls = Sequence[tuple[Hit, Finite[int]]]  # kinds of hit, and the chances of how many land
HitCounts = tuple[tuple[Hit, int], ...]  # kinds of hit, and how many did land
# A barrage rolls once for each unit under it. This has its kind of hit, and for each group the
# chances of a hit on one unit: never, if that group is not under the templates.
Barrage = tuple[Hit, Sequence[Finite[int]]]
# Each group's kills and then the Blast markers that Disrupt adds, packed so that they add up.
Losses = int
LossOdds = Finite[Losses]


def size(groups: Groups) -> int:
    return sum(count for count, _ in groups)


class Formation:
    """The units that are shot at, and where they stand."""

    def __init__(self, groups: Groups, position: Position, disrupt_first: bool = True) -> None:
        self.groups, self.position, self.disrupt_first = tuple(groups), position, disrupt_first
        self.size = size(groups)
        self._packing = Packing([*((0, count) for count, _ in groups), (0, _MOST_MARKERS)])
        *self._one_kill, self._one_marker = self._packing.places
        self.alive, self._after_saves = cache(self._alive), cache(self._allot)
        self._unit_losses = cache(self._save_one_unit)

    def _alive(self, losses: Losses) -> Counts:
        """How many of each group are left."""
        kills = self._packing.unpack(losses)
        return tuple(count - kills[group] for group, (count, _) in enumerate(self.groups))

    def kills_and_markers(self, losses: Losses) -> tuple[int, int]:
        *kills, markers = self._packing.unpack(losses)
        return sum(kills), markers

    def under_fire(self, rolls: HitRolls, barrage: Barrage | None, losses: Losses = 0) -> LossOdds:
        """Ordinary hits are spread and saved; then MW and TK hits, in one round, on who is left."""
        result: LossOdds = certain(losses)
        rolls = sorted(rolls, key=lambda roll: roll[0].power)
        for ordinary in (True, False):
            now = [(hit, count) for hit, count in rolls if (hit.power == ORDINARY) == ordinary]
            shells = barrage if barrage and (barrage[0].power == ORDINARY) == ordinary else None
            rounds = [now]
            if not shells and all(unit.type != "light" for _, unit in self.groups):
                # AP and AT hits cannot meet on one unit, so they need not be counted together.
                anti_tank = [(hit, count) for hit, count in now if hit.kind == "at"]
                rounds = [[(hit, count) for hit, count in now if hit.kind != "at"], anti_tank]
            for hits in rounds:
                if hits or shells:
                    result = self._round(result, hits, shells)
        return result

    def _round(self, before: LossOdds, rolls: HitRolls, barrage: Barrage | None) -> LossOdds:
        """One spreading of hits over the survivors so far."""
        kinds, totals = [], []
        for hit, alike in groupby(rolls, key=lambda roll: roll[0]):
            kinds.append(hit)
            totals.append(sum((count for _, count in alike), certain(0)))
        cases = prod(len(roll.weights) for roll in (before, *totals))  # each is spread afresh
        cost = limits.Cost(cases * (20 + self.size), 1000 * cases + 100 * self.size)
        limits.check_budget(cost, _FEWER)
        landed = joint(totals).map(lambda counts: tuple(zip(kinds, counts, strict=True)))
        shell, lands = barrage or (Hit(), [certain(0)] * len(self.groups))

        @cache
        def further_losses(alive: Counts) -> LossOdds:
            shelled = joint(one.total(count) for one, count in zip(lands, alive, strict=True))
            after_saves = partial(self._after_saves, alive, shell)
            losses = shelled.then(lambda counts: landed.then(partial(after_saves, counts)))
            if shell.disrupt:  # the barrage was rolled before any unit fell
                for one, (count, _), left in zip(lands, self.groups, alive, strict=True):
                    losses += one.total(count - left) * self._one_marker
            return losses

        return before.then(lambda losses: further_losses(self.alive(losses)) + losses)

    def _allot(self, alive: Counts, shell: Hit, shelled: Counts, landed: HitCounts) -> LossOdds:
        """Spread hits, then save them. The first `shelled` of each group hold a barrage hit."""
        limits.charge(limits.Cost(150 + 8 * sum(alive) * (len(landed) + 1)), _FEWER)
        units = [group for group, count in enumerate(alive) for _ in range(count)]
        held = [int(at < shelled[group]) for group, n in enumerate(alive) for at in range(n)]
        shares = [held.copy()]  # of each kind of hit, how many each unit takes
        for hit, count in landed:
            takers = [at for at, group in enumerate(units) if self.groups[group][1].can_take(hit)]
            before = held.copy()
            _spread(held, takers, count)
            shares.append([now - then for now, then in zip(held, before, strict=True)])
        kinds = [shell, *(hit for hit, _ in landed)]
        markers = sum(count for hit, count in ((shell, sum(shelled)), *landed) if hit.disrupt)
        losses: LossOdds = certain(self._one_marker * markers)
        for (group, *counts), alike in Counter(zip(units, *shares, strict=True)).items():
            if taken := tuple((hit, n) for hit, n in zip(kinds, counts, strict=True) if n):
                losses += self._unit_losses(group, taken).total(alike)
        return losses

    def _save_one_unit(self, group: int, taken: HitCounts) -> LossOdds:
        """One unit under its hits. A kill by Disrupt takes back the marker that it will add."""
        unit, kill = self.groups[group][1], self._one_kill[group]

        def roll(*, disrupt: bool, if_passed: LossOdds) -> LossOdds:
            hits = [(hit, count) for hit, count in taken if hit.disrupt == disrupt]
            chances = [(1 - all_fail(saves(unit, hit, self.position))) ** n for hit, n in hits]
            killed = certain(kill - self._one_marker if disrupt else kill)
            return coin(prod(chances, start=ONE)).then(lambda saved: if_passed if saved else killed)

        later = roll(disrupt=not self.disrupt_first, if_passed=certain(0))
        return roll(disrupt=self.disrupt_first, if_passed=later)


def _spread(held: list[int], takers: Sequence[int], hits: int) -> None:
    """Add hits to those held. No unit takes another while one that could take it has fewer."""
    while hits and takers:
        fewest = min(held[at] for at in takers)
        next_in_line = [at for at in takers if held[at] == fewest][:hits]
        each = hits // len(takers) if len(next_in_line) == len(takers) else 1
        for at in next_in_line:
            held[at] += each
        hits -= each * len(next_in_line)
