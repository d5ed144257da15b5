"""A volley: which dice are rolled, and what they do to the target."""

from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache, partial
from typing import NamedTuple

from diceodds.engine import Finite, Packing, Rational, certain, coin
from diceodds.games.epic import rules
from diceodds.games.epic.formation import Barrage, Formation
from diceodds.games.epic.losses import Losses, Totals, with_engines_apart
from diceodds.games.epic.rules import ENGINE, BarrageRow, Groups, Hit, Position, Unit
from diceodds.games.epic.weapons import Weapon, one_barrage

# A grid fires many volleys at one formation, and they share the saves that it has worked out.
_formation = lru_cache(maxsize=32)(Formation)


class Target(NamedTuple):
    """What is shot at. If its units are not counted, every hit falls on a unit of its own."""

    groups: Groups
    is_counted: bool
    aim: str  # the type of target at which a weapon fires if it can
    markers_per_unit: int = 1  # that it takes to break a formation
    position: Position = Position()
    markers: int = 0
    is_broken: bool = False
    under: int = 0  # units beneath a barrage's templates
    centred: bool = False  # whether a template is centred on the nearest war engine among those
    disrupt_first: bool = True

    @property
    def has_engine(self) -> bool:
        return any(unit.capacity for _, unit in self.groups)

    @property
    def is_airborne(self) -> bool:
        return all(unit.type == "aircraft" for _, unit in self.groups)

    def can_be_fired_at(self, weapon: Weapon) -> bool:
        return any(weapon.can_fire(at_aircraft=x.type == "aircraft") for _, x in self.groups)

    def by_templates(self) -> Iterator[tuple[int, Unit, int]]:
        """Its groups, split where they differ in how often a barrage attacks each unit (3.2.1)."""
        left, centred = self.under, self.centred
        for count, unit in self.groups if self.is_counted else [(left, self.groups[0][1])]:
            inside = min(count, left) if unit.type != "aircraft" else 0
            left, outside = left - inside, count - inside
            if inside and centred and unit.capacity:
                yield 1, unit, -(-unit.capacity // 2)
                inside, centred = inside - 1, False
            yield from ((n, unit, times) for n, times in ((inside, 1), (outside, 0)) if n)


class Shot(NamedTuple):
    """A weapon as it fires at this target. What a barrage needs may depend on its points."""

    weapon: Weapon
    needed: Finite[int]
    hit: Hit
    dice: Finite[int]
    saves: list[tuple[rules.Save, int]]  # of the nearest unit that it can hit

    @property
    def lands(self) -> Finite[int]:
        """The hits of one die."""
        return self.needed.then(rules.lands).reduced()

    def unsaved(self) -> Rational:
        """The chance that one die hits and the hit is not saved."""
        return self.lands.chance() * rules.all_fail(self.saves)


def aimed(weapon: Weapon, target: Target) -> tuple[int, Hit, Unit] | None:
    """A weapon fires at the type aimed at if it can, and else at the nearest at which it can.

    Its hits fall on war engines only if it fires at them (3.2.1). This gives its value, its hit
    and the nearest unit that can take one.
    """
    units = [unit for _, unit in target.groups]
    for unit in sorted(units, key=lambda unit: unit.type_of_target != target.aim):
        if found := weapon.against(unit.type):
            hit = found[1]._replace(at_engines=unit.type_of_target == ENGINE)
            return found[0], hit, next(one for one in units if one.can_take(hit))
    return None


class Result(NamedTuple):
    kills: int
    strength: int  # of the units that were destroyed
    damage: int
    is_critical: bool
    markers: int  # that the volley places


class Volley:
    """Some weapons that are in range, fired together on an action and with any other modifier."""

    def __init__(
        self, weapons: Sequence[Weapon], target: Target, action: str, modifier: int
    ) -> None:
        self.target, self._action, self._modifier = target, action, modifier
        self.offered = weapons
        self.weapons = [weapon for weapon in weapons if target.can_be_fired_at(weapon)]
        self._barrage, self.barrage_notices = one_barrage(self.weapons)
        points = self._barrage and self._barrage.barrage_points
        self._rows: Finite[BarrageRow | None] = (
            points.map(rules.barrage_row) if points else certain(None)
        )
        self._direct = [shot for weapon in self.weapons if (shot := self._shot(weapon))]
        self.shots = [*self._shells(self._rows), *self._direct]

    def _harder_by(self, hit: Hit) -> int:
        """Neither the action nor cover matters to flak (4.2.4)."""
        in_cover = self.target.position.cover and not hit.ignore_cover
        return self._modifier + (0 if hit.kind == "aa" else rules.ACTIONS[self._action] + in_cover)

    def _shot(self, weapon: Weapon) -> Shot | None:
        if not (found := aimed(weapon, self.target)):
            return None
        value, hit, nearest = found
        saves = rules.saves(nearest, hit, self.target.position)
        return Shot(weapon, certain(value + self._harder_by(hit)), hit, weapon.shots, saves)

    def _shells(self, rows: Finite[BarrageRow | None]) -> Iterator[Shot]:
        """A barrage rolls for each unit under it, with the value for that unit's type."""
        if not (barrage := self._barrage):
            return
        for count, unit, times in self.target.by_templates():
            if times:
                needed = rows.map(partial(self._needed, unit=unit))
                saves = rules.saves(unit, barrage.hit, self.target.position)
                yield Shot(barrage, needed, barrage.hit, certain(count * times), saves)

    def _needed(self, row: BarrageRow | None, unit: Unit) -> int:
        assert row and self._barrage
        return row.value(unit) + self._harder_by(self._barrage.hit)

    def _shots_for(self, row: BarrageRow | None) -> list[Shot]:
        """All the shots, once the barrage points are rolled."""
        return [*self._shells(certain(row)), *self._direct]

    def hits(self) -> Finite[int]:
        return self._rows.then(
            lambda row: sum((x.lands.total(x.dice) for x in self._shots_for(row)), certain(0))
        )

    @cached_property
    def results(self) -> Finite[Result]:
        return self._rows.then(self._on_formation if self.target.is_counted else self._unspread)

    def _result(self, row: BarrageRow | None, totals: Totals) -> Result:
        """One marker for being shot at (1.9.4), and one for a first kill in a crossfire (1.11)."""
        crossfire = self.target.position.crossfire and totals.marked_kills > 0
        markers = bool(self.weapons) + (row.markers if row else 0) + totals.markers + crossfire
        return Result(totals.kills, totals.strength, totals.damage, totals.criticals > 0, markers)

    def _on_formation(self, row: BarrageRow | None) -> Finite[Result]:
        target, barrage = self.target, None
        groups = list(target.by_templates())
        units = tuple([(count, unit) for count, unit, _ in groups])
        formation = _formation(units, target.position, target.disrupt_first)
        if self._barrage:
            lands = [
                rules.lands(self._needed(row, unit)).total(times)
                for count, unit, times in groups
                for _ in with_engines_apart([(count, unit)])
            ]
            barrage = Barrage(self._barrage.hit, tuple(lands))
        rolls = [(shot.hit, shot.lands.total(shot.dice)) for shot in self._direct]
        losses = formation.under_fire(rolls, barrage, by_group=target.is_broken)(0)
        if not target.is_broken:
            return losses.map(lambda lost: self._result(row, formation.totals(lost)), steps=15)

        def panicking(lost: Losses) -> Finite[Result]:
            """A broken formation takes a hit in place of each marker (1.13.4)."""
            markers = self._result(row, formation.totals(lost)).markers
            after = formation.panic(lost, markers // target.markers_per_unit).map(formation.totals)
            return after.map(lambda totals: self._result(row, totals)._replace(markers=markers))

        return losses.then(panicking)

    def _unspread(self, row: BarrageRow | None) -> Finite[Result]:
        """Each hit falls on a unit of its own. A Disrupt hit that is saved still adds a marker."""
        shots, target = self._shots_for(row), self.target
        most = sum(shot.dice.span()[1] for shot in shots)
        packing = Packing([(0, most), (0, most)])
        kill, marker = packing.places

        def one_die(shot: Shot) -> Finite[int]:
            if_saved = marker if shot.hit.disrupt else 0
            save = coin(rules.all_fail(shot.saves)).map(lambda fails: kill if fails else if_saved)
            return shot.lands.then(lambda hits: save if hits else certain(0)).reduced()

        def result(packed: int) -> Result:
            kills, saved = packing.unpack(packed)
            totals = Totals(kills, kills, 0, 0 if target.is_airborne else kills, 0, kills + saved)
            found = self._result(row, totals)
            panic = found.markers // target.markers_per_unit if target.is_broken else 0
            return found._replace(kills=kills + panic)

        return sum((one_die(shot).total(shot.dice) for shot in shots), certain(0)).map(result)

    def kills(self) -> Finite[int]:
        return self.results.map(lambda result: result.kills)

    def damage(self) -> Finite[int]:
        return self.results.map(lambda result: result.damage)

    def markers(self) -> Finite[int]:
        """With those that it had, unless it is broken and so keeps none."""
        before = 0 if self.target.is_broken else self.target.markers
        return self.results.map(lambda result: before + result.markers)

    def broken(self) -> Rational:
        """Aircraft never break (4.2.7)."""
        target, strength = self.target, rules.strength(self.target.groups)
        if target.is_broken or target.is_airborne:
            return Rational(target.is_broken)
        return self.results.chance(
            lambda x: rules.breaks(
                target.markers + x.markers, strength - x.strength, target.markers_per_unit
            )
        )

    def destroyed(self) -> Rational:
        return self.kills().at_least(rules.count_units(self.target.groups))

    def critical(self) -> Rational:
        return self.results.chance(lambda result: result.is_critical)
