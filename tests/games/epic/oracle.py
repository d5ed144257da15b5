"""Epic played out die by die and unit by unit, from the rulebook and with none of the package.

A unit is a dict of its profile, and a hit a dict of its weapon's abilities.
"""

from fractions import Fraction
from functools import cache

from enumeration import D6, chance, gathered, mapped, sure, then, together

TWO_DICE = together([D6, D6])
RESULT = mapped(together([D6] * 4), lambda roll: max(roll[:2]) - max(roll[2:]))


@cache
def to_hit(needed):
    second = {7: 4, 8: 5, 9: 6}.get(needed, 99)
    return chance(
        TWO_DICE,
        lambda roll: (roll[0] > 1 and roll[0] >= needed) or (roll[0] == 6 and roll[1] >= second),
    )


def coin(p):
    return gathered([(True, p), (False, 1 - p)])


def gets_through(unit, hit, cover_save=None, crossfire=False):
    worse = (crossfire and not unit.get("thick_rear")) + hit.get("sniper", 0)
    armour = (unit.get("save") or 99) + worse
    covered = (
        cover_save and unit.get("type", "infantry") == "infantry" and not hit.get("ignore_cover")
    )
    first = 99 if hit.get("force") else min(armour, cover_save + worse if covered else 99)
    second = (
        armour
        if unit.get("reinforced") and not hit.get("lance") and hit.get("force") != "TK"
        else 99
    )
    third = 6 if unit.get("invulnerable") else 99
    return (
        chance(D6, lambda x: x < first)
        * chance(D6, lambda x: x < second)
        * chance(D6, lambda x: x < third)
    )


def allot(units, alive, hits, taken):
    for hit in hits:
        banned = {"AP": "vehicle", "AT": "infantry"}.get(hit.get("value"))
        takers = [at for at in alive if units[at].get("type", "infantry") != banned]
        if takers:
            taken[min(takers, key=lambda at: len(taken[at]))].append(hit)
    return taken


def resolve(units, alive, hits, shells=(), disrupt_first=True, **position):
    """The survivors, and how many of the dead give a marker. `shells` are (unit, hit) pairs."""

    def fate(unit, taken):
        found = sure("alive")
        for hit in sorted(taken, key=lambda hit: bool(hit.get("disrupt")) != disrupt_first):
            death = "quiet" if hit.get("disrupt") else "marked"
            kills = mapped(
                coin(gets_through(unit, hit, **position)), {True: death, False: "alive"}.get
            )
            found = then(found, lambda now, kills=kills: kills if now == "alive" else sure(now))
        return found

    def one_round(state, macro):
        standing, marked = state
        now = sorted(
            (hit for hit in hits if bool(hit.get("force")) == macro),
            key=lambda hit: hit.get("force") == "TK",
        )
        struck = [
            hit for under, hit in shells if under in standing and bool(hit.get("force")) == macro
        ]
        held = {at: struck[place : place + 1] for place, at in enumerate(standing)}  # the nearest
        taken = allot(units, standing, now, held)
        fates = together([fate(units[at], taken[at]) for at in standing])
        return mapped(
            fates,
            lambda f: (
                tuple(at for at, x in zip(standing, f, strict=True) if x == "alive"),
                marked + f.count("marked"),
            ),
        )

    return then(one_round((tuple(alive), 0), False), lambda state: one_round(state, True))


def shoot(units, dice, markers=0, **position):
    """(kills, markers) for dice given as (needed, hit, the unit under it or None)."""

    shot_at = any(
        any(allot(units, range(len(units)), [hit], [[] for _ in units])) for _, hit, _ in dice
    )

    def landed(rolls):
        hits = [(under, hit) for (_, hit, under), lands in zip(dice, rolls, strict=True) if lands]
        direct = [hit for under, hit in hits if under is None]
        shells = [pair for pair in hits if pair[0] is not None]
        disrupted = sum(bool(hit.get("disrupt")) for _, hit in hits)

        def toll(state):
            kills = len(units) - len(state[0])
            crossfire = bool(position.get("crossfire") and kills)
            return kills, markers + shot_at + state[1] + disrupted + crossfire

        return mapped(resolve(units, range(len(units)), direct, shells, **position), toll)

    return then(together([coin(to_hit(needed)) for needed, _, _ in dice]), landed)


def assault(attackers, defenders, kind, markers=(0, 0), bonus=0):
    """(won, attackers lost, defenders lost)."""
    sides = attackers, defenders

    @cache
    def casualties(side, alive, enemies):
        dice = []
        for unit in (sides[1 - side][at] for at in enemies):
            extra = unit.get("extra_mw", 0) if kind == "close" else 0
            dice += [(unit[kind], {})] + [(unit[kind], {"force": "MW"})] * extra
        rolls = together([coin(to_hit(needed)) for needed, _ in dice])

        def landed(roll):
            hits = [hit for (_, hit), lands in zip(dice, roll, strict=True) if lands]
            return mapped(resolve(sides[side], alive, hits), lambda state: state[0])

        return then(rolls, landed)

    def added(side, alive):
        own, enemy = len(alive[side]), len(alive[1 - side])
        return (
            len(sides[1 - side])
            - enemy
            + (own > enemy)
            + (own > 2 * enemy)
            + (markers[side] == 0)
            + (markers[1 - side] > markers[side])
            + sum(bool(sides[side][at].get("inspiring")) for at in alive[side])
        )

    @cache
    def fight(before):
        ends, again = [], Fraction(0)
        for alive, p in together([casualties(0, *before), casualties(1, *before[::-1])]).items():
            lost = [len(units) - len(left) for units, left in zip(sides, alive, strict=True)]
            if not all(alive):
                ends.append(((bool(alive[0]), *lost), p))
                continue
            for rolled, q in RESULT.items():
                margin = rolled + bonus + added(0, alive) - added(1, alive)
                if margin:
                    loser, after = int(margin > 0), lost.copy()
                    mortal = sum(not sides[loser][at].get("fearless") for at in alive[loser])
                    after[loser] += min(abs(margin), mortal)
                    ends.append(((margin > 0, *after), p * q))
                elif alive == before:
                    again += p * q
                else:
                    ends += [(end, p * q * r) for end, r in fight(alive).items()]
        return gathered((end, p / (1 - again)) for end, p in ends)

    return fight(tuple(tuple(range(len(units))) for units in sides))
