"""A volley: which dice are rolled, and what they do to a formation or a war engine."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from diceodds.engine import D6, Finite, Rational, certain, coin
from diceodds.games.epic import rules
from diceodds.games.epic.formation import Formation, Strike
from diceodds.games.epic.rules import IN_THE_OPEN, Hit, Position, Unit
from diceodds.games.epic.weapons import Weapon


class Target(NamedTuple):
    """What is shot at. With no count of units and no capacity, every unsaved hit is a kill."""

    groups: tuple[tuple[int, Unit], ...]
    counted: bool
    aim: str  # the type of unit at which a weapon with both AP and AT values fires
    position: Position = IN_THE_OPEN
    markers: int = 0
    markers_per_unit: int = 1
    capacity: int | None = None
    shields: int = 0
    under: int = 0  # units beneath a barrage's templates
    disrupt_first: bool = True


class Shot(NamedTuple):
    """A weapon as it fires at this target."""

    weapon: Weapon
    needed: int
    hit: Hit
    dice: Finite[int]
    unit: Unit  # the nearest that it can hit

    @property
    def lands(self) -> Finite[int]:
        return rules.hits(self.needed).map(int).reduced()


def aimed(weapon: Weapon, target: Target) -> tuple[int, Hit, Unit] | None:
    """A weapon fires at the type aimed at if it can, and else at another that is there."""
    for kind in (target.aim, *(unit.type for _, unit in target.groups)):
        if found := weapon.against(kind):
            for _, unit in target.groups:
                if unit.can_take(found[1]):
                    return *found, unit
    return None


@lru_cache(maxsize=32)  # a grid fires many volleys at one formation, and they share its saves
def _formation(groups: tuple[tuple[int, Unit], ...], position: Position, first: bool) -> Formation:
    return Formation(groups, position, disrupt_first=first)


class Volley:
    def __init__(self, weapons: Sequence[Weapon], target: Target, modifier: int) -> None:
        self.target, self.modifier = target, modifier
        self.shots: list[Shot] = []
        for weapon in weapons:
            if found := aimed(weapon, target):
                value, hit, unit = found
                if not weapon.points:
                    self.shots.append(
                        Shot(weapon, self._needed(value, hit), hit, weapon.shots, unit)
                    )
                    continue
                for count, unit in self._split(target.under)[0]:
                    value, hit = weapon.against(unit.type) or (value, hit)
                    self.shots.append(
                        Shot(weapon, self._needed(value, hit), hit, certain(count), unit)
                    )
        self.barrage_markers = sum(rules.barrage_markers(weapon.points) for weapon in weapons)

    def _needed(self, value: int, hit: Hit) -> int:
        return value + self.modifier + (self.target.position.cover and not hit.ignore_cover)

    def _split(self, nearest: int) -> tuple[list[tuple[int, Unit]], list[tuple[int, Unit]]]:
        """The groups of the nearest units, and of the rest."""
        if not self.target.counted:
            return [(nearest, self.target.groups[0][1])] * bool(nearest), []
        near, far = [], []
        for count, unit in self.target.groups:
            inside = min(count, nearest)
            near += [(inside, unit)] * bool(inside)
            far += [(count - inside, unit)] * (count > inside)
            nearest -= inside
        return near, far

    def unsaved(self, shot: Shot) -> Rational:
        """The chance that one die hits and the hit is not saved."""
        return shot.lands.chance() * rules.unsaved(shot.unit, shot.hit, self.target.position)

    def _strike(self, shot: Shot) -> Strike:
        return shot.hit, shot.lands.total(shot.dice)

    @cached_property
    def hits(self) -> Finite[int]:
        return sum((self._strike(shot)[1] for shot in self.shots), certain(0))

    @cached_property
    def _toll(self) -> Finite[tuple[int, int]]:
        """The kills, and the Blast markers that Disrupt adds to theirs."""
        if not self.target.counted:
            marker = 1 + sum(shot.dice.span()[1] for shot in self.shots)
            by_weapon = [self._one_die(shot, marker).total(shot.dice) for shot in self.shots]
            return sum(by_weapon, certain(0)).map(lambda toll: (toll % marker, toll // marker))
        shells = [shot for shot in self.shots if shot.weapon.points]
        near, far = self._split(self.target.under if shells else 0)
        formation = _formation((*near, *far), self.target.position, self.target.disrupt_first)
        each = [shot.lands for shot in shells] + [certain(0)] * len(far)
        strikes = [self._strike(shot) for shot in self.shots if not shot.weapon.points]
        tolls = formation.under_fire(strikes, (shells[0].hit, each) if shells else None)
        return tolls.map(lambda toll: (formation.kills(toll), toll // formation.marker))

    def _one_die(self, shot: Shot, marker: int) -> Finite[int]:
        """As in a Formation, kills are the low digit and Disrupt's markers the high one."""
        saved = marker * shot.hit.disrupt
        kills = coin(rules.unsaved(shot.unit, shot.hit, self.target.position))
        fates = [certain(0), kills.map(lambda killed: 1 if killed else saved)]
        return shot.lands.then(fates.__getitem__).reduced()

    @cached_property
    def kills(self) -> Finite[int]:
        return self._toll.map(lambda toll: toll[0])

    def _markers(self, toll: tuple[int, int]) -> int:
        """One for being shot at, one for each kill, and one more for a first kill in crossfire."""
        kills, disrupted = toll
        crossfire = self.target.position.crossfire and kills > 0
        shot_at = bool(self.shots) + self.barrage_markers
        return self.target.markers + shot_at + kills + disrupted + crossfire

    @cached_property
    def markers(self) -> Finite[int]:
        return self._toll.map(self._markers)

    def broken(self) -> Rational:
        """A formation breaks when its markers reach its survivors, as they do if there are none."""
        units, each = sum(count for count, _ in self.target.groups), self.target.markers_per_unit
        return self._toll.chance(lambda toll: self._markers(toll) >= each * (units - toll[0]))

    @cached_property
    def damage(self) -> Finite[int]:
        """A war engine's lost points (3.2). Shields take ordinary hits first, then MW, then TK."""
        capacity = self.target.capacity or 0
        state: Finite[int] = certain(-self.target.shields)  # shields left, if negative; else damage
        for shot in sorted(self.shots, key=lambda shot: shot.hit.force):
            points = shot.hit.damage.total(self._strike(shot)[1])
            through = coin(rules.unsaved(shot.unit, shot.hit, self.target.position))
            state = state.then(lambda now, p=points, t=through: _damaged(now, p, t))  # type: ignore[misc]
            state = state.map(lambda now: min(now, capacity))
        return state.map(lambda now: max(now, 0))

    def critical(self) -> Rational:
        """Each point lost is a critical hit on a 6."""
        return D6.map(lambda roll: roll == 6).total(self.damage).at_least(1)


def _damaged(now: int, points: Finite[int], through: Finite[bool]) -> Finite[int]:
    shields = max(0, -now)
    past = points.map(lambda count: count - shields)
    if not shields:
        return through.total(past) + now
    return past.then(lambda count: through.total(count) if count > 0 else certain(count))
