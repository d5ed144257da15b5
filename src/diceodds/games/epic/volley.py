"""A volley: which dice are rolled, and what they do to a formation or a war engine."""

from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache, partial
from typing import NamedTuple

from diceodds.engine import D6, Finite, Packing, Rational, certain, coin
from diceodds.games.epic import rules
from diceodds.games.epic.formation import Formation, Groups, size
from diceodds.games.epic.rules import Hit, Position, Unit
from diceodds.games.epic.weapons import Weapon, with_one_barrage

# A grid fires many volleys at one formation, and they share the saves that it has worked out.
_formation = lru_cache(maxsize=32)(Formation)


class Target(NamedTuple):
    """What is shot at. If it is no formation and has no capacity, every unsaved hit is a kill."""

    groups: Groups
    is_formation: bool  # whether the hits are spread over the units
    aim: str  # the type of unit at which a weapon with both AP and AT values fires
    markers_per_unit: int = 1  # that it takes to break a formation
    capacity: int | None = None  # of a war engine that stands alone
    shields: int = 0
    position: Position = Position()
    markers: int = 0
    under: int = 0  # units beneath a barrage's templates
    disrupt_first: bool = True

    def split_by_templates(self) -> tuple[Groups, Groups]:
        """The groups under a barrage's templates, which are the nearest, and the rest."""
        if not self.is_formation:
            return [(self.under, self.groups[0][1])], []
        under, outside, left = [], [], self.under
        for count, unit in self.groups:
            if inside := min(count, left):
                under.append((inside, unit))
            if count > inside:
                outside.append((count - inside, unit))
            left -= inside
        return under, outside


class Shot(NamedTuple):
    """A weapon as it fires at this target."""

    weapon: Weapon
    needed: int
    hit: Hit
    dice: Finite[int]
    saves: list[tuple[rules.Save, int]]  # of the nearest unit that it can hit

    @property
    def lands(self) -> Finite[int]:
        """The hits of one die."""
        return rules.hits(self.needed).map(int).reduced()

    def hits(self) -> Finite[int]:
        return self.lands.total(self.dice)

    def unsaved(self) -> Rational:
        """The chance that one die hits and the hit is not saved."""
        return self.lands.chance() * rules.all_fail(self.saves)


def aimed(weapon: Weapon, target: Target) -> tuple[int, Hit, Unit] | None:
    """A weapon fires at the type aimed at if it can, and else at another that is there."""
    for unit_type in (target.aim, *(unit.type for _, unit in target.groups)):
        if found := weapon.against(unit_type):
            value, hit = found
            for _, unit in target.groups:
                if unit.can_take(hit):
                    return value, hit, unit
    return None


class Volley:
    """Some weapons fired together, with `modifier` added to each roll needed."""

    def __init__(self, weapons: Sequence[Weapon], target: Target, modifier: int) -> None:
        self.target, self.modifier = target, modifier
        weapons, self.barrage_notices = with_one_barrage(weapons)
        self.shots = [shot for weapon in weapons for shot in self._fire(weapon)]
        self.barrage_markers = sum(rules.barrage_markers(one.barrage_points) for one in weapons)

    def _fire(self, weapon: Weapon) -> Iterator[Shot]:
        """A barrage rolls for each unit under it, with the value for that unit's type."""
        if not (found := aimed(weapon, self.target)):
            return
        (value, hit, nearest), position = found, self.target.position
        modifier = self.modifier + (position.cover and not hit.ignore_cover)
        saves = partial(rules.saves, hit=hit, position=position)
        if not weapon.barrage_points:
            yield Shot(weapon, value + modifier, hit, weapon.shots, saves(nearest))
            return
        for count, unit in self.target.split_by_templates()[0]:
            value, hit = weapon.against(unit.type) or (value, hit)
            yield Shot(weapon, value + modifier, hit, certain(count), saves(unit))

    def hits(self) -> Finite[int]:
        return sum((shot.hits() for shot in self.shots), certain(0))

    @cached_property
    def _losses(self) -> Finite[tuple[int, ...]]:
        """The kills, and the Blast markers that Disrupt adds to theirs."""
        if not self.target.is_formation:
            return self._unspread_losses()
        (under, outside), position = self.target.split_by_templates(), self.target.position
        formation = _formation((*under, *outside), position, self.target.disrupt_first)
        barrage = None
        if shells := [shot for shot in self.shots if shot.weapon.barrage_points]:
            barrage = shells[0].hit, [shot.lands for shot in shells] + [certain(0)] * len(outside)
        rolls = [(shot.hit, shot.hits()) for shot in self.shots if not shot.weapon.barrage_points]
        return formation.under_fire(rolls, barrage).map(formation.kills_and_markers)

    def _unspread_losses(self) -> Finite[tuple[int, ...]]:
        """Each hit falls on a unit of its own. A Disrupt hit that is saved still adds a marker."""
        most = sum(shot.dice.span()[1] for shot in self.shots)
        packing = Packing([(0, most), (0, most)])
        kill, marker = packing.places

        def one_die(shot: Shot) -> Finite[int]:
            if_saved = marker if shot.hit.disrupt else 0
            save = coin(rules.all_fail(shot.saves)).map(lambda fails: kill if fails else if_saved)
            return shot.lands.then(lambda hits: save if hits else certain(0)).reduced()

        by_weapon = (one_die(shot).total(shot.dice) for shot in self.shots)
        return sum(by_weapon, certain(0)).map(packing.unpack)

    def kills(self) -> Finite[int]:
        return self._losses.map(lambda losses: losses[0])

    def _markers(self, kills: int, from_disrupt: int) -> int:
        """One for being shot at, one for each kill, and one more for a first kill in crossfire."""
        crossfire = self.target.position.crossfire and kills > 0
        shot_at = bool(self.shots) + self.barrage_markers
        return self.target.markers + shot_at + kills + from_disrupt + crossfire

    def markers(self) -> Finite[int]:
        return self._losses.map(lambda losses: self._markers(*losses))

    def broken(self) -> Rational:
        """A formation breaks when its markers reach its survivors, as they do if there are none."""
        units, each = size(self.target.groups), self.target.markers_per_unit
        return self._losses.chance(lambda lost: self._markers(*lost) >= each * (units - lost[0]))

    @cached_property
    def damage(self) -> Finite[int]:
        """A war engine's lost points (3.2). Shields take ordinary hits first, then MW, then TK."""
        capacity = self.target.capacity or 0
        damage: Finite[int] = certain(-self.target.shields)  # below 0 while shields stand
        for shot in sorted(self.shots, key=lambda shot: shot.hit.power):
            points, fails = shot.hit.damage.total(shot.hits()), coin(rules.all_fail(shot.saves))
            damage = damage.then(partial(_take_damage, points, fails)).map(partial(min, capacity))
        return damage.map(lambda lost: max(lost, 0))

    def critical(self) -> Rational:
        """Each point lost is a critical hit on a 6."""
        return D6.map(lambda roll: roll == 6).total(self.damage).at_least(1)


def _take_damage(points: Finite[int], save_fails: Finite[bool], damage: int) -> Finite[int]:
    """Each shield stops one point, with no save. The armour saves against each of the rest."""
    if damage >= 0:
        return save_fails.total(points) + damage
    past_shields = points + damage
    return past_shields.then(lambda past: save_fails.total(past) if past > 0 else certain(past))
