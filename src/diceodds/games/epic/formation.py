"""What hits do to a formation: ordinary ones first, and then MW and TK on those who are left."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial, reduce
from itertools import groupby
from math import prod
from operator import add
from typing import NamedTuple

from diceodds import limits
from diceodds.engine import Finite, Packing, certain, joint
from diceodds.games.epic.allotment import FEWER, Allotment, Share, Taken, allot, on_one_unit
from diceodds.games.epic.harm import Condition, Harm, under_hits, with_criticals
from diceodds.games.epic.rules import (
    ORDINARY,
    Groups,
    Hit,
    Position,
    Unit,
    all_fail,
    count_units,
    saves,
    strength,
)

_MOST_MARKERS = 2**62  # far more hits than any budget can roll

HitRolls = Sequence[tuple[Hit, Finite[int]]]  # kinds of hit, and the chances of how many land
_HitCounts = tuple[tuple[Hit, int], ...]  # kinds of hit, and how many did land
# For each group, how many of its units live and what each of those has left.
Survivors = tuple[tuple[int, Condition], ...]
# What each group has lost, and then a Toll, all packed into one number so that they add up.
Losses = int
LossOdds = Finite[Losses]
Step = Callable[[Losses], LossOdds]  # from the losses before some hits to those after them
_GONE = 0, Condition()


class Toll(NamedTuple):
    """The totals of some losses."""

    kills: int
    strength: int
    damage: int  # points that war engines have lost
    marked_kills: int  # those that can earn the marker for a crossfire
    criticals: int  # more than 0 if there has been any
    markers: int


class Barrage(NamedTuple):
    """Its kind of hit, and for each group the hits on one unit: none, outside the templates."""

    hit: Hit
    lands: tuple[Finite[int], ...]


class _Salvo(NamedTuple):
    """Hits that are spread together, and the groups that they can fall on."""

    rolls: HitRolls
    barrage: Barrage | None
    reach: frozenset[int]


def with_engines_apart(groups: Groups) -> Groups:
    """Each war engine has its own damage and shields, so it is a group of one."""
    limits.charge(100 * sum(count for count, unit in groups if unit.capacity), FEWER)
    return [
        one
        for count, unit in groups
        for one in ([(1, unit)] * count if unit.capacity else [(count, unit)])
    ]


class Formation:
    """The units that are hit, and where they stand. Its Losses have a Toll only if it `counts`."""

    def __init__(
        self, groups: Groups, position: Position, disrupt_first: bool = True, *, counts: bool = True
    ) -> None:
        self.groups = tuple(with_engines_apart(groups))
        self._position, self._disrupt_first, self._counts = position, disrupt_first, counts
        # Only in a formation with other units are Expendable ones no loss (2.1.22).
        expendable = [unit.expendable for _, unit in self.groups]
        self._is_marked = [all(expendable) or not one for one in expendable]
        lost = [(0, x) for count, unit in self.groups for x in (count * unit.size, unit.shields)]
        self._by_group = Packing(lost)
        self.states = self._by_group.size  # its Losses without their Toll are less than this
        units, size = count_units(groups), strength(groups)
        self._tolls = Packing((0, x) for x in (units, size, size, units, size, _MOST_MARKERS))
        self.survivors, self._after_saves = cache(self._survivors), cache(self._allot_and_save)
        self._unit_losses, self._panic = cache(self._save_like_units), cache(self._after_panic)

    def _survivors(self, state: Losses) -> Survivors:
        lost, found = self._by_group.unpack(state), []
        for (count, unit), points, shields in zip(self.groups, lost[::2], lost[1::2], strict=True):
            if points == count * unit.size:
                found.append(_GONE)
            elif unit.capacity:
                found.append((1, Condition(unit.capacity - points, unit.shields - shields)))
            else:
                found.append((count - points, Condition()))
        return tuple(found)

    def toll(self, losses: Losses) -> Toll:
        return Toll(*self._tolls.unpack(losses // self.states))

    def _as_losses(self, group: int, now: Condition, in_detail: bool, harm: Harm) -> Losses:
        """One unit's harm. Only `in_detail` does it say which group's it is."""
        unit, is_killed = self.groups[group][1], harm.points == now.points
        losses, is_marked = 0, self._is_marked[group]
        if in_detail:  # shields die with their engine, so that there is one way to be dead
            point, shield = self._by_group.places[2 * group : 2 * group + 2]
            losses = harm.points * point + (now.shields if is_killed else harm.shields) * shield
        if not self._counts:
            return losses
        damage = harm.points if unit.capacity else 0
        can_earn = is_killed and is_marked and unit.type != "aircraft"
        kills = is_killed, is_killed * unit.size
        toll = Toll(*kills, damage, can_earn, harm.is_critical, harm.markers * is_marked)
        return losses + self._tolls.pack(toll) * self.states

    def under_fire(
        self, rolls: HitRolls, barrage: Barrage | None = None, *, in_detail: bool = True
    ) -> Step:
        """What some hits do. Unless the losses are wanted `in_detail`, they are only a Toll."""
        batches = list(self._batches(rolls, barrage))
        steps = [self._batch(x, in_detail or at < len(batches)) for at, x in enumerate(batches, 1)]
        return lambda losses: reduce(Finite.then, steps, certain(losses))

    def _batches(self, rolls: HitRolls, barrage: Barrage | None) -> Iterator[list[_Salvo]]:
        """In the order that wastes no AP or AT hit where there are light vehicles (1.9.6)."""
        has_infantry = any(unit.type == "infantry" for _, unit in self.groups)
        later = "ap" if has_infantry else "at"
        rolls = sorted(rolls, key=lambda roll: (roll[0].power, roll[0].kind == later))
        for ordinary in (True, False):
            now = [(hit, count) for hit, count in rolls if (hit.power == ORDINARY) == ordinary]
            shells = barrage if barrage and (barrage.hit.power == ORDINARY) == ordinary else None
            salvos = [_Salvo([], shells, self._under(shells))] if shells else []
            salvos += [_Salvo([roll], None, self._takers(roll[0])) for roll in now]
            disrupts = any(hit.disrupt for hit, _ in [*now, *filter(None, [shells])])
            if len(self.groups) == 1 and self.groups[0][1].capacity and not disrupts:
                yield from ([salvo] for salvo in salvos)  # one engine takes all, so none need wait
            elif salvos:
                yield self._joined_where_they_meet(salvos)

    def _takers(self, hit: Hit) -> frozenset[int]:
        return frozenset(at for at, (_, unit) in enumerate(self.groups) if unit.can_take(hit))

    def _under(self, barrage: Barrage) -> frozenset[int]:
        return frozenset(at for at, lands in enumerate(barrage.lands) if lands.span()[1])

    def _joined_where_they_meet(self, salvos: list[_Salvo]) -> list[_Salvo]:
        """Hits that cannot fall on one unit need not be counted together."""
        reaches: list[frozenset[int]] = []
        for salvo in salvos:
            met = [reach for reach in reaches if reach & salvo.reach]
            reaches = [*(x for x in reaches if x not in met), salvo.reach.union(*met)]
        joined = []
        for reach in filter(None, reaches):
            own = [salvo for salvo in salvos if salvo.reach & reach]
            alike = groupby([x for one in own for x in one.rolls], lambda x: self._effect(x[0]))
            rolls = [_added_up(list(same)) for _, same in alike]
            joined.append(_Salvo(rolls, own[0].barrage, reach))
        return joined

    def _effect(self, hit: Hit) -> object:
        """Equal for hits that these units cannot tell apart."""
        units = [unit for _, unit in self.groups if unit.can_take(hit)]
        fails = [all_fail(saves(unit, hit, self._position)) for unit in units]
        on_engines = (hit.damage, hit.passes_shields) if any(x.capacity for x in units) else None
        return self._takers(hit), fails, hit.disrupt, on_engines

    def _batch(self, salvos: Sequence[_Salvo], in_detail: bool) -> Step:
        spreads = [(salvo.reach, self._spreading(salvo, in_detail)) for salvo in salvos]

        def after(losses: Losses) -> LossOdds:
            state = losses % self.states
            everyone = list(enumerate(self.survivors(state)))
            further = [
                spread(tuple([x if at in reach else _GONE for at, x in everyone]))
                for reach, spread in spreads
            ]
            return reduce(add, further or [certain(0)]) + (losses if in_detail else losses - state)

        return after

    def _spreading(self, salvo: _Salvo, in_detail: bool) -> Callable[[Survivors], LossOdds]:
        """What one salvo does to any survivors."""
        kinds, totals = [hit for hit, _ in salvo.rolls], [count for _, count in salvo.rolls]
        cases, units = prod(len(roll.weights) for roll in totals), count_units(self.groups)
        limits.check_budget(limits.Cost(cases * (20 + units), 1000 * cases + 100 * units), FEWER)
        landed = joint(totals).map(lambda counts: tuple(zip(kinds, counts, strict=True)))
        shell, lands = salvo.barrage or (Hit(), ())

        @cache
        def spread(survivors: Survivors) -> LossOdds:
            after_saves = partial(self._after_saves, survivors, in_detail, shell)
            if not lands:
                return landed.then(partial(after_saves, ()))
            pairs = list(zip(lands, survivors, strict=True))
            shelled = joint(one.total(count) for one, (count, _) in pairs)
            losses = shelled.then(lambda counts: landed.then(partial(after_saves, counts)))
            for group, (one, (left, _)) in enumerate(pairs if shell.disrupt else ()):
                # The barrage was rolled before any unit fell.
                losses += one.total(self.groups[group][0] - left) * self._marker(group)
            return losses

        return spread

    def _marker(self, *groups: int) -> Losses:
        """That of a Disrupt hit on one of these groups, if it has no unit left to take it."""
        is_marked = self._counts and any(self._is_marked[group] for group in groups)
        return self._tolls.places[-1] * self.states * is_marked

    def _allot_and_save(
        self,
        survivors: Survivors,
        in_detail: bool,
        shell: Hit,
        shelled: tuple[int, ...],
        landed: _HitCounts,
    ) -> LossOdds:
        """Spread hits, then save them. Each group has been `shelled` by so many barrage hits."""
        groups = [group for group, (count, _) in enumerate(survivors) for _ in range(count)]
        limits.charge(limits.Cost(150 + 8 * len(groups) * (len(landed) + 1)), FEWER)
        units = [self.groups[group][1] for group in groups]
        nothing: Allotment = ((),) * len(units)
        allotments = _shelled(groups, units, shell, shelled) if shelled else certain(nothing)
        spare = 0
        for hit, count in landed:
            allotments = allotments.then(partial(allot, units=units, hit=hit, count=count))
            if hit.disrupt and not any(unit.can_take(hit) for unit in units):
                spare += count * self._marker(*self._takers(hit))

        def save(allotment: Allotment) -> LossOdds:
            each = [certain(spare)] if spare else []
            for (group, taken), alike in Counter(zip(groups, allotment, strict=True)).items():
                if taken:
                    now = survivors[group][1]
                    each.append(self._unit_losses(group, now, taken, alike, in_detail))
            return reduce(add, each) if each else certain(0)

        return allotments.then(save)

    def _save_like_units(
        self, group: int, now: Condition, taken: Taken, units: int, in_detail: bool
    ) -> LossOdds:
        if units > 1:
            return self._unit_losses(group, now, taken, 1, in_detail).total(units)
        harm = under_hits(self.groups[group][1], now, taken, self._position, self._disrupt_first)
        return harm.map(partial(self._as_losses, group, now, in_detail)).reduced()

    def panic(self, losses: Losses, hits: int) -> LossOdds:
        """The losses after some hits that nothing saves, and that give no marker (1.13.4)."""
        return self._panic(losses % self.states, hits) + losses

    def _after_panic(self, state: Losses, hits: int) -> LossOdds:
        """Each falls on the nearest unit that is not Fearless (2.1.3), one after another."""
        result = certain((0, hits))  # the further losses, and the hits that are left
        while any(left for _, left in result.weights):
            result = result.then(lambda now: self._next_panic(state, *now))
        return result.map(lambda now: now[0])

    def _next_panic(self, state: Losses, further: Losses, hits: int) -> Finite[tuple[Losses, int]]:
        survivors = self.survivors(state + further % self.states)
        exposed = (at for at, (_, unit) in enumerate(self.groups) if not unit.fearless)
        group = next((at for at in exposed if survivors[at][0]), None)
        if not hits or group is None:
            return certain((further, 0))
        (count, now), unit = survivors[group], self.groups[group][1]
        times = min(hits, count)

        def taken(harm: Harm) -> tuple[Losses, int]:
            losses = self._as_losses(group, now, True, harm._replace(markers=0))
            return further + times * losses, hits - times

        return with_criticals(unit, now, Harm(points=1)).map(taken)


def _added_up(rolls: HitRolls) -> tuple[Hit, Finite[int]]:
    """Hits of like effect as one kind."""
    return rolls[0][0], sum((count for _, count in rolls[1:]), rolls[0][1])


def _shelled(
    groups: Sequence[int], units: Sequence[Unit], shell: Hit, shelled: Sequence[int]
) -> Finite[Allotment]:
    """A barrage's hits are allotted first. Of like units, those that it hits are the nearest."""
    left, taken = dict(enumerate(shelled)), list[Taken]()
    for group, unit in zip(groups, units, strict=True):
        is_hit = left.get(group, 0) > 0 and not unit.capacity
        taken.append((Share(shell, 1),) if is_hit else ())
        if is_hit:
            left[group] -= 1
    allotments = certain(tuple(taken))
    for at, (group, unit) in enumerate(zip(groups, units, strict=True)):
        for _ in range(left.get(group, 0) if unit.capacity else 0):
            allotments = allotments.then(partial(on_one_unit, at=at, unit=unit, hit=shell))
    return allotments
